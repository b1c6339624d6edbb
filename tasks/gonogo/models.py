"""The learning rule of models M1, M2 and M3, which differ only in what drives the choice.

A `Number` is a float when a player learns, and an array with one entry per learning rate in a fit.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from tasks.traits import BIAS, GAIN, RATE

Number = Any

BOUNDS = {"alpha": RATE, "beta": GAIN, "b": BIAS, "pi": BIAS}
MODELS = {"M1": ("alpha", "beta"), "M2": ("alpha", "beta", "b"), "M3": ("alpha", "beta", "b", "pi")}


class Learner:
    """Q(cue, go or not) and V(cue), all starting at 0."""

    def __init__(self, alpha: Number) -> None:
        self.alpha = alpha
        zero = 0 * alpha
        self.q: defaultdict[tuple[str, bool], Number] = defaultdict(lambda: zero)
        self.v: defaultdict[str, Number] = defaultdict(lambda: zero)
        self._one = zero + 1

    def drives(self, cue: str) -> tuple[Number, Number, Number]:
        """Return what speaks for a press. The log-odds of go is their sum, each times its `weights`."""
        return self.q[cue, True] - self.q[cue, False], self._one, self.v[cue]

    def learn(self, cue: str, go: bool, outcome: int) -> tuple[Number, Number]:
        """Take in an outcome, and return the prediction errors of the action and of the cue."""
        q, v = self.q[cue, go], self.v[cue]
        q_error, v_error = outcome - q, outcome - v
        self.q[cue, go], self.v[cue] = q + self.alpha * q_error, v + self.alpha * v_error
        return q_error, v_error


def weights(parameters: Mapping[str, float]) -> tuple[float, float, float]:
    """Return the weight of each of a learner's `drives`. A model without b or π has them at 0."""
    beta = parameters["beta"]
    return beta, beta * parameters.get("b", 0), beta * parameters.get("pi", 0)


def go_probability(log_odds: float) -> float:
    """The logistic function, written so that it cannot overflow."""
    return math.exp(min(log_odds, 0)) / (1 + math.exp(-abs(log_odds)))
