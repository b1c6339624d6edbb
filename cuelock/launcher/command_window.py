"""Running `align` and `analyse` in a dialog that shows their output."""

from collections.abc import Callable, Sequence
from html import escape
from pathlib import Path

from PyQt6.QtCore import Qt, QTimer, QUrl
from PyQt6.QtGui import QDesktopServices, QPixmap
from PyQt6.QtWidgets import QDialog, QFileDialog, QInputDialog, QTextBrowser, QWidget

from cuelock.data.folder import DataFolder
from cuelock.errors import BadInput
from cuelock.launcher.child_process import ChildProcess
from cuelock.launcher.sessions import Session
from cuelock.launcher.widgets import button, card, hbox, label, show_message, vbox

POLL_MS = 200
RECORDINGS = (
    "Recordings (*.vhdr *.bdf *.edf *.cnt *.set *.fif *.xdf *.xdfz *.cdt *.dat *.raw signal1.bin);;All "
    "files (*)"
)
ALL_PARTS = "all of them"


def align(parent: QWidget, session: Session) -> None:
    who = session.title
    recording, _ = QFileDialog.getOpenFileName(parent, f"The EEG recording of {who}", "", RECORDINGS)
    if not recording:
        return
    journals = {path.stem.rpartition("task-")[2]: path for path in session.begun}
    if len(journals) > 1:
        options = [ALL_PARTS, *journals]
        part, agreed = QInputDialog.getItem(parent, "cuelock", "Which tasks does it hold?", options, 0, False)
        if not agreed:
            return
        journals = journals if part == ALL_PARTS else {part: journals[part]}
    for name, journal in journals.items():
        title = f"{who} · {name} · {Path(recording).name}"
        arguments = ["align", "--quality", "--", str(journal), recording]
        if not CommandWindow(parent, title, arguments, lambda child: child.result("verdict")).run():
            return


def report(parent: QWidget, folder: DataFolder) -> None:
    arguments, page = ["analyse", "--", str(folder.root)], folder.report_folder.absolute() / "report.html"
    CommandWindow(parent, f"Report on “{folder.root}”", arguments, lambda _: _open_report(page)).run()


def _open_report(page: Path) -> str:
    if not QDesktopServices.openUrl(QUrl.fromLocalFile(str(page))):
        raise BadInput("The report is written, but no browser opened.", f"Open {page} yourself.")
    return "The report opens in your browser."


class CommandWindow(QDialog):
    """Modal, so that no task starts while the PC is busy. `conclude` gives the line shown on success."""

    def __init__(
        self, parent: QWidget, title: str, arguments: Sequence[str], conclude: Callable[[ChildProcess], str]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"cuelock: {arguments[0]}")
        self._conclude, self._shown = conclude, 0
        self._state, self._problem = label("Working…", "heading"), label("", "problem")
        self._text, self._close = QTextBrowser(), button("Stop", self.reject)
        layout = self._layout = vbox(label(title, "title"), self._state, self._problem, card(self._text))
        layout.addLayout(hbox(None, self._close))
        layout.setStretch(3, 1)
        self.setLayout(layout)
        self.resize(820, 480)
        self._child, self._timer = ChildProcess(arguments), QTimer(self)
        self._timer.timeout.connect(self._poll)

    def run(self) -> bool:
        """Return False if it was stopped before its end."""
        self._timer.start(POLL_MS)
        self.exec()
        self._timer.stop()
        ended = not self._child.running
        self._child.discard()
        self.deleteLater()
        return ended

    def _show_picture(self, path: str) -> None:
        """The command draws it at twice the size, so that it is sharp on every monitor."""
        picture, pixmap = label(), QPixmap(path)
        pixmap.setDevicePixelRatio(2)
        picture.setPixmap(pixmap)
        picture.show()
        self._layout.insertWidget(3, picture, alignment=Qt.AlignmentFlag.AlignCenter)
        self.resize(self.width(), self.height() + pixmap.height() // 3)

    def _poll(self) -> None:
        running, lines = self._child.running, self._child.lines()
        if len(lines) != self._shown:
            self._shown, text = len(lines), escape("\n".join(lines))
            self._text.setHtml(f'<pre style="white-space: pre-wrap">{text}</pre>')
        if running:
            return
        self._timer.stop()
        self._close.setText("Close")
        show_message(self._state, "")
        if picture := self._child.result("picture"):
            self._show_picture(picture)
        if failure := self._child.failure():
            show_message(self._problem, failure)
        else:
            show_message(self._state, self._conclude(self._child))
