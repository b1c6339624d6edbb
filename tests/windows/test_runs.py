"""Real runs in the window, with real key events."""

import os
import subprocess
import sys
import time
import uuid
from pathlib import Path

import pytest

from cuelock.alignment.logs import read_log
from cuelock.alignment.markers import Markers
from cuelock.config.rig_file import load_rig
from cuelock.data.journal import read_journal
from tests import lab
from tests.alignment.formats import brainvision, noise
from tests.timing_test.test_measuring import record
from tests.windows.desktop import other_program, process_with_focus, tap
from tests.windows.study import PARALLEL, Study

# Long enough for a busy PC. A casino's response window ends with the response.
PATIENT = {"timing.door_window": 10, "timing.slot_window": 10}


@pytest.fixture(scope="module")
def casino(tmp_path_factory):
    """A finished run that sent its markers to all three outputs. The participant always chose the left."""
    stream, box = uuid.uuid4().hex, Path(os.environ["STAND_IN_COM_BYTES"])
    outputs = f'{PARALLEL}[[triggers]]\nkind = "lsl"\nname = "{stream}"\n'
    outputs += f'[[triggers]]\nkind = "serial"\naddress = "{os.environ["STAND_IN_COM_PORT"]}"\n'
    study = Study(tmp_path_factory.mktemp("casino"), outputs, blocks=1, trials_per_block=4, **PATIENT)
    received, before = study.folder / "lsl.tsv", box.stat().st_size
    with subprocess.Popen([sys.executable, lab.ROOT / "benchmarks/lsl_recorder.py", stream, received]) as lsl:
        try:
            with study.started(*study.run, "--unattended") as task:
                while (event := task.next_event()).get("phase") != "goodbye":
                    if event["event"] == "screen" and "closes" in event:
                        tap(next(key for key in "fc" if key in event["options"]))
        finally:
            lsl.kill()
    assert study.status == 0
    study.codes = [marker["code"] for marker in study.events("marker")]
    study.serial_bytes = list(box.read_bytes()[before:])
    study.lsl_codes = [int(line.split()[1]) for line in received.read_text().splitlines()]
    return study


def from_last_opening(levels):
    """Each attempt to start writes one 0."""
    return from_last_opening(levels[1:]) if levels[:2] == [0, 0] else levels


def pulses(codes):
    return [0, *(level for code in codes for level in (code, 0))]


def test_the_casino_takes_each_key(casino):
    rows = lab.read_tsv(casino.table)
    assert [(row["status"], row["casino"]) for row in rows] == [("complete", "left")] * 4
    assert all(0 < float(row["door_rt"]) < 10 for row in rows)
    assert len(casino.events("press")) == 4 * 3 and len(casino.codes) > 4 * 8


def test_each_marker_is_a_pulse_on_the_parallel_port(casino):
    assert from_last_opening(casino.lines()) == pulses(casino.codes)


def test_each_marker_is_a_pulse_on_the_serial_box(casino):
    assert from_last_opening(casino.serial_bytes) == pulses(casino.codes)


def test_each_marker_reaches_lsl(casino):
    assert casino.lsl_codes == casino.codes


def test_the_run_is_aligned_and_analysed(casino):
    log = read_log(casino.journal)
    sent_s = log.numbers("onset", 0) + log.numbers("marker_delay", 0)
    seen = Markers.of(sent_s + 5, [level for level in casino.lines() if level])
    recording = casino.folder / "séance 1.vhdr"
    brainvision(recording, seen, noise(seen))
    assert casino.command("align", casino.journal, recording) == 0 and "Good: every marker" in casino.output
    assert len(list(casino.folder.glob("data/sub-01/eeg/*_eeg.vhdr"))) == 1
    assert casino.command("analyse", casino.folder / "data", "--out", "mes résultats") == 0
    assert "<html" in (casino.folder / "mes résultats/report.html").read_text("utf-8")


def test_the_run_is_replayed_in_the_window(casino):
    assert casino.command("replay", casino.journal, "--watch", "--speed", 20) == 0
    assert f"All {len(casino.events('screen'))} screens" in casino.output


def test_a_killed_gonogo_run_resumes_while_its_table_is_held_open(tmp_path):
    settings = {"trials_per_condition": 1, "faces": "drawn", "timing.target": 1.5}
    study = Study(tmp_path, protocol="gonogo-social", **settings)
    with study.started(*study.run, "--unattended") as task:
        task.until(screen="target", trial=1)
        tap("space")
        task.until(screen="target", trial=2)
        task.process.kill()
    assert study.command("replay", study.journal) == 0

    with study.table.open("rb"), study.started(*study.run, "--unattended", "--resume") as task:
        task.until(screen="target", trial=4)
        tap("space")
    assert study.status == 0 and f"{study.table.name} could not be written" in study.output
    assert len(lab.read_tsv(study.table)) == 2 and not list(study.table.parent.glob(".*"))

    assert study.command("replay", study.journal) == 0
    rows = lab.read_tsv(study.table)
    assert [row["status"] for row in rows] == ["complete", "interrupted", "complete", "complete"]
    assert [rows[trial]["go"] for trial in (0, 2, 3)] == ["1", "0", "1"]


def test_a_visit_begins_with_a_rest_and_is_ended_when_the_participant_withdraws(tmp_path):
    study = Study(tmp_path, blocks=1, trials_per_block=2, **PATIENT)
    periods = "announcement = 0.2, eyes_open = 0.2, eyes_closed = 0.2, ending = 0.2"
    (study.folder / "visit.toml").write_text(f'runs = ["rest", "casino"]\nrest.timing = {{ {periods} }}')
    with study.started("run", "visit.toml", *study.run[2:], "--unattended") as task:
        task.until(screen="doors")
        task.process.kill()
    assert {51, 52} <= {*study.lines()} and read_journal(
        study.journal.with_name("sub-01_task-rest.jsonl")
    ).finished
    assert study.command("end", "01") == 0 and "Payment: $5.00" in study.output and "Debrief" in study.output
    assert read_journal(study.journal).ended_here


def test_the_task_takes_the_focus_back_except_while_it_waits_for_the_operator(tmp_path):
    study = Study(tmp_path, blocks=1, trials_per_block=1)
    with other_program() as recorder, study.started(*study.run) as task:

        def task_has_focus():
            return process_with_focus() in task.process_ids()

        for phase in ("ready", "pause"):
            task.until(event="screen", phase=phase)
            assert task_has_focus()
            recorder.take_focus()
            time.sleep(1)
            assert recorder.has_focus()
            tap("return")
            task.until(event="screen", phase="instructions")
            lab.wait_for(task_has_focus, 10)
            recorder.take_focus()
            lab.wait_for(task_has_focus, 10)
            tap("escape")
        task.until(event="screen", phase="pause")
        tap("escape")
    assert study.status == 1 and "the operator pressed Escape" in study.output


def test_a_key_typed_for_another_program_marks_the_trial_and_stops_the_run_after_it(tmp_path):
    study = Study(tmp_path, blocks=1, trials_per_block=2, **{"timing.door_window": 10})
    with other_program() as recorder, study.started(*study.run, "--unattended") as task:
        task.until(screen="doors")
        recorder.take_focus()
        tap("f")
    (table,) = study.folder.glob("data/sub-*/beh/*_beh.tsv")
    assert study.status == 1 and [row["status"] for row in lab.read_tsv(table)] == ["focus_lost"]


def test_the_timing_test_flashes_with_markers_and_saves_the_delay_of_its_recording(tmp_path, monkeypatch):
    study = Study(tmp_path)
    assert study.command("timing-test", "--unattended", "--seconds", 8) == 0
    monkeypatch.chdir(study.folder)
    (journal,) = study.folder.glob("timing-tests/*.jsonl")
    log = read_log(journal)
    assert [level for level in study.lines() if level] == [*log.codes]
    flashes = log.codes <= 64
    study.command(
        "timing-test", record((log.numbers("onset", 0)[flashes], log.codes[flashes]), 20, rate_hz=2000)
    )
    assert load_rig(None).current_timing_test.delay_ms == pytest.approx(20, abs=1), study.output


def test_a_port_that_stops_answering_ends_an_unattended_run_with_its_lost_markers_named(tmp_path):
    study = Study(tmp_path, blocks=1, trials_per_block=50, **{"timing.door_window": 3})
    with study.started(*study.run, "--unattended") as task:
        # Between two pulses: the doors' is over, and no key is pressed.
        task.until(event="marker", code=task.until(screen="doors")["code"])
        (study.folder / "port-dead").touch()
    assert study.status == 1 and "reads 255" in study.output
    assert study.events("marker")[-1]["lost"] == ["parallel port 0x378"]
