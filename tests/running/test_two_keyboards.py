"""An operator and a participant, each with an X keyboard of their own."""

import subprocess
import time

import pytest

from tests.lab import bench, need, start_bench
from tests.typist import Typist

pytestmark = pytest.mark.bench


def test_only_the_keyboard_that_answered_the_check_gives_responses(make_lab, monkeypatch, tmp_path):
    need("xinput")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    lab = make_lab("casino", blocks=1, trials_per_block=2, **{"timing.door_window": 20})
    with start_bench("check", cwd=lab.folder) as process:
        typist = Typist(process, lab.path)
        while "Keys" not in (lab.folder / "bench.txt").read_text():
            for key in ("f", "j", "c", "m", "space"):
                typist.tap_on_second_keyboard(key)
    assert "arrived from “Xvfb keyboard”" in (lab.folder / "bench.txt").read_text()
    assert "No keyboard has changed" in bench("check", "--resume", cwd=lab.folder)["output"]

    with lab.with_typist("--unattended") as typist:
        operator, participant = typist.tap, typist.tap_on_second_keyboard
        typist.until(screen="doors", trial=1)
        typist.click(typist.open_other_program())
        for key in ("f", "space", "c", "f"):
            operator(key)
        time.sleep(1)
        participant("j")
        typist.until(screen="doors", trial=2)
        operator("f")
        operator("Escape")
        participant("j")
        typist.until(phase="pause")
        operator("Return")
    assert lab.summary["exit_status"] == 0 and "Every keyboard" not in lab.summary["output"]
    assert [press["key"] for press in lab.events("press")] == ["j", "escape", "j", "return"]
    assert [(row["casino"], row["status"]) for row in lab.table()] == [("right", "slot_timeout")] * 2

    # Without that keyboard nobody could respond, so nothing starts.
    lab.command[3] = "02"
    with lab.with_typist("--unattended") as typist:
        display = typist.task.environ() | {"LD_PRELOAD": ""}
        subprocess.run(["xinput", "disable", "Xvfb keyboard"], env=display, check=True)
    assert "not plugged in (Xvfb keyboard)" in lab.summary["output"]
    assert not (lab.folder / "data/sub-02").exists()
