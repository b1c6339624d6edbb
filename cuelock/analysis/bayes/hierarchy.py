"""The posterior of a model in which every parameter is a random effect.

A participant's parameters are link(μ + σ z). Sampling z itself is slow wherever the choices say much, since
z must then move with μ and σ. So each participant's likelihood is approximated by a Gaussian, which gives
z's mean and covariance at any μ and σ, and the sampler moves only z's standardised distance from that mean.

NUTS does not cross between a participant's separate modes. So each mode gets a Gaussian, one distance stands
for a point in each of them, and the density is summed over those points. Each point counts by its own
Gaussian's share of all the Gaussians there. Afterwards, one of the points is drawn for each draw.

Both are changes of variables: the posterior stays exact, and a poor approximation only costs time.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from cuelock.analysis.bayes.approximation import Gaussians, Likelihood, approximate
from cuelock.analysis.bayes.sampling import Array
from tasks.models import Prior

STATIC = {"static": True}


def link(prior: Prior, unlinked: Array, arrays: Any = np) -> Array:
    """`arrays` is the module that computes: numpy, jax.numpy or casadi."""
    if prior.link == "logistic":
        return (1 + arrays.tanh(unlinked / 2)) / 2
    return arrays.exp(unlinked) if prior.link == "exp" else unlinked


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Hierarchy:
    """A point is μ, log σ, and each participant's standardised distances."""

    likelihood: Likelihood
    people: int = field(metadata=STATIC)
    names: tuple[str, ...] = field(metadata=STATIC)
    priors: tuple[Prior, ...] = field(metadata=STATIC)
    gaussians: Any = None

    def prepare(self) -> tuple["Hierarchy", Array]:
        gaussians, mu, sigma = approximate(self.likelihood, self.priors, self.people)
        middle = np.concatenate([mu, np.log(sigma), np.zeros(self.people * len(mu))])
        return replace(self, gaussians=gaussians), middle

    def _unpack(self, point: Array, arrays: Any) -> tuple[Array, Array, Array, Array]:
        """Return μ and σ, and by mode and participant, z and the log Jacobian of its change of variables."""
        gaussians: Gaussians = self.gaussians
        count, point = len(self.priors), point[..., None, None, :]
        mu, sigma = point[..., :count], arrays.exp(point[..., count : 2 * count])
        distance = point[..., 2 * count :].reshape(*point.shape[:-2], self.people, count)
        pull = sigma * (gaussians.slope - (gaussians.precision * mu[..., None, :]).sum(axis=-1))
        # The Cholesky factor of z's precision, and its two triangular systems. Written out, JAX joins them
        # into one loop over the participants.
        factor, half, z = dict[tuple[int, int], Array](), dict[int, Array](), dict[int, Array]()
        for i in range(count):
            for j in range(i + 1):
                rest = (i == j) + sigma[..., i] * gaussians.precision[..., i, j] * sigma[..., j]
                rest = rest - sum(factor[i, k] * factor[j, k] for k in range(j))
                factor[i, j] = arrays.sqrt(rest) if i == j else rest / factor[j, j]
            half[i] = (pull[..., i] - sum(factor[i, k] * half[k] for k in range(i))) / factor[i, i]
        for i in reversed(range(count)):
            z[i] = (half[i] + distance[..., i] - sum(factor[k, i] * z[k] for k in z)) / factor[i, i]
        jacobian = -sum(arrays.log(factor[i, i]) for i in range(count))
        return mu, sigma, arrays.stack([z[i] for i in range(count)], axis=-1), jacobian

    def mode_terms(self, point: Array) -> Array:
        """Return each mode's term of each participant's log density."""
        mu, sigma, z, jacobian = self._unpack(point, jnp)
        unlinked = mu + sigma * z
        shares = jax.nn.log_softmax(self.gaussians.at(unlinked[:, None]), axis=1).diagonal().T
        return jnp.stack([*map(self.likelihood, unlinked)]) - (z**2).sum(axis=-1) / 2 + jacobian + shares

    def log_density(self, point: Array) -> Array:
        mean, sd, spread = np.array([(each.mean, each.sd, each.spread) for each in self.priors], float).T
        mu, log_sigma = point[: 2 * len(mean)].reshape(2, -1)
        prior = log_sigma - ((mu - mean) / sd) ** 2 / 2 - (jnp.exp(log_sigma) / spread) ** 2 / 2
        return prior.sum() + jax.nn.logsumexp(self.mode_terms(point), axis=0).sum()

    def variables(self, points: Array, random: np.random.Generator) -> dict[str, Array]:
        mu, sigma, z, _ = self._unpack(points, np)
        modes = np.zeros((*points.shape[:2], 1, self.people), int)
        if z.shape[2] > 1:
            on_device = jax.device_put(self)
            terms = np.array([[_mode_terms(on_device, point) for point in chain] for chain in points])
            modes = (terms + random.gumbel(size=terms.shape)).argmax(axis=2, keepdims=True)
        variables, unlinked = {}, np.take_along_axis(mu + sigma * z, modes[..., None], axis=2)
        for place, (name, prior) in enumerate(zip(self.names, self.priors, strict=True)):
            variables[name] = link(prior, mu[:, :, 0, 0, place])
            variables[f"{name}_sigma"] = sigma[:, :, 0, 0, place]
            variables[f"{name}_participant"] = link(prior, unlinked[:, :, 0, :, place])
        return variables


_mode_terms = jax.jit(Hierarchy.mode_terms)
