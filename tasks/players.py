"""Simulated participants. A player knows the instructions, and sees only what the screen shows."""

from collections.abc import Mapping
from typing import Any, ClassVar

from tasks.errors import TaskError
from tasks.random_draws import RandomGenerator
from tasks.steps import Ask, Screen
from tasks.traits import Trait


class Player:
    """Plays any task at random. Learners list `traits`, and override `see` and `answer`."""

    traits: ClassVar[Mapping[str, Trait]] = {}

    def __init__(self, settings: Any, chance: RandomGenerator, fixed: Mapping[str, float]) -> None:
        self.settings, self.chance = settings, chance
        drawn = self.draw_parameters()
        if unknown := fixed.keys() - drawn.keys():
            known = ", ".join(drawn) or "none"
            raise TaskError(f"This player has no parameter {min(unknown)!r}. It has: {known}.")
        for name in sorted(fixed.keys() & self.traits.keys()):
            low, high = self.traits[name].bounds
            if not low <= fixed[name] <= high:
                raise TaskError(f"{name} = {fixed[name]:g} is out of range. Give {low:g} to {high:g}.")
        self.parameters = drawn | dict(fixed)

    def draw_parameters(self) -> dict[str, float]:
        """Return this individual's true parameters, which the journal saves."""
        return {name: trait.draw(self.chance) for name, trait in self.traits.items()}

    def see(self, screen: Screen) -> None:
        """Take in a screen of a trial as it appears, also one that is then asked about."""

    def answer(self, ask: Ask) -> tuple[str, float] | None:
        """Return a choice and its reaction time in seconds, or None to let the window pass."""
        choices: list[str | None] = list(ask.options.values())
        if ask.within and not ask.miss:
            choices.append(None)
        choice = self.chance.choice(choices)
        return None if choice is None else (choice, self.chance.uniform(0.2, 0.8) * min(ask.within or 1, 1))
