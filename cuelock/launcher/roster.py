"""The list of who has done what, and what can be done with a row of it."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PyQt6.QtGui import QColor
from PyQt6.QtWidgets import QAbstractItemView, QInputDialog, QTableWidgetItem, QWidget

from cuelock.data.counterbalance import levels_of
from cuelock.data.folder import DataFolder
from cuelock.data.locations import file_name
from cuelock.launcher import errands
from cuelock.launcher.following import Follower
from cuelock.launcher.notes_window import NotesWindow
from cuelock.launcher.results import show_sitting
from cuelock.launcher.sittings import Sitting, counts_line, sittings
from cuelock.launcher.widgets import AMBER, GREEN, GREY, across, button, confirm, down, label, table


class Roster(QWidget):
    def __init__(self, resume: Callable[[Sitting], None]) -> None:
        super().__init__()
        self._sittings: list[Sitting] = []
        self._folder: DataFolder
        self.heading, self.counts = label("", "heading"), label("", "muted")
        self.table = table("ID", "Protocol", "When", "Group", "State")
        self.table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.table.itemSelectionChanged.connect(self._enable)
        self._resume = button("Resume", lambda: resume(self._chosen), "main")
        self._exclude = button("Exclude…", self._toggle_exclusion)
        self._buttons = (
            self._resume,
            button("Payment and debrief", lambda: self._show_result(self._chosen, resume)),
            button("Align a recording…", lambda: errands.align(self, self._chosen)),
            button("Notes…", lambda: NotesWindow(self, self._chosen.begun).exec()),
            self._exclude,
        )
        self._report = button("Report", lambda: errands.report(self, self._folder))
        top = across(self.heading, self._report)
        top.setStretch(0, 1)
        layout = down(top, self.table, self.counts, across(*self._buttons, None))
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    @property
    def _chosen(self) -> Sitting:
        return self._sittings[self.table.selectedItems()[0].row()]

    def show_folder(self, folder: DataFolder) -> None:
        chosen = self._chosen.paths if self.table.selectedItems() else ()
        # Emptied first, so that a folder which cannot be read never shows another's rows.
        self.table.setRowCount(0)
        self._enable()
        self.heading.setText(f"Who has done what, in the folder “{folder.root}”")
        self._folder, self._sittings, excluded = folder, sittings(folder), folder.excluded
        items = [self._row(sitting, excluded.get(sitting.participant)) for sitting in self._sittings]
        self.table.setRowCount(len(items))
        for row, cells in enumerate(items):
            for column, cell in enumerate(cells):
                self.table.setItem(row, column, cell)
        if self._sittings and not (last := self._sittings[0]).finished and last.participant not in excluded:
            self.select(last.paths)
        self.select(chosen)
        self._enable()
        self.counts.setText(counts_line(folder, self._sittings))

    def select(self, paths: Sequence[Path]) -> None:
        for row, sitting in enumerate(self._sittings):
            if set(sitting.paths) & set(paths):
                self.table.selectRow(row)

    def _show_result(self, sitting: Sitting, resume: Callable[[Sitting], None]) -> None:
        if show_sitting(self, Follower(sitting.paths)):
            resume(sitting)

    def _row(self, sitting: Sitting, excluded: str | None) -> list[QTableWidgetItem]:
        group = ", ".join(levels_of(sitting.headers[0]["kept"]).values()).replace("_", " ")
        name = file_name(sitting.protocol).removesuffix(".toml")
        state = f"Excluded: {excluded}" if excluded else sitting.state()
        texts = (sitting.participant, name, f"{sitting.last_written:%Y-%m-%d %H:%M}", group, state)
        items = [QTableWidgetItem(f"{text}  ") for text in texts]
        items[-1].setForeground(QColor(GREEN if sitting.finished else AMBER))
        for item in items if excluded else ():
            item.setForeground(QColor(GREY))
        return items

    def _enable(self) -> None:
        chosen = self._chosen if self.table.selectedItems() else None
        for one in self._buttons:
            one.setEnabled(chosen is not None)
        self._report.setEnabled(self.table.rowCount() > 0)
        self._resume.setEnabled(chosen is not None and not chosen.finished)
        excluded = chosen is not None and chosen.participant in self._folder.excluded
        self._exclude.setText("Include again…" if excluded else "Exclude…")

    def _toggle_exclusion(self) -> None:
        who, root = self._chosen.participant, self._folder.root
        if who in self._folder.excluded:
            if confirm(self, f"{who} was excluded: {self._folder.excluded[who]}", "Include again"):
                DataFolder(root).include(who)
        else:
            prompt = f"Why is {who} excluded? Write no names.\nTheir place is freed. Nothing is deleted."
            reason, agreed = QInputDialog.getText(self, "Exclude", prompt)
            if agreed:
                DataFolder(root).exclude(who, reason)
        self.show_folder(DataFolder(root))
