"""How simulated participants differ from one another, and how long they take to press."""

import math
from dataclasses import dataclass

from tasks.random_draws import RandomGenerator
from tasks.settings import LONGEST_S

Bounds = tuple[float, float]

RATE: Bounds = (0.001, 1.0)
GAIN: Bounds = (0.0, 50.0)
BIAS: Bounds = (-5.0, 5.0)
SHARE: Bounds = (0.0, 1.0)
SECONDS: Bounds = (0.1, LONGEST_S)

FASTEST_SHARE = 0.4
"""No reaction is faster than this share of the person's mean."""
HURRY = 0.65
"""Under a short deadline people hurry, until their mean is this share of the window."""


@dataclass(frozen=True)
class Trait:
    """A parameter's mean and standard deviation across people, and the values that it can take."""

    mean: float
    sd: float
    bounds: Bounds

    def draw(self, chance: RandomGenerator) -> float:
        """Draw from a beta distribution, which keeps the mean and SD exact inside the bounds."""
        low, high = self.bounds
        mean, variance = (self.mean - low) / (high - low), (self.sd / (high - low)) ** 2
        weight = mean * (1 - mean) / variance - 1
        return round(low + (high - low) * chance.betavariate(mean * weight, (1 - mean) * weight), 4)


def reaction_s(chance: RandomGenerator, mean_s: float, spread: float, within: float | None) -> float | None:
    """Draw a shifted log-normal reaction time, or None if it comes after the window."""
    window_s = within or math.inf
    skewed = math.exp(chance.gauss(-(spread**2) / 2, spread))
    seconds = min(mean_s, HURRY * window_s) * (FASTEST_SHARE + (1 - FASTEST_SHARE) * skewed)
    return seconds if seconds < window_s else None
