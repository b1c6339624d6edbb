"""What goes wrong in mid-run, in a real window under the bench."""

import os
import signal
import subprocess
import sys
import time
import uuid
from random import Random

import psutil
import pytest

from cuelock.data.journal import read_journal
from tests.lab import PARALLEL, ROOT, SERIAL, cuelock, need, wait_for

pytestmark = pytest.mark.bench

KILLS = int(os.environ.get("CUELOCK_TEST_KILLS", 3))
FAULTY = """
from experiments.gonogo import experiment
from stimuli.renderer import Renderer

def draw(self, screen, draw=Renderer.draw):
    assert screen.kind != "outcome", "out of paint"
    draw(self, screen)

Renderer.draw = draw
"""


def attend(typist):
    """Get an attended run past the operator's question and the lessons, to its first trial."""
    answers = {"when": "j", "reward": "f", "luck": "j"}
    while (event := typist.next_event()).get("phase") != "trial":
        if event["event"] == "screen" and "options" in event:
            key = (
                answers[event["shows"]["name"]]
                if event["screen"] == "question"
                else next(iter(event["options"]))
            )
            typist.tap("Return" if key == "return" else key)


def test_killed_runs_keep_every_finished_trial_and_resume_on_another_rig(make_lab):
    lab, rng = make_lab("casino", blocks=KILLS, trials_per_block=3), Random(0)
    options = ["--press", "f,j,c,m", "--press-every", 60, "--hold", 10]
    for kill in range(KILLS):
        with lab.with_typist("--unattended", *["--resume"] * (kill > 0), options=options) as typist:
            typist.until(event="start")
            if not kill:
                rival = cuelock(*lab.command, "--resume", cwd=lab.folder)
                assert rival.returncode == 2 and "Another cuelock" in rival.stderr
            else:
                time.sleep(rng.uniform(0, 1.5))
            typist.task.kill()
        # All that the amplifier got is in the journal, but for a marker of the very last moment.
        segment = list(read_journal(lab.path).segments())[-1]
        journalled = [event["code"] for event in segment if "marker" in event]
        sent = [level for level in lab.levels() if level]
        assert abs(len(journalled) - len(sent)) <= 1 and journalled[: len(sent)] == sent[: len(journalled)]
    lab.set_rig(SERIAL)
    assert lab.run("--unattended", "--resume", options=options)["exit_status"] == 0, lab.summary["output"]
    assert [int(row["trial"]) for row in lab.table()] == list(range(1, 3 * KILLS + 1))
    assert [start["rig"]["triggers"][0]["kind"] for start in lab.events("start")] == ["parallel"] * KILLS + [
        "serial"
    ]


def test_every_way_to_stop_leaves_tables_lines_at_0_and_a_run_that_resumes(make_lab):
    lab = make_lab("gonogo-monetary", PARALLEL + "pulse_ms = 40", trials_per_condition=3)
    stops = {
        "Escape": lambda typist: (typist.tap("Escape"), typist.tap("Escape")),
        "Ctrl-C": lambda typist: typist.task.send_signal(signal.SIGINT),
        "window was closed": lambda typist: typist.close_window(),
    }
    for n, (reason, stop) in enumerate(stops.items()):
        with lab.with_typist("--unattended", *["--resume"] * (n > 0)) as typist:
            typist.until(screen="cue")
            stop(typist)
        assert lab.summary["exit_status"] == 1 and "Traceback" not in lab.summary["output"]
        assert reason in lab.events("quit")[-1]["reason"] and lab.levels()[-1] == 0
        assert [row["status"] for row in lab.table()][-1] == "interrupted" and len(lab.table()) > n


def test_an_error_in_a_labs_task_leaves_tables_and_lines_at_0(make_lab):
    lab = make_lab("gonogo-monetary", trials_per_condition=1)
    (lab.folder / "faulty.py").write_text(FAULTY)
    summary = lab.run("--unattended", "--set", "task=faulty.py")
    assert summary["exit_status"] == 1 and "out of paint" in summary["output"] and lab.levels()[-1] == 0
    assert [row["status"] for row in lab.table()] == ["interrupted"]
    assert "out of paint" in read_journal(lab.path).events[-1]["reason"]


def test_an_unplugged_port_has_its_lost_markers_journalled_and_stops_an_unattended_run(make_lab):
    lab = make_lab("gonogo-monetary", trials_per_condition=20, max_silent_trials=99)
    summary = lab.run("--unattended", options=["--unplug-at", 12])
    assert summary["exit_status"] == 1 and "parallel port /dev/parport0 failed" in summary["output"]
    markers, (fault,) = lab.events("marker"), lab.events("fault")
    assert [m["code"] for m in markers if "lost" not in m] == [level for level in lab.levels() if level]
    assert all("lost" in marker for marker in markers if marker["t"] > fault["t"])
    lost_in = {row["trial"] for row in lab.table("events") if row["marker_lost"] == "1"}
    assert len(lost_in) <= 1 and {row["status"] for row in lab.table()} == {"complete"}


def test_the_run_pauses_for_each_fault_until_the_operator_has_corrected_it(make_lab, tmp_path):
    need("xinput")
    stream, box = uuid.uuid4().hex, tmp_path / "box"
    rig = f'{SERIAL.replace("/dev/ttyBENCH", str(box))}[[triggers]]\nkind = "lsl"\nname = "{stream}"\n'
    lab = make_lab(
        "gonogo-monetary",
        rig,
        trials_per_condition=5,
        break_every=99,
        practice_trials=1,
        practice_rounds=0,
        **{"timing.cue": 0.5},
    )
    inlet = [sys.executable, ROOT / "benchmarks/lsl_recorder.py", stream, tmp_path / "lsl.tsv"]

    def plug_in():
        far_end, near_end = os.openpty()
        box.unlink(missing_ok=True)
        box.symlink_to(os.ttyname(near_end))
        return far_end

    def problem():
        return typist.until(screen="paused")["shows"]["problem"]

    def go_on():
        typist.tap("Return")
        typist.until(phase="settle")

    def keyboard(action):
        subprocess.run(
            ["xinput", action, "Xvfb keyboard"], env=typist.task.environ() | {"LD_PRELOAD": ""}, check=True
        )

    far_end, recorder = plug_in(), subprocess.Popen(inlet)
    try:
        with lab.with_typist() as typist:
            attend(typist)
            os.close(far_end)
            assert "serial port" in problem()
            typist.tap("Return")
            assert "does not open" in problem()
            far_end = plug_in()
            go_on()

            recorder.kill()
            assert "recorder left" in problem()
            (tmp_path / "lsl.tsv").unlink()
            recorder = subprocess.Popen(inlet)
            wait_for((tmp_path / "lsl.tsv").exists)
            go_on()

            unplugged_in = typist.until(screen="cue")["trial"]
            keyboard("disable")
            assert "keyboard" in problem()
            keyboard("enable")
            time.sleep(0.5)
            go_on()

            typist.task.rlimit(psutil.RLIMIT_FSIZE, (lab.path.stat().st_size + 50, -1))
            time.sleep(2)
            typist.task.rlimit(psutil.RLIMIT_FSIZE, (-1, -1))
            assert "disk" in problem()
            go_on()

            typist.tap("Escape")
            assert problem() == ""
            go_on()
    finally:
        recorder.kill()
    assert lab.summary["exit_status"] == 0, lab.summary["output"]
    statuses = [row["status"] for row in lab.table()]
    assert statuses == ["keyboard_lost" if trial == unplugged_in else "complete" for trial in range(1, 21)]
    assert len(lab.table("acq-practice_beh")) == 1
    assert [fault["device"].split()[0] for fault in lab.events("fault")] == [
        "serial",
        "LSL",
        "keyboard",
        "disk",
    ]
    assert os.read(far_end, 9999).endswith(b"\x41\0")
    assert (tmp_path / "lsl.tsv").read_text().endswith("\t65\n")
