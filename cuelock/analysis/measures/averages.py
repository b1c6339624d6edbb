"""Averages that leave out what is missing."""

import math
from collections.abc import Iterable, Sequence

import numpy as np


def mean(values: Iterable[float | None]) -> float:
    """With no values the mean is missing, not 0."""
    known = [value for value in values if value is not None and not math.isnan(value)]
    return sum(known) / len(known) if known else math.nan


def moving_average(values: Sequence[float], width: int) -> list[float]:
    """Return the mean of the odd `width` of values around each. The window shortens at the ends."""
    series, window = np.array(values, dtype=float), np.ones(width)
    centred = slice(width // 2, width // 2 + len(series))
    sums = np.convolve(np.nan_to_num(series), window)[centred]
    counts = np.convolve(~np.isnan(series), window)[centred]
    return [*(sums / np.where(counts, counts, np.nan)).tolist()]
