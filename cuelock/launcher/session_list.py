"""The list of sessions, and the buttons that act on the selected one."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PyQt6.QtGui import QColor
from PyQt6.QtWidgets import QAbstractItemView, QInputDialog, QTableWidgetItem, QWidget

from cuelock.data.counterbalance import levels_of
from cuelock.data.folder import DRY_RUN, SIMULATED, DataFolder
from cuelock.data.locations import file_name
from cuelock.data.names import in_session
from cuelock.launcher import command_window
from cuelock.launcher.notes_window import NotesWindow
from cuelock.launcher.results import show_session
from cuelock.launcher.session_reader import SessionReader
from cuelock.launcher.sessions import Session, counts_line, find_sessions
from cuelock.launcher.widgets import AMBER, GREEN, GREY, button, confirm, hbox, label, table, vbox

COLUMNS = ("ID", "Session", "Protocol", "When", "EEG", "State", "Group")
MODES = {DRY_RUN: "Dry run", SIMULATED: "Simulated"}


class SessionList(QWidget):
    def __init__(self, resume: Callable[[Session], None]) -> None:
        super().__init__()
        self._sessions: list[Session] = []
        self._folder: DataFolder
        self.heading, self.counts = label("", "heading"), label("", "muted")
        self.table = table(*COLUMNS)
        self.table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.table.itemSelectionChanged.connect(self._enable)
        self._resume = button("Resume", lambda: resume(self._chosen), "main")
        self._exclude = button("Exclude…", self._toggle_exclusion)
        self._buttons = (
            self._resume,
            button("Payment and debrief", lambda: self._show_result(self._chosen, resume)),
            button("Align a recording…", self._align),
            button("Notes…", lambda: NotesWindow(self, self._chosen.begun).exec()),
            self._exclude,
        )
        self._report = button("Report", lambda: command_window.report(self, self._folder))
        top = hbox(self.heading, self._report)
        top.setStretch(0, 1)
        layout = vbox(top, self.table, self.counts, hbox(*self._buttons, None))
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    @property
    def _chosen(self) -> Session:
        return self._sessions[self.table.selectedItems()[0].row()]

    def show_folder(self, folder: DataFolder) -> None:
        chosen = self._chosen.paths if self.table.selectedItems() else ()
        # Emptied first, so that a folder which cannot be read never shows another's rows.
        self.table.setRowCount(0)
        self._enable()
        self.heading.setText(f"Sessions in the folder “{folder.root}”")
        self._folder, self._sessions = folder, find_sessions(folder)
        self.table.setColumnHidden(COLUMNS.index("Session"), not folder.sessions)
        items = [self._row(session, self._exclusion(session)) for session in self._sessions]
        self.table.setRowCount(len(items))
        for row, cells in enumerate(items):
            for column, cell in enumerate(cells):
                self.table.setItem(row, column, cell)
        if self._sessions and not (last := self._sessions[0]).finished and not self._exclusion(last):
            self.select(last.paths)
        self.select(chosen)
        self._enable()
        self.counts.setText(counts_line(folder, self._sessions))

    def select(self, paths: Sequence[Path]) -> None:
        for row, session in enumerate(self._sessions):
            if set(session.paths) & set(paths):
                self.table.selectRow(row)

    def _exclusion(self, session: Session) -> str | None:
        return self._folder.exclusion(session.participant, session.label)

    def _align(self) -> None:
        command_window.align(self, self._chosen)
        self.show_folder(DataFolder(self._folder.root))

    def _show_result(self, session: Session, resume: Callable[[Session], None]) -> None:
        if show_session(self, SessionReader(session.paths)):
            resume(session)
        else:
            self.show_folder(DataFolder(self._folder.root))

    def _row(self, session: Session, excluded: str | None) -> list[QTableWidgetItem]:
        group = ", ".join(levels_of(session.headers[0]["kept"]).values()).replace("_", " ")
        name = file_name(session.protocol).removesuffix(".toml")
        state = f"Excluded: {excluded}" if excluded else session.state()
        if mode := MODES.get(session.headers[0]["mode"]):
            state = f"{mode} · {state}"
        filed, begun = session.with_eeg, session.begun
        eeg = "none" if not filed else "filed" if filed == begun else f"{len(filed)} of {len(begun)}"
        when = f"{session.last_written:%Y-%m-%d %H:%M}"
        texts = (session.participant, session.label or "", name, when, eeg, state, group)
        items = {column: QTableWidgetItem(f"{text}  ") for column, text in zip(COLUMNS, texts, strict=True)}
        runs = zip(session.run_labels, session.paths, strict=True)
        items["EEG"].setToolTip(
            "\n".join(f"{one}: {'filed' if path in filed else 'none'}" for one, path in runs)
        )
        items["State"].setForeground(QColor(GREEN if session.finished else AMBER))
        for item in items.values() if excluded else ():
            item.setForeground(QColor(GREY))
        return list(items.values())

    def _enable(self) -> None:
        chosen = self._chosen if self.table.selectedItems() else None
        for one in self._buttons:
            one.setEnabled(chosen is not None)
        self._report.setEnabled(self.table.rowCount() > 0)
        self._resume.setEnabled(chosen is not None and not chosen.finished)
        excluded = chosen is not None and self._exclusion(chosen)
        self._exclude.setText("Include again…" if excluded else "Exclude…")

    def _toggle_exclusion(self) -> None:
        chosen, root = self._chosen, self._folder.root
        who = chosen.participant
        if reason := self._exclusion(chosen):
            session = None if who in self._folder.excluded else chosen.label
            if confirm(self, f"{in_session(who, session)} was excluded: {reason}", "Include again"):
                DataFolder(root).include(who, session)
        else:
            self._exclude_chosen()
        self.show_folder(DataFolder(root))

    def _exclude_chosen(self) -> None:
        who, session = self._chosen.participant, self._chosen.label
        if session:
            options = [f"All sessions of {who}", f"Only session {session}"]
            option, agreed = QInputDialog.getItem(self, "Exclude", "What is excluded?", options, 0, False)
            if not agreed:
                return
            session = None if option == options[0] else session
        prompt = f"Why is {in_session(who, session)} excluded? Write no names.\n"
        prompt += "Nothing is deleted." if session else "Their place is freed. Nothing is deleted."
        reason, agreed = QInputDialog.getText(self, "Exclude", prompt)
        if agreed:
            DataFolder(self._folder.root).exclude(who, reason, session)
