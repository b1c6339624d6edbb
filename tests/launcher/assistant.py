"""An assistant who works the real launcher: `python assistant.py SCRIPT [OPTIONS]`.

A script is a generator that yields what it waits for. It runs inside the launcher's event loop.
With SCREENSHOTS set to a folder, each window is saved there.
"""

import gc
import os
import random
import subprocess
import sys
import time
import traceback
from functools import partial
from pathlib import Path

from PyQt6.QtCore import Qt, QTimer
from PyQt6.QtGui import QDesktopServices
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import (
    QApplication,
    QComboBox,
    QDialog,
    QDoubleSpinBox,
    QLabel,
    QLineEdit,
    QMessageBox,
    QPushButton,
    QSpinBox,
    QTextBrowser,
)

from cuelock.cli.main import main
from cuelock.launcher.app import Launcher
from cuelock.launcher.session_list import COLUMNS

PATIENCE_S = float(os.environ.get("PATIENCE_S", 60))
KEYS = iter(partial(random.Random(0).choice, ["f", "j", "c", "m", "space", "space", "Return"]), None)


def click(window, text):
    (found,) = [one for one in window.findChildren(QPushButton) if one.text().replace("&", "") == text]
    assert found.isEnabled() and found.isVisible(), text
    # Not from here: a click that opens a dialog returns only when it closes.
    QTimer.singleShot(0, lambda: QTest.mouseClick(found, Qt.MouseButton.LeftButton))


def dialog(title):
    window = QApplication.activeModalWidget()
    return window if isinstance(window, QDialog) and title in window.windowTitle() else None


def question():
    return isinstance(box := QApplication.activeModalWidget(), QMessageBox) and box


def words(window):
    texts = [one.text() for one in window.findChildren(QLabel) if one.isVisible()]
    return "\n".join(texts + [one.toPlainText() for one in window.findChildren(QTextBrowser)])


def photograph(window, name):
    if folder := os.environ.get("SCREENSHOTS"):
        QApplication.processEvents()
        window.grab().save(f"{folder}/{name}.png")


def xdotool(*arguments):
    return subprocess.run(["xdotool", *map(str, arguments)], capture_output=True, text=True).stdout.strip()


def press(key):
    xdotool("key", key)


def pressing_until(launcher, condition):
    """Press the participant's and the operator's keys through the X server, but never into the form."""
    return lambda: condition() or (launcher.home.isHidden() and press(next(KEYS)))


def start(launcher, text, window=None):
    """Press a button, and see the check through. Like a person, try again if a busy PC upset the refresh."""
    home, monitor = launcher.home, launcher.monitor
    for _ in range(5):
        click(window or home, text)
        yield lambda: monitor.isVisible() or question()
        if box := question():
            click(box, f"Run {home.form.participant.text()}")
            yield lambda: monitor.isVisible()
        yield lambda: "Refresh" in words(monitor) or home.isVisible()
        yield pressing_until(launcher, lambda: launcher.task or home.isVisible())
        yield lambda: home.isVisible() or monitor.reader.has_new_events
        if home.isHidden():
            return
        assert "unstable" in words(home), words(home)
        if window := dialog("result"):
            click(window, "Close")
            yield lambda: not dialog("")
        window, text = None, text.split()[0]
    raise AssertionError(words(home))


def trials_done(launcher):
    reader = launcher.monitor.reader
    return reader.parts[reader.current].trials_done if reader and reader.current else 0


def set_up_rig(home, port):
    click(home, "Set up the rig…")
    window = yield lambda: dialog("set up the rig")
    click(window, "+ Parallel port")
    (address,) = yield lambda: window.findChildren(QComboBox, "address")
    click(window, "Save")
    yield lambda: "Choose or type its port" in words(window)
    QTest.keyClicks(address, port)
    click(window, "Save")
    yield lambda: "Measure the screen" in words(window)
    for name, value in {"diagonal_inch": 17, "distance_cm": 70}.items():
        window.findChild(QDoubleSpinBox, name).setValue(value)
    photograph(window, "rig")
    click(window, "Save")
    yield lambda: port in words(home)


def testing_day(launcher):
    home, monitor = launcher.home, launcher.monitor
    assert (home.form.participant.text(), home.form.protocol.currentText()) == ("01", "short.toml")
    photograph(home, "empty")
    click(home, "Start")
    yield lambda: "no rig yet" in words(home)
    yield from set_up_rig(home, "/dev/parport0")
    QTest.keyClicks(home.form.age, "23")
    home.form.factors["better_casino"].setCurrentText("right")
    yield from start(launcher, "Start")
    assert "C, F, J, M, SPACE arrived" in words(monitor)
    yield pressing_until(launcher, lambda: trials_done(launcher) >= 1)

    click(monitor, "Movement")
    yield lambda: "Noted movement" in words(monitor)
    photograph(monitor, "monitor")

    launcher.task.process.kill()
    window = yield lambda: dialog("result")
    assert "01 has not finished" in words(window) and "better casino" not in words(window)
    photograph(window, "unfinished")
    click(window, "Notes…")
    notes = yield lambda: dialog("notes")
    (line,) = [one for one in notes.findChildren(QLineEdit) if not one.placeholderText()]
    QTest.keyClicks(line, "scratched her ear")
    photograph(notes, "notes")
    click(notes, "Save and close")
    yield lambda: dialog("result")
    assert (home.form.participant.text(), home.form.age.text()) == ("01", "")
    assert "Stopped at" in cells(home, "State")[0]
    assert home.session_list.table.item(0, 0).isSelected() and "left 0, right 1" in words(home)
    assert "ended from outside" in words(window)

    yield from start(launcher, "Resume 01", window)
    window = yield pressing_until(launcher, lambda: dialog("result"))
    photograph(window, "finished")
    Path("seen.txt").write_text(words(window), encoding="utf-8")


def align_and_report(launcher):
    home, opened = launcher.home, []
    QDesktopServices.openUrl = lambda url: opened.append(url.toLocalFile()) or True
    home.session_list.table.selectRow(0)
    click(home, "Align a recording…")
    picker = yield lambda: dialog("EEG recording of 01")
    picker.findChild(QLineEdit, "fileNameEdit").setText("p01.vhdr")
    click(picker, "Open")
    window = yield lambda: dialog("align")
    yield lambda: "Working" not in words(window)
    photograph(window, "aligned")
    assert "\nGood: every marker" in words(window) and "run-1_events" in words(window), words(window)
    assert "EEG quality" in words(window) and "lacks a mastoid" in words(window), words(window)
    click(window, "Close")
    yield lambda: not dialog("") and cells(home, "EEG") == ["filed"]
    click(home, "Report")
    window = yield lambda: dialog("analyse")
    yield lambda: "Working" not in words(window)
    photograph(window, "report")
    assert [Path(page).name for page in opened if Path(page).is_file()] == ["report.html"], words(window)
    click(window, "Close")
    yield lambda: not dialog("")


def timing_test(launcher):
    home = launcher.home
    assert "screen delay not measured" in words(home)
    click(home, "Timing test…")
    steps = yield lambda: dialog("timing test")
    photograph(steps, "timing-steps")
    QTest.keyClicks(steps.findChild(QLineEdit), "Erg1")
    click(steps, "Choose the recording…")
    picker = yield lambda: dialog("recording of the timing test")
    picker.findChild(QLineEdit, "fileNameEdit").setText("test.vhdr")
    click(picker, "Open")
    window = yield lambda: dialog("timing-test")
    yield lambda: "Working" not in words(window)
    photograph(window, "timing-result")
    assert "\nGood: " in words(window) and any(one.pixmap().width() for one in window.findChildren(QLabel))
    click(window, "Close")
    yield lambda: dialog("timing test")
    click(steps, "Show the flashes")
    window = yield lambda: dialog("timing-test")
    yield lambda: "unplugged does not open" in words(window)
    click(window, "Close")
    yield lambda: dialog("timing test")
    click(steps, "Close")
    yield lambda: "screen delay 31 ms" in words(home)
    photograph(home, "timing-home")
    click(home, "Set up the rig…")
    window = yield lambda: dialog("set up the rig")
    click(window, "Save")
    yield lambda: not dialog("")
    assert "screen delay 31 ms" in words(home)


def hourly_pay(launcher):
    launcher.home.session_list.table.selectRow(0)
    click(launcher.home, "Payment and debrief")
    window = yield lambda: dialog("result")
    seen = []
    for minutes in (0, 1, 90):
        window.findChild(QSpinBox).setValue(minutes)
        photograph(window, f"hourly-{minutes}")
        seen += [line for line in words(window).splitlines() if line.startswith("Payment")]
    Path("seen.txt").write_text("\n".join(seen), encoding="utf-8")


def cells(home, column):
    table = home.session_list.table
    return sorted(table.item(row, COLUMNS.index(column)).text().strip() for row in range(table.rowCount()))


def end_here(window):
    assert "has not finished" in words(window) and "Debrief" not in words(window)
    photograph(window, "stopped")
    click(window, "End here…")
    box = yield question
    photograph(box, "end-question")
    click(box, "End here")
    window = yield lambda: (window := dialog("result")) and "ended early" in words(window) and window
    assert "Payment: " in words(window) and "Debrief of" in words(window)
    photograph(window, "ended")
    click(window, "Close")
    yield lambda: not dialog("")


def two_sessions_and_a_withdrawal(launcher):
    home, form = launcher.home, launcher.home.form
    yield from start(launcher, "Start")
    for session in (1, 2):
        window = yield pressing_until(launcher, lambda: dialog("result"))
        assert "01 has finished" in words(window), words(window)
        photograph(window, f"session-{session}")
        click(window, "Close")
        yield lambda: not dialog("")
        assert form.participant.text() == "02"
        if session == 1:
            form.participant.setText("01")
        form.session.setCurrentText("2" if session == 1 else "1")
        yield from start(launcher, "Start")
    yield pressing_until(
        launcher, lambda: len(launcher.monitor.reader.parts) == 2 and trials_done(launcher) >= 2
    )
    press("Escape")
    press("Escape")
    yield from end_here((yield lambda: dialog("result")))
    yield lambda: form.participant.text() == "03"
    photograph(home, "study")


def sessions(launcher):
    home, form = launcher.home, launcher.home.form
    assert (form.participant.text(), form.session.currentText()) == ("02", "2") and "02 stays" in words(home)
    assert cells(home, "Session") == ["1", "1", "2", "2"] and cells(home, "EEG") == ["filed", *["none"] * 3]
    form.factors["better_casino"].setCurrentText("right")
    Path("visit.toml").write_text('runs = ["short.toml", "gonogo-monetary"]')
    yield lambda: form.protocol.findText("visit.toml") >= 0
    assert (form.protocol.currentText(), form.factors["better_casino"].currentText()) == (
        "short.toml",
        "right",
    )
    form.protocol.setCurrentText("visit.toml")
    photograph(home, "sessions")
    click(home, "Payment and debrief")
    yield from end_here((yield lambda: dialog("result")))
    yield lambda: cells(home, "State") == ["Ended at 2 of 4", *["Finished"] * 3]
    click(home, "Exclude…")
    window = yield lambda: dialog("Exclude")
    window.findChild(QComboBox).setCurrentText("Only session 2")
    click(window, "OK")
    window = (
        yield lambda: (window := dialog("Exclude")) and "Why is 02, session 2" in words(window) and window
    )
    QTest.keyClicks(window.findChild(QLineEdit), "noisy")
    click(window, "OK")
    yield lambda: cells(home, "State") == ["Excluded: noisy", *["Finished"] * 3]
    click(home, "Next ID")
    yield lambda: (form.participant.text(), form.session.currentText()) == ("03", "")
    QTest.keyClicks(form.session, "3")
    click(home, "Start")
    window = yield question
    assert "Nobody has a session 3 yet. 03 has no earlier session" in words(window)
    photograph(window, "session-question")
    click(window, "Cancel")
    yield lambda: not dialog("")
    form.dry_run.setChecked(True)
    yield lambda: cells(home, "State") == ["Dry run · Finished"]
    photograph(home, "dry-runs")


def failed_check(launcher):
    click(launcher.home, "Start")
    window = yield lambda: dialog("result")
    photograph(window, "failed")
    Path("seen.txt").write_text(words(window), encoding="utf-8")


def dry_run_then_leave(launcher):
    launcher.home.form.dry_run.setChecked(True)
    yield lambda: "dry-run" in words(launcher.home)
    click(launcher.home, "Start a dry run")
    yield lambda: launcher.task and launcher.monitor.reader.has_new_events
    Path("pid.txt").write_text(str(launcher.task.process.pid))
    launcher.monitor.close()


def follow(launcher):
    yield lambda: launcher.monitor.isVisible()
    assert launcher.home.isHidden() and launcher.task is None
    monitor = launcher.monitor
    # A real click, through the X server: it stamps a note, and leaves the keyboard where it was.
    focus = xdotool("getwindowfocus", "-f")
    (note,) = [one for one in monitor.findChildren(QPushButton) if one.text() == "Movement"]
    monitor.move(1300, 20)
    yield lambda: "X=1300" in xdotool("getwindowgeometry", "--shell", int(monitor.winId()))
    middle = note.mapToGlobal(note.rect().center())
    xdotool("mousemove", middle.x(), middle.y(), "click", 1)
    yield lambda: "Noted movement" in words(monitor)
    assert xdotool("getwindowfocus", "-f") == focus != str(int(monitor.winId()))
    assert QApplication.focusWindow() is None
    window = yield pressing_until(launcher, lambda: dialog("result"))
    Path("seen.txt").write_text(words(window), encoding="utf-8")


class Assistant:
    def __init__(self, script):
        self.script, self.steps, self.launcher = script, None, None
        self.awaited, self.deadline = lambda: None, time.monotonic() + PATIENCE_S

    def act(self):
        try:
            if self.steps is None:
                (self.launcher,) = [one for one in gc.get_objects() if type(one) is Launcher]
                self.steps = self.script(self.launcher)
                self.awaited = next(self.steps)
            elif value := self.awaited():
                self.awaited, self.deadline = self.steps.send(value), time.monotonic() + PATIENCE_S
            elif time.monotonic() > self.deadline:
                shown = [words(window) for window in QApplication.topLevelWidgets() if window.isVisible()]
                self.steps.throw(TimeoutError(shown))
        except StopIteration:
            if "psychopy" in sys.modules:
                self.fail("The launcher imported PsychoPy.")
            QApplication.exit()
        except Exception:
            self.fail(traceback.format_exc())
        else:
            QTimer.singleShot(40, self.act)

    def fail(self, message):
        print(message, file=sys.stderr, flush=True)
        for child in filter(None, (self.launcher.task, self.launcher.check)):
            child.discard()
        os._exit(1)


if __name__ == "__main__":
    application, assistant = QApplication([]), Assistant(globals()[sys.argv[1]])
    QTimer.singleShot(0, assistant.act)
    main(sys.argv[2:])
