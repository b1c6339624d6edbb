"""The fits across the group: which model wins, and how well true parameters come back."""

import math
from collections.abc import Iterator

import pandas as pd

from cuelock.analysis.runs import Row

FEWEST_TO_CORRELATE = 3


def model_comparison(fits: pd.DataFrame) -> Iterator[Row]:
    for task, own in fits.groupby("task"):
        lowest = own.groupby("model").aic.sum().min()
        for model, each in own.groupby("model"):
            yield {
                "task": task,
                "model": model,
                "n": len(each),
                "aic": each.aic.sum(),
                "aic_over_best": each.aic.sum() - lowest,
                "best_for": each.best.sum(),
                "over_chance": each.over_chance.mean(),
                "at_bound": each.at_bound.count(),
            }


def recovery_summary(recovery: pd.DataFrame) -> Iterator[Row]:
    """Ranks and medians, since one estimate at a bound would swamp a mean."""
    for (task, model, parameter), own in recovery.groupby(["task", "model", "parameter"], sort=False):
        varied = len(own) >= FEWEST_TO_CORRELATE and min(own.true.nunique(), own.fitted.nunique()) > 1
        error = own.fitted - own.true
        yield {
            "task": task,
            "model": model,
            "parameter": parameter,
            "n": len(own),
            "rank_correlation": own.true.rank().corr(own.fitted.rank()) if varied else math.nan,
            "median_true": own.true.median(),
            "median_error": error.median(),
            "median_absolute_error": error.abs().median(),
            "at_bound": own.at_bound.sum(),
        }
