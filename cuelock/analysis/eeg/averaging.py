"""Choosing and matching the samples and channels that are averaged."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray


def within(times_s: ArrayLike, window_s: Sequence[float]) -> NDArray[np.bool_]:
    """Return which of the times lie in a window, with both its ends."""
    return np.asarray(np.greater(times_s, window_s[0] - 1e-6) & np.less(times_s, window_s[1] + 1e-6))


def region_means(values: NDArray[np.float32], regions: Sequence[Sequence[int]]) -> NDArray[np.float32]:
    """Turn the second axis from channels into regions. A channel without any value does not count."""
    known = np.flatnonzero(~np.isnan(values).all(axis=(0, *range(2, values.ndim))))
    means = np.full((len(values), len(regions), *values.shape[2:]), np.nan, np.float32)
    for n, rows in enumerate(regions):
        if usable := [row for row in rows if row in known]:
            means[:, n] = values[:, usable].mean(axis=1)
    return means


def at_times(values: NDArray[np.floating], own_s: ArrayLike, times_s: ArrayLike) -> NDArray[np.float64]:
    """Interpolate the last axis from its own times to others, so that runs of two rates can be averaged."""
    count = values.shape[-1]
    places = np.interp(np.asarray(times_s), np.asarray(own_s), np.arange(count))
    before = places.astype(int).clip(max=count - 2)
    return np.asarray(
        values[..., before] * (before + 1 - places) + values[..., before + 1] * (places - before)
    )
