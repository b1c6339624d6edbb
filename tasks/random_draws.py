"""Every random draw of a run, made before it starts."""

from collections.abc import Iterable
from random import Random
from typing import TypeVar

from tasks.settings import Settings, Timing

T = TypeVar("T")


class RandomGenerator(Random):
    def shuffled(self, items: Iterable[T]) -> list[T]:
        copy = list(items)
        self.shuffle(copy)
        return copy

    def luck(self, count: int, settings: Settings) -> list[float]:
        """Return `count` outcome draws. An outcome of probability p happens if its draw is below p.

        A deck is evenly spaced draws, shuffled, so that it holds every probability in proportion.
        """
        if settings.outcomes == "independent":
            return [int(self.random() * 1e6) / 1e6 for _ in range(count)]
        size = settings.deck_size or count
        deck = [round((card + 0.5) / size, 6) for card in range(size)]
        return [card for _ in range(0, count, size) for card in self.shuffled(deck)][:count]

    def jitters(self, count: int, timing: Timing) -> dict[str, list[float]]:
        """Draw `count` values of each duration that is set as a range."""
        return {
            name: [round(self.uniform(*span), 4) for _ in range(count)]
            for name, span in timing
            if isinstance(span, list)
        }
