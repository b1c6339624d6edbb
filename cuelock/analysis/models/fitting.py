"""The maximum-likelihood fit of any model to one run."""

import math
from collections.abc import Sequence

import numpy as np

from cuelock.analysis.models import regression
from cuelock.analysis.models.likelihood import negative_log_likelihood, typical_choices
from cuelock.analysis.models.optimiser import lowest_point
from cuelock.data.tables import Row
from tasks.errors import TaskError
from tasks.models import Model, TrialValues

# The search's scale is linear within this share of a range around 0, and logarithmic beyond it.
LINEAR_SHARE = 0.02


def fit(model: type[Model], trials: Sequence[TrialValues]) -> Row | None:
    """Return the model's row of the table `fits`, or None if the run has no choice."""
    if not (choices := typical_choices(model, trials)):
        return None
    values = regression.fit(model, trials) if regression.applies(model, trials) else search(model, trials)
    nll, k = negative_log_likelihood(model(values), trials), model.k or len(values)
    chance_nll = sum(math.log(len(choice.log_odds)) for choice, _ in choices)
    at_bound = [name for name, each in model.parameters.items() if values[name] in (each.low, each.high)]
    return {
        "nll": nll,
        "aic": 2 * k + 2 * nll,
        "k": k,
        "best": 0,
        "choices": len(choices),
        "chance_nll": chance_nll,
        "over_chance": chance_nll - nll,
        "over_chance_per_trial": (chance_nll - nll) / sum(choices[0][0].column in trial for trial in trials),
        "at_bound": ", ".join(at_bound) or None,
        **{name: values[name] for name in model.parameters},
    }


def search(model: type[Model], trials: Sequence[TrialValues]) -> dict[str, float]:
    """Return the best parameters that the general search finds.

    It searches each range as 0 to 1, on a scale that is finer near 0. Rates, temperatures and biases all
    change the likelihood fastest there.
    """
    low, high = np.array([(each.low, each.high) for each in model.parameters.values()], float).T
    unit = LINEAR_SHARE * (high - low)
    first, last = np.arcsinh(low / unit), np.arcsinh(high / unit)

    def values(point: np.ndarray) -> dict[str, float]:
        inside = (unit * np.sinh(first + (last - first) * point)).clip(low, high)
        exact_at_bounds = np.where(point <= 0, low, np.where(point >= 1, high, inside))
        return dict(zip(model.parameters, exact_at_bounds.tolist(), strict=True))

    def nll(point: np.ndarray) -> float:
        return negative_log_likelihood(model(values(point)), trials)

    if not (best := lowest_point(nll, len(low))):
        raise TaskError(
            f"The model {model.__name__} gives no likelihood.", "Check its bounds and its log-odds."
        )
    return values(best.values)
