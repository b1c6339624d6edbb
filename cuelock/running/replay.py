"""Gives a journal's key presses to the installed rules, and confirms that they produce the same run."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from cuelock.config.protocols import Protocol, restore_protocol
from cuelock.data.bids import tables_have_more, write_tables
from cuelock.data.folder import DataFolder
from cuelock.data.journal import Event, Journal, as_stored, reading
from cuelock.data.tables import INTERRUPTED
from cuelock.running import events
from cuelock.running.header import plans_of
from hardware.station import ResponseWindow
from tasks.scheduler import TRIALS, UNPLANNED, Part, Phase, Scheduler
from tasks.steps import Ask, Press, Screen, Show


class Difference(Exception):
    """The journal and the installed rules disagree."""


@dataclass
class Replay:
    """The scheduler as the journal leaves it, and each segment's screens with their onsets."""

    protocol: Protocol
    scheduler: Scheduler
    segments: list[list[tuple[float, Screen]]] = field(default_factory=list)


def replay(journal: Journal, protocol: Protocol | None = None) -> Replay:
    """Without a `protocol`, the journal's own is loaded."""
    with reading(journal.path):
        protocol = protocol or restore_protocol(journal)
        result = Replay(protocol, Scheduler(protocol.rules(), plans_of(journal.header)))
        for segment in journal.segments():
            result.segments.append(_Segment(result.scheduler, segment).confirm())
    return result


def rebuild_tables(journal: Journal, *, confirmed: bool) -> tuple[list[Path], list[str]]:
    """Return the tables written, and why any were not. Only a `confirmed`, whole journal replaces one."""
    folder, who = DataFolder.holding(journal.path), journal.header["participant"]
    root = folder.root if folder else None
    if folder and journal.path.resolve() != (own := folder.journal_path(*journal.name)):
        return [], [f"No table was written: this is a renamed or copied {own.name}. Replay that file."]
    with reading(journal.path):
        if tables_have_more(root, journal):
            return [], [
                "No table was written: the tables hold more than this journal, which may be an older copy. "
                "Restore the whole journal. If this one is right, move the tables away and replay it again."
            ]
        written, refused = write_tables(root, journal, only_missing=not confirmed)
    if folder and who not in folder.participants().rows:
        folder.register_all()
    return written, [f"{table} cannot be written. Close it, and run this again." for table in refused]


class _Segment:
    def __init__(self, scheduler: Scheduler, recorded: list[Event]) -> None:
        self._scheduler = scheduler
        scheduler.attended = recorded[0]["attended"]
        self._lines = iter([event for event in recorded if event["event"] in ("screen", "end")])
        self._presses = [event for event in recorded if event["event"] == "press"]
        self._press_times = [press["t"] for press in self._presses]
        self._sent_markers = [event for event in recorded if event["event"] == "marker"]
        self._shown: list[tuple[Event, Show | Ask, Part]] = []
        self._responses: dict[int, Event] = {}

    def confirm(self) -> list[tuple[float, Screen]]:
        for line in self._lines:
            self._confirm_part(line)
        self._confirm_presses()
        self._confirm_markers()
        return [(line["t"], step.screen) for line, step, _ in self._shown]

    def _confirm_part(self, line: Event | None) -> None:
        assert line
        if line["phase"] in UNPLANNED:
            part: Part | None = Part(Phase(line["phase"]), problem=line.get("shows", {}).get("problem", ""))
        else:
            part = self._scheduler.upcoming()
        if part is None:
            raise Difference(f"{_name(line)}: the journal continues, but the rules have ended the run.")
        for step in self._steps(part):
            if line is None:
                break
            _compare(line, {"event": "screen"}, ("event",))
            _compare(line, events.place(part), ("phase", "trial", "block"))
            _compare(line, events.describe_screen(step, part, self._scheduler), events.SCREEN_KEYS)
            self._shown.append((line, step, part))
            line = next(self._lines, None)
            if line and line.get("status") == INTERRUPTED and part.phase not in TRIALS:
                line = None
                break
        if line:
            result = {"status": self._scheduler.status, "balance_cents": self._scheduler.balance_cents}
            _compare(line, {"event": "end", **events.place(part), **result}, ("event", "phase", *result))
        self._scheduler.leave(part, cut=line is None)

    def _steps(self, part: Part) -> Iterator[Show | Ask]:
        """Yield the part's steps, giving each the recorded key press that fell in its response window."""
        steps, press = self._scheduler.play(part), None
        while True:
            try:
                step = steps.send(press)
            except StopIteration:
                return
            yield step
            press = self._response(step, part, self._shown[-1][0]) if isinstance(step, Ask) else None
            if isinstance(step, Ask) and step.then:
                yield step.then
            if isinstance(step, Ask) and step.within is None and press is None:
                # The journal must end here, with the question still up.
                yield step

    def _response(self, ask: Ask, part: Part, line: Event) -> Press | None:
        opens, closes = line["t"], line.get("closes", math.inf)
        response_window = ResponseWindow(dict.fromkeys(ask.options), 0, opens, closes)
        first, last = (bisect_right(self._press_times, time) for time in (opens, closes))
        for index in range(first, last):
            key, time = self._presses[index]["key"], self._press_times[index]
            if response_window.takes(key, time):
                press = events.response(ask, key, time, response_window.opens)
                self._responses[index] = events.describe_response(ask, press, part, self._scheduler)
                return press
        return None

    def _confirm_presses(self) -> None:
        onsets = [line["t"] for line, _, _ in self._shown]
        for index, press in enumerate(self._presses):
            expected = self._responses.get(index)
            if expected is None:
                step = self._shown[bisect_right(onsets, press["t"] - 1e-7) - 1][1]
                expected = events.describe_stray(step, press["key"], self._scheduler)
            _compare(press, expected, events.PRESS_KEYS)

    def _confirm_markers(self) -> None:
        marked = [*(line for line, _, _ in self._shown), *self._presses]
        due = {(line["t"], line.get("code")) for line in marked}
        for sent in self._sent_markers:
            if (sent["t"], sent["code"]) not in due:
                near = min(marked, key=lambda line: abs(line["t"] - sent["t"]))
                raise Difference(f"{_name(near)}: marker {sent['code']} was sent, but the rules send none.")


def _compare(line: Event, expected: Event, keys: tuple[str, ...]) -> None:
    for key in keys:
        recorded, given = line.get(key), expected.get(key)
        if recorded != given and recorded != as_stored(given):
            raise Difference(
                f"{_name(line)}: the journal has {key} {recorded!r}, but the rules give {given!r}."
            )


def _name(line: Event) -> str:
    phase = "practice trial" if line["phase"] == "practice" else line["phase"]
    return f"{phase} {line.get('trial', line.get('block', ''))}".strip().capitalize()
