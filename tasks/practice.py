"""Practice to a criterion: responding at the right time. Choosing well is not judged."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace
from types import SimpleNamespace

from tasks.screens import Fixation, Mistimed
from tasks.steps import Ask, Show, Steps

TOO_EARLY, TOO_SLOW, NO_RESPONSE = "too_early", "too_slow", "no_response"
MISTIMED = (TOO_EARLY, TOO_SLOW)
# The operator's two choices when the practice was not passed.
GO_ON, REPEAT = "go_on", "repeat"
# The message has a reminder to read, so it stays this many times as long as "Too slow" does in a real trial.
MESSAGE_FACTOR = 2


@dataclass
class Round:
    """One pass through the practice trials. `statuses` has those of the trials that were played to an end."""

    statuses: list[str] = field(default_factory=list)
    asked: bool = False
    responded: bool = False

    def mistakes(self, criterion: float) -> tuple[str, ...]:
        """Return what went wrong, or nothing if the round is passed."""
        wrong = [mistake_of(status) for status in self.statuses if status != "complete"]
        if wrong and 1 - len(wrong) / len(self.statuses) < criterion - 1e-9:
            return tuple(sorted({*wrong}))
        return (NO_RESPONSE,) if self.asked and not self.responded else ()


def mistake_of(status: str) -> str:
    """Every status but this one and "complete" comes from a timeout."""
    return TOO_EARLY if status == TOO_EARLY else TOO_SLOW


def is_watched(ask: Ask) -> bool:
    """Return True for a response window in which every press is a mistake."""
    return bool(ask.stray) and all(choice in MISTIMED for choice in ask.options.values())


def with_timing_messages(
    steps: Steps, mistimed: Mapping[str, str], keys: Set[str], timing: SimpleNamespace
) -> Steps:
    """Play a trial, but end it with a message at a press before its response window, or just after it.

    `mistimed` says which of the two each `stray` column stands for. A screen that is watched for such a
    press gets a response window of its own, so the journal decides about it as about any response.
    """
    press = None
    while True:
        try:
            step = steps.send(press)
        except StopIteration:
            return
        if isinstance(step, Ask) and step.then and mistimed.get(step.then.stray or "") == TOO_SLOW:
            press = yield replace(step, then=replace(step.then, seconds=0))
            step, watched = replace(step.then, marker=None, since=None), press is None
        elif isinstance(step, Ask):
            press = yield step
            continue
        else:
            press, watched = None, mistimed.get(step.stray or "") == TOO_EARLY and not step.since
        if not watched:
            yield step
            continue
        column = step.stray or ""
        options = dict.fromkeys(sorted(keys), mistimed[column])
        if (
            yield Ask(step.screen, options, step.seconds, marker=step.marker, facts=step.facts, stray=column)
        ):
            yield Show(Mistimed(mistimed[column]), MESSAGE_FACTOR * timing.too_slow, facts={column: 1})
            yield Show(Fixation(), timing.settle)
            return
