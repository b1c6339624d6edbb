"""The launcher's steps in a session: the form, the rig check, the task and the payment."""

import signal
import sys
import traceback
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from types import TracebackType

from PyQt6.QtCore import QTimer
from PyQt6.QtWidgets import QApplication, QLabel

from cuelock.checking.items import FAILED
from cuelock.config.protocols import load_protocol
from cuelock.data.folder import REAL
from cuelock.data.locks import is_running
from cuelock.data.names import in_session
from cuelock.errors import INPUT_ERRORS, BadInput
from cuelock.launcher import results
from cuelock.launcher.child_process import ChildProcess
from cuelock.launcher.home import Home
from cuelock.launcher.monitor import Monitor
from cuelock.launcher.requests import CHECK, Request, folder_for, require_rig, resumed_run
from cuelock.launcher.session_reader import RunFinder, SessionReader
from cuelock.launcher.sessions import find_sessions
from cuelock.launcher.widgets import apply_style, confirm, show_message

POLL_MS = 500
LONGEST_VISIT = timedelta(hours=6)


class Launcher:
    """Shows either the home window or the monitor. `_step` is what the next poll does."""

    def __init__(self) -> None:
        self.home, self.monitor = Home(self._start, self._check_rig), Monitor(self._cancel_check)
        self.check: ChildProcess | None = None
        self.task: ChildProcess | None = None
        self._run_finder = RunFinder()
        self._step: Callable[[], None] = self._idle
        self._timer = QTimer()
        self._timer.timeout.connect(lambda: self._step())
        for window in (self.home, self.monitor):
            window.closed.connect(self._quit)

    def open(self, protocol: str) -> None:
        self._timer.start(POLL_MS)
        form = self.home.form
        for part in (
            self._idle,
            self.home.refresh,
            form.clear,
            self._keep_unfinished,
            lambda: form.list_protocols(protocol),
        ):
            try:
                part()
            except (*INPUT_ERRORS, OSError) as error:
                show_message(self.home.problem, str(error))
        self.home.setVisible(self.monitor.isHidden())

    def _keep_unfinished(self) -> None:
        """After a crash, the participant whose run has just stopped is probably still here."""
        folder = folder_for(dry_run=False)
        for last in find_sessions(folder)[:1]:
            recent = datetime.now() - last.last_written < LONGEST_VISIT
            if recent and not (last.finished or folder.exclusion(last.participant, last.label)):
                self.home.form.keep(last.participant, last.label)

    def report(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        """Show an error in the visible window. A dialog would take the keyboard from the task."""
        if not isinstance(error, INPUT_ERRORS):
            traceback.print_exception(kind, error, trace)
        window = QApplication.activeModalWidget() or (self.home if self.monitor.isHidden() else self.monitor)
        banner = window.findChild(QLabel, "problem") or self.home.problem
        show_message(banner, str(error) if isinstance(error, INPUT_ERRORS) else f"{kind.__name__}: {error}")

    def _idle(self) -> None:
        if session := self._run_finder.running():
            self.monitor.show_items([])
            title = f"{session.title} · {Path(session.protocol).stem}"
            reader = self._follow(title, session.paths, dry_run=session.headers[0]["mode"] != REAL)
            reader.has_new_events = True
            # The task's window is open already, and may be on this screen.
            self.monitor.lower()
        elif self.home.isVisible() and not QApplication.activeModalWidget():
            if self._run_finder.changed:
                self.home.refresh()
            if not QApplication.activePopupWidget():
                self.home.form.notice_protocols()

    def _start(self, request: Request) -> None:
        show_message(self.home.problem, "")
        if request.question and not confirm(self.home, request.question, f"Run {request.participant}"):
            return
        if request.dry_run:
            self.monitor.show_items([])
            self._run(request)
        else:
            self._begin_check(request.check_arguments(), request)

    def _check_rig(self, pulses: bool) -> None:
        show_message(self.home.problem, "")
        require_rig()
        if not (protocol := self.home.form.protocol.currentText()):
            raise BadInput("The check needs a protocol's keys and codes.", "Choose a protocol first.")
        options = ["--pulses"] if pulses else []
        self._begin_check([*CHECK, *options, "--", protocol], None)

    def _begin_check(self, arguments: list[str], request: Request | None) -> None:
        self.check = ChildProcess(arguments)
        self._step = partial(self._await_check, self.check, request)
        if "--pulses" in arguments:
            self.monitor.begin("Test pulses", "Compare these numbers with the recorder's.")
        else:
            self.monitor.begin("Checking the rig", "Press the response keys when the task's screen asks.")
        self.monitor.show_items([])
        self._show_monitor()

    def _await_check(self, check: ChildProcess, request: Request | None) -> None:
        running, items = check.running, check.items()
        self.monitor.show_items(items)
        if running:
            return
        failure, failed = check.failure(), any(item.result == FAILED for item in items)
        self._drop_check()
        if request and not failure:
            self._run(request)
            return
        self._show_home()
        title = "The check failed" if failure else "The check is done"
        problem = "Correct what failed, and try again." if failed else failure
        title = f"{title}, so nothing was started" if request else title
        results.show_check(self.home, title, items, problem)

    def _drop_check(self) -> None:
        if self.check:
            self.check.discard()
        self.check, self._step = None, self._idle

    def _cancel_check(self) -> None:
        self._drop_check()
        self._show_home()

    def _run(self, request: Request) -> None:
        title = f"{in_session(request.participant, request.session)} · {Path(request.protocol).stem}"
        self._follow(title, request.paths, dry_run=request.dry_run)
        self.task = ChildProcess(request.run_arguments())

    def _follow(self, title: str, paths: Sequence[Path], *, dry_run: bool) -> SessionReader:
        reader = SessionReader(paths)
        self._step = partial(self._await_task, reader)
        self.monitor.begin(title, "The task is starting…", reader, dry_run=dry_run)
        self._show_monitor()
        return reader

    def _await_task(self, reader: SessionReader) -> None:
        # Asked first, so that the last lines of a task that has ended are read below.
        running = self.task.running if self.task else any(map(is_running, reader.paths))
        if not running:
            self._finish(reader)
            return
        reader.poll()
        if reader.has_new_events and (path := reader.current):
            parts = len(reader.paths)
            part = f"Run {reader.paths.index(path) + 1} of {parts}. " if parts > 1 else ""
            self.monitor.show_progress(reader.parts[path], part)

    def _finish(self, reader: SessionReader) -> None:
        task, self.task, failure = self.task, None, ""
        if task:
            failure = f"{task.failure()} {task.result('warning')}".strip()
            task.discard()
        self._show_home()
        reader.poll()
        if not reader.has_new_events:
            raise BadInput(f"The task did not start. {failure}", "Then start it again.")
        try:
            self._offer_next_run(reader)
        finally:
            if results.show_session(self.home, reader, failure):
                self._resume(reader)
            elif reader.ended_here:
                self._offer_next_run(reader)

    def _offer_next_run(self, reader: SessionReader) -> None:
        self.home.form.clear()
        self.home.refresh()
        self.home.session_list.select(reader.paths)
        for session in find_sessions(folder_for(dry_run=False)):
            if session.begun[0] in reader.paths and not session.ends_the_visit:
                self.home.form.keep(session.participant, session.label)

    def _resume(self, reader: SessionReader) -> None:
        """Find the session in its folder, since the list may no longer show dry runs."""
        path, progress = next(iter(reader.parts.items()))
        dry_run = progress.header["mode"] != REAL
        session = next(one for one in find_sessions(folder_for(dry_run)) if path in one.paths)
        self._start(resumed_run(session, dry_run))

    def _show_monitor(self) -> None:
        if self.monitor.isHidden():
            while dialog := QApplication.activeModalWidget():
                dialog.close()
                dialog.hide()
            self.monitor.setGeometry(self.home.geometry())
            self.monitor.show()
            self.home.hide()

    def _show_home(self) -> None:
        self._step = self._idle
        self.home.setGeometry(self.monitor.geometry())
        self.home.show()
        self.monitor.hide()

    def _quit(self) -> None:
        """Stop a running check, but let a running task continue."""
        self._timer.stop()
        self._drop_check()
        QApplication.exit()


def open_launcher(protocol: str) -> int:
    if protocol:
        load_protocol(protocol)
    application = QApplication.instance() or QApplication(["cuelock"])
    assert isinstance(application, QApplication)
    application.setQuitOnLastWindowClosed(False)
    apply_style(application)
    launcher = Launcher()
    # Without a hook, PyQt aborts on any error in an event handler.
    sys.excepthook = launcher.report
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    launcher.open(protocol)
    return application.exec()
