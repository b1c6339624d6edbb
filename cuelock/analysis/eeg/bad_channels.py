"""Finding flat, noisy and disconnected channels, and interpolating them.

The rules follow the PREP pipeline (Bigdely-Shamlo et al., 2015), with limits that leave blinks alone.
"""

from collections.abc import Mapping, Sequence

import mne
import numpy as np
from numpy.typing import NDArray

from cuelock.analysis.eeg.channels import mne_info
from cuelock.analysis.eeg.continuous import Continuous
from cuelock.errors import BadInput

Floats = NDArray[np.float64]
MOST_WINDOWS, FLAT_UV = 200, 0.1
# A second of EEG has an amplitude of about 3 to 30 µV. A wrong unit changes that by 1,000 or more.
PLAUSIBLE_UV = (0.1, 1000)
# Against the median channel: what no other channel shares, and all of a channel's amplitude.
NOISY_ALONE, NOISY_IN_ALL = 3, 6
LOWEST_CORRELATION = 0.4
# A channel is bad if a rule holds in over this share of the seconds. Rules that clean EEG can meet need half.
BAD_SHARE = 0.2
# With fewer channels, none has a neighbour to compare it with or to interpolate it from.
FEWEST_CHANNELS = 8
SD_PER_MAD = 1.4826


def sample_windows(continuous: Continuous, span_s: tuple[float, float]) -> Floats:
    """Return detrended seconds from all over `span_s`, as windows × channels × samples."""
    size = round(continuous.rate_hz)
    windows = [
        segment.data[:, at : at + size]
        for segment in continuous.segments
        for at in range(0, segment.data.shape[1] - size + 1, size)
        if span_s[0] - 1 <= segment.start_s + at / continuous.rate_hz <= span_s[1]
    ]
    if not windows:
        raise BadInput("The recording has no whole second of the task.", "Align the complete recording.")
    chosen = np.array(windows[:: len(windows) // MOST_WINDOWS + 1], float)
    lines = np.linalg.qr(np.vander(np.arange(size), 2))[0]
    return np.asarray(chosen - chosen @ lines @ lines.T)


def amplitudes_uv(windows: Floats) -> Floats:
    """Return a robust standard deviation for each window and channel."""
    return np.asarray(SD_PER_MAD * np.median(np.abs(windows), axis=2))


def require_plausible(amplitudes: Floats) -> None:
    usual_uv = np.median(amplitudes)
    if not PLAUSIBLE_UV[0] < usual_uv < PLAUSIBLE_UV[1]:
        raise BadInput(
            f"The usual amplitude is {usual_uv:.2g} µV, so the unit is wrong or the signal is no EEG.",
            "Export the recording with the right unit, align that, and delete this one's files.",
        )


def find_bad_channels(
    windows: Floats, amplitudes: Floats, names: Sequence[str], scalp: Sequence[str]
) -> dict[str, str]:
    """Return the fault of each bad channel. An eye channel is unlike the others, so it can only be flat."""
    flat = amplitudes < FLAT_UV
    faults = {"flat": flat.mean(axis=0) > BAD_SHARE}
    is_scalp = np.isin(names, scalp)
    if is_scalp.sum() >= FEWEST_CHANNELS:
        unit = windows / np.linalg.norm(windows, axis=2, keepdims=True).clip(1e-12)
        best = (np.abs(unit @ unit.mT) * (1 - np.eye(len(names)))).max(axis=2).clip(max=1)
        relative = amplitudes / np.median(amplitudes[:, is_scalp], axis=1, keepdims=True).clip(FLAT_UV)
        alone = (relative * np.sqrt(1 - best**2) > NOISY_ALONE).mean(axis=0) > BAD_SHARE
        faults["noisy"] = is_scalp & (alone | (np.median(relative, axis=0) > NOISY_IN_ALL))
        faults["disconnected"] = is_scalp & (np.median(best, axis=0) < LOWEST_CORRELATION)
    found = (
        (name, next((fault for fault in faults if faults[fault][n]), "")) for n, name in enumerate(names)
    )
    return {name: fault for name, fault in found if fault}


def interpolation(
    scalp: Sequence[str], bad: Sequence[str], positions: Mapping[str, Sequence[float]]
) -> dict[str, dict[str, float]]:
    """Return, for each bad channel that spherical splines can replace, the weights of the good ones."""
    placed = [name for name in scalp if name in positions]
    replaced = [name for name in placed if name in bad]
    if not replaced or len(placed) - len(replaced) < FEWEST_CHANNELS:
        return {}
    # Interpolation is linear, so interpolating the identity matrix gives its weights.
    identity = mne.EvokedArray(np.eye(len(placed)), mne_info(placed, positions, 1), verbose="error")
    identity.info["bads"] = replaced
    weights = identity.interpolate_bads(verbose="error").data
    return {
        name: {
            other: weight
            for other, weight in zip(placed, weights[placed.index(name)], strict=True)
            if other not in bad
        }
        for name in replaced
    }
