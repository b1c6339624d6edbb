"""Which timing test moves which onsets."""

import json
from pathlib import Path

import pytest

from cuelock.analysis.report.methods import methods
from cuelock.analysis.settings import Inclusion
from cuelock.analysis.study import analyse
from cuelock.checking.rig_check import check_timing_test
from hardware.rig import Rig
from tests.alignment import formats
from tests.alignment.filed import JOURNAL, edit_journal, filed
from tests.alignment.formats import RATE_HZ, noise
from tests.lab import PARALLEL, read_tsv, write_rig

PORT, LSL = {"kind": "parallel", "address": "0x378", "pulse_ms": 10}, {"kind": "lsl", "name": "cuelock"}
TEST = {"delay_ms": 24.0, "jitter_ms": 1.5, "screen": "screen 0, 1280 x 1024, 60 Hz", "output": "parallel"}
IN_RIG_FILE = "[timing_test]\n" + "".join(f"{name} = {json.dumps(value)}\n" for name, value in TEST.items())


def ran_with(test, triggers=(PORT,)):
    def change(line):
        if "rig" in line:
            line["rig"] |= {"triggers": list(triggers), "timing_test": test}
            line["mode"] = "real"

    edit_journal(change)


def shifts_ms(command, seen, *options, recording=None):
    """Align, and return by how much the filed screens and presses lie after their markers."""
    recording = recording or formats.brainvision(Path("p01.vhdr").resolve(), seen, noise(seen))
    status, printed = command("align", JOURNAL, recording, *options)
    assert status == 0, printed
    shifts = {"screen": set(), "press": set()}
    for row, marker_s in zip(read_tsv(filed("events.tsv")), seen.times, strict=True):
        shifts[row["source"]].add(round(1e3 * (float(row["onset"]) - marker_s)))
        assert int(row["sample"]) == round(float(row["onset"]) * RATE_HZ)
    assert shifts["press"] == {0}
    return shifts["screen"], printed


def apparatus():
    return methods([run for run in analyse(Path("data")).runs if run.participant == "01"], 0, Inclusion())[0]


def test_the_runs_own_test_moves_its_screens_once_whatever_the_present_rig_says(lab, seen, command):
    ran_with(TEST)
    assert "measured a delay of 24 ms (SD 1.5) from marker to light." in apparatus()
    write_rig(lab, PARALLEL, IN_RIG_FILE.replace("24.0", "50"))
    for options in ((), ("--rig", "rig.toml")):
        assert shifts_ms(command, seen, *options)[0] == {24}
    assert {(row["source"], row["screen_delay"]) for row in read_tsv(filed("events.tsv"))} == {
        ("screen", "0.024"),
        ("press", "0.0"),
    }
    assert "24 ms (SD 1.5) from marker to light, which was added" in apparatus()


def test_a_run_from_before_the_test_gets_the_delay_only_on_request(lab, seen, command):
    ran_with(None)
    write_rig(lab, PARALLEL, IN_RIG_FILE)
    shifts, printed = shifts_ms(command, seen)
    assert shifts == {0} and "--rig rig.toml" in printed and "photodiode" not in apparatus()
    assert shifts_ms(command, seen, "--rig", "rig.toml")[0] == {24} and "which was added" in apparatus()


@pytest.mark.parametrize("change", [{"screen": "screen 0, 1280 x 1024, 144 Hz"}, {"output": "serial"}])
def test_a_test_of_another_screen_or_output_is_not_used_and_the_rig_check_says_so(seen, command, change):
    ran_with(TEST | change)
    shifts, printed = shifts_ms(command, seen)
    assert shifts == {0} and "another screen or trigger output" in printed and "photodiode" not in apparatus()
    for test, result in ((TEST, "ok"), (TEST | change, "warning")):
        (item,) = check_timing_test(Rig.model_validate({"triggers": [PORT], "timing_test": test}))
        assert item.result == result


@pytest.mark.parametrize(
    ("output", "by_port", "by_lsl"), [("parallel", 24, 0), ("lsl", 0, 24), (None, 24, 24)]
)
def test_a_delay_holds_only_for_markers_that_came_the_same_way(lab, seen, command, output, by_port, by_lsl):
    ran_with(TEST | {"output": output}, [PORT, LSL])
    assert shifts_ms(command, seen)[0] == {by_port}
    for path in filed("events.tsv").parent.iterdir():
        path.unlink()
    xdf = formats.xdf(lab / "p01.xdf", seen, noise(seen), origins=[("cuelock", "cuelock-cuelock-aaa")])
    assert shifts_ms(command, seen, recording=xdf)[0] == {by_lsl}


def test_after_a_resume_on_another_rig_each_segment_has_its_own_delay(lab, seen, command):
    ran_with(TEST)
    lines = [json.loads(line) for line in Path(JOURNAL).read_text("utf-8").splitlines()]
    at = next(n for n, line in enumerate(lines) if line.get("phase") == "trial" and line["trial"] == 13)
    rig = lines[0]["rig"] | {"timing_test": TEST | {"delay_ms": 8.0}}
    lines.insert(at, lines[1] | {"t": lines[at]["t"], "events_before": at - 1, "rig": rig})
    Path(JOURNAL).write_text("".join(json.dumps(line) + "\n" for line in lines), "utf-8")
    assert shifts_ms(command, seen)[0] == {24, 8}
    screens = [row for row in read_tsv(filed("events.tsv")) if row["source"] == "screen"]
    assert {(row["stretch"], row["screen_delay"]) for row in screens} == {("1", "0.024"), ("2", "0.008")}
