"""Many small bounded logistic regressions at once, one for each learning rate.

The weights are a gain, then the gain times each bias. Bounds on the gain and the biases make the
allowed weights a pyramid, which is convex, as the negative log-likelihood is.
"""

from dataclasses import dataclass, replace
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from tasks.traits import BIAS, GAIN

Array = NDArray[np.float64]

WORTH_A_STEP = 1e-5
MOST_STEPS = 200
RIDGE = 1e-10
"""Keeps a step defined when the data say nothing about a weight."""


@dataclass(frozen=True)
class Choices:
    """`leads[rate, weight, rival, choice]` is how far an option not taken was ahead of the one taken.

    `absent[rival, choice]` is 0, or −inf where a choice had fewer rivals.
    """

    leads: Array
    absent: Array | float = 0.0

    def at(self, rates: NDArray[np.intp]) -> "Choices":
        return replace(self, leads=self.leads[rates])

    def score(self, weights: Array) -> tuple[Array, Array, Array]:
        """Return the negative log-likelihood at each rate, with its gradient and Hessian."""
        rates, count, rivals, choices = self.leads.shape
        leads = self.leads.reshape(rates, count, rivals * choices)
        log_odds = (weights[:, None] @ leads).reshape(rates, rivals, choices) + self.absent
        top = log_odds.max(axis=1, initial=0)
        odds = np.exp(log_odds - top[:, None])
        total = np.exp(-top) + odds.sum(axis=1)
        weighted = self.leads * (odds / total[:, None])[:, None]
        expected = weighted.sum(axis=2)
        hessian = weighted.reshape(leads.shape) @ leads.mT - expected @ expected.mT
        return (top + np.log(total)).sum(axis=1), expected.sum(axis=2), hessian


def minimise(choices: Choices, start: Array) -> tuple[Array, Array]:
    """Return the best allowed weights at each rate, and their negative log-likelihood."""
    weights = start.copy()
    nll, gradient, hessian = choices.score(weights)
    step, promise = _best_step(weights, gradient, hessian)
    for _ in range(MOST_STEPS):
        busy = np.flatnonzero(promise > WORTH_A_STEP)
        if not busy.size:
            break
        tried = weights[busy] + step[busy]
        reached, gradient, hessian = choices.at(busy).score(tried)
        better = reached < nll[busy]
        moved, overshot = busy[better], busy[~better]
        weights[moved], nll[moved] = tried[better], reached[better]
        step[moved], promise[moved] = _best_step(tried[better], gradient[better], hessian[better])
        step[overshot] /= 4
        promise[overshot] /= 4
    return weights, nll


def _best_step(weights: Array, gradient: Array, hessian: Array) -> tuple[Array, Array]:
    """Return Newton's step within the pyramid, and the drop in NLL that it promises.

    The best point of a quadratic is its free optimum on one of the faces, so try them all.
    """
    corner, span, unused = _faces(weights.shape[1])
    curve = (hessian + RIDGE * np.eye(weights.shape[1]))[:, None]
    slope, here = gradient[:, None, :, None], weights[:, None, :, None]
    along = np.linalg.solve(span.mT @ curve @ span + unused, span.mT @ (curve @ (here - corner) - slope))
    points = corner + span @ along
    steps = points - here
    promise = -(steps * (slope + curve @ steps / 2)).sum(axis=(2, 3))
    gain, biases = points[:, :, 0, 0], np.abs(points[:, :, 1:, 0]).max(axis=2, initial=0)
    promise[(gain > GAIN[1]) | (biases > BIAS[1] * gain * (1 + 1e-12))] = -np.inf
    best = np.arange(len(weights)), promise.argmax(axis=1)
    return steps[best][..., 0], promise[best]


@cache
def _faces(count: int) -> tuple[Array, Array, Array]:
    """Describe the pyramid's inside, sides, edges and corners, each as a point and its free directions."""
    corners, spans = [np.zeros(count)], [np.zeros((count, count))]
    for gain_is_free, *biases in product((True, False), *[(None, *BIAS)] * (count - 1)):
        ray = np.array([1.0, *(bias or 0 for bias in biases)])
        span = np.diag([0.0, *(bias is None for bias in biases)])
        span[:, 0] = ray * bool(gain_is_free)
        corners.append(ray * GAIN[1] * (not gain_is_free))
        spans.append(span)
    unused = [np.diag(~span.any(axis=0)) for span in spans]
    return np.array(corners)[..., None], np.array(spans), np.array(unused, dtype=float)
