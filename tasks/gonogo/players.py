"""Simulated Go/No-Go participants, one kind for each model."""

from tasks.gonogo.models import GO, M1, MODELS
from tasks.models import Parameter
from tasks.players import REACTION_TIME_S, SHARE, ModelPlayer
from tasks.steps import Ask

RESPONDING = {
    "win_rt_s": Parameter(*REACTION_TIME_S, 0.53, 0.06),
    "avoid_slowing_s": Parameter(-0.1, 1.0, 0.07, 0.03),
    "miss_rate": Parameter(*SHARE, 0.005, 0.004),
}


class GoNoGoPlayer(ModelPlayer):
    model: M1

    def answer(self, ask: Ask) -> tuple[str, float] | None:
        """A go that is missed or comes too late is a no-go, and is learnt from as one."""
        own, choice = self.parameters, self.next_choice()
        if not choice or self.chance.random() >= choice.probabilities()[GO] * (1 - own["miss_rate"]):
            return None
        slowing_s = own["avoid_slowing_s"] if self.model.v[self.trial["shape"]] < 0 else 0
        rt = self.reaction_time_s(max(REACTION_TIME_S[0], own["win_rt_s"] + slowing_s), self.RT_SPREAD, ask)
        return None if rt is None else ("go", rt)


PLAYERS = {
    name: GoNoGoPlayer.of(MODELS[name], {**MODELS[name].parameters, **RESPONDING})
    for name in ("M3", "M2", "M1")
}
