"""The window that is up while a check or a task runs. It is worked by mouse, and never takes the keyboard."""

from collections.abc import Callable, Sequence
from functools import partial

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import QCloseEvent
from PyQt6.QtWidgets import QGridLayout, QProgressBar, QTextBrowser, QWidget

from cuelock.checking.items import Item
from cuelock.data.progress import Progress
from cuelock.launcher.following import Follower
from cuelock.launcher.widgets import RED, across, button, card, down, items_html, label, say

NOTE_KINDS = ("movement", "electrode", "talking", "drowsy", "other")
FIGURES = ("Trials done", "Time left", "Balance", "Missed responses", "Dropped frames", "Markers")
DOING = {
    "ready": "Start the EEG recording, then press Enter.",
    "trial": "Running. Escape pauses after this trial; twice quits.",
    "practice": "Practice.",
    "instructions": "The participant reads the instructions.",
    "questions": "The participant answers the questions.",
    "rest": "Resting. The participant goes on when ready.",
    "pause": "Paused. Enter continues; Escape quits.",
    "goodbye": "Finished. Saving the tables…",
}
HANDS_OFF = "Do not type on this PC while the task runs: every key counts as the participant's."


class Monitor(QWidget):
    closed = pyqtSignal()

    def __init__(self, cancel: Callable[[], None]) -> None:
        super().__init__(None, Qt.WindowType.Window | Qt.WindowType.WindowDoesNotAcceptFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setWindowTitle("cuelock: running")
        self.follower: Follower | None = None
        self._shown: Sequence[Item] | None = None
        self.title, self.doing = label("", "title"), label("", "heading")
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
        stamps = [button(kind.capitalize(), partial(self._stamp, kind)) for kind in NOTE_KINDS]
        notes = across(label("Note", "heading", wrap=False), *stamps, self.noted)
        notes.setStretch(len(stamps) + 1, 1)
        self._run, inner = QWidget(), down(self._bar, tiles, card(notes))
        inner.setContentsMargins(0, 0, 0, 0)
        self._run.setLayout(inner)
        top = across(self.title, self._cancel)
        top.setStretch(0, 1)
        layout = down(top, self.doing, self.problem, self._run, self._checked, None, self.notice)
        layout.setStretch(4, 100)
        layout.setContentsMargins(16, 12, 16, 16)
        self.setLayout(layout)
        for widget in self.findChildren(QWidget):
            widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            widget.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)

    def begin(
        self, title: str, doing: str, follower: Follower | None = None, *, dry_run: bool = False
    ) -> None:
        """Without a follower, it is a check that begins."""
        self.follower = follower
        self.title.setText(title)
        self.doing.setText(doing)
        self._run.setVisible(follower is not None)
        self._cancel.setVisible(follower is None)
        self._bar.reset()
        for figure in self.figures.values():
            figure.setText("–")
            figure.setStyleSheet("")
        self.noted.setText("A click notes the time and the trial. Add text afterwards.")
        say(self.problem, "")
        notice = f"DRY RUN: no triggers are sent. {HANDS_OFF}" if dry_run else HANDS_OFF
        say(self.notice, notice if follower else "")

    def show_items(self, items: Sequence[Item]) -> None:
        if items != self._shown:
            self._shown = items
            self._checked.setVisible(bool(items))
            self.items.setHtml(items_html(items) + '<a name="end">&nbsp;</a>')
            self.items.scrollToAnchor("end")

    def show_progress(self, progress: Progress, part: str) -> None:
        self.doing.setText(part + DOING.get(progress.phase, DOING["trial"]))
        say(self.problem, progress.problem)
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

    def _stamp(self, kind: str) -> None:
        if note := self.follower and self.follower.stamp(kind):
            trial = f", trial {note.trial}" if note.trial else ""
            self.noted.setText(f"Noted {kind} at {note.time[11:19]}{trial}")
        else:
            self.noted.setText("Not noted: the run has not begun.")

    def closeEvent(self, event: QCloseEvent | None) -> None:
        self.closed.emit()
