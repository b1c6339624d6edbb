"""The search over the learning rate: scan its whole range, then close in on each promising valley."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from cuelock.analysis.fitting.newton import Array, Choices, minimise
from tasks.traits import BIAS, GAIN, RATE

SCAN = np.concatenate([np.geomspace(RATE[0], 0.15, 14)[:-1], np.linspace(0.15, RATE[1], 13)])
SPLITS = np.arange(1, 5) / 5
FLAT_NLL = 0.01
"""A valley is done when the rates on both sides of its floor are this close to it."""
MOST_ROUNDS = 8


@dataclass(frozen=True)
class Optimum:
    nll: float
    rate: float
    gain: float
    biases: tuple[float, ...]


@dataclass(frozen=True)
class Fit:
    """One model's fit to one run. `k` is the count of parameters that AIC charges for."""

    parameters: dict[str, float]
    bounds: Mapping[str, tuple[float, float]]
    nll: float
    chance_nll: float
    choices: int
    k: int

    @property
    def aic(self) -> float:
        return 2 * self.k + 2 * self.nll

    @property
    def at_bound(self) -> list[str]:
        return [name for name, value in self.parameters.items() if value in self.bounds[name]]


class _Profile:
    """The best weights and NLL at each rate tried so far, in order of rate."""

    def __init__(self, scanned: Choices) -> None:
        self.rates = SCAN
        self.weights, self.nll = minimise(scanned, np.zeros(scanned.leads.shape[:2]))
        self._at_best = scanned.at(self.nll.argmin(0, keepdims=True))

    def wanted(self) -> Array:
        """Return rates on both sides of each valley that is still steep and could hold the optimum."""
        sides = np.concatenate([self.nll[1:2], self.nll, self.nll[-2:-1]])
        before, after = sides[:-2] - self.nll, sides[2:] - self.nll
        rise = np.maximum(before, after)
        floors = (np.minimum(before, after) >= 0) & (rise > FLAT_NLL) & (self.nll - rise < self.nll.min())
        gaps = floors[:-1] | floors[1:]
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

    def optimum(self) -> Optimum:
        best = self.nll.argmin()
        weights, nll = self.weights[best], self.nll[best]
        if weights[0] < 1e-9:  # Choices follow nothing, so the biases mean nothing.
            return Optimum(float(nll), RATE[0], 0.0, (0.0,) * (len(weights) - 1))
        # Perfectly predictable choices have their optimum at the bound, which Newton only creeps towards.
        steepest = weights * GAIN[1] / weights[0]
        if (limit := self._at_best.score(steepest[None])[0][0]) <= nll:
            weights, nll = steepest, limit
        biases = np.clip(weights[1:] / weights[0], *BIAS).round(9)
        return Optimum(float(nll), float(self.rates[best]), round(float(weights[0]), 9), (*biases.tolist(),))


def search(learn: Callable[[Array], Mapping[str, Choices]]) -> dict[str, Optimum]:
    """Fit several regressions that share one pass of learning, which `learn` makes at many rates."""
    profiles = {name: _Profile(choices) for name, choices in learn(SCAN).items()}
    for _ in range(MOST_ROUNDS):
        wanted = {name: rates for name, profile in profiles.items() if (rates := profile.wanted()).size}
        if not wanted:
            break
        shared = np.unique(np.concatenate(list(wanted.values())))
        learnt = learn(shared)
        for name, rates in wanted.items():
            profiles[name].add(rates, learnt[name].at(np.searchsorted(shared, rates)))
    return {name: profile.optimum() for name, profile in profiles.items()}
