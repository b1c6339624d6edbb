"""The real launcher, worked by `assistant.py` on a virtual screen."""

import os
import subprocess
import sys

import psutil
import pytest

from cuelock.alignment.logs import read_log
from cuelock.alignment.markers import Markers
from cuelock.config.rig_file import load_rig
from cuelock.data.journal import read_journal
from cuelock.data.notes import Notes
from cuelock.data.progress import Progress
from tests import lab
from tests.alignment.formats import brainvision, command, noise
from tests.folders import change_header, cut
from tests.timing_test.test_measuring import flash, record

ASSISTANT = [sys.executable, "-P", str(lab.ROOT / "tests/launcher/assistant.py")]


def write_short_protocol(folder, trials):
    sets = lab.quick("casino", blocks=1, trials_per_block=trials, practice_trials=0)[1::2]
    (folder / "short.toml").write_text("\n".join(['extends = "casino"', *sets]))


def split_into_two_monitors(env):
    """On a single one, the task's window keeps the mouse to itself."""
    for name, left, output in (("task", 0, "screen"), ("operator", 1280, "none")):
        subprocess.run(
            ["xrandr", "--setmonitor", name, f"1280/340x1024/270+{left}+0", output], env=env, check=True
        )


def assist(script, folder, env):
    command = [*ASSISTANT, script, "--protocol", "short.toml"]
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stderr


@pytest.mark.bench
def test_from_an_empty_folder_a_killed_run_is_resumed_and_paid(tmp_path):
    lab.need("Xvfb", "gcc", "xdotool")
    write_short_protocol(tmp_path, trials=6)
    bench = [sys.executable, lab.ROOT / "benchmarks/labbench.py", "--out", "bench", "--"]
    with lab.own_home() as env:
        command = [*bench, *ASSISTANT, "testing_day", "--protocol", "short.toml"]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert "exit_status: 0\n" in done.stderr, done.stderr

    journal = read_journal(tmp_path / "data/sourcedata/sub-01/sub-01_task-casino.jsonl")
    progress, seen = Progress.of(journal), (tmp_path / "seen.txt").read_text(encoding="utf-8")
    assert journal.finished and len(list(journal.segments())) == 2
    assert "01 has finished" in seen and f"Payment: ${progress.balance_cents / 100:.2f}" in seen
    assert seen.rindex("Payment: ") < seen.index("The better casino was on the right") < seen.index("Details")
    (person,) = lab.read_tsv(tmp_path / "data/participants.tsv")
    assert (person["age"], person["better_casino"]) == ("23", "right")
    (note,) = Notes(journal.path).read()
    assert (note.kind, note.text) == ("movement", "scratched her ear") and 1 <= int(note.trial) <= 6


def test_a_recording_is_aligned_and_the_report_opened_from_the_list(tmp_path):
    write_short_protocol(tmp_path, trials=12)
    assert (
        command("simulate", tmp_path / "short.toml", "-n", 1, "--seed", 1, "--data", tmp_path / "data") == 0
    )
    log = read_log(tmp_path / "data/sourcedata/sub-01/sub-01_task-casino.jsonl")
    sent_s = log.numbers("onset", 0) + log.numbers("marker_delay", 0)
    seen = Markers.of(sent_s + 5, log.codes)
    brainvision(tmp_path / "p01.vhdr", seen, noise(seen))
    with lab.virtual_screen() as env:
        assist("align_and_report", tmp_path, env)


def test_sessions_are_listed_and_excluded_the_id_is_kept_and_a_new_protocol_is_noticed(tmp_path):
    write_short_protocol(tmp_path, trials=4)
    lab.write_rig(tmp_path, lab.PARALLEL)
    for folder, *options in (("dry-run",), ("data", "-n2", "--session=1"), ("data", "-n2", "--session=2")):
        assert command("simulate", tmp_path / "short.toml", "--data", tmp_path / folder, *options) == 0
    for folder, mode in (("dry-run", "dry-run"), ("data", "real")):
        for journal in sorted(tmp_path.glob(f"{folder}/sourcedata/**/*.jsonl")):
            change_header(journal, mode=mode)
    cut(journal, 3)
    # A file system may give files that were written together the same time.
    os.utime(journal, (journal.stat().st_mtime + 2,) * 2)
    (eeg := tmp_path / "data/sub-01/ses-1/eeg").mkdir()
    (eeg / "sub-01_ses-1_task-casino_run-1_eeg.json").write_text("{}")
    with lab.virtual_screen() as env:
        assist("sessions", tmp_path, env)


def test_with_hourly_pay_the_total_appears_once_the_minutes_in_the_lab_are_filled_in(tmp_path):
    write_short_protocol(tmp_path, trials=1)
    short = ["--set=trials_per_condition=8", "--set=start_cents=400"]
    assert command("simulate", "gonogo", "--seed", 1, *short, "--data", tmp_path / "data") == 0
    with lab.virtual_screen() as env:
        assist("hourly_pay", tmp_path, env)
    tables = [lab.read_tsv(path) for path in tmp_path.glob("data/sub-01/beh/*_beh.tsv")]
    won = sum(int(rows[-1]["balance_cents"]) for rows in tables) / 100
    parts = f"${won:.2f} won, plus $15.00 an hour"
    # One minute is less than the tasks took, so it gives no total either.
    expected = [f"Payment: {parts}. Fill in the minutes."] * 2 + [f"Payment: ${won + 22.5:.2f} ({parts})"]
    assert len(tables) == 2 and (tmp_path / "seen.txt").read_text("utf-8").splitlines() == expected


def test_the_timing_test_shows_its_verdict_and_plot_and_the_rig_form_keeps_its_delay(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_short_protocol(tmp_path, trials=1)
    lab.write_rig(tmp_path, lab.SERIAL.replace("/dev/ttyBENCH", "unplugged"))
    record(flash(), 31, rate_hz=2000, channel="Erg1")
    with lab.virtual_screen() as env:
        assist("timing_test", tmp_path, env)
    assert load_rig(None).current_timing_test.delay_ms == 31


def test_a_failed_check_shows_its_remedy_and_starts_nothing(tmp_path):
    write_short_protocol(tmp_path, trials=1)
    lab.write_rig(tmp_path, lab.SERIAL.replace("/dev/ttyBENCH", "unplugged"), "screen = 5")
    with lab.virtual_screen() as env:
        assist("failed_check", tmp_path, env)
    seen = (tmp_path / "seen.txt").read_text(encoding="utf-8")
    assert "nothing was started" in seen and "unplugged does not open" in seen and "Plug the box in" in seen
    assert not (tmp_path / "data").exists()


def test_a_task_outlives_its_launcher_and_the_next_follows_it_without_taking_the_keyboard(tmp_path):
    lab.need("xdotool", "xrandr")
    write_short_protocol(tmp_path, trials=1)
    with lab.virtual_screen(2560, 1024) as env:
        split_into_two_monitors(env)
        assist("dry_run_then_leave", tmp_path, env)
        task = psutil.Process(int((tmp_path / "pid.txt").read_text()))
        try:
            assist("follow", tmp_path, env)
        except BaseException:
            task.kill()
            raise
    journal = read_journal(tmp_path / "dry-run/sourcedata/sub-01/sub-01_task-casino.jsonl")
    assert journal.finished and len(list(journal.segments())) == 1
    assert "01 has finished" in (tmp_path / "seen.txt").read_text(encoding="utf-8")
