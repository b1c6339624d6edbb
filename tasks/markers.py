"""The table of a task's marker codes."""

from typing import Any

from tasks.errors import TaskError
from tasks.task import Marker, Task

PRACTICE_OFFSET = 128
# 254 and 255 start and stop BioSemi's recorder.
HIGHEST_CODE = 253 - PRACTICE_OFFSET

SHARED = {
    "block": "A block starts (the fixation before its first trial)",
    "rest": "A rest starts",
    "pause": "The run pauses",
    "continue": "The run goes on after a pause or a resume",
    "goodbye": "The run is over",
}


def practice_name(name: str) -> str:
    """Leave no slash, so that selecting `cue` in MNE never takes practice along."""
    return "practice_" + name.replace("/", "_")


def marker_table(task: Task[Any]) -> dict[str, Marker]:
    """Return every marker that a run can send, by name, in the order of their codes."""
    table = {name: Marker(code, SHARED[name]) for code, name in enumerate(SHARED, task.first_shared_code)}
    owners = {marker.code: name for name, marker in table.items()}
    for name, marker in task.markers.items():
        if name in SHARED:
            raise TaskError(f"The marker name {name!r} is reserved.", "Choose another.")
        if not 1 <= marker.code <= HIGHEST_CODE:
            raise TaskError(
                f"Marker {name!r} has code {marker.code}.", f"Choose one from 1 to {HIGHEST_CODE}."
            )
        if owners.setdefault(marker.code, name) != name:
            raise TaskError(f"Markers {owners[marker.code]!r} and {name!r} share a code.", "Change one.")
        table[name] = marker
        table[practice_name(name)] = Marker(marker.code + PRACTICE_OFFSET, f"Practice: {marker.meaning}")
    return dict(sorted(table.items(), key=lambda item: item[1].code))
