"""Simulated casino participants, one kind for each model."""

from collections.abc import Mapping
from typing import Any, ClassVar

from tasks.casino.models import Flat, Hierarchical, Model, Seen, softmax
from tasks.casino.rules import Doors, Machines
from tasks.players import Player
from tasks.random_draws import RandomGenerator
from tasks.steps import Ask, Screen
from tasks.traits import GAIN, RATE, SECONDS, SHARE, Trait, reaction_s

RT_SPREAD = 0.5
RT_NAMES = ("door_rt_s", "slot1_rt_s", "slot2_rt_s")
# The reaction times are those of the paper's 24 people.
PRESSING = {
    "door_rt_s": Trait(0.782, 0.183, SECONDS),
    "slot1_rt_s": Trait(0.738, 0.224, SECONDS),
    "slot2_rt_s": Trait(0.446, 0.178, SECONDS),
    "miss_rate": Trait(0.004, 0.003, SHARE),
}


class Gambler(Player):
    """Follows a trial on the screen, and chooses by its model's preferences."""

    model_type: ClassVar[type[Model]]

    def __init__(self, settings: Any, chance: RandomGenerator, fixed: Mapping[str, float]) -> None:
        super().__init__(settings, chance, fixed)
        self._model = self.model_type(self.parameters)
        self._seen: Seen = ()

    def see(self, screen: Screen) -> None:
        if isinstance(screen, Doors):
            self._seen = ()
            if screen.chosen:
                self._step(screen.chosen, screen.chosen)
        elif isinstance(screen, Machines):
            if screen.bar != "neutral":
                self._model.settle(self._seen, 1 if screen.bar == self.settings.win_colour else -1)
            elif len(screen.points) == len(self._seen):  # one result more than it has taken in
                slot, points = screen.points[-1]
                self._step(slot, points == self.settings.good_points)

    def _step(self, action: str, result: str | bool) -> None:
        self._model.step(self._seen, action, result)
        self._seen += (result,)

    def answer(self, ask: Ask) -> tuple[str, float] | None:
        own, chance = self.parameters, self.chance
        rt = reaction_s(chance, own[RT_NAMES[len(self._seen)]], RT_SPREAD, ask.within)
        if rt is None or chance.random() < own["miss_rate"]:
            return None
        options = list(ask.options.values())
        level, preferences = self._model.preferences(self._seen, options)
        return chance.choices(options, softmax(preferences, own["beta_over_tau" + level]))[0], rt


class FlatPlayer(Gambler):
    model_type = Flat
    traits = PRESSING | {"alpha": Trait(0.25, 0.1, RATE), "beta_over_tau": Trait(0.35, 0.08, GAIN)}


class HierarchicalPlayer(Gambler):
    """With these traits the hierarchical model wins by about as much AIC as in the paper."""

    model_type = Hierarchical
    traits = PRESSING | {
        "alpha_slots": Trait(0.25, 0.1, RATE),
        "beta_over_tau_slots": Trait(0.115, 0.02, GAIN),
        "alpha_doors": Trait(0.25, 0.1, RATE),
        "beta_over_tau_doors": Trait(0.15, 0.03, GAIN),
    }


PLAYERS: dict[str, type[Player]] = {"hierarchical": HierarchicalPlayer, "flat": FlatPlayer}
