"""The flat and the hierarchical actor-critic.

The actor's preferences are kept in units of β, so a choice is softmax(preference × β / τ).
A `Number` is a float when a player learns, and an array with one entry per learning rate in a fit.
"""

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

from tasks.traits import GAIN, RATE

Number = Any
Seen = tuple[Any, ...]
"""A trial so far: the casino entered, then for each pull whether its points were good."""


class ActorCritic:
    """V(state) and h(state, action), all starting at 0."""

    def __init__(self, alpha: Number) -> None:
        self.alpha = alpha
        zero = 0 * alpha
        self.v: defaultdict[Seen, Number] = defaultdict(lambda: zero)
        self.h: defaultdict[tuple[Seen, str | None], Number] = defaultdict(lambda: zero)

    def learn(self, state: Seen, action: str | None, target: Number) -> Number:
        """Move the state's value towards `target`, credit the action, and return the prediction error."""
        error = target - self.v[state]
        self.v[state] = self.v[state] + self.alpha * error
        self.h[state, action] = self.h[state, action] + error
        return error


class Model(ABC):
    """One or more actor-critics, called levels. Each has an `alpha` and a `beta_over_tau`."""

    levels: ClassVar[tuple[str, ...]]
    """What each level adds to the names of its parameters."""
    k: ClassVar[int]
    """The paper's count of parameters, which has β and τ apart."""

    def __init__(self, parameters: Mapping[str, Number]) -> None:
        self.critics = {level: ActorCritic(parameters[f"alpha{level}"]) for level in self.levels}

    @classmethod
    def bounds(cls) -> dict[str, tuple[float, float]]:
        pair = {"alpha": RATE, "beta_over_tau": GAIN}
        return {name + level: bounds for level in cls.levels for name, bounds in pair.items()}

    @abstractmethod
    def place(self, seen: Seen) -> tuple[str, Seen]:
        """Return the level that chooses at this point of a trial, and its state."""

    @abstractmethod
    def step(self, seen: Seen, action: str, result: Any) -> Number | None:
        """Learn that a door led to a casino, or a machine to points. Return the error, if there is one."""

    @abstractmethod
    def settle(self, seen: Seen, money: int) -> Number:
        """Learn from the bar, which is 1 or −1, and return the prediction error."""

    def preferences(self, seen: Seen, options: Iterable[str]) -> tuple[str, list[Number]]:
        """Return the level that chooses, and its preference for each option."""
        level, state = self.place(seen)
        h = self.critics[level].h
        return level, [h[state, option] for option in options]


class Flat(Model):
    """Only money counts. Points matter as far as they predict it."""

    levels, k = ("",), 3

    def place(self, seen: Seen) -> tuple[str, Seen]:
        return "", seen

    def step(self, seen: Seen, action: str, result: Any) -> Number:
        critic = self.critics[""]
        return critic.learn(seen, action, critic.v[*seen, result])

    def settle(self, seen: Seen, money: int) -> Number:
        return self.critics[""].learn(seen, None, money)


class Hierarchical(Model):
    """Doors are learnt from money, and each casino's machines from points."""

    levels, k = ("_slots", "_doors"), 6

    def place(self, seen: Seen) -> tuple[str, Seen]:
        return ("_slots", seen[:1]) if seen else ("_doors", ())

    def step(self, seen: Seen, action: str, result: Any) -> Number | None:
        return self.critics["_slots"].learn(seen[:1], action, int(result)) if seen else None

    def settle(self, seen: Seen, money: int) -> Number:
        return self.critics["_doors"].learn((), seen[0], money)


def softmax(preferences: Sequence[float], beta_over_tau: float) -> list[float]:
    """Return the probability of each option."""
    best = max(preferences)
    odds = [math.exp(beta_over_tau * (preference - best)) for preference in preferences]
    total = sum(odds)
    return [each / total for each in odds]


MODELS: dict[str, type[Model]] = {"flat": Flat, "hierarchical": Hierarchical}
