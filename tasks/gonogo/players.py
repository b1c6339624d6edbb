"""Simulated Go/No-Go participants, one kind for each model."""

from collections.abc import Mapping
from operator import mul
from typing import Any

from tasks.gonogo.models import BOUNDS, MODELS, Learner, go_probability, weights
from tasks.gonogo.rules import Cue, Outcome
from tasks.players import Player
from tasks.random_draws import RandomGenerator
from tasks.steps import Ask, Screen
from tasks.traits import SECONDS, SHARE, Trait, reaction_s

RT_SPREAD = 0.3
# M3 players with these have about the accuracies of the people in Guitart-Masip et al. (2012).
LEARNING = {
    "alpha": Trait(0.22, 0.08, BOUNDS["alpha"]),
    "beta": Trait(8.0, 2.0, BOUNDS["beta"]),
    "b": Trait(0.12, 0.08, BOUNDS["b"]),
    "pi": Trait(0.32, 0.18, BOUNDS["pi"]),
}
PRESSING = {
    "win_rt_s": Trait(0.53, 0.06, SECONDS),
    "avoid_slowing_s": Trait(0.07, 0.03, (-0.1, 1.0)),
    "miss_rate": Trait(0.005, 0.004, SHARE),
}


def _traits(model: str) -> dict[str, Trait]:
    return {name: LEARNING[name] for name in MODELS[model]} | PRESSING


class M1(Player):
    """Learns what each action is worth for each shape."""

    traits = _traits("M1")

    def __init__(self, settings: Any, chance: RandomGenerator, fixed: Mapping[str, float]) -> None:
        super().__init__(settings, chance, fixed)
        self._learner, self._weights = Learner(self.parameters["alpha"]), weights(self.parameters)
        self._shape, self._went = "", False

    def see(self, screen: Screen) -> None:
        if isinstance(screen, Cue):
            self._shape, self._went = screen.shape, False
        elif isinstance(screen, Outcome):
            self._learner.learn(self._shape, self._went, screen.value)

    def answer(self, ask: Ask) -> tuple[str, float] | None:
        """A go that is missed or comes too late is a no-go, and is learnt from as one."""
        own, chance = self.parameters, self.chance
        log_odds = sum(map(mul, self._weights, self._learner.drives(self._shape)))
        if chance.random() >= go_probability(log_odds) * (1 - own["miss_rate"]):
            return None
        threatened = self._learner.v[self._shape] < 0
        mean_s = max(SECONDS[0], own["win_rt_s"] + threatened * own["avoid_slowing_s"])
        rt = reaction_s(chance, mean_s, RT_SPREAD, ask.within)
        self._went = rt is not None
        return None if rt is None else ("go", rt)


class M2(M1):
    """Also leans towards pressing, whatever the shape."""

    traits = _traits("M2")


class M3(M1):
    """Also presses for shapes that have brought rewards, and holds back for those that have punished."""

    traits = _traits("M3")


PLAYERS: dict[str, type[Player]] = {"M3": M3, "M2": M2, "M1": M1}
