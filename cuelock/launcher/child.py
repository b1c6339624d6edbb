"""A `cuelock` command in a process of its own, which outlives the launcher unharmed."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from cuelock.checking.items import Item

BAD_INPUT = 2
# By SIGKILL and SIGTERM.
KILLED = (-9, -15)
if sys.platform == "win32":
    OWN_CONSOLE = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
else:
    OWN_CONSOLE = 0


class Child:
    """It prints to files: a pipe could fill up, or break when the launcher goes."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="cuelock-"))
        with (self._folder / "out").open("wb") as out, (self._folder / "err").open("wb") as err:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "cuelock", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                env=os.environ | {"PYTHONIOENCODING": "utf-8"},
                start_new_session=True,
                creationflags=OWN_CONSOLE,
            )

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    def lines(self, stream: str = "out") -> list[str]:
        """Return the whole lines so far."""
        return (self._folder / stream).read_text(encoding="utf-8", errors="replace").split("\n")[:-1]

    def items(self) -> list[Item]:
        """Return what `check --json` has found so far. Libraries print here too."""
        return [Item(**json.loads(line)) for line in self.lines() if line.startswith('{"name"')]

    def complaint(self) -> str:
        """Say why the command failed; "" if it did not."""
        status, lines = self.process.returncode, [line for line in self.lines("err") if line.strip()]
        if not status:
            return ""
        if status == BAD_INPUT:
            return "\n".join(lines)
        if status in KILLED:
            return "The program was ended from outside, or the PC ran out of memory."
        # With any other status, the last line is some library's chatter.
        return lines[-1] if status == 1 and lines else "The program crashed."

    def discard(self) -> None:
        """End the process if it still runs, and remove what it printed."""
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self._folder, ignore_errors=True)
