import subprocess
import sys
from pathlib import Path

from cuelock.data.journal import read_journal
from tests import lab
from tests.launcher.test_day import write_short_protocol
from tests.windows.study import Study

# Windows gives a program that a shortcut starts no standard streams.
SCRIPT = """
import runpy, sys, traceback
errors, sys.stdin, sys.stdout, sys.stderr = sys.stderr, None, None, None
try:
    runpy.run_module("tests.windows.assistant", run_name="__main__")
except BaseException:
    traceback.print_exc(file=errors)
    raise
"""


def test_without_a_console_the_launcher_checks_the_rig_and_resumes_a_killed_run(tmp_path):
    study = Study(tmp_path)
    write_short_protocol(study.folder, trials=6)
    pythonw = Path(sys.executable).with_name("pythonw.exe")
    with (tmp_path / "crash.txt").open("wb") as crash:
        command = [pythonw, "-c", SCRIPT, study.folder]
        status = subprocess.run(command, cwd=lab.ROOT, stderr=crash, timeout=400).returncode
    assert (study.folder / "seen.txt").exists(), (status, (tmp_path / "crash.txt").read_bytes())
    seen = (study.folder / "seen.txt").read_text("utf-8")
    assert status == 0 and "01 has finished" in seen, seen
    journal = read_journal(study.journal)
    assert journal.finished and len(list(journal.segments())) == 2
    after_resume = [event["code"] for event in list(journal.segments())[-1] if event["event"] == "marker"]
    assert [level for level in study.lines() if level][-len(after_resume) :] == after_resume
