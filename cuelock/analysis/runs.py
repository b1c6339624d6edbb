"""One participant's run of one task, as the analysis needs it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from cuelock.data.tables import KEYBOARD_LOST

Row = dict[str, Any]
KEYS = ["participant", "task"]


class LeftOut(NamedTuple):
    """A participant, or one of their runs, that is in none of the group's results."""

    participant: str
    task: str | None
    reason: str


@dataclass(frozen=True)
class Run:
    """`task` is the protocol's label, and `kind` is "casino", "gonogo" or, for a lab's own task, "other".

    `header` is the journal's first line, with the plan's `given` in place of the plans, and `counts` are
    its timing and markers. A table from elsewhere has neither. `left_out` is the inclusion rule that the
    run does not meet.
    """

    participant: str
    task: str
    kind: str
    all_rows: Sequence[Mapping[str, Any]]
    planned: int = 0
    header: Mapping[str, Any] = field(default_factory=dict)
    counts: Mapping[str, Any] = field(default_factory=dict)
    left_out: str | None = None

    @cached_property
    def rows(self) -> Sequence[Mapping[str, Any]]:
        """The trials to measure. Where a keyboard was unplugged, no response may mean a lost one."""
        return [row for row in self.all_rows if row["status"] != KEYBOARD_LOST]

    @property
    def key(self) -> Row:
        return {"participant": self.participant, "task": self.task}

    @property
    def version(self) -> str | None:
        """Whether a Go/No-Go run is the social or the monetary one."""
        if self.kind != "gonogo":
            return None
        named = (
            self.header["settings"]["version"]
            if self.header
            else self.task.lower().partition("-ses-")[0].removeprefix("gonogo")
        )
        return named if named in ("social", "monetary") else None
