"""The likelihood of a model that declares `regressions`, as a speed-up.

Given the learning rate, the data fix all of such a model's values. So the model itself is run once at many
rates, and the sampler interpolates between them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import jax
import jax.numpy as jnp
import numpy as np
from scipy.ndimage import spline_filter1d
from scipy.special import expit

from cuelock.analysis.bayes.hierarchy import STATIC, link
from cuelock.analysis.bayes.sampling import Array
from cuelock.analysis.models import regression
from tasks.models import Model, Prior, TrialValues

# The knots, in logits of the rate. Beyond them, a rate is within 0.00001 of 0 or 1, and is taken as the last.
LAST_KNOT, SPACING = 12.0, 0.25
KNOTS = np.arange(-LAST_KNOT - 2 * SPACING, LAST_KNOT + 3 * SPACING, SPACING)
# The four cubic B-splines that cover an interval, as coefficients of 1, t, t² and t³.
SPLINES = np.array([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]]) / 6


def applies(model: type[Model], runs: Sequence[Sequence[TrialValues]]) -> bool:
    return all(regression.applies(model, trials) for trials in runs) and all(
        model.priors[rate].link == "logistic" for rate, *_ in model.regressions
    )


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Tabulated:
    """For each regression, `regression.Choices` of every participant, with spline coefficients as leads."""

    leads: list[Array]
    absent: list[Array]
    places: tuple[tuple[int, ...], ...] = field(metadata=STATIC)
    priors: tuple[Prior, ...] = field(metadata=STATIC)

    @classmethod
    def of(cls, model: type[Model], runs: Sequence[Sequence[TrialValues]]) -> "Tabulated":
        order, leads, absent = [*model.parameters], [], []
        for names in model.regressions:
            tables = [regression.predictors(model, trials, names, expit(KNOTS)) for trials in runs]
            rivals, choices = np.max([table.absent.shape for table in tables], axis=0)
            # A shorter run is filled up with choices that have no rival, and so a probability of 1.
            leads.append(np.zeros((len(runs), len(KNOTS), len(names) - 1, rivals, choices)))
            absent.append(np.full((len(runs), rivals, choices), -np.inf))
            for person, table in enumerate(tables):
                used = person, ..., slice(table.absent.shape[0]), slice(table.absent.shape[1])
                leads[-1][used], absent[-1][used] = spline_filter1d(table.leads, axis=0), table.absent
        places = tuple(tuple(map(order.index, names)) for names in model.regressions)
        return cls(leads, absent, places, tuple(model.priors[name] for name in order))

    def __call__(self, unlinked: Array) -> Array:
        total: Array = 0.0
        for leads, absent, (rate, *others) in zip(self.leads, self.absent, self.places, strict=True):
            temperature, *biases = (link(self.priors[n], unlinked[:, n], jnp) for n in others)
            weights = jnp.stack([temperature, *(temperature * bias for bias in biases)], axis=1)
            position = (jnp.clip(unlinked[:, rate], -LAST_KNOT, LAST_KNOT) - KNOTS[0]) / SPACING
            knot = jnp.floor(position).astype(int)
            t = (position - knot)[:, None]
            splines = SPLINES[0] + t * (SPLINES[1] + t * (SPLINES[2] + t * SPLINES[3]))
            near = jax.vmap(lambda own, first: jax.lax.dynamic_slice_in_dim(own, first, 4))(leads, knot - 1)
            factors = (splines[:, :, None] * weights[:, None]).reshape(len(leads), -1)
            log_odds = jnp.einsum("pf,pfc->pc", factors, near.reshape(*factors.shape, -1))
            log_odds = log_odds.reshape(absent.shape) + absent
            top = jax.lax.stop_gradient(jnp.maximum(log_odds.max(axis=1), 0))
            total -= (top + jnp.log(jnp.exp(-top) + jnp.exp(log_odds - top[:, None]).sum(axis=1))).sum(axis=1)
        return total
