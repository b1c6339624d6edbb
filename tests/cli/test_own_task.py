"""A slip in a lab's own task is found before the window opens, or else does no harm."""

import pytest

from tests.lab import ROOT, read_tsv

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
        ("Duration = 4.0", "Duration = 4000", "not milliseconds"),
    ],
)
def test_a_slip_is_refused_before_the_run(command, tmp_path, old, new, words):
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
