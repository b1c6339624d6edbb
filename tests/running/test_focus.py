"""The keyboard focus on X. tests/windows has the same for Windows."""

import time

from tests.lab import wait_for


def test_the_task_takes_the_focus_back_except_while_it_waits_for_the_operator(make_lab):
    lab = make_lab("casino", blocks=1, trials_per_block=1)
    with lab.with_typist() as typist:
        root = typist.x.screen().root
        recorder = root.create_window(0, 0, 9, 9, 0, 0)
        recorder.map()

        def focus():
            return typist.x.get_input_focus().focus

        def click_the_recorder():
            recorder.set_input_focus(0, 0)
            typist.x.sync()

        for phase in ("ready", "pause"):
            typist.until(event="screen", phase=phase)
            (task,) = [one for one in root.query_tree().children if one.get_wm_name() == "PsychoPy"]
            assert focus() == task
            click_the_recorder()
            time.sleep(1)
            assert focus() == recorder
            typist.tap("Return")
            typist.until(event="screen", phase="instructions")
            wait_for(lambda task=task: focus() == task, 10)
            click_the_recorder()
            wait_for(lambda task=task: focus() == task, 10)
            typist.tap("Escape")
        typist.until(event="screen", phase="pause")
        typist.tap("Escape")
    assert "the operator pressed Escape" in lab.summary["output"]
