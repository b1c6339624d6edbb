"""A command has finished only if it says so."""

from pathlib import Path

import pytest

from cuelock.launcher.child_process import ChildProcess
from tests.lab import wait_for, write_rig


@pytest.fixture(autouse=True)
def lab_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def failure_of(*arguments):
    child = ChildProcess(arguments)
    child.process.wait()
    failure = child.failure()
    child.discard()
    return failure


def test_a_command_that_reaches_its_end_has_no_failure():
    assert failure_of("codes", "casino") == ""


@pytest.mark.parametrize("ending", ["os._exit(0)", "sys.exit(0)"])
def test_a_check_that_a_library_ends_with_status_0_has_not_passed(ending):
    Path("dies.py").write_text(f"import os, sys\n{ending}")
    assert "stopped before its end" in failure_of("check", "--json", "dies.py")


def test_a_check_with_a_failed_item_was_neither_killed_nor_crashed():
    write_rig(Path(), "triggers = []")
    assert failure_of("check", "--pulses") == "The program found a problem."


def test_a_killed_command_has_not_crashed():
    Path("waits.py").write_text("import time\nprint('waiting', flush=True)\ntime.sleep(120)")
    child = ChildProcess(["codes", "waits.py"])
    wait_for(child.lines)
    child.process.kill()
    child.process.wait()
    assert "ended from outside" in child.failure()
    child.discard()


def test_a_crash_in_a_library_is_called_one():
    Path("crashes.py").write_text("import os\nos.abort()")
    assert failure_of("codes", "crashes.py") == "The program crashed."
