"""Power over time: in a band by a filter and the Hilbert transform, and at a frequency by a Morlet wavelet.

Both are a product with the epochs' spectra, so that one Fourier transform serves all bands and frequencies.
It treats an epoch as a circle, and the epochs' margins keep that from reaching their inner part.
"""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from mne.time_frequency import morlet
from numpy.typing import NDArray
from scipy import fft, signal

from cuelock.analysis.eeg.continuous import Samples

Floats = NDArray[np.float64]
Spectra = NDArray[np.complex64]
# A band's filter rings for so many periods of its width, or of its lower edge. A wavelet reaches so many SDs.
WIDTH_PERIODS, EDGE_PERIODS, WAVELET_SDS = 4.5, 6, 5
# This share of each margin fades out. A drifting signal would otherwise end in a step, which has power in
# every band.
TAPERED_SHARE = 0.3


def margin_s(bands_hz: Iterable[Sequence[float]], lowest_hz: float, cycles: float) -> float:
    """Return how much signal beyond an epoch the filters and wavelets need."""
    ringing_s = (max(WIDTH_PERIODS / (high - low), EDGE_PERIODS / low) for low, high in bands_hz)
    return max(*ringing_s, WAVELET_SDS * cycles / (2 * math.pi * lowest_hz))


class Transform:
    """For signals of `samples` at `rate_hz`. Power is the squared envelope, in µV²."""

    def __init__(self, samples: int, rate_hz: float, margin_s: float, step: int = 1) -> None:
        """With a `step`, only every so many samples of the power are computed."""
        self.rate_hz, self.step = rate_hz, step
        self.taper = signal.windows.tukey(samples, 2 * TAPERED_SHARE * margin_s * rate_hz / samples)
        self.length = step * fft.next_fast_len(math.ceil(samples / step), real=True)
        self.frequencies_hz = fft.rfftfreq(self.length, 1 / rate_hz)[: self.length // step]

    def spectra(self, data: Samples) -> Spectra:
        return np.asarray(
            fft.rfft(data * self.taper.astype(np.float32), self.length)[..., : len(self.frequencies_hz)]
        )

    def band(self, band_hz: Sequence[float], order: int) -> Floats:
        """Return the gain of a Butterworth filter, applied forward and backward."""
        sections = signal.butter(order, band_hz, "bandpass", fs=self.rate_hz, output="sos")
        return np.asarray(np.abs(signal.freqz_sos(sections, self.frequencies_hz, fs=self.rate_hz)[1]) ** 2)

    def wavelet(self, frequency_hz: float, cycles: float) -> Floats:
        """Return the gain of MNE's Morlet wavelet."""
        gain = np.abs(fft.fft(morlet(self.rate_hz, frequency_hz, cycles, zero_mean=True), self.length))
        return np.asarray(gain[: len(self.frequencies_hz)] / gain.max())

    def power(self, spectra: Spectra, gain: Floats) -> Samples:
        # Without its negative frequencies, and twice as large, a signal is its own analytic signal.
        analytic = fft.ifft(spectra * (2 * gain / self.step).astype(np.float32), self.length // self.step)
        return np.asarray(analytic.real**2 + analytic.imag**2)


def wavelet_step(rate_hz: float, highest_hz: float, cycles: float) -> int:
    """Return the largest step whose rate still holds the whole spectrum of the highest wavelet."""
    return max(1, int(rate_hz / (highest_hz * (1 + WAVELET_SDS / cycles))))
