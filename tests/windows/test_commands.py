"""What Windows does differently before any window opens."""

import ctypes
import subprocess
import sys
from pathlib import Path

import pytest

from cuelock.data.folder import DataFolder
from hardware.uptime import MS_PER_DAY, uptime_days
from tests import lab
from tests.windows.study import PARALLEL, Study


def refusal(study):
    assert study.command(*study.run, "--unattended") == 1
    assert "Traceback" not in study.output and not study.journal.exists()
    return study.output


def test_a_closed_driver_is_refused_and_may_be_blocked(tmp_path):
    study = Study(tmp_path)
    (study.folder / "driver-closed").touch()
    message = refusal(study)
    assert "InstallDriver.exe" in message and "antivirus" in message


def test_an_address_with_no_port_is_refused(tmp_path):
    assert "0x278 reads 255" in refusal(Study(tmp_path, PARALLEL.replace("0x378", "0x278")))


def test_a_missing_inpout_is_named(tmp_path):
    study = Study(tmp_path)
    (study.folder / "inpoutx64.dll").unlink()
    assert "inpoutx64.dll was not found" in refusal(study)


def test_a_missing_serial_box_is_named(tmp_path):
    assert "COM99 does not open" in refusal(Study(tmp_path, lab.SERIAL.replace("/dev/ttyBENCH", "COM99")))


def test_an_lsl_library_that_does_not_load_needs_the_visual_c_runtime(tmp_path, monkeypatch):
    (broken := tmp_path / "lsl.dll").write_text("no library")
    monkeypatch.setenv("PYLSL_LIB", str(broken))
    assert "Visual C++ Redistributable" in refusal(Study(tmp_path, '[[triggers]]\nkind = "lsl"\n'))


def test_an_argument_is_not_expanded(tmp_path):
    study = Study(tmp_path)
    assert study.command("simulate", "casino", "-n", 2, "--set=blocks=1", "--data", "data") == 0
    reasons = {"01": "rig*", "02": "~ 50%OS% $OS"}
    for who, reason in reasons.items():
        assert study.command("exclude", who, "--reason", reason) == 0
    assert DataFolder(study.folder / "data").excluded == reasons


def test_an_open_table_delays_the_move_into_sessions_and_nothing_is_lost(tmp_path):
    study = Study(tmp_path)
    simulate, data = ["simulate", "casino", "--set=blocks=1", "--data=data"], study.folder / "data"
    assert study.command(*simulate) == 0
    journal = DataFolder(data).journal_path("01", "casino").read_bytes()
    with (data / "sub-01/beh/sub-01_task-casino_events.tsv").open("rb"):
        assert study.command(*simulate, "--session=2") == 2
    assert "casino_events.tsv cannot be moved" in study.output and "Nothing is lost" in study.output
    assert study.command(*simulate, "--session=2") == 0
    assert DataFolder(data).journal_path("01", "casino", "1").read_bytes() == journal
    assert [len([*folder.glob("beh/*")]) for folder in data.glob("sub-01/*")] == [4, 4]


def test_the_uptime_is_the_systems():
    kernel32 = ctypes.WinDLL("kernel32")
    kernel32.GetTickCount64.restype = ctypes.c_uint64
    assert uptime_days() == pytest.approx(kernel32.GetTickCount64() % 2**32 / MS_PER_DAY, abs=1e-4)


def test_an_uptime_above_25_days_is_not_read_as_negative(monkeypatch):
    counter = ctypes.WINFUNCTYPE(ctypes.c_long)(lambda: 48 * MS_PER_DAY)
    monkeypatch.setattr(ctypes.windll.winmm, "timeGetTime", counter)
    assert uptime_days() == 48


def test_recordings_are_simulated_and_analysed_in_parallel_without_a_console(tmp_path):
    study, pythonw = Study(tmp_path), Path(sys.executable).with_name("pythonw.exe")
    simulate = [
        "simulate",
        "casino",
        "-n2",
        "--eeg",
        "--seed=1",
        "--set=blocks=1",
        "--set=trials_per_block=12",
    ]
    assert study.command(*simulate, "--data=data") == 0
    subprocess.run([pythonw, *lab.CUELOCK[1:], "analyse", "data"], cwd=study.folder, check=True, timeout=240)
    quality = lab.read_tsv(study.folder / "data/derivatives/report/eeg_quality.tsv")
    assert [(row["included"], int(row["kept"]) > 20) for row in quality] == [("1", True)] * 2
    assert len([*study.folder.glob("data/derivatives/eeg/*/*.fif")]) == 4
