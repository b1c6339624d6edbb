"""The flat and the hierarchical actor-critic.

The actor's preferences are kept in units of β, so a choice is softmax(preference × β / τ).
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from tasks.casino.settings import SIDES, SLOTS
from tasks.models import (
    INVERSE_TEMPERATURE,
    LEARNING_RATE,
    LEARNING_RATE_PRIOR,
    Choice,
    Model,
    ModelSteps,
    Number,
    Parameter,
    Prior,
    TrialValues,
)

PULLS = ("slot1", "slot2")
BETA_OVER_TAU_PRIOR = Prior("exp", -1.5, 1.5)


class ActorCritic:
    """V(state) and h(state, action), all starting at 0."""

    def __init__(self, alpha: Number, beta_over_tau: Number) -> None:
        self.alpha, self.beta_over_tau = alpha, beta_over_tau
        self.v: dict[Any, Number] = defaultdict(float)
        self.h: dict[tuple[Any, str | None], Number] = defaultdict(float)

    def log_odds(self, state: Any, options: Iterable[str]) -> dict[str, Number]:
        return {option: self.beta_over_tau * self.h[state, option] for option in options}

    def learn(self, state: Any, action: str | None, target: Number) -> Number:
        """Move the state's value towards `target`, credit the action, and return the prediction error."""
        error = target - self.v[state]
        self.v[state] = self.v[state] + self.alpha * error
        self.h[state, action] = self.h[state, action] + error
        return error


def _machines(trial: TrialValues, pull: str) -> Iterable[str]:
    return SLOTS if pull == "slot1" else [slot for slot in SLOTS if slot != trial["slot1"]]


def _money(trial: TrialValues) -> int:
    return 1 if trial["win"] else -1


class Flat(Model):
    """Only money counts. A state is the trial so far, so points matter as far as they predict money."""

    title, k = "Flat model", 3
    parameters = {
        "alpha": Parameter(*LEARNING_RATE, 0.25, 0.1),
        "beta_over_tau": Parameter(*INVERSE_TEMPERATURE, 0.35, 0.08),
    }
    priors = {"alpha": LEARNING_RATE_PRIOR, "beta_over_tau": BETA_OVER_TAU_PRIOR}
    regressions = ((*parameters,),)
    alpha: Number
    beta_over_tau: Number

    def start(self) -> None:
        self.learner = ActorCritic(self.alpha, self.beta_over_tau)

    def trial(self, trial: TrialValues) -> ModelSteps:
        learner, state = self.learner, tuple[str, ...]()
        for name in ("door", *PULLS):
            column, result = ("casino", "casino") if name == "door" else (name, f"{name}_result")
            yield Choice(
                column, learner.log_odds(state, _machines(trial, name) if state else SIDES), name=name
            )
            yield {f"{name}_value": learner.v[state]}
            following = (*state, trial[result])
            yield {f"{name}_error": learner.learn(state, trial[column], learner.v[following])}
            state = following
        yield {"outcome_value": learner.v[state], "outcome_error": learner.learn(state, None, _money(trial))}


class Hierarchical(Model):
    """Doors are learnt from money, and each casino's machines from points."""

    title, k = "Hierarchical model", 6
    # With these means, the hierarchical model wins by about as much AIC as in the paper.
    parameters = {
        "alpha_slots": Parameter(*LEARNING_RATE, 0.25, 0.1),
        "beta_over_tau_slots": Parameter(*INVERSE_TEMPERATURE, 0.115, 0.02),
        "alpha_doors": Parameter(*LEARNING_RATE, 0.25, 0.1),
        "beta_over_tau_doors": Parameter(*INVERSE_TEMPERATURE, 0.15, 0.03),
    }
    priors = {
        "alpha_slots": LEARNING_RATE_PRIOR,
        "beta_over_tau_slots": BETA_OVER_TAU_PRIOR,
        "alpha_doors": LEARNING_RATE_PRIOR,
        "beta_over_tau_doors": BETA_OVER_TAU_PRIOR,
    }
    regressions = (("alpha_slots", "beta_over_tau_slots"), ("alpha_doors", "beta_over_tau_doors"))
    alpha_slots: Number
    beta_over_tau_slots: Number
    alpha_doors: Number
    beta_over_tau_doors: Number

    def start(self) -> None:
        self.slots = ActorCritic(self.alpha_slots, self.beta_over_tau_slots)
        self.doors = ActorCritic(self.alpha_doors, self.beta_over_tau_doors)

    def trial(self, trial: TrialValues) -> ModelSteps:
        doors, slots = self.doors, self.slots
        yield Choice("casino", doors.log_odds("start", SIDES), name="door")
        yield {"door_value": doors.v["start"]}
        casino = trial["casino"]
        for pull in PULLS:
            yield Choice(pull, slots.log_odds(casino, _machines(trial, pull)), name=pull)
            yield {f"{pull}_value": slots.v[casino]}
            yield {f"{pull}_error": slots.learn(casino, trial[pull], int(trial[f"{pull}_result"] == "good"))}
        yield {
            "outcome_value": doors.v["start"],
            "outcome_error": doors.learn("start", casino, _money(trial)),
        }


MODELS: dict[str, type[Model]] = {"flat": Flat, "hierarchical": Hierarchical}
