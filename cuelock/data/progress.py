"""How a run is going, counted from its journal's events as they come."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from cuelock.data.journal import ENDED_HERE, Event, Journal
from cuelock.data.practice_progress import PracticeProgress
from cuelock.data.tables import FASTEST_RT_S, FOCUS, is_fast_response
from tasks.settings import format_money
from tasks.task import ENOUGH_TRIALS

MANY_STRAY_PRESSES = 0.25


class Progress:
    def __init__(self, header: Mapping[str, Any]) -> None:
        self.header = header
        self.phase = ""
        self.trials_done = 0
        self.statuses: Counter[str] = Counter()
        self.balance_cents: int = header["settings"]["start_cents"]
        self.late_frames = self.markers_sent = self.markers_delayed = self.markers_lost = 0
        self.wrong_answers: Counter[str] = Counter()
        self.strays: defaultdict[str, set[int]] = defaultdict(set)
        """For each `stray` column, the trials with a key press outside the response window."""
        self.fast_trials: set[int] = set()
        self.focus_lost_trials: set[int] = set()
        self.usable: Counter[str] = Counter()
        """For each marker, how often it came on its frame and reached every output."""
        self.practice = PracticeProgress(header["settings"])
        self.problem = ""
        """Why the run is paused or has quit."""
        self.finished = self.ended_here = False
        self.seconds = self._trial_seconds = 0.0
        self._trials_begun = 0
        self._previous_t = 0.0
        self._awaited: dict[tuple[float, int], str] = {}

    @classmethod
    def of(cls, journal: Journal) -> "Progress":
        progress = cls(journal.header)
        progress.add(journal.events)
        return progress

    def add(self, events: Iterable[Event]) -> None:
        for event in events:
            self.practice.add(event)
            match event["event"]:
                case "screen":
                    self._add_screen(event)
                case "press" if "stray" in event and event["phase"] == "trial":
                    self.strays[event["stray"]].add(event["trial"])
                case "press" if is_fast_response(event) and event["phase"] == "trial":
                    self.fast_trials.add(event["trial"])
                case "fault" if event["device"] == FOCUS and event["phase"] == "trial":
                    self.focus_lost_trials.add(event["trial"])
                case "marker":
                    self._add_marker(event)
                case "end":
                    self.finished |= event["phase"] == "goodbye"
                    if event["phase"] == "trial":
                        self.statuses[event["status"]] += 1
                        self.trials_done = event["trial"]
                case "start":
                    self._previous_t, self.problem, self.trials_done = event["t"], "", self._trials_begun
                case "quit":
                    self.problem, self.ended_here = event["reason"], ENDED_HERE in event

    def _add_screen(self, event: Event) -> None:
        elapsed, self._previous_t = event["t"] - self._previous_t, event["t"]
        self.seconds += elapsed
        if self.phase in ("trial", "block", "rest"):
            self._trial_seconds += elapsed
        self.phase, shows = event["phase"], event.get("shows", {})
        self.problem = shows["problem"] if self.phase == "pause" else ""
        if self.phase == "practice_failed":
            self.problem = self.practice.call_for_operator()
        self.balance_cents += event.get("cents", 0)
        if self.phase == "questions" and shows.get("correct") is False:
            self.wrong_answers[shows["name"]] += 1
        if self.phase == "trial":
            self._trials_begun = event["trial"]
            self.late_frames += event.get("late_frames", 0)
            if "code" in event and "late_frames" not in event:
                self._awaited[event["t"], event["code"]] = event["marker"]

    def _add_marker(self, event: Event) -> None:
        self.markers_sent += 1
        self.markers_delayed += "held" in event
        self.markers_lost += "lost" in event
        name = self._awaited.pop((event["t"], event["code"]), None)
        if name and "held" not in event and "lost" not in event:
            self.usable[name] += 1

    @property
    def missed(self) -> int:
        return self.statuses.total() - self.statuses["complete"]

    @property
    def interrupted(self) -> int:
        """Trials that were begun and have no end. During a run, this includes the current one."""
        return self._trials_begun - self.statuses.total()

    @property
    def seconds_left(self) -> float | None:
        if self.trials_done < 2:
            return None
        return float(self._trial_seconds / self.trials_done * (self.header["trials"] - self.trials_done))

    @property
    def cells(self) -> dict[str, int]:
        """The number of usable trials for each condition: each marker that has `cell=True`."""
        return {name: self.usable[name] for name, marker in self.header["markers"].items() if marker["cell"]}

    def money(self, cents: int) -> str:
        return format_money(cents, self.header["settings"]["currency"])

    def line(self) -> str:
        """The state of a running task, in one line."""
        parts = [f"Trial {self.trials_done}/{self.header['trials']}"]
        parts += [] if self.seconds_left is None else [f"{math.ceil(self.seconds_left / 60)} min left"]
        parts += [self.money(self.balance_cents)] if self.header["pays"] else []
        parts += [f"timeouts {self.missed}"]
        parts += [f"{name.replace('_', ' ')} {len(trials)}" for name, trials in self.strays.items()]
        parts += [f"dropped frames {self.late_frames}"]
        return ", ".join([*parts, f"markers delayed {self.markers_delayed}, lost {self.markers_lost}"])

    def summary(self, *, brief: bool = False) -> list[str]:
        """What the operator should know at the end. A `brief` summary has no warnings."""
        return [
            f"Trials: {self._trials_begun} of {self.header['trials']} "
            f"({self.missed} timed out, {self.interrupted} interrupted).",
            f"Dropped frames: {self.late_frames}. "
            f"Markers: {self.markers_sent}, {self.markers_delayed} delayed, {self.markers_lost} lost.",
            *self._doubtful_responses(),
            *self.practice.summary(),
            *(() if brief else (*self._usable_trials(), *self.warnings(), *self._wrong_answers())),
            *([f"Balance: {self.money(self.balance_cents)}."] if self.header["pays"] else []),
        ]

    def _doubtful_responses(self) -> Iterator[str]:
        if self.fast_trials:
            yield f"Trials with a response under {1e3 * FASTEST_RT_S:g} ms: {len(self.fast_trials)}."
        if self.focus_lost_trials:
            yield (
                "Trials with a key typed while another program had the keyboard: "
                f"{len(self.focus_lost_trials)}."
            )

    def _usable_trials(self) -> Iterator[str]:
        groups: dict[str, list[str]] = {}
        for name, count in self.cells.items() if self._trials_begun else ():
            group, _, level = name.rpartition("/")
            groups.setdefault(group, []).append(f"{level.replace('_', ' ')} {count}")
        if groups:
            yield "Usable trials for each EEG contrast:"
        for group, levels in groups.items():
            yield f"  {re.sub('[_/]', ' ', group)}: {', '.join(levels)}"

    def warnings(self) -> Iterator[str]:
        markers = self.header["markers"]
        few = [name for name, n in self.cells.items() if n < markers[name].get("enough", ENOUGH_TRIALS)]
        if few and self._trials_begun:
            which = ", ".join(few) if len(few) < 4 else f"{len(few)} of these"
            yield f"Warning: too few trials for a clean average in {which}."
        for name, trials in self.strays.items():
            if len(trials) > MANY_STRAY_PRESSES * self._trials_begun:
                yield f"Warning: {len(trials)} trials had the flag {name}. Ask if it was clear when to press."

    def _wrong_answers(self) -> Iterator[str]:
        if wrong := self.wrong_answers.total():
            names = ", ".join(f"“{name}”" for name in self.wrong_answers)
            noun = "answer" if wrong == 1 else "answers"
            yield f"Note: {wrong} wrong {noun} to the comprehension questions ({names})."
