"""Takes the launcher from the form through the check and the task to the payment."""

import signal
import sys
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from types import TracebackType

from PyQt6.QtCore import QTimer
from PyQt6.QtWidgets import QApplication, QLabel

from cuelock.checking.items import FAILED
from cuelock.config.protocols import load_protocol
from cuelock.data.folder import REAL
from cuelock.data.locks import is_running
from cuelock.errors import INPUT_ERRORS, BadInput
from cuelock.launcher import results
from cuelock.launcher.child import Child
from cuelock.launcher.following import Follower, Lookout
from cuelock.launcher.home import Home
from cuelock.launcher.monitor import Monitor
from cuelock.launcher.requests import CHECK, Request, folder_for, require_rig, resumed_run
from cuelock.launcher.sittings import sittings
from cuelock.launcher.widgets import confirm, dress, say

POLL_MS = 500


class Launcher:
    """Either the home window is up, or the monitor. `_step` is what the next poll does."""

    def __init__(self) -> None:
        self.home, self.monitor = Home(self._start, self._check_rig), Monitor(self._cancel_check)
        self.check: Child | None = None
        self.task: Child | None = None
        self._lookout = Lookout()
        self._step: Callable[[], None] = self._idle
        self._timer = QTimer()
        self._timer.timeout.connect(lambda: self._step())
        for window in (self.home, self.monitor):
            window.closed.connect(self._quit)

    def open(self, protocol: str) -> None:
        self._timer.start(POLL_MS)
        form = self.home.form
        for part in (self._idle, self.home.refresh, form.clear, lambda: form.offer(protocol)):
            try:
                part()
            except (*INPUT_ERRORS, OSError) as error:
                say(self.home.problem, str(error))
        self.home.setVisible(self.monitor.isHidden())

    def report(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        """Show an error in the window that is up. A dialog would take the keyboard from the task."""
        if not isinstance(error, INPUT_ERRORS):
            traceback.print_exception(kind, error, trace)
        window = QApplication.activeModalWidget() or (self.home if self.monitor.isHidden() else self.monitor)
        banner = window.findChild(QLabel, "problem") or self.home.problem
        say(banner, str(error) if isinstance(error, INPUT_ERRORS) else f"{kind.__name__}: {error}")

    def _idle(self) -> None:
        if sitting := self._lookout.running():
            self.monitor.show_items([])
            title = f"{sitting.participant} · {Path(sitting.protocol).stem}"
            self._follow(title, sitting.paths, dry_run=sitting.headers[0]["mode"] != REAL).moving = True
            # The task's window is open already, and may be on this screen.
            self.monitor.lower()
        elif self._lookout.changed and self.home.isVisible() and not QApplication.activeModalWidget():
            self.home.refresh()

    def _start(self, request: Request) -> None:
        say(self.home.problem, "")
        if request.question and not confirm(self.home, request.question, f"Run {request.participant}"):
            return
        if request.dry_run:
            self.monitor.show_items([])
            self._run(request)
        else:
            self._begin_check(request.check_arguments(), request)

    def _check_rig(self, pulses: bool) -> None:
        say(self.home.problem, "")
        require_rig()
        if not (protocol := self.home.form.protocol.currentText()):
            raise BadInput("The check needs a protocol's keys and codes.", "Choose a protocol first.")
        options = ["--pulses"] if pulses else []
        self._begin_check([*CHECK, *options, "--", protocol], None)

    def _begin_check(self, arguments: list[str], request: Request | None) -> None:
        self.check = Child(arguments)
        self._step = partial(self._await_check, self.check, request)
        if "--pulses" in arguments:
            self.monitor.begin("Test pulses", "Compare these numbers with the recorder's.")
        else:
            self.monitor.begin("Checking the rig", "Press the response keys when the task's screen asks.")
        self.monitor.show_items([])
        self._hands_off()

    def _await_check(self, check: Child, request: Request | None) -> None:
        running, items = check.running, check.items()
        self.monitor.show_items(items)
        if running:
            return
        complaint, failed = check.complaint(), any(item.result == FAILED for item in items)
        self._drop_check()
        if request and not complaint:
            self._run(request)
            return
        self._go_home()
        title = "The check failed" if complaint else "The check is done"
        problem = "Correct what failed, and try again." if failed else complaint
        results.show_check(
            self.home, f"{title}, so nothing was started" if request else title, items, problem
        )

    def _drop_check(self) -> None:
        if self.check:
            self.check.discard()
        self.check, self._step = None, self._idle

    def _cancel_check(self) -> None:
        self._drop_check()
        self._go_home()

    def _run(self, request: Request) -> None:
        title = f"{request.participant} · {Path(request.protocol).stem}"
        self._follow(title, request.paths, dry_run=request.dry_run)
        self.task = Child(request.run_arguments())

    def _follow(self, title: str, paths: Sequence[Path], *, dry_run: bool) -> Follower:
        follower = Follower(paths)
        self._step = partial(self._await_task, follower)
        self.monitor.begin(title, "The task is starting…", follower, dry_run=dry_run)
        self._hands_off()
        return follower

    def _await_task(self, follower: Follower) -> None:
        # Asked first, so that the last lines of a task that has ended are read below.
        running = self.task.running if self.task else any(map(is_running, follower.paths))
        if not running:
            self._finish(follower)
            return
        follower.poll()
        if follower.moving and (path := follower.current):
            parts = len(follower.paths)
            part = f"Part {follower.paths.index(path) + 1} of {parts}. " if parts > 1 else ""
            self.monitor.show_progress(follower.parts[path], part)

    def _finish(self, follower: Follower) -> None:
        task, self.task, complaint = self.task, None, ""
        if task:
            complaint = f"{task.complaint()} {task.result('warning')}".strip()
            task.discard()
        self._go_home()
        follower.poll()
        if not follower.moving:
            raise BadInput("The task did not start.", complaint)
        try:
            self.home.form.clear()
            self.home.refresh()
            self.home.roster.select(follower.paths)
        finally:
            if results.show_sitting(self.home, follower, complaint):
                self._resume(follower)

    def _resume(self, follower: Follower) -> None:
        """Not by the list, which no longer shows the dry runs."""
        path, progress = next(iter(follower.parts.items()))
        dry_run = progress.header["mode"] != REAL
        sitting = next(one for one in sittings(folder_for(dry_run)) if path in one.paths)
        self._start(resumed_run(sitting, dry_run))

    def _hands_off(self) -> None:
        if self.monitor.isHidden():
            while dialog := QApplication.activeModalWidget():
                dialog.close()
                dialog.hide()
            self.monitor.setGeometry(self.home.geometry())
            self.monitor.show()
            self.home.hide()

    def _go_home(self) -> None:
        self._step = self._idle
        self.home.setGeometry(self.monitor.geometry())
        self.home.show()
        self.monitor.hide()

    def _quit(self) -> None:
        """A task goes on alone. A check is of no use without the launcher."""
        self._timer.stop()
        self._drop_check()
        QApplication.exit()


def open_launcher(protocol: str) -> int:
    if protocol:
        load_protocol(protocol)
    application = QApplication.instance() or QApplication(["cuelock"])
    assert isinstance(application, QApplication)
    application.setQuitOnLastWindowClosed(False)
    dress(application)
    launcher = Launcher()
    # Without a hook, PyQt aborts on any error in an event handler.
    sys.excepthook = launcher.report
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    launcher.open(protocol)
    return application.exec()
