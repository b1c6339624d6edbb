"""Simulated Go/No-Go participants, one kind for each model."""

from collections.abc import Mapping, Sequence
from typing import Any

from tasks.gonogo.models import GO, M1, M2, M3, M4a
from tasks.gonogo.settings import CONFLICT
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


class EegPlayer(GoNoGoPlayer):
    """Has a standard normal EEG power on each conflict trial, which `simulate --eeg` plants."""

    # The paper correlates the bias between the two versions.
    with_eeg = same_in_each_task = True
    eeg: Mapping[str, float] = {}

    def draw_for_trials(self, trials: Sequence[Mapping[str, Any]]) -> Mapping[str, Any]:
        self.eeg = {
            str(number): round(self.chance.gauss(), 4) if trial["condition"] in CONFLICT else 0.0
            for number, trial in enumerate(trials, 1)
        }
        return {"eeg": self.eeg}

    def read_facts(self, trial: int, facts: Mapping[str, Any]) -> None:
        super().read_facts(trial, {**facts, "eeg": self.eeg.get(str(trial), 0.0)})


PLAYERS = {
    model.__name__: kind.of(model, {**model.parameters, **RESPONDING})
    for model, kind in ((M3, GoNoGoPlayer), (M2, GoNoGoPlayer), (M1, GoNoGoPlayer), (M4a, EegPlayer))
}
