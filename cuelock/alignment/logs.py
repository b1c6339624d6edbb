"""The log: a journal, or another program's table with `onset` and `value`."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cuelock.alignment.markers import Flags, Floats, Ints, MarkerStream, code_of
from cuelock.data.files import MISSING_WORDS, parse_number, read_table
from cuelock.data.folder import DataFolder
from cuelock.data.journal import Journal, read_journal
from cuelock.data.names import RunName
from cuelock.data.tables import EVENT_COLUMNS, MORE_EVENT_COLUMNS, Row, event_rows
from cuelock.errors import BadInput

# Digits in groups of three, which are thousands only if another sign marks the decimals.
_GROUPED = re.compile(r"-?\d{1,3}([,.'\s])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+")
_OUR_NAME, _OUR_ID_START = "cuelock", "cuelock-"
_KNOWN = ("onset", "value", "stretch", "marker_delay", "source")


@dataclass(frozen=True, eq=False)
class Log:
    """The rows that have a marker, in the file's order. An onset that is not known is None."""

    path: Path
    columns: list[str]
    rows: list[Row]
    journal: Journal | None = None

    def numbers(self, column: str, default: float) -> Floats:
        return np.array([default if row.get(column) is None else row[column] for row in self.rows], float)

    @property
    def codes(self) -> Ints:
        return np.array([code_of(str(row["value"])) for row in self.rows])

    @property
    def screens(self) -> Flags:
        return np.array([row.get("source") != "press" for row in self.rows])

    @property
    def only_lsl(self) -> bool:
        return bool(self.journal and 0 < len(self.lsl_names) == len(self.journal.header["rig"]["triggers"]))

    def sent_to(self, stream: MarkerStream) -> bool:
        """Return whether this is cuelock's own stream, and not an amplifier's."""
        return stream.name in (_OUR_NAME, *self.lsl_names) or stream.source_id.startswith(_OUR_ID_START)

    @property
    def lsl_names(self) -> list[str]:
        """The LSL streams that the run sent its markers to."""
        triggers = self.journal.header["rig"]["triggers"] if self.journal else []
        return [trigger["name"] for trigger in triggers if trigger["kind"] == "lsl"]

    @property
    def lsl_source_ids(self) -> set[str]:
        """What tells those streams from another PC's. Older journals do not have it."""
        events = self.journal.events if self.journal else []
        return {source_id for event in events for source_id in event.get("lsl_source_ids") or ()}


def read_log(path: Path) -> Log:
    journal = read_journal(path) if path.suffix.lower() == ".jsonl" else None
    rows = event_rows(journal) if journal else _read_log_table(path)
    rows = [row for row in rows if code_of(str(row["value"]))]
    if not any(row["onset"] is not None for row in rows):
        raise BadInput(
            f"{path} holds no marker codes.", "Give a log whose `value` column has codes such as 7."
        )
    return Log(path, list(EVENT_COLUMNS + MORE_EVENT_COLUMNS if journal else rows[0]), rows, journal)


def journal_of(table: Path) -> Path | None:
    """Return the journal that a table in one of a data folder's beh folders was made from."""
    name, above = RunName.parse(table.name), table.resolve().parent.parent.parent
    journal = name and DataFolder(above.parent if name.session else above).journal_path(*name)
    return journal if journal and journal.is_file() else None


def _read_log_table(path: Path) -> list[Row]:
    try:
        return read_marker_table(path)
    except BadInput as error:
        # Another program's _beh.tsv may well list markers, so the name alone refuses nothing.
        if not (path.name.lower().endswith("_beh.tsv") and path.is_file()):
            raise
        if journal := journal_of(path):
            cause, remedy = f"{path} lists trials, not markers.", f"Give the run's journal instead: {journal}"
            raise BadInput(cause, remedy) from None
        remedy = "For a cuelock run, give its journal instead: the .jsonl file under sourcedata."
        raise BadInput(error.cause, f"{error.remedy} {remedy}") from None


def read_marker_table(path: Path) -> list[Row]:
    """Return a table's rows as text, but for the columns with numbers that the alignment needs."""
    names, lines = read_table(path)
    names = [name.lower() if name.lower() in _KNOWN else name for name in names]
    for name in ("onset", "value"):
        if names.count(name) != 1:
            raise BadInput(
                f"{path} needs one column `{name}`, and its first row has: {', '.join(names[:12])}.",
                "Name the times in seconds `onset`, and the marker codes `value`.",
            )
    numeric = [name for name in ("onset", "marker_delay", "stretch") if name in names]
    rows: list[Row] = []
    for line, cells in lines:
        row: Row = dict(zip(names, cells, strict=True))
        rows.append(row | {name: _number(row[name], name, path, line) for name in numeric})
    return rows


def _number(text: str, column: str, path: Path, line: int) -> float | None:
    if text.lower() in MISSING_WORDS:
        return None
    grouped = _GROUPED.fullmatch(text)
    number = parse_number(text.replace(grouped[1], "") if grouped else text)
    if number is None or abs(number) >= 1e10:
        raise BadInput(
            f"{path}, line {line}: `{column}` is {text[:40]!r}.", "Write a number such as 12.5, or n/a."
        )
    return int(number) if column == "stretch" else number
