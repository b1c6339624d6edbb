"""The keyboard focus on X. tests/windows has the same for Windows."""

import time

import pytest

from tests.lab import wait_for

pytestmark = pytest.mark.bench


def test_the_task_takes_the_focus_back_except_while_it_waits_for_the_operator(make_lab):
    lab = make_lab("casino", blocks=1, trials_per_block=1)
    with lab.with_typist() as typist:
        root = typist.x.screen().root
        recorder = typist.open_other_program()

        def focus():
            return typist.x.get_input_focus().focus

        for phase in ("ready", "pause"):
            typist.until(event="screen", phase=phase)
            (task,) = [one for one in root.query_tree().children if one.get_wm_name() == "PsychoPy"]
            assert focus() == task
            typist.click(recorder)
            time.sleep(1)
            assert focus() == recorder
            typist.tap("Return")
            typist.until(event="screen", phase="instructions")
            wait_for(lambda task=task: focus() == task, 10)
            typist.click(recorder)
            wait_for(lambda task=task: focus() == task, 10)
            typist.tap("Escape")
        typist.until(event="screen", phase="pause")
        typist.tap("Escape")
    assert "the operator pressed Escape" in lab.summary["output"]


@pytest.mark.parametrize("typing_after_s", [0, 0.5])
def test_a_key_typed_for_another_program_marks_the_trial_and_stops_the_run_after_it(make_lab, typing_after_s):
    """After half a second the task has the focus back, but the operator does not know that."""
    lab = make_lab("casino", blocks=1, trials_per_block=3, **{"timing.door_window": 20})
    with lab.with_typist("--unattended") as typist:
        typist.until(screen="doors", trial=1)
        typist.tap("j")
        typist.until(screen="doors", trial=2)
        typist.click(typist.open_other_program())
        time.sleep(typing_after_s)
        typist.tap("f")
    assert [row["status"] for row in lab.table()] == ["slot_timeout", "focus_lost"]
    assert (
        lab.summary["exit_status"] == 1 and "may not be the participant's" in lab.events("quit")[0]["reason"]
    )
    assert "another program had the keyboard: 1." in lab.summary["output"]
