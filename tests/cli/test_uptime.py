"""After 48 days of Windows uptime, importing PsychoPy ends the process without a word."""

import subprocess
import sys
from pathlib import Path

import pytest

from hardware import uptime
from tests import lab
from tests.running.record_journals import FOLDER

OLD_PC = """
import sys
from hardware import display, uptime
from cuelock.cli.main import main
uptime.uptime_days = lambda: 47.1
display.has_display = lambda: True
try:
    main()
finally:
    assert not {"psychopy", "psychtoolbox"} & sys.modules.keys()
"""


@pytest.mark.parametrize(
    "arguments",
    [
        "run casino --participant 01",
        "run gonogo --participant 01 --dry-run",
        "check",
        "check --ruler",
        "demo",
        "replay run.jsonl --watch",
    ],
)
def test_a_command_with_a_window_asks_for_a_restart_before_it_imports_psychopy(tmp_path, arguments):
    lab.write_rig(tmp_path, "triggers = []")
    (tmp_path / "run.jsonl").write_bytes((FOLDER / "format1_casino_casino.jsonl").read_bytes())
    command = [sys.executable, "-P", "-c", OLD_PC, *arguments.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    output = done.stdout + done.stderr
    assert done.returncode == 1 and "Traceback" not in output, output
    assert "running for 47 days" in output and "Choose Restart" in output


def test_a_pc_with_a_day_left_may_start_a_session(command, monkeypatch):
    monkeypatch.setattr(uptime, "uptime_days", lambda: 46.9)
    monkeypatch.setattr("cuelock.running.devices.has_display", lambda: True)
    lab.write_rig(Path(), lab.SERIAL.replace("/dev/ttyBENCH", "absent"))
    assert "absent does not open" in command("run", "casino", "--participant", "01")[1]
