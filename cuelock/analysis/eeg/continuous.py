"""The continuous signal: read a block at a time, resampled, and filtered segment by segment."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import signal as filters

from cuelock.alignment.signals import Signal
from cuelock.errors import BadInput

Samples = NDArray[np.float32]
# A block of this many values fits into the processor's cache.
BLOCK_VALUES = 2**19
# The resampling filter reaches this many of the new samples to each side, and attenuates by 80 dB.
REACH, KAISER_BETA = 6, 8.0
# At least this many new samples are made by one product of matrices.
PIECE_SAMPLES = 16
# The finest ratio of rates that is resampled exactly, such as 125 / 8192 for BioSemi's 16,384 Hz.
LARGEST_DIVISOR = 10_000


@dataclass(eq=False)
class Segment:
    """The signal between two pauses, in µV, with a row for each channel. `start_s` is in recording time."""

    start_s: float
    data: Samples


@dataclass(eq=False)
class Continuous:
    """`bad_spans_s` are marked as bad in the recording, or have samples that are no numbers."""

    names: list[str]
    rate_hz: float
    segments: list[Segment] = field(default_factory=list)
    bad_spans_s: list[tuple[float, float]] = field(default_factory=list)

    def mix(self, names: list[str], weights: NDArray[np.float64]) -> None:
        """Replace the channels by weighted sums of them, with a row of `weights` for each of `names`."""
        step, factors = BLOCK_VALUES // len(self.names), weights.astype(np.float32)
        for segment in self.segments:
            old = segment.data
            # Overwriting it saves the memory for a second copy.
            segment.data = (
                old[: len(names)]
                if len(names) <= len(old)
                else np.empty((len(names), old.shape[1]), np.float32)
            )
            for at in range(0, old.shape[1], step):
                segment.data[:, at : at + step] = factors @ old[:, at : at + step]
        self.names = names


def read_continuous(
    signal: Signal,
    names: dict[str, str],
    pauses_s: Sequence[float],
    span_s: tuple[float, float],
    rate_hz: float,
) -> Continuous:
    """Read `span_s`, at `rate_hz` or the recording's own lower rate. `names` maps to those in the file."""
    ratio = min(Fraction(1), Fraction(rate_hz / signal.rate_hz).limit_denominator(LARGEST_DIVISOR))
    continuous = Continuous([*names], float(signal.rate_hz * ratio))
    rows = [signal.names.index(name) for name in names.values()]
    first, last = (min(max(0, round(time_s * signal.rate_hz)), signal.length) for time_s in span_s)
    pauses = {round(time_s * signal.rate_hz) for time_s in pauses_s}
    for start, stop in pairwise(sorted({first, last, *(at for at in pauses if first < at < last)})):
        data = _resampled(signal, rows, range(start, stop), ratio, continuous.bad_spans_s)
        continuous.segments.append(Segment(start / signal.rate_hz, data))
    for mark in signal.raw.annotations:
        if mark["description"].lower().startswith("bad"):
            start_s = mark["onset"] - signal.raw.first_time
            continuous.bad_spans_s.append((start_s, start_s + mark["duration"]))
    return continuous


def _resampling_matrix(ratio: Fraction) -> tuple[Samples, int]:
    """Return what turns a piece of signal, with a margin on each side, into its new samples; and that margin.

    It is the filter of `scipy.signal.resample_poly`. As a product of matrices it is five times as fast.
    """
    up, down = ratio.numerator, ratio.denominator
    taps = up * filters.firwin(2 * REACH * down + 1, 1 / down, window=("kaiser", KAISER_BETA))
    margin, repeats = math.ceil(REACH / ratio), math.ceil(PIECE_SAMPLES / up)
    old, new = np.ogrid[-margin : repeats * down + margin, : repeats * up]
    tap = new * down - old * up + REACH * down
    return np.where((tap >= 0) & (tap < len(taps)), taps.take(tap, mode="clip"), 0).astype(np.float32), margin


def _resampled(
    signal: Signal, rows: list[int], samples: range, ratio: Fraction, gaps_s: list[tuple[float, float]]
) -> Samples:
    """The first sample keeps its time, so no event moves. Beyond each end, its last value is repeated."""
    matrix, margin = _resampling_matrix(ratio) if ratio < 1 else (None, 0)
    piece = 1 if matrix is None else len(matrix) - 2 * margin
    step = piece * math.ceil(BLOCK_VALUES / len(signal.channels) / piece)
    result = np.empty((len(rows), math.ceil(len(samples) * ratio)), np.float32)
    # Without its offset, which can be a thousand times the EEG, the signal fits into 32 bits.
    offset = np.nan_to_num(signal.read(samples.start, samples.start + 1), posinf=0, neginf=0)
    for at in range(0, len(samples), step):
        part = samples[max(0, at - margin) : at + step + margin]
        block = np.empty((len(signal.channels), len(part)), np.float32)
        block = np.subtract(signal.read(part.start, part.stop), offset, out=block)[rows]
        if not np.isfinite(block).all():
            gaps_s += map(tuple, (part.start + _remove_gaps(block)) / signal.rate_hz)
        if matrix is not None:
            if missing := step + 2 * margin - len(part):
                before = max(0, margin - at)
                block = np.pad(block, ((0, 0), (before, missing - before)), "edge")
            pieces = sliding_window_view(block, len(matrix), axis=1)[:, ::piece].reshape(-1, len(matrix))
            block = (pieces @ matrix).reshape(len(rows), -1)
        own = result[:, int(at * ratio) : int((at + step) * ratio)]
        np.multiply(block[:, : own.shape[1]], 1e6, out=own)
    return result


def _remove_gaps(block: Samples) -> NDArray[np.intp]:
    """Put 0 for what is no number, and return each gap's first and last sample.

    A channel without any number is no gap. It becomes flat, and is found among the bad channels.
    """
    lost = ~np.isfinite(block)
    block[lost] = 0
    edges = np.diff(lost[~lost.all(axis=1) | lost.all()].any(axis=0), prepend=False, append=False)
    return np.flatnonzero(edges).reshape(-1, 2)


def band_pass(continuous: Continuous, highpass: tuple[float, int], lowpass: tuple[float, int]) -> None:
    """Apply two Butterworth filters, each a cutoff in Hz and an order, forward and backward and in place."""
    rate_hz = continuous.rate_hz
    if lowpass[0] >= rate_hz / 2:
        raise BadInput(
            f"A rate of {rate_hz:g} Hz is too low for a low-pass filter at {lowpass[0]:g} Hz.",
            "Lower `lowpass_hz` in analysis.toml.",
        )
    sections = np.vstack(
        [
            filters.butter(order, cutoff_hz, kind, fs=rate_hz, output="sos")
            for kind, (cutoff_hz, order) in (("highpass", highpass), ("lowpass", lowpass))
        ]
    )
    for segment in continuous.segments:
        # Each end is mirrored for one period of the high-pass filter, in which that filter settles.
        padding = min(segment.data.shape[1] - 1, round(rate_hz / highpass[0]))
        for row in segment.data:
            row[:] = filters.sosfiltfilt(sections, row.astype(float), padtype="even", padlen=padding)
