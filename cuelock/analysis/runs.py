"""One participant's run of one task, as the analysis needs it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

Row = dict[str, Any]
KEYS = ["participant", "task"]


@dataclass(frozen=True)
class Run:
    """`task` is the protocol's label, and `kind` is "casino", "gonogo" or, for a lab's own task, "other".

    `header` is the journal's first line, with the plan's `given` in place of the plans, and `counts` are
    its timing and markers. A table from elsewhere has neither.
    """

    participant: str
    task: str
    kind: str
    rows: Sequence[Mapping[str, Any]]
    header: Mapping[str, Any] = field(default_factory=dict)
    counts: Mapping[str, Any] = field(default_factory=dict)

    @property
    def key(self) -> Row:
        return {"participant": self.participant, "task": self.task}

    @property
    def version(self) -> str | None:
        """Whether a Go/No-Go run is the social or the monetary one."""
        if self.kind != "gonogo":
            return None
        named = (
            self.header["settings"]["version"] if self.header else self.task.lower().removeprefix("gonogo")
        )
        return named if named in ("social", "monetary") else None
