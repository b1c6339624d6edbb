"""Rejecting epochs with artifacts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cuelock.analysis.eeg.epochs import Epochs

# Only an artifact this many times the limits spreads from the margin into the epoch, through a band's filter.
MARGIN_FACTOR = 4


@dataclass(frozen=True, eq=False)
class Rejection:
    """An epoch that breaks both limits counts for the amplitude. `channels` counts those each one spoilt."""

    kept: NDArray[np.bool_]
    by_amplitude: int
    by_step: int
    channels: Counter[str]


def reject(
    epochs: Epochs, max_amplitude_uv: float, max_step_uv: float, epoch_s: Sequence[float] | None = None
) -> Rejection:
    """The amplitude is absolute, where MNE's own limit is from peak to peak. Eye channels do not count.

    Samples outside `epoch_s` are the margin, which has wider limits.
    """
    scale = np.where(epochs.within(epoch_s or (-np.inf, np.inf)), 1, MARGIN_FACTOR).astype(np.float32)
    large, steep = np.zeros((2, len(epochs.data), len(epochs.scalp)), bool)
    # An epoch at a time, so that no copy of all of them is needed.
    for n, epoch in enumerate(epochs.scalp_data):
        large[n] = (np.abs(epoch) / scale).max(axis=1) > max_amplitude_uv
        steep[n] = (np.abs(np.diff(epoch)) / scale[1:]).max(axis=1) > max_step_uv
    rejected, by_amplitude = (large | steep).any(axis=1), int(large.any(axis=1).sum())
    channels = Counter(dict(zip(epochs.scalp, (large | steep).sum(axis=0).tolist(), strict=True)))
    return Rejection(np.asarray(~rejected), by_amplitude, int(rejected.sum()) - by_amplitude, +channels)
