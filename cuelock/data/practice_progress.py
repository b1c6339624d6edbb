"""How a run's practice went, counted from its journal's events."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from cuelock.data.journal import Event
from tasks.practice import GO_ON, NO_RESPONSE, REPEAT, TOO_EARLY, TOO_SLOW, mistake_of

MISTAKES = {TOO_EARLY: "responses too early", TOO_SLOW: "too slow", NO_RESPONSE: "no response"}


class PracticeProgress:
    """A practice without a criterion (`practice_rounds` = 0, or an older journal) has no rounds."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self._next_key = settings["keys"]["next"]
        self.rounds = self.trials = self.instructions_repeated = 0
        self.passed = self.skipped_by_operator = False
        self._mistakes: Counter[str] = Counter()
        self._last_mistakes: list[str] = []
        self._choice = ""

    def add(self, event: Event) -> None:
        match event["event"], event.get("phase"):
            case "screen", "practice":
                self.rounds, self.trials = event.get("block", 0), event["trial"]
            case "end", "practice" if event["status"] != "complete":
                self._mistakes[mistake_of(event["status"])] += 1
            case "screen", "practice_failed":
                self._last_mistakes = event.get("shows", {}).get("mistakes", self._last_mistakes)
            case "press", "practice_failed":
                self._choice = event.get("choice", self._choice)
            case "end", "practice_failed" if event["status"] == "complete":
                self.instructions_repeated += self._choice == REPEAT
                self.skipped_by_operator = self._choice == GO_ON
            case "screen", "questions":
                self.passed = bool(self.rounds) and not self.skipped_by_operator

    def call_for_operator(self) -> str:
        mistakes = ", ".join(MISTAKES[name] for name in self._last_mistakes)
        return (
            f"The practice was not passed in {_counted(self.rounds, 'round')} ({mistakes}). Explain the "
            "task, and press Enter. Then Enter starts the task, and the participant's key "
            f"{self._next_key.upper()} repeats the instructions and the practice."
        )

    def summary(self) -> Iterator[str]:
        if not self.rounds:
            return
        if self.passed:
            result = f"passed in round {self.rounds}"
        elif self.skipped_by_operator:
            result = f"NOT passed in {_counted(self.rounds, 'round')}, and the operator went on"
        else:
            result = f"stopped in round {self.rounds}"
        counts = f"{self._mistakes[TOO_EARLY]} too early, {self._mistakes[TOO_SLOW]} too slow"
        times = self.instructions_repeated
        repeated = f" The instructions were repeated {_counted(times, 'time')}." if times else ""
        yield f"Practice: {result} ({_counted(self.trials, 'trial')}: {counts}).{repeated}"


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
