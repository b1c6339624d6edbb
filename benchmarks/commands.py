"""Time the commands that open no window, on a small study and one ten times as large.

python -m benchmarks.commands
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing_report import table

JOURNAL = "sourcedata/sub-01/sub-01_task-casino.jsonl"
# What is timed, its small size and that size's unit, and the command. They run in this order, in one folder.
COMMANDS = [
    ("`simulate gonogo`", 10, "participants", "simulate gonogo -n {} --seed 1 --data data"),
    ("`analyse`", 10, "participants", "analyse data"),
    ("`analyse --bayes`", 10, "participants", "analyse data --bayes"),
    ("`exclude`", 10, "participants", "exclude 02 --reason moved --data data"),
    ("`simulate casino --eeg`", 2, "participants", "simulate casino -n {} --eeg --seed 1 --data eeg"),
    ("`analyse`, with ERPs", 2, "participants", "analyse eeg"),
    ("`anonymise`", 2, "participants", "anonymise eeg"),
    ("", 4, "blocks", "simulate casino --set blocks={} --seed 1 --data long"),
    ("`replay`", 4, "blocks", f"replay long/{JOURNAL}"),
    (
        "`align`, of a table",
        4,
        "blocks",
        f"align long/{JOURNAL} long/sub-01/beh/sub-01_task-casino_events.tsv",
    ),
]


def seconds(command: list[str], folder: str) -> float:
    started = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - started


def main() -> None:
    cuelock, rows = shutil.which("cuelock", path=Path(sys.executable).parent) or "cuelock", []
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        # What every PsychoPy script pays before its first line. This part of it needs no screen.
        peer_s = min(
            seconds([sys.executable, "-c", "from psychopy import core, data"], small) for _ in range(2)
        )
        help_s = seconds([cuelock, "--help"], small)
        print(f"Importing PsychoPy: {peer_s:.2f} s. cuelock --help: {help_s:.2f} s.")
        for name, size, unit, command in COMMANDS:
            times_s = [
                seconds([cuelock, *command.format(size * factor).split()], folder)
                for factor, folder in ((1, small), (10, large))
            ]
            if name:
                rows.append([name, f"{size} {unit}", *(f"{each:.1f}" for each in times_s)])
                print(*rows[-1], file=sys.stderr)
    print(table(["Command", "Small study", "Seconds", "Ten times as large"], rows))


if __name__ == "__main__":
    main()
