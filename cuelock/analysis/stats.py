"""Averages and group tests. Each effect of a within-subject design is one contrast for each participant."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import stats

from cuelock.data.tables import Row

LEVEL = 0.05
STUDIES, STUDY_SIZES, FEWEST_FOR_POWER = 2000, (12, 24, 48, 96), 8
# A correlation's interval needs four people, and a binomial test of a few choices says nothing.
FEWEST_TO_CORRELATE, FEWEST_CHOICES = 4, 20


def mean(values: Iterable[float | None]) -> float:
    """Return the mean of the values that are not missing. With none it is NaN, not 0."""
    known = [value for value in values if value is not None and not math.isnan(value)]
    return sum(known) / len(known) if known else math.nan


def moving_average(series: Mapping[str, Sequence[float]], width: int) -> list[Row]:
    """Return a row for each place, with each series' centred mean of `width` values, or fewer at the ends."""
    smooth = pd.DataFrame(series, dtype=float).rolling(width, center=True, min_periods=1).mean()
    return [dict(zip(series, row, strict=True)) for row in smooth.to_numpy().tolist()]


def above_chance(correct: Sequence[bool], chance: float) -> float:
    """Return the one-sided binomial p, which is NaN for fewer than 20 choices."""
    if len(correct) < FEWEST_CHOICES:
        return math.nan
    return float(stats.binom.sf(sum(correct) - 1, len(correct), chance))


def t_test(values: pd.Series) -> dict[str, float]:
    """Return the mean with its 95% interval and two-sided test, as far as the values allow them."""
    values = values.dropna().astype(float)
    row = {"n": len(values), "estimate": values.mean()}
    # Differences that are all the same may still vary in their last digit.
    if not values.std() > 1e-12:
        return row | dict.fromkeys(("low", "high", "t", "df", "p", "dz"), math.nan)
    test = stats.ttest_1samp(values.to_numpy(), 0)
    low, high = test.confidence_interval(1 - LEVEL)
    effect_size = values.mean() / values.std()
    return row | {
        "low": low,
        "high": high,
        "t": test.statistic,
        "df": test.df,
        "p": test.pvalue,
        "dz": effect_size,
    }


def correlation(x: pd.Series, y: pd.Series) -> dict[str, float]:
    """Return Pearson's r with its 95% interval, and Spearman's, which one extreme estimate cannot decide."""
    pairs = pd.DataFrame({"x": x, "y": y}, dtype=float).dropna()
    numbers = [math.nan] * 6
    if len(pairs) >= FEWEST_TO_CORRELATE and pairs.std().min() > 1e-12:
        linear, ranks = stats.pearsonr(pairs.x, pairs.y), stats.spearmanr(pairs.x, pairs.y)
        numbers = [linear.statistic, *linear.confidence_interval(1 - LEVEL), linear.pvalue, *ranks]
    return {"n": len(pairs)} | dict(zip(("r", "low", "high", "p", "rho", "rho_p"), numbers, strict=True))


def power(values: pd.Series, own_size: int) -> Iterator[Row]:
    """Yield the share of resampled studies of each size that find a positive effect.

    The effect is itself an estimate, so each share comes with those at the two ends of its interval.
    """
    test, sample = t_test(values), values.dropna().to_numpy(float)
    if test["n"] < FEWEST_FOR_POWER or math.isnan(test["p"]):
        return
    for size in sorted({*STUDY_SIZES, own_size}):
        studies = np.random.default_rng(0).choice(sample - sample.mean(), (STUDIES, size))
        needed = stats.t.ppf(1 - LEVEL / 2, size - 1) * stats.sem(studies, axis=1)
        effects = {"found": test["estimate"], "low": test["low"], "high": test["high"]}
        yield {"n": size} | {name: (studies.mean(axis=1) + effects[name] > needed).mean() for name in effects}
