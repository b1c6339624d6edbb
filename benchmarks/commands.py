"""Time the commands that open no window, beside importing PsychoPy: python -m benchmarks.commands"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.timing_report import table

JOURNAL = "simulated/sourcedata/sub-01/sub-01_task-casino.jsonl"
LONG = "long/sourcedata/sub-01/sub-01_task-casino.jsonl"
COMMANDS = {
    "--help": 3,
    "codes casino": 3,
    "run casino --participant 01 --set blocks=many": 3,
    "simulate casino -n {count}": 1,
    f"replay {JOURNAL}": 3,
    "simulate casino --set blocks=100 --data long": 1,
    f"replay {LONG}": 1,
}


def seconds(command: list[str], folder: str, repeats: int) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        times.append(time.perf_counter() - started)
        if done.returncode != 2 * ("blocks=many" in command):
            sys.exit(done.stderr)
    return median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-n", type=int, default=1000, help="how many participants to simulate")
    count = parser.parse_args().n
    cuelock = shutil.which("cuelock", path=Path(sys.executable).parent) or "cuelock"
    with tempfile.TemporaryDirectory() as folder:
        # What every PsychoPy script pays before its first line. This part of it needs no screen.
        peer_s = seconds([sys.executable, "-c", "from psychopy import core, data"], folder, 3)
        rows = [["`from psychopy import core, data`", f"{peer_s:.2f}", "1"]]
        for template, repeats in COMMANDS.items():
            words = template.format(count=count)
            own_s = seconds([cuelock, *words.split()], folder, repeats)
            rows.append([f"`{words}`", f"{own_s:.2f}", f"{own_s / peer_s:.2f}"])
    print(table(["Command", "Seconds", "× the import"], rows))


if __name__ == "__main__":
    main()
