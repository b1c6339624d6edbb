"""The trial scheduler: the order of a run's parts, its outcome draws, timeouts and the balance."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import chain, islice
from types import SimpleNamespace
from typing import Any

from tasks import instructions
from tasks.errors import TaskError
from tasks.markers import marker_table, practice_name
from tasks.screens import Fixation, Goodbye, Paused, PracticeStarts, Ready, Rest, TaskStarts, TooSlow
from tasks.settings import CONTINUE_KEY, MOST_TRIALS, ends
from tasks.steps import Ask, Show, Steps
from tasks.task import Plan, Setup, Task, Trial


class Phase(StrEnum):
    INSTRUCTIONS = "instructions"
    PRACTICE = "practice"
    QUESTIONS = "questions"
    BLOCK = "block"
    TRIAL = "trial"
    REST = "rest"
    GOODBYE = "goodbye"
    # These are not planned: they come between any two parts, when needed.
    READY = "ready"
    PAUSE = "pause"
    SETTLE = "settle"


TRAINING = (Phase.INSTRUCTIONS, Phase.PRACTICE, Phase.QUESTIONS)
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
    """Make every random draw of a run: for its trials and for its practice."""

    def jittered(plan: Plan) -> Plan:
        return replace(plan, jitters=setup.chance.jitters(sum(map(len, plan.blocks)), task.settings.timing))

    main = task.plan(setup)
    if not 1 <= sum(map(len, main.blocks)) <= MOST_TRIALS:
        raise TaskError(f"A run has 1 to {MOST_TRIALS:,} trials.", "Change the number in the protocol.")
    main, practice = jittered(main), task.plan_practice(setup)
    first = list(islice(chain.from_iterable(practice.blocks), task.settings.practice_trials))
    return {Phase.TRIAL: main, Phase.PRACTICE: jittered(replace(practice, blocks=[first]))}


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
        self._draws = {
            phase: {name: iter(draws) for name, draws in plan.luck.items()} for phase, plan in plans.items()
        }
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

    def _lay_out(self) -> Iterator[Part]:
        practice = range(1, len(self._values[Phase.PRACTICE]) + 1)
        yield Part(Phase.INSTRUCTIONS)
        yield from (Part(Phase.PRACTICE, number) for number in practice)
        yield Part(Phase.QUESTIONS)
        done = 0
        for block, trials in enumerate(self.plans[Phase.TRIAL].blocks, 1):
            if block > 1:
                yield Part(Phase.REST, block=block - 1)
            yield Part(Phase.BLOCK, block=block)
            yield from (Part(Phase.TRIAL, done + n, block) for n in range(1, len(trials) + 1))
            done += len(trials)
        yield Part(Phase.GOODBYE)

    def _trial(self, part: Part) -> Steps:
        assert part.trial is not None
        plan, index = self.plans[part.phase], part.trial - 1
        timing = SimpleNamespace(**self._seconds | {name: all_[index] for name, all_ in plan.jitters.items()})
        values = {**plan.given, **self._values[part.phase][index]}
        steps = self.task.play(Trial(values, timing, self._draws[part.phase], self.balance_cents))
        press = None
        while True:
            try:
                step = steps.send(press)
            except StopIteration:
                return
            if isinstance(step, Show):
                press = None
                yield from self._pay(step, part)
                continue
            if step.then and step.then.cents:
                raise TaskError("A `then` screen cannot pay.", "Yield a separate Show with the `cents`.")
            press = yield step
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
        match part.phase:
            case Phase.INSTRUCTIONS:
                yield from instructions.show_pages(self.task.pages, keys)
                if self._values[Phase.PRACTICE]:
                    yield Ask(PracticeStarts(), onward)
                    yield Show(Fixation(), seconds.settle)
            case Phase.QUESTIONS:
                yield from instructions.ask_questions(self.task.questions, keys)
                yield Ask(TaskStarts(), onward)
            case Phase.BLOCK:
                yield Show(Fixation(), seconds.settle, marker="block")
            case Phase.REST:
                rest = Rest(part.block or 0, len(self.plans[Phase.TRIAL].blocks), balance_cents)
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
