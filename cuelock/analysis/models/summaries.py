"""The fits across the group: which model wins, its parameters, and how well true parameters come back."""

from collections.abc import Iterator, Mapping

import pandas as pd

from cuelock.analysis.runs import Group
from cuelock.analysis.stats import correlation
from cuelock.data.names import in_session
from cuelock.data.tables import Row
from tasks.models import Model


def model_comparison(fits: pd.DataFrame) -> Iterator[Row]:
    """Two models are compared in the participants who have a fit of both."""
    aic = fits.pivot(index="participant", columns="model", values="aic")
    for model, own in fits.groupby("model"):
        yield {
            "model": model,
            "n": len(own),
            "aic": own.aic.sum(),
            "aic_over_best": aic.rsub(aic[model], axis=0).sum().max(),
            "best_for": own.best.sum(),
            "over_chance": own.over_chance.mean(),
            "at_bound": own.at_bound.count(),
        }


def unequal_choices(group: Group) -> Iterator[str]:
    """Yield a note if one model predicts fewer of a run's choices than another, which lowers its AIC."""
    for run in group.runs:
        counts = {fit["model"]: fit["choices"] for fit in run.tables["fits"]}
        if len({*counts.values()}) > 1:
            listed = ", ".join(f"{model} {count}" for model, count in counts.items())
            yield (
                f"{in_session(group.task, group.session)}: do not compare the models by AIC, since they "
                f"predict different numbers of choices (for {run.participant}: {listed}). Let each model "
                "yield every Choice, and read a value that may be empty with `trial.get(name, 0)`."
            )
            return


def parameter_summary(fits: pd.DataFrame, models: Mapping[str, type[Model]]) -> Iterator[Row]:
    for model, own in fits.groupby("model", sort=False):
        for name, bounds in models[model].parameters.items():
            values = own[name]
            yield {
                "model": model,
                "parameter": name,
                "n": len(values),
                "mean": values.mean(),
                "sd": values.std(),
                "median": values.median(),
                "lower_quartile": values.quantile(0.25),
                "upper_quartile": values.quantile(0.75),
                "at_bound": values.isin([bounds.low, bounds.high]).sum(),
            }


def recovery_summary(recovery: pd.DataFrame) -> Iterator[Row]:
    """Ranks and medians, since one estimate at a bound can move a mean far."""
    for (model, parameter), own in recovery.groupby(["model", "parameter"], sort=False):
        error = own.fitted - own.true
        yield {
            "model": model,
            "parameter": parameter,
            "n": len(own),
            "rank_correlation": correlation(own.true, own.fitted)["rho"],
            "median_true": own.true.median(),
            "median_error": error.median(),
            "median_absolute_error": error.abs().median(),
            "at_bound": own.at_bound.sum(),
        }
