"""A `cuelock` command in its own process, which continues if the launcher closes."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from cuelock.checking.items import Item
from cuelock.command_result import FINISHED_WITH, RESULT_FILE_VARIABLE, read_result

if sys.platform == "win32":
    OWN_CONSOLE = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    # By Task Manager or taskkill, by psutil, and by PowerShell.
    KILLED = (1, 15, 0xFFFFFFFF)
else:
    OWN_CONSOLE = 0
    # By SIGKILL and SIGTERM.
    KILLED = (-9, -15)


class ChildProcess:
    """Its output goes to a file: a pipe could fill up, or break when the launcher closes."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="cuelock-"))
        self._output, self._result = self._folder / "output", self._folder / "result"
        with self._output.open("wb") as out:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "cuelock", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONIOENCODING": "utf-8", RESULT_FILE_VARIABLE: str(self._result)},
                start_new_session=True,
                creationflags=OWN_CONSOLE,
            )

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    def lines(self) -> list[str]:
        """Return the whole lines so far."""
        return self._output.read_text(encoding="utf-8", errors="replace").split("\n")[:-1]

    def items(self) -> list[Item]:
        """Return what `check --json` has found so far. Libraries print here too."""
        return [Item(**json.loads(line)) for line in self.lines() if line.startswith('{"name"')]

    def result(self, field: str) -> str:
        return read_result(self._result).get(field, "")

    def failure(self) -> str:
        """Return why the command failed, or "" if it said that it finished well."""
        status, finished_with = self.process.returncode, self.result(FINISHED_WITH)
        if status == 0 and finished_with == "0":
            return ""
        if cause := self.result("cause"):
            return f"{cause} {self.result('remedy')}".strip()
        if finished_with == str(status):
            return "The program found a problem."
        if status in KILLED:
            return "The program was ended from outside, or the PC ran out of memory."
        if status == 0:
            return "The program stopped before its end, and gave no reason. Restart the PC."
        return "The program crashed."

    def discard(self) -> None:
        """End the process if it still runs, and remove what it printed."""
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self._folder, ignore_errors=True)
