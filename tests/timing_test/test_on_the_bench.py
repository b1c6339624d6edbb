"""From the flashes in a real window to the onsets of a run and its methods text."""

import numpy as np
import pytest

from benchmarks import labbench
from cuelock.config.rig_file import load_rig
from tests import lab

MONITOR_DELAY_S = 0.023


def record_with_a_slow_monitor(bench):
    """Write the bench's recording again, with every frame lighting up later."""
    frames, pulses, _ = labbench.read_log(bench / "log.tsv")
    origin = frames[0].time - 1
    delayed = [frame._replace(time=frame.time + MONITOR_DELAY_S) for frame in frames]
    labbench.write_recording(bench / "recording", delayed, labbench.sample_pulses(pulses, origin), origin)
    return bench / "recording.vhdr"


@pytest.mark.bench
def test_a_known_delay_is_measured_added_to_a_runs_screens_and_stated(tmp_path, command):
    lab.write_rig(tmp_path, lab.PARALLEL, "photodiode = true")
    flashed = lab.bench("timing-test", "--seconds", 12, cwd=tmp_path, options=["--press", "Return"])
    assert flashed["exit_status"] == 0, flashed["output"]
    _, printed = command("timing-test", record_with_a_slow_monitor(tmp_path / "bench"))
    assert "0 of 30 lost" in printed and "30 of 30 seen" in printed and "Saved " in printed, printed
    delay_ms = load_rig(None).current_timing_test.delay_ms
    # Within half a sample of the bench's amplifier.
    assert delay_ms == pytest.approx(1e3 * MONITOR_DELAY_S, abs=2)

    short = lab.quick("gonogo", trials_per_condition=2)
    run = ["run", "gonogo-monetary", "--participant", "01", "--unattended", *short]
    assert lab.bench(*run, cwd=tmp_path, options=["--press", "space"])["exit_status"] == 0
    journal, recording = (
        next(tmp_path.glob("data/sourcedata/*/*.jsonl")),
        record_with_a_slow_monitor(tmp_path / "bench"),
    )
    assert command("align", journal, recording, "--at-light", "--out", "light.tsv")[0] == 0
    assert command("align", journal, recording, "--out", "tested.tsv")[0] == 0
    at_light, tested = (lab.read_tsv(tmp_path / name) for name in ("light.tsv", "tested.tsv"))
    errors_ms = [
        1e3 * (float(ours["onset"]) - float(true["onset"]))
        for ours, true in zip(tested, at_light, strict=True)
        if ours["source"] == "screen"
    ]
    assert len(errors_ms) > 20 and abs(np.median(errors_ms)) <= 4

    assert command("analyse", "data", "--settings", any_run(tmp_path))[0] == 0
    report = (tmp_path / "data/derivatives/report/report.html").read_text("utf-8")
    assert f"delay of {delay_ms:g} ms" in report and "which was added" in report


def any_run(folder):
    (folder / "any.toml").write_text("[inclusion]\neach_response = false\n")
    return folder / "any.toml"
