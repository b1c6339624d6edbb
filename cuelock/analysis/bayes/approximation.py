"""Gaussians that approximate each participant's likelihood. They decide only how fast the sampler is."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple, Protocol

import jax
import numpy as np

from cuelock.analysis.bayes.sampling import Array
from tasks.models import Prior

# An approximation is improved in this many rounds, each by this share of the way to its new estimate.
ROUNDS, DAMPING = 40, 0.2
# The first guess of a participant's SD, and of σ, as a share of the SD of σ's prior.
FIRST_SD = 0.5
# A slow and a fast learning rate can both fit. The search for those modes starts at these logits.
OTHER_STARTS = (-3.5, 3.0)
# The rates' σ was estimated without those modes. So the search is also done at this many SDs of its prior.
WIDEST = 2.0
# Another mode counts if it lies this many SDs from each known one, and has this share of its mass.
LEAST_DISTANCE, LEAST_MASS = 3.0, 0.002


class Likelihood(Protocol):
    def __call__(self, unlinked: Array) -> Array:
        """Return each participant's log-likelihood, for an array of participants by parameters."""


class Gaussians(NamedTuple):
    """Log-likelihoods of the form constant + slope · u − u · precision · u / 2, by mode and participant."""

    constant: Array
    slope: Array
    precision: Array

    def at(self, unlinked: Array) -> Array:
        pull = self.slope - (self.precision * unlinked[..., None, :]).sum(axis=-1) / 2
        return self.constant + (pull * unlinked).sum(axis=-1)

    def posterior(self, mu: Array, sigma: Array) -> tuple[Array, Array]:
        """Return the means and covariances under the group's distribution."""
        covariance = np.linalg.inv(self.precision + np.diag(sigma**-2))
        return np.matvec(covariance, self.slope + mu / sigma**2), covariance


@jax.jit
def _values_and_gradients(likelihood: Likelihood, unlinked: Array) -> tuple[Array, Array]:
    values, backwards = jax.vjp(likelihood, unlinked)
    return values, backwards(np.ones(len(unlinked)))[0]


def approximate(
    likelihood: Likelihood, priors: Sequence[Prior], people: int
) -> tuple[Gaussians, Array, Array]:
    """Return the Gaussians, and estimates of μ and σ, by variational inference."""
    prior_mean, prior_sd, spread = np.array([(each.mean, each.sd, each.spread) for each in priors], float).T
    mu, sigma = prior_mean, FIRST_SD * spread
    first = _around(np.tile(mu, (people, 1)), sigma)
    for _ in range(ROUNDS):
        first = _improved(first, likelihood, mu, sigma)
        mean, covariance = first.posterior(mu, sigma)
        mu = (mean.sum(axis=0) / sigma**2 + prior_mean / prior_sd**2) / (people / sigma**2 + prior_sd**-2)
        squares = ((mean - mu) ** 2 + covariance.diagonal(axis1=1, axis2=2)).sum(axis=0)
        # The mode of log σ's posterior.
        sigma = spread * np.sqrt((np.hypot(people - 2, 2 * np.sqrt(squares) / spread) - (people - 2)) / 2)

    is_rate = np.array([prior.link == "logistic" for prior in priors])
    modes, counts = [first], np.ones(people, int)
    widths = np.where(is_rate, WIDEST * spread, sigma), sigma
    for wide, start in product(widths, OTHER_STARTS) if is_rate.any() else ():
        other = _around(np.where(is_rate, start, mean), wide * FIRST_SD**2)
        for _ in range(ROUNDS):
            other = _improved(other, likelihood, mu, wide)
        is_new = np.all([_is_another_mode(known, other, mu, wide) for known in modes], axis=0)
        for person in np.flatnonzero(is_new):
            # A participant with fewer modes than another has the first one several times.
            if counts[person] == len(modes):
                modes.append(Gaussians(*(part.copy() for part in first)))
            for part, found in zip(modes[counts[person]], other, strict=True):
                part[person] = found[person]
            counts[person] += 1
    return Gaussians(*map(np.array, zip(*modes, strict=True))), mu, sigma


def _around(means: Array, sd: Array) -> Gaussians:
    return Gaussians(np.zeros(len(means)), means / sd**2, np.tile(np.diag(sd**-2), (len(means), 1, 1)))


def _improved(old: Gaussians, likelihood: Likelihood, mu: Array, sigma: Array) -> Gaussians:
    """Move towards the likelihood's mean height, slope and curvature at points around the present means."""
    (mean, covariance), count = old.posterior(mu, sigma), len(mu)
    directions = np.sqrt(count) * np.concatenate([np.eye(count), -np.eye(count)])
    offsets = np.matvec(np.linalg.cholesky(covariance), directions[:, None])
    found = zip(*(_values_and_gradients(likelihood, mean + offset) for offset in offsets), strict=True)
    values, gradients = (np.nan_to_num(np.array(each), posinf=0, neginf=0) for each in found)
    # Stein's lemma gives the mean curvature. Where that is negative, the approximation is flat.
    curvature = -np.einsum("spi,spj->pij", gradients, offsets) @ np.linalg.inv(covariance) / len(offsets)
    sizes, axes = np.linalg.eigh((curvature + curvature.mT) / 2)
    curvature = (axes * sizes.clip(0)[:, None]) @ axes.mT
    slope = gradients.mean(axis=0) + np.matvec(curvature, mean)
    new = Gaussians(
        0, old.slope + DAMPING * (slope - old.slope), old.precision + DAMPING * (curvature - old.precision)
    )
    return new._replace(constant=(values - new.at(mean + offsets)).mean(axis=0))


def _is_another_mode(first: Gaussians, other: Gaussians, mu: Array, sigma: Array) -> Array:
    means, covariances, log_masses = [], [], []
    for each in (first, other):
        mean, covariance = each.posterior(mu, sigma)
        height = each.at(mean) - (((mean - mu) / sigma) ** 2).sum(axis=1) / 2
        means.append(mean)
        covariances.append(covariance)
        log_masses.append(height + np.linalg.slogdet(covariance)[1] / 2)
    apart = means[1] - means[0]
    distance = np.sqrt(np.vecdot(apart, np.matvec(np.linalg.inv(covariances), apart))).max(axis=0)
    return (distance > LEAST_DISTANCE) & (log_masses[1] - log_masses[0] > np.log(LEAST_MASS))
