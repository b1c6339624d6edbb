"""Sampling a posterior by NUTS until the draws pass the checks of convergence."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import arviz
import jax
import numpy as np
import nutpie
import xarray
from nutpie.compiled_pyfunc import from_pyfunc

from cuelock.analysis.settings import BayesSettings
from cuelock.data.tables import Row

Array = Any
"""A NumPy or a JAX array."""


class Attempt(NamedTuple):
    warm_up: int
    times_the_draws: int
    target_accept: float


# Each attempt samples longer than the one before, in smaller steps.
ATTEMPTS = (Attempt(400, 1, 0.85), Attempt(800, 2, 0.95), Attempt(1600, 4, 0.99))
# A draw takes at most 2 ** 8 gradients, which limits the time that a hopeless model can take.
MOST_TREE_DEPTH = 8
# R-hat and the bulk's size are those of Vehtari et al. (2021).
MOST_R_HAT, LEAST_ESS_BULK, LEAST_ESS_TAIL, MOST_DIVERGENT_SHARE = 1.01, 400, 200, 0.001
# Chains start up to this far from the middle, on scales where a posterior's SD is 1 or less.
START_SPREAD = 0.7
HDI = 0.95
SAMPLER_STATISTICS = ("diverging", "energy", "logp", "n_steps", "step_size")


class Density(Protocol):
    """A posterior over a vector of unbounded numbers. It is a dataclass that is registered with JAX."""

    def prepare(self) -> tuple["Density", Array]:
        """Return the same posterior in the form that is easiest to sample, and a point near its middle."""

    def log_density(self, point: Array) -> Array: ...

    def variables(self, points: Array, random: np.random.Generator) -> Mapping[str, Array]:
        """Return the draws to keep and to check, by name. A third axis is the participants'."""


@dataclass(frozen=True)
class Job:
    density: Density
    settings: BayesSettings
    seed: int
    cores: int = 1


@dataclass(frozen=True)
class Sample:
    """`checks` is a row of the table `bayes_diagnostics`. Its `problem` is None if the chains converged."""

    draws: Any
    r_hat: xarray.Dataset
    ess_bulk: xarray.Dataset
    checks: Row

    def summary(self, name: str, *participant: int) -> Row:
        values = self.draws.posterior[name].values[:, :, *participant].ravel()
        low, high = arviz.hdi(values, HDI)
        return {
            "mean": values.mean(),
            "sd": values.std(ddof=1),
            "hdi_low": low,
            "hdi_high": high,
            "r_hat": float(self.r_hat[name].values[participant]),
            "ess_bulk": float(self.ess_bulk[name].values[participant]),
        }


_value_and_gradient = jax.jit(jax.value_and_grad(lambda point, density: density.log_density(point)))


def sample(job: Job) -> Sample:
    """Return the first attempt that converges, or else the last."""
    density, middle = jax.device_put(job.density).prepare()
    first, second, last = ATTEMPTS

    def attempt(settings: Attempt, number: int) -> Sample:
        return _checked(_run_chains(density, middle, job, settings), number)

    result = attempt(first, 1)
    if result.checks["problem"]:
        # Among hundreds of parameters, one R-hat often fails by chance. Smaller steps would only cost time.
        longer = first._replace(times_the_draws=second.times_the_draws)
        result = attempt(second if result.checks["divergences"] else longer, 2)
    if result.checks["problem"]:
        result = attempt(last, 3)
    return result


def _run_chains(density: Density, middle: Array, job: Job, attempt: Attempt) -> Any:
    on_device = jax.device_put(density)

    def evaluate(point: Array) -> tuple[float, Array]:
        value, gradient = _value_and_gradient(point, on_device)
        return float(value), np.asarray(gradient)

    def start(seed: int) -> Array:
        return middle + np.random.default_rng(seed).uniform(-START_SPREAD, START_SPREAD, len(middle))

    def keep(*_: int) -> Callable[[Array], Row]:
        return lambda point: {"point": point.copy()}

    # Compile once, before the chains' threads would each do so.
    evaluate(middle)
    model = from_pyfunc(
        len(middle),
        lambda: evaluate,
        keep,
        [middle.dtype],
        [middle.shape],
        ["point"],
        make_initial_point_fn=start,
    )
    # A blocking call would take Ctrl+C as a wish for the draws so far.
    trace = nutpie.sample(
        model,
        draws=job.settings.draws * attempt.times_the_draws,
        tune=attempt.warm_up,
        chains=job.settings.chains,
        cores=job.cores,
        seed=job.seed,
        target_accept=attempt.target_accept,
        maxdepth=MOST_TREE_DEPTH,
        save_warmup=False,
        progress_bar=False,
        blocking=False,
    ).wait()
    variables = jax.device_get(density).variables(
        trace.posterior.point.values, np.random.default_rng(job.seed)
    )
    statistics = {name: trace.sample_stats[name].values for name in SAMPLER_STATISTICS}
    return arviz.from_dict(
        dict(variables),
        sample_stats=statistics | {"lp": statistics.pop("logp")},
        dims={name: ["participant"] for name, values in variables.items() if values.ndim == 3},
    )


def _checked(draws: Any, attempts: int) -> Sample:
    posterior = draws.posterior
    of_the_group = posterior.drop_dims("participant", errors="ignore")
    # A chain that never moved has no variance. Its NaN fails the checks.
    with np.errstate(all="ignore"):
        r_hat, bulk, tail = (
            arviz.rhat(posterior),
            arviz.ess(posterior),
            arviz.ess(of_the_group, method="tail"),
        )
    checks = {
        "attempts": attempts,
        "draws": posterior.sizes["chain"] * posterior.sizes["draw"],
        "r_hat": _all_values(r_hat).max(),
        "ess_bulk": _all_values(bulk).min(),
        "ess_tail": _all_values(tail).min(),
        "divergences": int(draws.sample_stats.diverging.sum()),
    }
    return Sample(draws, r_hat, bulk, checks | {"problem": "; ".join(problems(checks)) or None})


def _all_values(statistics: xarray.Dataset) -> Array:
    return np.hstack([each.values for each in statistics.values()])


def problems(checks: Row) -> Iterator[str]:
    if not checks["r_hat"] <= MOST_R_HAT:
        yield f"the chains disagree (R-hat {checks['r_hat']:.3f}, limit {MOST_R_HAT})"
    for part, least in (("bulk", LEAST_ESS_BULK), ("tail", LEAST_ESS_TAIL)):
        if not (size := checks[f"ess_{part}"]) >= least:
            yield f"the {part} effective sample size is {size:.0f} (at least {least} are needed)"
    if (divergences := checks["divergences"]) > MOST_DIVERGENT_SHARE * checks["draws"]:
        yield f"{divergences} of {checks['draws']} draws diverged (limit {MOST_DIVERGENT_SHARE:.1%})"
