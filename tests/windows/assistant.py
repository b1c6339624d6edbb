"""The launcher's assistant on Windows: `pythonw -m tests.windows.assistant FOLDER`.

As from a shortcut, it has no console. So it leaves what it saw, or what went wrong, in seen.txt.
"""

import os
import sys
from pathlib import Path

from PyQt6.QtCore import QTimer
from PyQt6.QtWidgets import QApplication

from cuelock.cli.main import main
from tests.launcher import assistant
from tests.launcher.assistant import dialog, pressing_until, start, trials_done, words
from tests.windows.desktop import tap


def kill_and_resume(launcher):
    assert sys.stdout is None and sys.stderr is None
    yield from start(launcher, "Start")
    assert "C, F, J, M, SPACE arrived" in words(launcher.monitor)
    yield pressing_until(launcher, lambda: trials_done(launcher) >= 1)
    launcher.task.process.kill()
    window = yield lambda: dialog("result")
    assert "01 has not finished" in words(window) and "ended from outside" in words(window), words(window)
    yield from start(launcher, "Resume 01", window)
    window = yield pressing_until(launcher, lambda: dialog("result"))
    Path("seen.txt").write_text(words(window), encoding="utf-8")


class Assistant(assistant.Assistant):
    def fail(self, message):
        Path("seen.txt").write_text(message, encoding="utf-8")
        super().fail(message)


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    assistant.press = tap
    application, person = QApplication([]), Assistant(kill_and_resume)
    QTimer.singleShot(0, person.act)
    main(["--protocol", "short.toml"])
