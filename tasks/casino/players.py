"""Simulated casino participants, one kind for each model."""

from tasks.casino.models import MODELS
from tasks.models import Parameter
from tasks.players import REACTION_TIME_S, SHARE, ModelPlayer
from tasks.steps import Ask

# The reaction times are those of the paper's 24 people.
RESPONDING = {
    "door_rt_s": Parameter(*REACTION_TIME_S, 0.782, 0.183),
    "slot1_rt_s": Parameter(*REACTION_TIME_S, 0.738, 0.224),
    "slot2_rt_s": Parameter(*REACTION_TIME_S, 0.446, 0.178),
    "miss_rate": Parameter(*SHARE, 0.004, 0.003),
}


class CasinoPlayer(ModelPlayer):
    RT_SPREAD = 0.5

    def answer(self, ask: Ask) -> tuple[str, float] | None:
        if not (choice := self.next_choice()):
            return super().answer(ask)
        rt = self.reaction_time_s(self.parameters[f"{choice.name}_rt_s"], self.RT_SPREAD, ask)
        if rt is None or self.chance.random() < self.parameters["miss_rate"]:
            return None
        probabilities = choice.probabilities()
        return self.chance.choices([*probabilities], [*probabilities.values()])[0], rt


PLAYERS = {
    name: CasinoPlayer.of(MODELS[name], {**RESPONDING, **MODELS[name].parameters})
    for name in ("hierarchical", "flat")
}
