"""Averages and group tests. Each effect of a within-subject design is one contrast for each participant."""

import math
import warnings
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


def welch_test(first: pd.Series, second: pd.Series) -> dict[str, float]:
    """Return the second group's mean minus the first's, with its 95% interval, Welch's test and Cohen's d."""
    row = {
        "n_first": len(first),
        "n_second": len(second),
        "mean_first": first.mean(),
        "mean_second": second.mean(),
    }
    row["estimate"], numbers = second.mean() - first.mean(), [math.nan] * 6
    if min(len(first), len(second)) > 1 and max(first.std(), second.std()) > 1e-12:
        # SciPy warns of a group whose values are all the same, for which the test holds nonetheless.
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            test = stats.ttest_ind(second.to_numpy(), first.to_numpy(), equal_var=False)
        squares = sum((len(each) - 1) * each.var() for each in (first, second))
        d = row["estimate"] / math.sqrt(squares / (len(first) + len(second) - 2))
        numbers = [*test.confidence_interval(1 - LEVEL), test.statistic, test.df, test.pvalue, d]
    return row | dict(zip(("low", "high", "t", "df", "p", "d"), numbers, strict=True))


def intraclass_correlation(first: pd.Series, second: pd.Series) -> dict[str, float]:
    """Return ICC(A,1) with its 95% interval, and ICC(C,1), of two sessions (McGraw and Wong, 1996).

    In a small sample their formulas can give less than −1, which no correlation is. That is given as −1.
    """
    n, change = len(first), second - first
    row = {"n": n} | dict.fromkeys(("icc", "low", "high", "icc_consistency"), math.nan)
    if n < FEWEST_TO_CORRELATE or not (first + second).std() > 1e-12:
        return row
    # The mean squares of a two-way ANOVA with two columns.
    people, sessions, error = (first + second).var() / 2, n * change.mean() ** 2 / 2, change.var() / 2
    icc = (people - error) / (people + error + 2 * (sessions - error) / n)
    row |= {"icc": max(icc, -1.0), "icc_consistency": (people - error) / (people + error)}
    if icc < 1 - 1e-12:
        # With a negative estimate, df could be so near 0 that the interval would not hold the estimate.
        a = 2 * max(icc, 0) / (n * (1 - icc))
        terms = a * sessions, (1 + a * (n - 1)) * error
        df = sum(terms) ** 2 / (terms[0] ** 2 + terms[1] ** 2 / (n - 1))
        rest = 2 * sessions + (n - 2) * error
        for end, share in (("low", LEVEL / 2), ("high", 1 - LEVEL / 2)):
            ratio = stats.f.ppf(share, df, n - 1)
            row[end] = max(n * (ratio * people - error) / (rest + n * ratio * people), -1.0)
    return row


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
