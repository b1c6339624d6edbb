"""A study's folder on Windows, and the real command in it.

`.ci/windows` provides the devices, and names them in these variables:
STAND_IN_INPOUT (the DLL built from inpout.c), STAND_IN_COM_PORT, STAND_IN_COM_BYTES (a file that gets each
byte sent to that port) and SCREEN_HZ. The screen has 1280 × 1024 pixels.
"""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager

import psutil

from cuelock.data.journal import read_journal
from tests import lab

ATTEMPTS = 4
PARALLEL = '[[triggers]]\nkind = "parallel"\naddress = "0x378"\n'


class Study:
    def __init__(self, parent, outputs=PARALLEL, protocol="casino", **settings):
        self.folder, label = parent / "Étude de Zoë 脑电", protocol.replace("-", "")
        self.folder.mkdir()
        shutil.copy(os.environ["STAND_IN_INPOUT"], self.folder / "inpoutx64.dll")
        lab.write_rig(self.folder, outputs, f"refresh_hz = {os.environ['SCREEN_HZ']}\n")
        self.run = ["run", protocol, "--participant", "01", *lab.quick(protocol, **settings)]
        self.journal = self.folder / f"data/sourcedata/sub-01/sub-01_task-{label}.jsonl"
        self.table = self.folder / f"data/sub-01/beh/sub-01_task-{label}_beh.tsv"
        self._output = parent / "output.txt"

    @contextmanager
    def started(self, *arguments):
        """Yield the running command, and then wait for its end."""
        task = self._start(arguments)
        try:
            yield task
            self.status = task.process.wait(120)
        finally:
            task.process.kill()
            # Redirected output is in the PC's code page, as it is for a user.
            self.output = self._output.read_text("locale")
            print(self.output)

    def _start(self, arguments):
        """Like a person, try again if a busy PC upset the refresh, which stops a run before it begins."""
        command, size_before = [*lab.CUELOCK, *map(str, arguments)], self._journal_size()
        for _ in range(ATTEMPTS):
            with self._output.open("wb") as out:
                task = Task(self.journal, command, cwd=self.folder, stdout=out, stderr=out)
            lab.wait_for(
                lambda t=task: t.process.poll() is not None or self._journal_size() != size_before, 240
            )
            if b"rate is unstable" not in self._output.read_bytes():
                break
        return task

    def _journal_size(self):
        return self.journal.stat().st_size if self.journal.exists() else 0

    def command(self, *arguments):
        with self.started(*arguments):
            pass
        return self.status

    def events(self, kind):
        return [event for event in read_journal(self.journal).events if event["event"] == kind]

    def lines(self):
        """Return each level that the parallel port's lines have had."""
        return list((self.folder / "lines.bin").read_bytes())


class Task:
    def __init__(self, journal, command, **options):
        self._journal = journal
        self._seen = journal.read_bytes().count(b"\n") if journal.exists() else 1
        self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, **options)

    def process_ids(self):
        """In a virtual environment, python.exe only starts the real one."""
        return {self.process.pid, *(child.pid for child in psutil.Process(self.process.pid).children())}

    def next_event(self):
        def line():
            running = self.process.poll() is None
            lines = self._journal.read_bytes().split(b"\n")[:-1] if self._journal.exists() else []
            assert running or lines[self._seen :], "the task has ended"
            return lines[self._seen : self._seen + 1]

        (found,) = lab.wait_for(line, 120)
        self._seen += 1
        return json.loads(found)

    def until(self, **values):
        """Return the next event that has these values."""
        while not values.items() <= (event := self.next_event()).items():
            pass
        return event
