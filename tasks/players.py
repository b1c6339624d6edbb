"""Simulated participants. A player knows the instructions, and what the screens have shown."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, ClassVar

from tasks.errors import TaskError
from tasks.models import Choice, Model, ModelSteps, NotReached, Parameter, TrialValues
from tasks.random_draws import RandomGenerator
from tasks.settings import LONGEST_S
from tasks.steps import Ask, Screen

SHARE, REACTION_TIME_S = (0.0, 1.0), (0.1, LONGEST_S)
# No reaction time is shorter than this share of the player's mean.
FASTEST_SHARE = 0.4
# In a short response window people hurry, until their mean is this share of it.
HURRIED_SHARE = 0.65


class Player:
    """A simulated participant. This one responds at random; a subclass overrides `see` and `answer`.

    Attributes
    ----------
    settings : Settings
        The protocol's settings.
    chance : random.Random
        The player's own seeded random generator.
    parameters : dict
        This player's true parameters, drawn from the class's `distributions`. The journal saves them.
    with_eeg : bool
        Whether it is the default player of `cuelock simulate --eeg`.
    same_in_each_task : bool
        Whether a participant has the same parameters in all tasks that one command simulates.
    """

    distributions: ClassVar[Mapping[str, Parameter]] = {}
    with_eeg: ClassVar[bool] = False
    same_in_each_task: ClassVar[bool] = False

    def __init__(self, settings: Any, chance: RandomGenerator, fixed: Mapping[str, float]) -> None:
        self.settings, self.chance = settings, chance
        for name, value in fixed.items():
            if not (allowed := self.distributions.get(name)):
                known = ", ".join(self.distributions) or "none"
                raise TaskError(f"This player has no parameter {name!r}.", f"It has: {known}.")
            if not allowed.low <= value <= allowed.high:
                raise TaskError(
                    f"{name} = {value:g} is out of range.", f"Give {allowed.low:g} to {allowed.high:g}."
                )
        self.parameters = {name: each.draw(chance) for name, each in self.distributions.items()} | dict(fixed)

    def draw_for_trials(self, trials: Sequence[Mapping[str, Any]]) -> Mapping[str, Any]:
        """Called before the run, with each trial's planned values. The journal saves what it returns."""
        return {}

    def see(self, screen: Screen) -> None:
        """Called with each screen of a trial when it appears, also with one that asks for a response."""

    def read_facts(self, trial: int, facts: Mapping[str, Any]) -> None:
        """Called just after `see`, with the trial's number and the columns that the screen fills."""

    def answer(self, ask: Ask) -> tuple[str, float] | None:
        """Decide on the response to a screen.

        Parameters
        ----------
        ask : Ask
            The screen, its `options` (key to choice) and its response window, `within`.

        Returns
        -------
        tuple of (str, float), or None
            One of the choices in ``ask.options.values()`` and the reaction time in seconds, or None for no
            response.
        """
        choices: list[str | None] = list(ask.options.values())
        if ask.within and not ask.miss:
            choices.append(None)
        choice = self.chance.choice(choices)
        return None if choice is None else (choice, self.chance.uniform(0.2, 0.8) * min(ask.within or 1, 1))

    def reaction_time_s(self, mean_s: float, spread: float, ask: Ask) -> float | None:
        """Draw a shifted log-normal reaction time, or None if it comes after the response window."""
        window_s = ask.within or math.inf
        skewed = math.exp(self.chance.gauss(-(spread**2) / 2, spread))
        seconds = min(mean_s, HURRIED_SHARE * window_s) * (FASTEST_SHARE + (1 - FASTEST_SHARE) * skewed)
        return seconds if seconds < window_s else None


class ModelPlayer(Player):
    """Chooses as a learning model predicts. Its reaction times are the same for every choice."""

    model_type: ClassVar[type[Model]]
    MEAN_RT_S, RT_SPREAD = 0.6, 0.3

    @classmethod
    def of(cls, model: type[Model], distributions: Mapping[str, Parameter]) -> type[Player]:
        """Return the kind of player for a model. `distributions` include the model's parameters."""
        return type(model.__name__, (cls,), {"model_type": model, "distributions": distributions})

    def __init__(self, settings: Any, chance: RandomGenerator, fixed: Mapping[str, float]) -> None:
        super().__init__(settings, chance, fixed)
        self.model = self.model_type(self.parameters)
        self.trial = TrialValues({})
        self._steps: ModelSteps = iter(())
        self._last: object = None

    def read_facts(self, trial: int, facts: Mapping[str, Any]) -> None:
        if trial != self.trial.get("trial"):
            # The model has yet to learn from the end of the last trial.
            self.next_choice()
            self.trial = TrialValues({"trial": trial})
            self._steps, self._last = self.model.trial(self.trial), None
        self.trial.update(TrialValues(facts))

    def next_choice(self) -> Choice | None:
        """Let the model learn from the trial so far, up to its next choice that has not been made."""
        with suppress(NotReached, StopIteration):
            while not isinstance(self._last, Choice) or self._last.column in self.trial:
                self._last = next(self._steps)
            return self._last
        return None

    def answer(self, ask: Ask) -> tuple[str, float] | None:
        choice, offered = self.next_choice(), list(ask.options.values())
        names = (
            {self.model.option_names.get(option, option): option for option in choice.log_odds}
            if choice
            else {}
        )
        if choice is None or not names.keys() & offered:
            return super().answer(ask)
        probabilities = choice.probabilities()
        (chosen,) = self.chance.choices(list(names), [probabilities[option] for option in names.values()])
        seconds = self.reaction_time_s(self.MEAN_RT_S, self.RT_SPREAD, ask)
        return (chosen, seconds) if seconds and chosen in offered else None
