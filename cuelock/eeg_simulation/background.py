"""The EEG that has nothing to do with the task: 1/f noise, alpha, blinks, eye movements and a bad channel."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from cuelock.analysis.eeg.channels import find, template_positions
from cuelock.analysis.eeg.continuous import Samples
from cuelock.analysis.settings import ChannelSettings
from cuelock.errors import BadInput

Floats = NDArray[np.float64]
CAP = (
    *("Fp1", "Fp2", "F7", "F3", "Fz", "F4", "F8", "FC5", "FC1", "FCz", "FC2", "FC6"),
    *("T7", "C3", "Cz", "C4", "T8", "CP1", "CP2", "P7", "P3", "Pz", "P4", "P8"),
    *("PO7", "PO3", "PO4", "PO8", "O1", "O2", "M1", "M2"),
)  # fmt: skip
EYES = ("VEOG", "HEOG")
# With these, a single trial's mean amplitude at FCz or Pz has an SD of about 9 µV.
PINK_UV, ALPHA_UV, SENSOR_UV, EYE_NOISE_UV, BAD_UV = 8.6, 7.0, 1.5, 4.0, 80.0
# The distance over which the noise of two electrodes is alike, and the frequency below which it is level.
CORRELATION_M, KNEE_HZ = 0.07, 0.5
BLINK_UV, BLINK_SD_S, BLINKS_PER_S, GAZE_UV, SACCADES_PER_S = 220.0, 0.06, 0.2, 25.0, 0.3
# Eye potentials fall to 1/e over this distance.
EYE_REACH_M = 0.06


@dataclass(frozen=True, eq=False)
class Simulated:
    """`data` has a row in µV for each of `scalp`, and then for the bipolar VEOG and HEOG."""

    scalp: Sequence[str]
    rate_hz: float
    data: Samples

    @property
    def names(self) -> list[str]:
        return [*self.scalp, *EYES]

    def row(self, site: str) -> int:
        if not (name := find(site, self.scalp)):
            raise BadInput(f"The site {site} cannot be simulated.", "Use a name of the 10-05 system.")
        return self.scalp.index(name)

    def distances_m(self, site: str) -> Floats:
        positions = template_positions(ChannelSettings().montage)
        return np.asarray(
            np.linalg.norm([np.subtract(positions[name], positions[site]) for name in self.scalp], axis=1)
        )

    def around(self, site: str, sd_m: float) -> Floats:
        """Return a topography that is 1 at `site`, and absent from the eye channels."""
        return np.append(np.exp(-0.5 * (self.distances_m(site) / sd_m) ** 2), np.zeros(len(EYES)))

    def add(self, topography: Floats, course: Floats) -> None:
        for row, weight in zip(self.data, topography.astype(np.float32), strict=True):
            row += weight * course.astype(np.float32, copy=False)

    def peaks(self, times_s: Floats, heights: Floats, sd_s: float) -> Floats:
        """Return a time course with a Gaussian peak at each of the times."""
        course, reach = np.zeros(self.data.shape[1]), 5 * sd_s * self.rate_hz
        for at, height in zip(times_s * self.rate_hz, heights, strict=True):
            near = np.arange(max(0, int(at - reach)), min(len(course), int(at + reach)))
            course[near] += height * np.exp(-0.5 * ((near - at) / self.rate_hz / sd_s) ** 2)
        return course


def background(
    length_s: float, random: np.random.Generator, scalp: Sequence[str] = CAP, rate_hz: float = 250
) -> Simulated:
    length = fft.next_fast_len(round(length_s * rate_hz), real=True)
    eeg = Simulated(scalp, rate_hz, np.empty((len(scalp) + len(EYES), length), np.float32))
    frequencies = fft.rfftfreq(length, 1 / rate_hz).astype(np.float32)

    def noise(spectrum: Floats) -> Floats:
        course = fft.irfft(
            random.standard_normal(2 * len(spectrum), np.float32).view(np.complex64) * spectrum, length
        )
        return np.asarray(course / course.std())

    # Above 40 Hz the skull lets ever less through. So the rate hardly changes the noise in the EEG's range.
    pink = 1 / np.sqrt((frequencies + KNEE_HZ) * (1 + (frequencies / 40) ** 2))
    for row in eeg.data:
        row[:] = noise(pink)
    alike = np.array([eeg.around(site, CORRELATION_M)[: len(scalp)] for site in scalp])
    mixing = np.linalg.cholesky(PINK_UV**2 * alike + SENSOR_UV**2 * np.eye(len(scalp))).astype(np.float32)
    eeg.data[: len(scalp)] = mixing @ eeg.data[: len(scalp)]
    eeg.data[len(scalp) :] *= EYE_NOISE_UV
    alpha = np.exp(-0.5 * (frequencies - float(random.uniform(9, 11))) ** 2)
    for site in ("PO3", "PO4"):
        eeg.add(ALPHA_UV * eeg.around(site, 0.05), noise(alpha))

    add_blinks(eeg, random.uniform(0, length_s, random.poisson(BLINKS_PER_S * length_s)), random)
    saccades = np.sort(random.integers(length, size=random.poisson(SACCADES_PER_S * length_s)))
    gaze = np.repeat(random.normal(0, GAZE_UV, len(saccades) + 1), np.diff([0, *saccades, length]))
    sideways = np.exp(-eeg.distances_m("AF7") / EYE_REACH_M) - np.exp(-eeg.distances_m("AF8") / EYE_REACH_M)
    eeg.add(np.append(0.4 * sideways, [0, 1]), gaze)
    return eeg


def add_blinks(eeg: Simulated, times_s: Floats, random: np.random.Generator) -> None:
    heights = BLINK_UV * random.lognormal(0, 0.25, len(times_s))
    eeg.add(
        np.append(np.exp(-eeg.distances_m("Fpz") / EYE_REACH_M), [1, 0]),
        eeg.peaks(times_s, heights, BLINK_SD_S),
    )


def spoil_channel(eeg: Simulated, spared: Sequence[str], random: np.random.Generator) -> None:
    """Make one channel flat or noisy."""
    row = random.choice([n for n, name in enumerate(eeg.scalp) if name not in spared])
    eeg.data[row] = random.choice([0, BAD_UV]) * random.standard_normal(eeg.data.shape[1], np.float32)
