"""Reading a journal. docs/journal.md has the format."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from pydantic_core import PydanticSerializationError, from_json, to_json

from cuelock.data.names import SESSION, RunName
from cuelock.errors import BadInput

FORMAT = 1
ENDED_HERE = "ended_here"
Event = dict[str, Any]

_HEADER_TYPES: dict[str, type] = {
    **dict.fromkeys(("participant", "label", "mode", "protocol", "task"), str),
    **dict.fromkeys(("settings", "kept", "rig", "plans", "materials", "details", "software"), dict),
    **dict.fromkeys(("markers", "columns", "statuses"), dict),
    **dict.fromkeys(("trials", "seed", "pays"), int),
}
_OPTIONAL_TYPES: dict[str, type] = {"factors": dict, SESSION: str, "session_number": int, "runs": dict}
_EVENT_KEYS = {
    "start": {"t", "wall", "attended", "events_before"},
    "screen": {"t", "phase", "screen"},
    "press": {"t", "phase", "key"},
    "marker": {"t", "code"},
    "end": {"t", "phase", "status", "balance_cents"},
    "fault": {"t", "device", "message"},
    "quit": {"t", "reason"},
}


@dataclass(frozen=True)
class Journal:
    path: Path
    header: dict[str, Any]
    events: list[Event]

    @property
    def name(self) -> RunName:
        return RunName.of(self.path, self.header)

    @property
    def finished(self) -> bool:
        return any(event["event"] == "end" and event["phase"] == "goodbye" for event in reversed(self.events))

    @property
    def ended_here(self) -> bool:
        """Whether the operator has ended the session, so that neither this run nor a later one goes on."""
        return bool(self.events) and ENDED_HERE in self.events[-1]

    def segments(self) -> Iterator[list[Event]]:
        """Yield the events from each start or resume to the next. Times compare only within one."""
        starts = [index for index, event in enumerate(self.events) if event["event"] == "start"]
        for first, last in zip(starts, [*starts[1:], len(self.events)], strict=False):
            yield self.events[first:last]


def read_header(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            header = _parse(file.readline())
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.", "Check the path.") from None
    version = header.get("format")
    if isinstance(version, int) and version > FORMAT:
        raise BadInput(f"{path} has the newer journal format {version}.", "Upgrade cuelock to open it.")
    # These become parts of paths.
    named = all(str(header.get(key)).isalnum() for key in ("participant", "label", SESSION))
    typed = all(isinstance(header.get(key), kind) for key, kind in _HEADER_TYPES.items())
    typed &= all(isinstance(header[key], kind) for key, kind in _OPTIONAL_TYPES.items() if key in header)
    if version != FORMAT or not named or not typed:
        raise BadInput(
            f"{path} is empty, is not a journal, or has a damaged first line.",
            "Journals are the .jsonl files under sourcedata; restore a damaged one from a backup.",
        )
    return header


def read_journal(path: Path) -> Journal:
    journal = Journal(path, read_header(path), EventReader(path).read(to_the_end=True))
    if event := _after_missing_lines(journal):
        place = f"{event['phase']} {event.get('trial', '')}".strip()
        raise BadInput(f"{path} is damaged: lines are missing near {place}.", "Restore it from a backup.")
    return journal


def _after_missing_lines(journal: Journal) -> Event | None:
    """Return the first event which shows that earlier lines are gone. This needs none of the task's rules."""
    last_trial: dict[str, int] = {}
    for events in journal.segments():
        open_part, awaited, marker_without_event = None, Counter[int](), False
        for event in events:
            if event["event"] == "marker":
                awaited[event["code"]] -= 1
                marker_without_event |= awaited[event["code"]] < 0
            elif "code" in event:
                awaited[event["code"]] += 1
            if event["event"] not in ("screen", "end"):
                continue
            phase, trial = event["phase"], event.get("trial", 0)
            skipped = not isinstance(trial, int) or trial - last_trial.get(phase, 0) not in (0, 1)
            if skipped or marker_without_event or open_part not in (None, (phase, trial)):
                return event
            last_trial[phase] = trial
            open_part = (phase, trial) if event["event"] == "screen" else None
    return None


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Damage inside a line that is still valid JSON shows only when its values are used."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError, RuntimeError) as error:
        raise BadInput(f"{path} is damaged ({error!r}).", "Restore it from a backup.") from error


class EventReader:
    """Gives a journal's events, and on each later call those that were added.

    A crash can leave the last line incomplete. It is skipped if only a resume or "end here" follows it.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._offset = self._lines = self._events = 0
        self._incomplete_line: int | None = None

    def read(self, *, to_the_end: bool = False) -> list[Event]:
        """Without `to_the_end`, a line that is still being written waits for the next call."""
        with self._path.open("rb") as file:
            file.seek(self._offset)
            lines = file.readlines()
        if lines and not to_the_end and not lines[-1].endswith(b"\n"):
            lines.pop()
        self._offset += sum(map(len, lines))
        events = []
        for line in lines:
            self._lines += 1
            if self._lines > 1 and line.strip() and (event := self._check(_parse(line))):
                events.append(event)
        return events

    def _check(self, event: Event) -> Event | None:
        if not event:
            self._incomplete_line = self._incomplete_line or self._lines
            return None
        kind = str(event.get("event"))
        whole = kind in _EVENT_KEYS and event.keys() >= _EVENT_KEYS[kind] and type(event["t"]) in (float, int)
        if kind == "start" or ENDED_HERE in event:
            whole = whole and event.get("events_before") == self._events
        elif self._incomplete_line or not self._events:
            whole = False
        if not whole:
            line = self._incomplete_line or self._lines
            raise BadInput(f"{self._path} is damaged at line {line}.", "Restore it from a backup.")
        self._incomplete_line = None
        self._events += 1
        return event


def encode(value: Any) -> bytes:
    """Return a line's JSON. NumPy's numbers become plain ones, and NaN becomes missing."""
    try:
        return to_json(value, inf_nan_mode="null", fallback=_plain)
    except (PydanticSerializationError, UnicodeError):
        return to_json(_valid_text(value), inf_nan_mode="null", fallback=_plain)


def _plain(value: Any) -> Any:
    return _valid_text(value.tolist() if hasattr(value, "tolist") else str(value))


def _valid_text(value: Any) -> Any:
    """Write as codes the characters that UTF-8 lacks, such as those of a file name from an old system."""
    if isinstance(value, str | PurePath):
        return str(value).encode(errors="backslashreplace").decode()
    if isinstance(value, dict):
        return {_valid_text(key): _valid_text(item) for key, item in value.items()}
    return [_valid_text(item) for item in value] if isinstance(value, list | tuple) else value


def as_stored(value: Any) -> Any:
    """Return a value as it comes back from a journal."""
    return from_json(encode(value))


def _parse(line: bytes) -> dict[str, Any]:
    try:
        value = from_json(line.removeprefix(b"\xef\xbb\xbf"))
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}
