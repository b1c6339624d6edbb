"""One model's hierarchical fit: setting it up, and what its draws say of each choice."""

import math
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import arviz
import numpy as np
import pandas as pd
from scipy.special import logsumexp

from cuelock.analysis.bayes import tabulated
from cuelock.analysis.bayes.hierarchy import Hierarchy, link
from cuelock.analysis.bayes.sampling import Array, Sample
from cuelock.analysis.bayes.traced import NEEDS_FLOAT, Symbolic, Traced, log_probabilities, with_values
from cuelock.analysis.models.likelihood import is_scored, regressor_rows, steps
from cuelock.analysis.runs import Run
from cuelock.data.tables import Row
from tasks.errors import TaskError
from tasks.models import Choice, Model

# Before sampling, a model is tried with this many values from its priors.
TRIED_VALUES = 200
# Above this, the leave-one-out estimate of a choice is not reliable (Vehtari et al., 2024).
MOST_PARETO_K = 0.7
# A participant whose choices say nothing of a parameter gets a large error, and not an infinite one.
LEAST_RELIABILITY = 0.1


@dataclass(frozen=True)
class Posterior:
    """A model's hierarchical fit to a group.

    Attributes
    ----------
    draws : arviz.InferenceData
        For each parameter, NAME is link(μ), NAME_sigma is σ, and NAME_participant has each participant's.
    predictions : list
        For each run, a row for each trial, with the posterior means of the model's regressors.
    choices : pandas.DataFrame
        For each choice, its terms of WAIC and LOO, and the predicted probability of its first option.
    """

    draws: Any
    predictions: Sequence[list[Row]]
    choices: pd.DataFrame

    def group(self, parameter: str) -> Array:
        """Return the draws of link(μ)."""
        return self.draws.posterior[parameter].values.ravel()

    def participants(self, parameter: str) -> pd.DataFrame:
        """Return a frame of draws by participants."""
        values = self.draws.posterior[f"{parameter}_participant"]
        return pd.DataFrame(values.values.reshape(-1, values.shape[-1]), columns=values.participant.values)

    def scores(self, parameter: str) -> tuple[pd.Series, pd.Series]:
        """Return each participant's estimate without the pull towards the group, and its standard error.

        Use these in a further test. The posterior means vary too little for their SDs.
        """
        draws = self.participants(parameter)
        means, variances = draws.mean(), draws.var()
        reliability = (1 - variances / (means.var() + variances.mean())).clip(LEAST_RELIABILITY)
        return means.mean() + (means - means.mean()) / reliability, np.sqrt(variances / reliability)

    def netcdf(self) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            return Path(self.draws.to_netcdf(str(Path(folder, "draws.nc")))).read_bytes()


def hierarchy_of(model: type[Model], runs: Sequence[Run]) -> Hierarchy:
    """Raise TaskError, with a cause that begins with "it", if the model cannot be fitted in this way."""
    if missing := [name for name in model.parameters if name not in model.priors]:
        raise TaskError(f"it has no prior for {', '.join(missing)}", "Add a cuelock.Prior to its `priors`.")
    trials, priors = (
        [run.model_trials for run in runs],
        {name: model.priors[name] for name in model.parameters},
    )
    if tabulated.applies(model, trials):
        return Hierarchy(tabulated.Tabulated.of(model, trials), len(runs), (*priors,), (*priors.values(),))
    normals = np.random.default_rng(0).standard_normal((len(priors), TRIED_VALUES))
    values = {
        name: link(prior, prior.mean + math.hypot(prior.sd, prior.spread) * normal)
        for (name, prior), normal in zip(priors.items(), normals, strict=True)
    }
    for run in runs:
        try:
            with np.errstate(all="ignore"):
                log_likelihood = _predict(model, values, run)[1]
        except (AttributeError, TypeError, ValueError):
            # The same code has just run with floats, in the fit by maximum likelihood.
            raise TaskError(*NEEDS_FLOAT) from None
        if not np.isfinite(log_likelihood.sum(axis=0)).mean() > 0.5:
            raise TaskError("it gives no likelihood for most values of its priors", "Check their links.")
    return Hierarchy(Symbolic.of(model, trials), len(runs), (*priors,), (*priors.values(),))


def posterior_of(model: type[Model], runs: Sequence[Run], sample: Sample) -> Posterior:
    """The model's own code gives all that is here, whichever likelihood the sampler used."""
    draws = sample.draws.assign_coords(participant=[run.participant for run in runs], groups="posterior")
    sizes = np.hstack([sample.ess_bulk[f"{name}_participant"].values for name in model.parameters])
    efficiency = sizes.mean() / sample.checks["draws"]
    predictions, choices = [], []
    for person, run in enumerate(runs):
        values = {
            name: draws.posterior[f"{name}_participant"].values[:, :, person].ravel()
            for name in model.parameters
        }
        rows, log_likelihood, first_options = _predict(model, values, run)
        predictions.append(rows)
        if first_options:
            choices.append(pd.DataFrame(first_options).assign(**_criteria(log_likelihood, efficiency)))
    return Posterior(draws, predictions, pd.concat(choices, ignore_index=True))


def _predict(model: type[Model], values: Mapping[str, Array], run: Run) -> tuple[list[Row], Array, list[Row]]:
    """Return the mean regressors, the log-likelihood of choices by draws, and each choice's first option."""
    traced, count = with_values(model, values), len(next(iter(values.values())))
    log_likelihood, first_options = list[Array](), list[Row]()

    def mean_steps() -> Iterator[tuple[Any, Any]]:
        for trial, step in steps(traced, run.model_trials):
            if type(step) is not Choice:
                means = {
                    name: float(np.mean(each.every)) for name, each in step.items() if type(each) is Traced
                }
                yield trial, {**step, **means}
                continue
            log_p = log_probabilities(step)
            p = {option: float(np.exp(each).mean()) for option, each in log_p.items()}
            if is_scored(traced, trial, step):
                first, chosen = next(iter(p)), trial[step.column]
                log_likelihood.append(np.broadcast_to(log_p[chosen], count))
                first_options.append({"predicted": p[first], "chosen": int(chosen == first)})
            log_means = {option: math.log(each + math.ulp(0)) for option, each in p.items()}
            yield trial, Choice(step.column, log_means, name=step.name)

    rows = regressor_rows(traced, mean_steps())
    return rows, np.reshape(log_likelihood, (-1, count)), first_options


def _criteria(log_likelihood: Array, efficiency: float) -> dict[str, Array]:
    """Return each choice's terms, as −2 × the expected log predictive density."""
    density = logsumexp(log_likelihood, axis=1) - math.log(log_likelihood.shape[1])
    penalty = log_likelihood.var(axis=1)
    # A choice that no parameter affects, such as a first one, has no tail to smooth.
    varies, loo, pareto_k = np.ptp(log_likelihood, axis=1) > 1e-9, density.copy(), np.zeros(len(density))
    if varies.any():
        with np.errstate(all="ignore"):
            log_weights, pareto_k[varies] = arviz.psislw(-log_likelihood[varies], efficiency)
        loo[varies] = logsumexp(log_weights + log_likelihood[varies], axis=1)
    return {"waic": -2 * (density - penalty), "p_waic": penalty, "loo": -2 * loo, "pareto_k": pareto_k}


def comparison_rows(posteriors: Mapping[str, Posterior]) -> Iterator[Row]:
    """Yield the rows of `bayes_comparison`. Every model has predicted the same choices."""
    choices = {model: posterior.choices for model, posterior in posteriors.items()}
    for model, own in choices.items():
        row: Row = {"model": model, "choices": len(own)}
        for name in ("waic", "loo"):
            difference = own[name] - min((each[name] for each in choices.values()), key=pd.Series.sum)
            row[name], row[f"{name}_se"] = own[name].sum(), _error_of_sum(own[name])
            row[f"{name}_difference"], row[f"{name}_difference_se"] = (
                difference.sum(),
                _error_of_sum(difference),
            )
        yield row | {"p_waic": own.p_waic.sum(), "high_pareto_k": int((own.pareto_k > MOST_PARETO_K).sum())}


def pair_rows(posteriors: Mapping[str, Posterior]) -> Iterator[Row]:
    """Yield the rows of `bayes_model_pairs`: how much better each model is than each earlier one."""
    for simple, rich in combinations(posteriors, 2):
        row: Row = {"model": rich, "against": simple, "n": len(posteriors[rich].predictions)}
        for name in ("waic", "loo"):
            gain = posteriors[simple].choices[name] - posteriors[rich].choices[name]
            row[f"{name}_gain"], row[f"{name}_gain_se"] = gain.sum(), _error_of_sum(gain)
        yield row


def _error_of_sum(terms: pd.Series) -> float:
    return math.sqrt(len(terms) * terms.var(ddof=0))
