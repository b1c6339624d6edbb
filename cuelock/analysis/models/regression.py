"""A speed-up for models that declare `regressions`. It finds the same optimum as `fitting.search`.

At a fixed learning rate such a model is a logistic regression, which has a single optimum. So the rate is
scanned, and Newton's method solves the regressions at all rates at once. The regression's weights are the
inverse temperature, and that times each bias. Their bounds form a pyramid, which is convex.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from cuelock.analysis.models.likelihood import scored_choices, typical_choices
from tasks.models import BIAS, INVERSE_TEMPERATURE, LEARNING_RATE, Model, TrialValues

Array = NDArray[np.float64]

# The first rates to try. Small rates differ more in their effect, so they lie closer together.
SCAN = np.concatenate(
    [np.geomspace(LEARNING_RATE[0], 0.15, 14)[:-1], np.linspace(0.15, LEARNING_RATE[1], 13)]
)
# Each further round adds these points on both sides of a minimum, until its neighbours are within FLAT_NLL.
SPLITS, FLAT_NLL, MOST_ROUNDS = np.arange(1, 5) / 5, 0.01, 8
# Newton's method stops when a step would lower the NLL by less than this.
SMALLEST_GAIN_NLL, MOST_STEPS = 1e-5, 200
# Keeps a step defined when the data say nothing about a weight.
RIDGE = 1e-10
HIGHEST_WEIGHT = INVERSE_TEMPERATURE[1]


def applies(model: type[Model], trials: Sequence[TrialValues] = ()) -> bool:
    """Return True if the regressions hold all parameters, with the usual bounds, and there is no lapse."""
    expected = {
        name: (LEARNING_RATE, INVERSE_TEMPERATURE, BIAS)[min(place, 2)]
        for names in model.regressions
        for place, name in enumerate(names)
    }
    if expected != {name: (each.low, each.high) for name, each in model.parameters.items()}:
        return False
    return not any(choice.lapse for choice, _ in typical_choices(model, trials))


def fit(model: type[Model], trials: Sequence[TrialValues]) -> dict[str, float]:
    values: dict[str, float] = {}
    for names in model.regressions:
        profile = _Profile(predictors(model, trials, names, SCAN))
        for _ in range(MOST_ROUNDS):
            if not (rates := profile.wanted()).size:
                break
            profile.add(rates, predictors(model, trials, names, rates))
        values |= zip(names, profile.optimum(), strict=True)
    return values


def predictors(
    model: type[Model], trials: Sequence[TrialValues], names: Sequence[str], rates: Array
) -> "Choices":
    """Read the predictors off the model: its log-odds with no bias, and what each bias of 1 adds."""
    rate, temperature, *biases = names
    one_bias = np.tile(np.eye(1 + len(biases)), len(rates))[1:]
    values = dict.fromkeys(model.parameters, 0.0) | dict(zip(biases, one_bias, strict=True))
    values |= {rate: rates.repeat(1 + len(biases)), temperature: np.ones(len(rates) * (1 + len(biases)))}
    # The choices of another regression get plain numbers, since none of its parameters is an array.
    choices = [
        each
        for each in scored_choices(model(values), trials)
        if np.ndarray in map(type, each[0].log_odds.values())
    ]
    options = max((len(choice.log_odds) for choice, _ in choices), default=2)
    table = np.full((len(choices), options, one_bias.shape[1]), np.nan)
    for row, (choice, chosen) in zip(table, choices, strict=True):
        others = (value for option, value in choice.log_odds.items() if option != chosen)
        for place, value in enumerate((choice.log_odds[chosen], *others)):
            row[place] = value
    leads = (table[:, 1:] - table[:, :1]).reshape(len(choices), options - 1, len(rates), 1 + len(biases))
    leads = leads.transpose(2, 3, 1, 0).copy()
    leads[:, 1:] -= leads[:, :1]
    return Choices(np.nan_to_num(leads, copy=False), np.where(np.isnan(table[:, 1:, 0].T), -np.inf, 0))


@dataclass(frozen=True)
class Choices:
    """`leads[rate, weight, rival, choice]` is how far an option not taken was ahead of the one taken.

    `absent[rival, choice]` is 0, or −inf where a choice had fewer rivals.
    """

    leads: Array
    absent: Array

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


class _Profile:
    """The best weights and NLL at each rate tried so far, in order of rate."""

    def __init__(self, scanned: Choices) -> None:
        self.rates = SCAN
        self.weights, self.nll = minimise(scanned, np.zeros(scanned.leads.shape[:2]))
        self._at_best = scanned.at(self.nll.argmin(0, keepdims=True))

    def wanted(self) -> Array:
        """Return rates on both sides of each minimum that is still steep and could be the lowest."""
        sides = np.concatenate([self.nll[1:2], self.nll, self.nll[-2:-1]])
        before, after = sides[:-2] - self.nll, sides[2:] - self.nll
        rise = np.maximum(before, after)
        minima = (np.minimum(before, after) >= 0) & (rise > FLAT_NLL) & (self.nll - rise < self.nll.min())
        gaps = minima[:-1] | minima[1:]
        rates: Array = (self.rates[:-1][gaps, None] + np.diff(self.rates)[gaps, None] * SPLITS).ravel()
        return rates

    def add(self, rates: Array, choices: Choices) -> None:
        start = np.column_stack([np.interp(rates, self.rates, column) for column in self.weights.T])
        weights, nll = minimise(choices, start)
        if nll.min() < self.nll.min():
            self._at_best = choices.at(nll.argmin(0, keepdims=True))
        self.rates, order = np.unique(np.concatenate([self.rates, rates]), return_index=True)
        self.weights = np.concatenate([self.weights, weights])[order]
        self.nll = np.concatenate([self.nll, nll])[order]

    def optimum(self) -> list[float]:
        """Return the rate, the inverse temperature and the biases."""
        best = self.nll.argmin()
        weights = self.weights[best]
        if weights[0] < 1e-9:  # The choices are random, so the other parameters mean nothing.
            return [LEARNING_RATE[0]] + [0.0] * len(weights)
        # Perfectly predictable choices have their optimum at the bound, which Newton's method never reaches.
        steepest = weights * HIGHEST_WEIGHT / weights[0]
        if self._at_best.score(steepest[None])[0][0] <= self.nll[best]:
            weights = steepest
        biases = np.clip(weights[1:] / weights[0], *BIAS).round(9)
        return [float(self.rates[best]), round(float(weights[0]), 9), *biases.tolist()]


def minimise(choices: Choices, start: Array) -> tuple[Array, Array]:
    """Return the best allowed weights at each rate, and their negative log-likelihood."""
    weights = start.copy()
    nll, gradient, hessian = choices.score(weights)
    step, expected_drop = _best_step(weights, gradient, hessian)
    for _ in range(MOST_STEPS):
        unfinished = np.flatnonzero(expected_drop > SMALLEST_GAIN_NLL)
        if not unfinished.size:
            break
        tried = weights[unfinished] + step[unfinished]
        reached, gradient, hessian = choices.at(unfinished).score(tried)
        better = reached < nll[unfinished]
        moved, overshot = unfinished[better], unfinished[~better]
        weights[moved], nll[moved] = tried[better], reached[better]
        step[moved], expected_drop[moved] = _best_step(tried[better], gradient[better], hessian[better])
        step[overshot] /= 4
        expected_drop[overshot] /= 4
    return weights, nll


def _best_step(weights: Array, gradient: Array, hessian: Array) -> tuple[Array, Array]:
    """Return Newton's step within the pyramid, and the drop in NLL that it expects.

    The best point of a quadratic is its free optimum on one of the faces, so try them all.
    """
    corner, span, unused = _faces(weights.shape[1])
    curve = (hessian + RIDGE * np.eye(weights.shape[1]))[:, None]
    slope, here = gradient[:, None, :, None], weights[:, None, :, None]
    along = np.linalg.solve(span.mT @ curve @ span + unused, span.mT @ (curve @ (here - corner) - slope))
    points = corner + span @ along
    steps = points - here
    expected_drop = -(steps * (slope + curve @ steps / 2)).sum(axis=(2, 3))
    gain, biases = points[:, :, 0, 0], np.abs(points[:, :, 1:, 0]).max(axis=2, initial=0)
    expected_drop[(gain > HIGHEST_WEIGHT) | (biases > BIAS[1] * gain * (1 + 1e-12))] = -np.inf
    best = np.arange(len(weights)), expected_drop.argmax(axis=1)
    return steps[best][..., 0], expected_drop[best]


@cache
def _faces(count: int) -> tuple[Array, Array, Array]:
    """Describe the pyramid's inside, sides, edges and corners, each as a point and its free directions."""
    corners, spans = [np.zeros(count)], [np.zeros((count, count))]
    for gain_is_free, *biases in product((True, False), *[(None, *BIAS)] * (count - 1)):
        ray = np.array([1.0, *(bias or 0 for bias in biases)])
        span = np.diag([0.0, *(bias is None for bias in biases)])
        span[:, 0] = ray * bool(gain_is_free)
        corners.append(ray * (0 if gain_is_free else HIGHEST_WEIGHT))
        spans.append(span)
    unused = [np.diag(~span.any(axis=0)) for span in spans]
    return np.array(corners)[..., None], np.array(spans), np.array(unused, dtype=float)
