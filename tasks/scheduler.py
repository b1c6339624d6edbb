"""The trial scheduler: the order of a run's parts, its outcome draws, timeouts and the balance."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import chain, count, islice
from types import SimpleNamespace
from typing import Any

from tasks import instructions, practice, screens
from tasks.errors import TaskError
from tasks.markers import marker_table, practice_name
from tasks.screens import Fixation, Goodbye, Mistimed, Paused, Ready, TooSlow
from tasks.settings import CONTINUE_KEY, MOST_TRIALS, ends
from tasks.steps import Ask, Show, Steps
from tasks.task import Plan, Setup, Task, Trial


class Phase(StrEnum):
    INSTRUCTIONS = "instructions"
    PRACTICE = "practice"
    PRACTICE_REPEATS = "practice_repeats"
    PRACTICE_FAILED = "practice_failed"
    QUESTIONS = "questions"
    BLOCK = "block"
    TRIAL = "trial"
    REST = "rest"
    GOODBYE = "goodbye"
    # These are not planned: they come between any two parts, when needed.
    READY = "ready"
    PAUSE = "pause"
    SETTLE = "settle"


TRAINING = (
    Phase.INSTRUCTIONS,
    Phase.PRACTICE,
    Phase.PRACTICE_REPEATS,
    Phase.PRACTICE_FAILED,
    Phase.QUESTIONS,
)
TRIALS = (Phase.PRACTICE, Phase.TRIAL)
UNPLANNED = (Phase.READY, Phase.PAUSE, Phase.SETTLE)


@dataclass(frozen=True, slots=True)
class Part:
    """A trial, rest or other part of a run, played by one generator. `problem` is the cause of a pause."""

    phase: Phase
    trial: int | None = None
    block: int | None = None
    problem: str = ""


def draw_plans(task: Task[Any], setup: Setup) -> dict[Phase, Plan]:
    """Make every random draw of a run: for its trials, and for its practice, whose rounds are all alike."""

    def jittered(plan: Plan) -> Plan:
        return replace(plan, jitters=setup.chance.jitters(sum(map(len, plan.blocks)), task.settings.timing))

    main = task.plan(setup)
    if not 1 <= sum(map(len, main.blocks)) <= MOST_TRIALS:
        raise TaskError(f"A run has 1 to {MOST_TRIALS:,} trials.", "Change the number in the protocol.")
    main, other = jittered(main), task.plan_practice(setup)
    first = list(islice(chain.from_iterable(other.blocks), task.settings.practice_trials))
    return {Phase.TRIAL: main, Phase.PRACTICE: jittered(replace(other, blocks=[first]))}


def _outcome_draws(plan: Plan) -> dict[str, Iterator[float]]:
    return {name: iter(draws) for name, draws in plan.luck.items()}


class Scheduler:
    """Plays a task to its plans. All state is here, so a half-played trial can simply be dropped."""

    def __init__(self, task: Task[Any], plans: dict[Phase, Plan]) -> None:
        self.task, self.settings, self.plans = task, task.settings, plans
        self.attended = True
        self.balance_cents: int = self.settings.start_cents
        self.status = "complete"
        self.task_keys = self.settings.keys.for_trials()
        self._markers = marker_table(task)
        self._seconds = {name: ends(span)[0] for name, span in self.settings.timing}
        self._values = {phase: list(chain.from_iterable(plan.blocks)) for phase, plan in plans.items()}
        self._draws = {phase: _outcome_draws(plan) for phase, plan in plans.items()}
        self.has_responses = self._has_responses()
        self._round, self._operator_choice = practice.Round(), practice.GO_ON
        self._parts = self._lay_out()
        self._upcoming = next(self._parts, None)

    def upcoming(self) -> Part | None:
        """Return the next planned part, or None when the run is over."""
        while self._upcoming and not self.attended and self._upcoming.phase in TRAINING:
            self._upcoming = next(self._parts, None)
        return self._upcoming

    def leave(self, part: Part, *, cut: bool = False) -> None:
        """Move past a part. An interrupted one is repeated, but never a trial: its outcome may be known."""
        if part.phase not in UNPLANNED and (not cut or part.phase in TRIALS):
            self._upcoming = next(self._parts, None)

    def marker(self, name: str, part: Part) -> tuple[str, int]:
        """Return the name and code that a marker has in this part."""
        known = practice_name(name) if part.phase is Phase.PRACTICE else name
        if known not in self._markers:
            raise TaskError(f"The task sends a marker {name!r}.", "Add it to the task's `markers`.")
        return known, self._markers[known].code

    def play(self, part: Part) -> Steps:
        self.status = "complete"
        return self._trial(part) if part.phase in TRIALS else self._between_trials(part)

    def _has_responses(self) -> bool:
        """Look for a response window in the trials. The task is a new one, since playing may change it."""
        task, draws = type(self.task)(self.settings), _outcome_draws(self.plans[Phase.TRIAL])
        trials = (
            self._trial_at(Phase.TRIAL, index, draws) for index in range(len(self._values[Phase.TRIAL]))
        )
        return any(isinstance(step, Ask) for trial in trials for step in task.play(trial))

    def _lay_out(self) -> Iterator[Part]:
        yield Part(Phase.INSTRUCTIONS)
        yield from self._lay_out_practice()
        yield Part(Phase.QUESTIONS)
        done = 0
        for block, trials in enumerate(self.plans[Phase.TRIAL].blocks, 1):
            if block > 1:
                yield Part(Phase.REST, block=block - 1)
            yield Part(Phase.BLOCK, block=block)
            yield from (Part(Phase.TRIAL, done + n, block) for n in range(1, len(trials) + 1))
            done += len(trials)
        yield Part(Phase.GOODBYE)

    def _lay_out_practice(self) -> Iterator[Part]:
        """Each part is chosen when the one before it is over. A practice trial's block is its round."""
        size, most_rounds = len(self._values[Phase.PRACTICE]), self.settings.practice_rounds
        for number in count(1):
            self._round = practice.Round()
            self._draws[Phase.PRACTICE] = _outcome_draws(self.plans[Phase.PRACTICE])
            for trial in range((number - 1) * size + 1, number * size + 1):
                yield Part(Phase.PRACTICE, trial, number if most_rounds else None)
            if not (most_rounds and self._mistakes()):
                return
            if number % most_rounds:
                yield Part(Phase.PRACTICE_REPEATS, block=number)
                continue
            yield Part(Phase.PRACTICE_FAILED, block=number)
            if self._operator_choice == practice.GO_ON:
                return
            yield Part(Phase.INSTRUCTIONS)

    def _mistakes(self) -> tuple[str, ...]:
        return self._round.mistakes(self.settings.practice_criterion)

    def _trial_at(self, phase: Phase, index: int, draws: Mapping[str, Iterator[float]]) -> Trial:
        plan, index = self.plans[phase], index % len(self._values[phase])
        timing = SimpleNamespace(**self._seconds | {name: all_[index] for name, all_ in plan.jitters.items()})
        return Trial({**plan.given, **self._values[phase][index]}, timing, draws, self.balance_cents)

    def _trial(self, part: Part) -> Steps:
        assert part.trial is not None
        trial = self._trial_at(part.phase, part.trial - 1, self._draws[part.phase])
        steps = self.task.play(trial)
        if part.phase is Phase.PRACTICE and self.settings.practice_rounds:
            steps = practice.with_timing_messages(steps, self.task.mistimed, self.task_keys, trial.timing)
            yield from self._steps(steps, part, trial.timing)
            self._round.statuses.append(self.status)
        else:
            yield from self._steps(steps, part, trial.timing)

    def _steps(self, steps: Steps, part: Part, timing: SimpleNamespace) -> Steps:
        press = None
        while True:
            try:
                step = steps.send(press)
            except StopIteration:
                return
            if isinstance(step, Show):
                press = None
                if isinstance(step.screen, Mistimed):
                    self.status = step.screen.mistake
                yield from self._pay(step, part)
                continue
            if step.then and step.then.cents:
                raise TaskError("A `then` screen cannot pay.", "Yield a separate Show with the `cents`.")
            press = yield step
            if part.phase is Phase.PRACTICE and not practice.is_watched(step):
                self._round.asked = True
                self._round.responded |= press is not None
            if press is None and (miss := step.miss):
                self.status = miss.status
                screen = TooSlow(miss.penalty_cents)
                notice = Show(screen, timing.too_slow, marker=miss.marker, cents=-miss.penalty_cents)
                yield from self._pay(notice, part)
                return

    def _pay(self, step: Show, part: Part) -> Steps:
        """Money counts once its screen has been shown, and never in practice."""
        if part.phase is Phase.PRACTICE:
            step = replace(step, cents=0)
        yield step
        self.balance_cents += step.cents

    def _between_trials(self, part: Part) -> Steps:
        keys, seconds = self.settings.keys, SimpleNamespace(**self._seconds)
        onward, operator = {keys.next: "next"}, {CONTINUE_KEY: "continue"}
        balance_cents = self.balance_cents if self.task.pays else None
        passive = not self.has_responses
        match part.phase:
            case Phase.INSTRUCTIONS:
                yield from instructions.show_pages(self.task.pages, keys)
                if self._values[Phase.PRACTICE]:
                    yield Ask(
                        screens.PassivePracticeStarts() if passive else screens.PracticeStarts(), onward
                    )
                    yield Show(Fixation(), seconds.settle)
            case Phase.PRACTICE_REPEATS:
                yield Ask(screens.PracticeRepeats(self._mistakes()), onward)
                yield Show(Fixation(), seconds.settle)
            case Phase.PRACTICE_FAILED:
                # Two screens, since a participant who presses at everything would end the call at once.
                yield Ask(screens.OperatorCalled(self._mistakes()), operator)
                choices = {CONTINUE_KEY: practice.GO_ON, keys.next: practice.REPEAT}
                self._operator_choice = (yield Ask(screens.OperatorChooses(), choices)).choice
            case Phase.QUESTIONS:
                yield from instructions.ask_questions(self.task.questions, keys)
                yield Ask(screens.PassiveTaskStarts() if passive else screens.TaskStarts(), onward)
            case Phase.BLOCK:
                yield Show(Fixation(), seconds.settle, marker="block")
            case Phase.REST:
                shown_cents = balance_cents if self.task.balance_in_rests else None
                kind = screens.PassiveRest if passive else screens.Rest
                rest = kind(part.block or 0, len(self.plans[Phase.TRIAL].blocks), shown_cents)
                if self.attended:
                    yield Ask(rest, onward, marker="rest")
                else:
                    yield Show(rest, seconds.unattended_rest, marker="rest")
            case Phase.GOODBYE:
                yield Show(Goodbye(balance_cents), seconds.goodbye, marker="goodbye")
            case Phase.READY:
                yield Ask(Ready(), operator)
            case Phase.PAUSE:
                yield Ask(Paused(part.problem), operator, marker="pause")
            case Phase.SETTLE:
                yield Show(Fixation(), seconds.settle, marker="continue")
