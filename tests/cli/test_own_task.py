"""A slip in a lab's own task is found before the window opens, or else does no harm."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.folders import change_header, cut, report
from tests.lab import INSTALLED, ROOT, quick, read_tsv, virtual_screen

pytestmark = pytest.mark.usefixtures("without_pictures")

DOORS = (ROOT / "docs/examples/doors.py").read_text("utf-8")
JOURNAL = "simulated/sourcedata/sub-01/sub-01_task-doors.jsonl"


def write(folder, old, new):
    assert DOORS.count(old) == 1
    (folder / "doors.py").write_text("import random\nimport numpy\n" + DOORS.replace(old, new), "utf-8")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('trial.happens("win", 0.5)', "random.random() < 0.5", "Make every random draw in `plan`"),
        ("Arrow(win), timing", "Arrow([win]), timing", "Make it a tuple"),
        ("rules.keys.left_answer", '"d"', "Add it to the settings' `keys`"),
        ('{"win": int(win)}', '{"won": 1}', "Add it to the task's `columns`"),
        ('marker="doors"', 'marker="gates"', "Add it to the task's `markers`"),
        ("cl.Marker(22,", "cl.Marker(21,", "share a code"),
        ("cl.Marker(22,", "cl.Marker(200,", "from 1 to 125"),
        ("    timing: Timing\n", "", "Add `timing: Timing`"),
        ("    settings_type = Settings\n", "", "Add `settings_type = Settings`"),
        ("    pages = [", "    start_cents = 100\n    pages = [", "start_cents is a setting"),
        ("    timing: Timing", "    timing: Timing\n    start_cents = 100", "Give each setting a type"),
        ("Duration = 4.0", "Duration = 4000", "not milliseconds"),
    ],
)
def test_a_mistake_is_refused_before_the_run(command, tmp_path, old, new, words):
    write(tmp_path, old, new)
    status, output = command("run", "doors.py", "--participant", "01", "--dry-run")
    assert status == 2 and words in output


@pytest.mark.parametrize(
    ("old", "new", "wins"),
    [
        ("int(win)}", "numpy.int64(win)}", {"0", "1"}),
        ("int(win)}", 'float("nan")}', {"n/a"}),
        ("    timing: Timing", "    timing: Timing\n    odds: tuple[float, float] = (0.2, 0.8)", {"0", "1"}),
        ("int(win)}", "int(trial.balance_cents >= 10**6)}", {"0"}),
        ("import cuelock as cl", "import cuelock as cl\nimport doors_neighbour", {"0", "1"}),
    ],
)
def test_everyday_python_replays(command, tmp_path, old, new, wins):
    write(tmp_path, old, new)
    (tmp_path / "doors_neighbour.py").touch()
    assert [command(*words)[0] for words in (["simulate", "doors.py"], ["replay", JOURNAL])] == [0, 0]
    assert {
        row["win"] for row in read_tsv(tmp_path / "simulated/sub-01/beh/sub-01_task-doors_beh.tsv")
    } == wins


def header(path=JOURNAL):
    return json.loads(Path(path).read_text("utf-8").split("\n")[0])


def test_a_tasks_own_defaults_replace_the_shared_ones_and_a_protocol_replaces_those(command, tmp_path):
    own = {"start_cents": 300, "currency": "€", "practice_trials": 2, "background": "#202020"}
    lines = "".join(f"    {name}: {type(value).__name__} = {value!r}\n" for name, value in own.items())
    write(
        tmp_path,
        "\n\nclass Settings(cl.Settings):\n",
        "    too_slow: cl.Duration = 3\n\nclass Settings(cl.Settings):\n",
    )
    script = tmp_path / "doors.py"
    script.write_text(
        script.read_text("utf-8").replace("    timing: Timing\n", lines + "    timing: Timing\n"), "utf-8"
    )
    Path("mine.toml").write_text('extends = "doors.py"\nstart_cents = 7')
    assert [command("simulate", name)[0] for name in ("doors.py", "mine.toml")] == [0, 0]
    settings = header()["settings"]
    assert own.items() <= settings.items() and settings["timing"]["too_slow"] == 3
    assert header(JOURNAL.replace("01", "02"))["settings"]["start_cents"] == 7


def test_a_task_without_practice_stimuli_has_no_practice_but_a_begun_run_keeps_its_own(command, tmp_path):
    (tmp_path / "doors.py").write_text(DOORS.replace("    practice_trials: int = 4\n", ""), "utf-8")
    command("simulate", "doors.py")
    assert header()["plans"]["practice"]["blocks"] == [[]]
    cut(Path(JOURNAL), 3)
    change_header(Path(JOURNAL), settings=header()["settings"] | {"practice_trials": 4})
    resume = ["run", "doors.py", "--participant=01", "--dry-run", "--data=simulated", "--resume"]
    assert "no display" in command(*resume)[1]
    assert "blocks was 3, not 1" in command(*resume, "--set=blocks=1")[1]


def test_the_report_lists_only_the_checks_that_were_made(command, tmp_path):
    (tmp_path / "doors.py").write_text(DOORS, "utf-8")
    command("simulate", "doors.py", "--data=data")
    assert "above chance" not in report(command)


OWN_RULES = """
class Generous(Casino):
    def _odds(self, trial, door):
        return 1.0

experiment = cuelock.Experiment(Generous, CasinoLook)

if __name__"""


@pytest.mark.parametrize(
    ("edit", "task"), [(OWN_RULES, "mine.py"), ("if __name__", "casino")], ids=["edited", "same"]
)
def test_a_copy_of_a_built_in_script_runs_its_own_rules(tmp_path, edit, task):
    source = (INSTALLED / "experiments/casino.py").read_text("utf-8")
    (tmp_path / "mine.py").write_text(source.replace("if __name__", edit), "utf-8")
    options = [
        "--participant=01",
        "--dry-run",
        "--unattended",
        *quick("casino", blocks=1, trials_per_block=1),
    ]
    with virtual_screen() as env:
        subprocess.run([sys.executable, "mine.py", *options], cwd=tmp_path, env=env, check=True)
    assert header(tmp_path / "dry-run/sourcedata/sub-01/sub-01_task-casino.jsonl")["task"] == task


def test_a_script_that_would_launch_another_task_than_its_own_is_refused(tmp_path):
    write(tmp_path, "cl.launch(__file__)", 'cl.launch("casino")')
    command = [sys.executable, "doors.py", "--participant=01", "--dry-run"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2 and "launches casino, which runs another" in done.stderr
