"""The operator's notes on a run. They have a file of their own, since the task alone writes its journal."""

import os
from dataclasses import asdict, dataclass, fields, replace
from datetime import datetime
from pathlib import Path

from cuelock.data.files import MISSING, escape_formula, read_table, read_text, table_text
from cuelock.errors import BadInput


@dataclass(frozen=True)
class Note:
    """`trial` is the last one that had begun. Everything is text, as in the file; "" is missing."""

    note: str
    time: str
    trial: str
    phase: str
    kind: str
    text: str


COLUMNS = [field.name for field in fields(Note)]


class Notes:
    """Rows are only ever added. A later row with the same `note` number completes the earlier one."""

    def __init__(self, journal: Path) -> None:
        self.path = journal.with_name(f"{journal.stem}_notes.tsv")

    def read(self) -> list[Note]:
        names, rows = self._table()
        notes = (
            Note(*("" if (cell := cells[names.index(name)]) == MISSING else cell for name in COLUMNS))
            for cells in rows
        )
        return list({note.note: note for note in notes}.values())

    def _table(self) -> tuple[list[str], list[list[str]]]:
        """A lab may have added or moved columns."""
        if not (self.path.exists() and self.path.stat().st_size):
            return COLUMNS, []
        names, rows = read_table(self.path)
        names = [name.lower() for name in names]
        if missing := [name for name in COLUMNS if name not in names]:
            raise BadInput(f"{self.path} has no column {missing[0]}.", "Correct its first row.")
        return names, [cells for _, cells in rows]

    def add(self, kind: str, text: str = "", trial: int = 0, phase: str = "") -> Note:
        time = datetime.now().astimezone().isoformat(timespec="milliseconds")
        number = 1 + max((int(note.note) for note in self.read() if note.note.isdecimal()), default=0)
        return self.complete(Note(str(number), time, str(trial or ""), phase, kind, ""), text)

    def complete(self, note: Note, text: str) -> Note:
        # One line without quotes, so that an incomplete row damages no other.
        words = " ".join(text.replace('"', "'").split())
        note = replace(note, text=escape_formula(words))
        names, rows = self._table()
        if rows and "\t" not in read_text(self.path):
            raise BadInput(f"{self.path} has no tabs.", "Save it again as tab-separated text.")
        cells = {name: value or None for name, value in asdict(note).items()}
        heading, row = table_text(names, [cells]).split("\n", 1)
        try:
            with self.path.open("a+b") as file:
                if file.tell():
                    file.seek(-1, os.SEEK_END)
                    before = "" if file.read(1) == b"\n" else "\n"
                else:
                    before = heading + "\n"
                file.write((before + row).encode())
        except OSError as error:
            raise BadInput(f"{self.path} cannot be written: {error.strerror}.", "Close it.") from None
        return note
