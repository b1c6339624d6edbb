import json
import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from cuelock.checking import outputs, rig_check
from cuelock.config.protocols import load_protocol
from hardware.rig import Display, Lsl, Rig, Serial
from tasks.markers import marker_table
from tests import lab

SHORT = ("--set", "blocks=1", "--set", "trials_per_block=2")


def items_of(output):
    return {i["name"]: i for i in (json.loads(line) for line in output.splitlines() if line.startswith("{"))}


@pytest.mark.bench
def test_a_wrong_screen_and_a_dead_key_fail_and_no_pulse_goes_out(tmp_path):
    lab.write_rig(tmp_path, lab.PARALLEL + lab.SERIAL, "resolution = [1920, 1080]\nrefresh_hz = 144\n")
    options = ["--press", "f,j,c,space", "--press-every", 10, "--hold", 10]
    summary = lab.bench("check", "--json", "--key-wait", 1, *SHORT, cwd=tmp_path, options=options)
    items = items_of(summary["output"])
    failed = {name: item for name, item in items.items() if item["result"] == "failed"}
    assert summary["exit_status"] == 1 and summary["pulses"] == 0
    assert failed.keys() == {"Resolution", "Refresh", "Keys"} and all(i["remedy"] for i in failed.values())
    assert failed["Keys"]["message"] == "No press arrived from M."
    assert {"Parallel port /dev/parport0", "Serial port /dev/ttyBENCH", "Disk"} <= items.keys()


def test_without_a_display_the_rest_is_still_checked(tmp_path):
    if sys.platform != "linux":
        pytest.skip("other systems always have a display")
    lab.write_rig(tmp_path, "triggers = []")
    done = lab.cuelock("check", "gonogo-social", cwd=tmp_path)
    assert done.returncode == 1
    for line in (
        "FAILED  Files of gonogosocial: A real run",
        "WARNING Triggers",
        "FAILED  Screen",
        "ok      Disk",
    ):
        assert line in done.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["rig.toml"]


def test_a_scene_that_does_not_fit_fails_with_a_remedy():
    session = load_protocol("casino", SHORT[1::2])
    (item,) = rig_check.check_protocols(session, Rig(display=Display(distance_cm=200), triggers=[]))
    assert item.result == "failed" and "does not fit" in item.message and "closer" in item.remedy


@pytest.mark.parametrize(("free_mb", "result"), [(49, "failed"), (999, "warning"), (1000, "ok")])
def test_a_full_disk_fails(tmp_path, monkeypatch, free_mb, result):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free_mb * 10**6))
    assert rig_check.check_disk(Path(tmp_path, "not", "yet")).result == result


def test_a_stream_without_a_recorder_fails():
    rig = Rig(triggers=[Lsl(kind="lsl", name="cuelock-check-test", wait_s=0)])
    waiting, stream, _ = rig_check.send_test_pulses(load_protocol("casino"), rig)
    assert (waiting.result, stream.result) == ("waiting", "failed") and "LabRecorder" in stream.remedy


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_test_pulses_are_each_bit_and_then_each_code_with_zeros_between(monkeypatch):
    monkeypatch.setattr(outputs, "BETWEEN_PULSES_S", 0)
    box, port = os.openpty()
    session = load_protocol("gonogo-monetary")
    rig = Rig(triggers=[Serial(kind="serial", address=os.ttyname(port), pulse_ms=1, gap_ms=1)])
    items = list(rig_check.send_test_pulses(session, rig))
    received = os.read(box, 4096)
    for end in (box, port):
        os.close(end)
    codes = [
        1,
        2,
        4,
        8,
        16,
        32,
        64,
        128,
        *(m.code for m in marker_table(*[p.rules() for p in session.protocols]).values()),
    ]
    assert list(received) == [0, *(level for code in codes for level in (code, 0))]
    assert [item.name for item in items if item.result == "sent"] == [f"Code {code}" for code in codes]


def test_a_rig_with_triggers_is_warned_until_its_screen_delay_is_measured():
    rig = {"triggers": [{"kind": "lsl"}]}
    (untested,) = rig_check.check_timing_test(Rig.model_validate(rig))
    assert untested.result == "warning" and "timing test" in untested.remedy
    (tested,) = rig_check.check_timing_test(Rig.model_validate(rig | {"timing_test": {"delay_ms": 20}}))
    assert tested.result == "ok"
    assert not [*rig_check.check_timing_test(Rig(triggers=[]))]
