"""The window shown during a check or a task. It is used by mouse, and never takes the keyboard focus."""

from collections.abc import Callable, Sequence
from functools import partial

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import QCloseEvent
from PyQt6.QtWidgets import QGridLayout, QProgressBar, QTextBrowser, QWidget

from cuelock.checking.items import Item
from cuelock.data.progress import Progress
from cuelock.launcher.session_reader import SessionReader
from cuelock.launcher.widgets import RED, button, card, hbox, items_html, label, show_message, vbox

NOTE_KINDS = ("movement", "electrode", "talking", "drowsy", "other")
FIGURES = ("Trials done", "Time left", "Balance", "Timeouts", "Dropped frames", "Markers")
PHASE_TEXTS = {
    "ready": "Start the EEG recording, then press Enter.",
    "trial": "Running. Escape pauses after this trial; twice quits.",
    "practice": "Practice.",
    "practice_repeats": "The practice is repeated.",
    "practice_failed": "The participant needs your help.",
    "instructions": "The participant reads the instructions.",
    "questions": "The participant answers the comprehension questions.",
    "rest": "Resting. The participant continues when ready.",
    "pause": "Paused. Enter continues. Escape quits; you can then resume, or end the session.",
    "goodbye": "Finished. Saving the tables…",
}
DO_NOT_TYPE = "To type on this PC, pause with Escape first."


class Monitor(QWidget):
    closed = pyqtSignal()

    def __init__(self, cancel: Callable[[], None]) -> None:
        super().__init__(None, Qt.WindowType.Window | Qt.WindowType.WindowDoesNotAcceptFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setWindowTitle("cuelock: running")
        self.reader: SessionReader | None = None
        self._shown: Sequence[Item] | None = None
        self.title, self.activity = label("", "title"), label("", "heading")
        self.problem, self.notice, self.noted = label("", "problem"), label("", "notice"), label("", "muted")
        self.figures = {name: label("–", "figure", wrap=False) for name in FIGURES}
        self._bar, self.items = QProgressBar(), QTextBrowser()
        self._checked = card(self.items)
        self._bar.setTextVisible(False)
        self._cancel = button("Cancel", cancel)
        tiles = QGridLayout()
        for number, (name, figure) in enumerate(self.figures.items()):
            tiles.addWidget(card(label(name, "muted"), figure), *divmod(number, 3))
            tiles.setColumnStretch(number % 3, 1)
        note_buttons = [button(kind.capitalize(), partial(self._add_note, kind)) for kind in NOTE_KINDS]
        notes = hbox(label("Note", "heading", wrap=False), *note_buttons, self.noted)
        notes.setStretch(len(note_buttons) + 1, 1)
        self._run, inner = QWidget(), vbox(self._bar, tiles, card(notes))
        inner.setContentsMargins(0, 0, 0, 0)
        self._run.setLayout(inner)
        top = hbox(self.title, self._cancel)
        top.setStretch(0, 1)
        layout = vbox(top, self.activity, self.problem, self._run, self._checked, None, self.notice)
        layout.setStretch(4, 100)
        layout.setContentsMargins(16, 12, 16, 16)
        self.setLayout(layout)
        for widget in self.findChildren(QWidget):
            widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            widget.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)

    def begin(
        self, title: str, activity: str, reader: SessionReader | None = None, *, dry_run: bool = False
    ) -> None:
        """Reset the window for a session or, without one, for a rig check."""
        self.reader = reader
        self.title.setText(title)
        self.activity.setText(activity)
        self._run.setVisible(reader is not None)
        self._cancel.setVisible(reader is None)
        self._bar.reset()
        for figure in self.figures.values():
            figure.setText("–")
            figure.setStyleSheet("")
        self.noted.setText("A click notes the time and the trial. Add text afterwards.")
        show_message(self.problem, "")
        notice = f"DRY RUN: no triggers are sent. {DO_NOT_TYPE}" if dry_run else DO_NOT_TYPE
        show_message(self.notice, notice if reader else "")

    def show_items(self, items: Sequence[Item]) -> None:
        if items != self._shown:
            self._shown = items
            self._checked.setVisible(bool(items))
            self.items.setHtml(items_html(items) + '<a name="end">&nbsp;</a>')
            self.items.scrollToAnchor("end")

    def show_progress(self, progress: Progress, part: str) -> None:
        self.activity.setText(part + PHASE_TEXTS.get(progress.phase, PHASE_TEXTS["trial"]))
        show_message(self.problem, progress.problem)
        trials, left_s = progress.header["trials"], progress.seconds_left
        self._bar.setMaximum(trials)
        self._bar.setValue(progress.trials_done)
        faults = {"lost": progress.markers_lost, "delayed": progress.markers_delayed}
        markers = ", ".join(f"{count} {name}" for name, count in faults.items() if count)
        texts = (
            f"{progress.trials_done} of {trials}",
            "–" if left_s is None else f"{left_s / 60:.0f} min" if left_s >= 60 else "under 1 min",
            progress.money(progress.balance_cents) if progress.header["pays"] else "–",
            str(progress.missed),
            str(progress.late_frames),
            markers or f"{progress.markers_sent}, none lost",
        )
        for figure, text in zip(self.figures.values(), texts, strict=True):
            figure.setText(text)
        if progress.markers_lost and not self.figures["Markers"].styleSheet():
            self.figures["Markers"].setStyleSheet(f"color: {RED}")

    def _add_note(self, kind: str) -> None:
        if note := self.reader and self.reader.add_note(kind):
            trial = f", trial {note.trial}" if note.trial else ""
            self.noted.setText(f"Noted {kind} at {note.time[11:19]}{trial}")
        else:
            self.noted.setText("Not noted: the run has not begun.")

    def closeEvent(self, event: QCloseEvent | None) -> None:
        self.closed.emit()
