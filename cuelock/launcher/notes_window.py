"""Adding text to the notes, once the task no longer reads the keyboard."""

from collections.abc import Sequence
from pathlib import Path

from PyQt6.QtWidgets import QDialog, QLineEdit, QTableWidgetItem, QWidget

from cuelock.data.notes import Note, Notes
from cuelock.errors import BadInput
from cuelock.launcher.widgets import button, card, hbox, label, show_message, table, vbox


class NotesWindow(QDialog):
    """However it is closed, what was typed is saved."""

    def __init__(self, parent: QWidget, journals: Sequence[Path]) -> None:
        super().__init__(parent)
        self.setWindowTitle("cuelock: notes")
        self._files = [Notes(path) for path in journals]
        self._rows: list[tuple[Notes, Note, QLineEdit]] = []
        self._table = table("Time", "Task", "Trial", "Kind", "What happened")
        self._problem = label("", "problem")
        self._table.setEditTriggers(self._table.EditTrigger.NoEditTriggers)
        self._new = QLineEdit()
        self._new.setPlaceholderText("A new note")
        for notes in self._files:
            for note in notes.read():
                self._list(notes, note)
        title = label(f"Notes on {journals[0].name.partition('_task-')[0]}", "title")
        buttons = hbox(self._new, button("Save and close", self.accept, "main"))
        self.setLayout(vbox(title, self._problem, card(self._table), buttons))
        self.resize(820, 400)

    def _list(self, notes: Notes, note: Note) -> None:
        row, words = self._table.rowCount(), QLineEdit(note.text)
        self._table.insertRow(row)
        task = notes.path.stem.removesuffix("_notes").partition("_task-")[2]
        for column, text in enumerate((note.time[:19].replace("T", " "), task, note.trial, note.kind)):
            self._table.setItem(row, column, QTableWidgetItem(f"{text}  "))
        self._table.setCellWidget(row, 4, words)
        self._rows.append((notes, note, words))

    def done(self, result: int) -> None:
        try:
            for notes, note, words in self._rows:
                if words.text() != note.text:
                    notes.complete(note, words.text())
            if self._new.text().strip():
                self._files[-1].add("other", self._new.text())
        except BadInput as error:
            # A second Escape closes without saving.
            if result or self._problem.isHidden():
                show_message(self._problem, str(error))
                return
        super().done(result)
