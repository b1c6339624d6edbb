"""The posteriors of a group mean and of a robust correlation, from scores with measurement errors.

The scores are standardised, so that the same weak priors suit any unit. The true scores are integrated out.
"""

from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
from jax.scipy.special import logsumexp

from cuelock.analysis.bayes.sampling import Array
from cuelock.analysis.interface import Correlation, Mean

# The SDs of the normal prior of a mean and of the half-normal prior of an SD, in SDs of the scores.
MEAN_PRIOR_SD, SD_PRIOR_SD = 10.0, 2.5
# The degrees of freedom are 1 plus an exponential number with this mean (Kruschke, 2013).
FREEDOM_PRIOR_MEAN = 29.0
# Student's t is a normal whose precision has a gamma weight. The log of that weight is summed over these
# places, which are about its SDs near 0, and reach far into the tail that explains an outlier.
_STEPS = np.linspace(-3.6, 2.0, 48)
WEIGHT_PLACES, WEIGHT_LOG_WIDTHS = 1.5 * np.sinh(_STEPS), np.log(np.cosh(_STEPS))


def _log_prior(mean: Array, log_sd: Array) -> Array:
    return (log_sd - (mean / MEAN_PRIOR_SD) ** 2 / 2 - (jnp.exp(log_sd) / SD_PRIOR_SD) ** 2 / 2).sum()


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class GroupMean:
    """A point is the mean and the log SD of the true scores."""

    scores: Array
    errors: Array
    centre: Array
    scale: Array

    def prepare(self) -> tuple["GroupMean", Array]:
        return self, np.zeros(2)

    def log_density(self, point: Array) -> Array:
        mean, log_sd = point
        variance = jnp.exp(2 * log_sd) + self.errors**2
        return _log_prior(mean, log_sd) - ((self.scores - mean) ** 2 / variance + jnp.log(variance)).sum() / 2

    def variables(self, points: Array, random: np.random.Generator) -> dict[str, Array]:
        return {"mean": self.centre + self.scale * points[..., 0], "sd": self.scale * np.exp(points[..., 1])}


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class RobustCorrelation:
    """A point is two means, two log scales, Fisher's z of r, and the log of the degrees of freedom − 1."""

    scores: Array
    errors: Array

    def prepare(self) -> tuple["RobustCorrelation", Array]:
        return self, np.array([0, 0, 0, 0, 0, np.log(FREEDOM_PRIOR_MEAN)])

    def log_density(self, point: Array) -> Array:
        mean, log_sd, r, freedom = point[:2], point[2:4], jnp.tanh(point[4]), 1 + jnp.exp(point[5])
        log_weight = WEIGHT_PLACES * jnp.sqrt(2 / freedom)
        log_share = jax.nn.log_softmax(freedom / 2 * (log_weight - jnp.exp(log_weight)) + WEIGHT_LOG_WIDTHS)
        sd_x, sd_y = jnp.exp(log_sd[:, None] - log_weight / 2)
        x, y = (self.scores - mean).T[:, :, None]
        error_x, error_y = self.errors.T[:, :, None]
        xx, yy, xy = sd_x**2 + error_x**2, sd_y**2 + error_y**2, r * sd_x * sd_y
        determinant = xx * yy - xy**2
        log_normal = -((x**2 * yy - 2 * x * y * xy + y**2 * xx) / determinant + jnp.log(determinant)) / 2
        # The prior of r is uniform.
        prior = _log_prior(mean, log_sd) + jnp.log1p(-(r**2)) + point[5] - (freedom - 1) / FREEDOM_PRIOR_MEAN
        return prior + logsumexp(log_share + log_normal, axis=1).sum()

    def variables(self, points: Array, random: np.random.Generator) -> dict[str, Array]:
        others = {
            name: points[..., place] for place, name in enumerate(("mean_x", "mean_y", "log_x", "log_y"))
        }
        return {"r": np.tanh(points[..., 4]), "freedom": 1 + np.exp(points[..., 5])} | others


def usable_scores(test: Mean | Correlation) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the scores and their errors, with a column for each measure, of those who have all of them."""
    if isinstance(test, Mean):
        pairs = [(test.values, test.errors)]
    else:
        pairs = [(test.x, test.x_errors), (test.y, test.y_errors)]
    scores = pd.DataFrame({place: values for place, (values, _) in enumerate(pairs)}, dtype=float)
    errors = pd.DataFrame(
        {place: 0 if own is None else own for place, (_, own) in enumerate(pairs)}, scores.index, dtype=float
    )
    known = np.isfinite(scores + errors).all(axis=1)
    return scores[known], errors[known]


def density_of(scores: pd.DataFrame, errors: pd.DataFrame) -> GroupMean | RobustCorrelation:
    centre, scale = scores.mean(), scores.std()
    standard, standard_errors = ((scores - centre) / scale).to_numpy(), (errors / scale).to_numpy()
    if scores.shape[1] == 2:
        return RobustCorrelation(standard, standard_errors)
    return GroupMean(standard[:, 0], standard_errors[:, 0], centre[0], scale[0])
