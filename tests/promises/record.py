"""Make release.tar.xz with the code of a release: python -m tests.promises.record FOLDER_OF_THAT_CODE

The archive holds a lab's study as that release left it. The one that is there pins 0.1.0, and must stay.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from tests.lab import PARALLEL, cuelock, start_bench, write_rig
from tests.typist import Typist

FAST = {
    "doors.py": [f"--set=timing.{name}=0.1" for name in ("settle", "iti", "delay", "feedback", "goodbye")]
    + ["--set=blocks=1", "--set=trials_per_block=6"],
    "pilot.toml": [
        f"--set=timing.{name}=0.1" for name in ("settle", "iti", "door_delay", "points_delay", "points")
    ]
    + ["--set=timing.outcome_delay=0.2", "--set=timing.outcome=0.1", "--set=trials_per_block=3"],
}
KEYS = ["--press", "f,j,c,m", "--press-every", 60]


def record(release):
    study, os.environ["PYTHONPATH"] = Path(tempfile.mkdtemp(), "study"), str(release)
    shutil.copytree(release / "docs/examples", study, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(release / "experiments/casino.py", study / "my_casino.py")
    write_rig(study, PARALLEL)
    for protocol, changes in FAST.items():
        journal = study / f"data/sourcedata/sub-01/sub-01_task-{Path(protocol).stem}.jsonl"
        run = ["run", protocol, "--participant=01", "--unattended", *changes]
        with start_bench(*run, cwd=study, options=KEYS) as bench:
            typist = Typist(bench, journal)
            typist.until(phase="trial", trial=3)
            typist.task.kill()
        # The folder that it was run in will be gone, as after a move to another PC.
        journal.write_text(journal.read_text("utf-8").replace(str(study), "C:/study"), "utf-8")
    for arguments in (
        ["simulate", "casino", "-n5", "--seed=1", "--set=blocks=2"],
        ["simulate", "gonogo", "-n5", "--seed=1", "--set=trials_per_condition=15"],
        ["exclude", "02", "--reason=asleep", "--data=simulated"],
        ["analyse", "simulated"],
    ):
        assert cuelock(*arguments, cwd=study).returncode == 0
    for path in (*study.glob("bench*"), *study.glob("*/sourcedata/.locks"), *study.glob("__pycache__")):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    shutil.make_archive(str(Path(__file__).with_name("release")), "xztar", study)


if __name__ == "__main__":
    record(Path(sys.argv[1]).resolve())
