"""The rig form on two real X monitors, of which the primary one is the task's second."""

import json
import subprocess
import sys

import pytest

from tests import lab

LEFT, RIGHT = [0, 0, 1280, 1024], [1280, 0, 1024, 768]
FORM = """
import json
from PyQt6.QtGui import QScreen
from PyQt6.QtWidgets import QApplication, QLabel
from cuelock.launcher.rig_window import RigWindow
from cuelock.launcher.screen_choice import ScreenChoice

def numbers():
    app.processEvents()
    shown = [one for one in app.topLevelWidgets() if isinstance(one, QLabel) and one.isVisible()]
    return {one.text(): app.screenAt(one.geometry().center()).name() for one in shown}

# Xvfb has one rate for all its monitors.
QScreen.refreshRate = lambda screen: {"left": 120, "right": 75}[screen.name()]
app = QApplication([])
form = RigWindow(None)
form.show()
choice, seen = form.findChild(ScreenChoice), {"qt": [one.name() for one in app.screens()]}
seen["opened"] = form._rig([]).display.model_dump()
choice.setCurrentIndex(0)
choice.activated.emit(0)
seen["chosen"], seen["numbers"] = form._rig([]).display.model_dump(), [numbers()]
for step in (lambda: form.setEnabled(False), lambda: form.setEnabled(True), form.reject):
    step()
    seen["numbers"].append(numbers())
print(json.dumps(seen))
"""
TASK = """
from hardware.display import Window
from hardware.rig import Display
for number in (0, 1):
    window = Window(Display(screen=number), "black")
    print([*window.psychopy.winHandle.get_location(), *window.display.resolution])
    window.close()
"""


@pytest.fixture(scope="module")
def two_monitors():
    lab.need("xrandr")
    with lab.virtual_screen(2304, 1024) as env:
        for options in (
            "--output screen --primary",
            "--setmonitor left 1280/340x1024/270+0+0 none",
            "--setmonitor right 1024/340x768/270+1280+0 screen",
        ):
            subprocess.run(["xrandr", *options.split()], env=env, check=True)
        yield env


def printed(code, folder, env):
    return subprocess.check_output([sys.executable, "-c", code], cwd=folder, env=env, text=True, timeout=120)


def test_the_task_counts_from_the_left_monitor_here(two_monitors, tmp_path):
    assert printed(TASK, tmp_path, two_monitors).splitlines()[:2] == [str(LEFT), str(RIGHT)]


@pytest.mark.parametrize("scaling", ["1", "1.75"])
def test_the_form_numbers_and_describes_monitors_as_the_task_does(two_monitors, tmp_path, scaling):
    lab.write_rig(tmp_path, lab.PARALLEL, "screen = 1")
    seen = json.loads(printed(FORM, tmp_path, two_monitors | {"QT_SCALE_FACTOR": scaling}))
    assert seen["qt"] == ["right", "left"]
    filled = [
        [seen[when][key] for key in ("screen", "resolution", "refresh_hz")] for when in ("opened", "chosen")
    ]
    assert filled == [[1, RIGHT[2:], 75], [0, LEFT[2:], 120]]
    # While the form is open; during the ruler; after the ruler; once the form is closed.
    shown = {"Screen 0": "left", "Screen 1": "right"}
    assert seen["numbers"] == [shown, {}, shown, {}]


def test_a_shortcut_to_a_moved_study_says_so_in_a_window(tmp_path):
    lab.need("xdotool")
    command = [*lab.CUELOCK, "--study", tmp_path / "moved"]
    keys = (
        "timeout 60 xdotool search --sync --onlyvisible --name ^cuelock$ windowfocus --sync keydown "
        "--window 0 Return"
    )
    with lab.virtual_screen() as env, subprocess.Popen(command, env=env, stderr=subprocess.PIPE) as launcher:
        try:
            subprocess.run(keys.split(), env=env, check=True)
            message = launcher.communicate(timeout=30)[1]
        finally:
            launcher.kill()
    assert launcher.returncode == 2 and b"moved or renamed" in message
