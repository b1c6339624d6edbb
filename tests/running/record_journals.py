"""Record a journal in the real window with real key events: python -m tests.running.record_journals PROTOCOL

The journals that are there pin their format and must stay. Add new ones for a new format.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from cuelock.data.journal import FORMAT, read_journal
from tasks.practice import MISTIMED
from tests.lab import PARALLEL, start_bench, write_rig
from tests.typist import Typist

FOLDER = Path(__file__).with_name("journals")
SHORTER = {
    "casino": ["blocks=2", "trials_per_block=9"],
    "casino-reversed": ["blocks=2", "trials_per_block=6", "outcomes=deck"],
    "gonogo-monetary": ["trials_per_condition=5"],
    "gonogo-social": ["trials_per_condition=3", "faces=drawn"],
    "gonogo": ["trials_per_condition=2", "faces=drawn"],
}
MISSES = {(2, "doors"), (4, "machines/first"), (6, "machines/second")}
PAUSE_IN, KILL_IN = 5, 7


def take_part(typist, rng, *, kill):
    """Play one journal to its end, or until the kill."""
    escaped = False
    while (event := typist.next_event()).get("screen") != "goodbye":
        if event["event"] != "screen":
            continue
        trial = event["trial"] if event["phase"] == "trial" else 0
        keys = [key for key, choice in event.get("options", {}).items() if choice != "back"]
        if {*event.get("options", {}).values()} & {*MISTIMED}:
            keys = []
        if kill and trial == KILL_IN and "code" in event:
            time.sleep(0.2)
            typist.task.kill()
            return
        if trial == PAUSE_IN and not escaped:
            typist.tap("Escape")
            escaped = True
        holds_back = event["screen"] == "target" and rng.random() < 0.5
        if keys and not holds_back and (trial, event.get("marker")) not in MISSES:
            time.sleep(rng.uniform(0.25, 0.7))
            typist.tap(rng.choice(keys).replace("return", "Return"), 0.06)
        elif not keys and trial % 5 == 3:
            typist.tap("space" if "gonogo" in typist.journal.name else "f")


def record(protocol):
    rng, folder = Random(protocol), Path(tempfile.mkdtemp())
    write_rig(folder, PARALLEL)
    command = ["run", protocol, "--participant=01", *(f"--set={change}" for change in SHORTER[protocol])]
    labels = ["gonogomonetary", "gonogosocial"] if protocol == "gonogo" else [protocol.replace("-", "")]
    paths = [folder / f"data/sourcedata/sub-01/sub-01_task-{label}.jsonl" for label in labels]
    with start_bench(*command, cwd=folder, options=["--seconds", 900]) as bench:
        take_part(Typist(bench, paths[0]), rng, kill=True)
    with start_bench(*command, "--resume", cwd=folder, options=["--seconds", 900]) as bench:
        for path in paths:
            take_part(Typist(bench, path), rng, kill=False)
    for path, label in zip(paths, labels, strict=True):
        assert read_journal(path).finished
        stem = f"format{FORMAT}_{protocol}_{label}"
        shutil.copy(path, FOLDER / f"{stem}.jsonl")
        shutil.copy(folder / f"data/sub-01/beh/{path.stem}_beh.tsv", FOLDER / f"{stem}.tsv")


if __name__ == "__main__":
    record(sys.argv[1])
