"""The launcher's main window."""

from collections.abc import Callable
from pathlib import Path

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtGui import QCloseEvent
from PyQt6.QtWidgets import QDialog, QWidget

from cuelock.config.rig_file import DEFAULT_RIG, load_rig
from cuelock.errors import BadInput
from cuelock.launcher.form import Form
from cuelock.launcher.requests import Request, folder_for, resumed_run
from cuelock.launcher.rig_window import RigWindow
from cuelock.launcher.session_list import SessionList
from cuelock.launcher.sessions import Session
from cuelock.launcher.timing_window import TimingWindow
from cuelock.launcher.widgets import button, card, hbox, label, show_message, vbox
from hardware.rig import output_name


class Home(QWidget):
    closed = pyqtSignal()

    def __init__(self, start: Callable[[Request], None], check: Callable[[bool], None]) -> None:
        """`check` is told whether to send test pulses."""
        super().__init__()
        self.setWindowTitle("cuelock")
        self._start_run = start
        self.form, self.session_list = Form(), SessionList(self._resume)
        self.problem, self._rig = label("", "problem"), label("", "muted")
        self._start = button("Start", lambda: start(self.form.request()), "main")
        self._start.setMinimumHeight(42)
        self._checks = [button("Check the rig", lambda: check(False))]
        self._checks.append(button("Send test pulses", lambda: check(True)))
        self._checks.append(button("Timing test…", lambda: self._change_rig(TimingWindow)))
        self.form.dry_run.toggled.connect(self._switch_folder)
        form = self.form
        for touched in (form.participant.textEdited, form.protocol.highlighted, form.folder_button.pressed):
            touched.connect(lambda: show_message(self.problem, ""))

        left = card(label("Participant", "heading"), self.form, None, self._start)
        left.setFixedWidth(350)
        top = hbox(label("cuelock", "title", wrap=False), None, label(str(Path.cwd()), "muted", wrap=False))
        set_up = button("Set up the rig…", lambda: self._change_rig(RigWindow))
        rig = hbox(label("Rig", "heading", wrap=False), self._rig, set_up)
        rig.setStretch(1, 1)
        for one in self._checks:
            rig.addWidget(one)
        layout = vbox(top, self.problem, hbox(left, card(self.session_list)), card(rig))
        layout.setStretch(2, 1)
        layout.setContentsMargins(16, 12, 16, 16)
        self.setLayout(layout)
        self.resize(1180, 640)

    def refresh(self) -> None:
        self._describe_rig()
        self.form.suggest_id()
        self.session_list.show_folder(folder_for(self.form.dry_run.isChecked()))

    def _describe_rig(self) -> None:
        for one in self._checks:
            one.setEnabled(DEFAULT_RIG.exists())
        try:
            rig = load_rig(None)
        except BadInput as error:
            self._rig.setText(str(error) if DEFAULT_RIG.exists() else "Not set up yet. A real run needs it.")
            return
        display, outputs = rig.display, ", ".join(map(output_name, rig.triggers)) or "NO TRIGGERS"
        test = rig.current_timing_test
        delay = f"screen delay {test.delay_ms:g} ms" if test else "screen delay not measured"
        self._rig.setText(
            f"{display.diagonal_inch:g}″ at {display.distance_cm:g} cm, {display.refresh_hz:g} Hz; "
            f"{outputs}; {delay}"
        )

    def _switch_folder(self, dry_run: bool) -> None:
        self._start.setText("Start a dry run" if dry_run else "Start")
        self.refresh()

    def _resume(self, session: Session) -> None:
        self._start_run(resumed_run(session, self.form.dry_run.isChecked()))

    def _change_rig(self, window: Callable[[QWidget], QDialog]) -> None:
        show_message(self.problem, "")
        window(self).exec()
        self._describe_rig()

    def closeEvent(self, event: QCloseEvent | None) -> None:
        self.closed.emit()
