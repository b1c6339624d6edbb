"""How fast and how accurately logs align, beside matching the codes in order with difflib.

From the repository's root: python -m benchmarks.alignment [TABLE_OF_REAL_MARKERS ...]
For the memory that filing takes, with 5 GB of free disk space: python -m benchmarks.alignment --memory
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import psutil

from cuelock.alignment.align_files import align_files
from cuelock.alignment.recordings import read_recording
from cuelock.errors import BadInput
from tests.alignment.damage import casino, copy, gonogo, matched, score
from tests.alignment.filed import JOURNAL, pulses
from tests.alignment.formats import table
from tests.alignment.long_files import Long
from tests.lab import CUELOCK

TRIES = 100
LONG_CHANNELS, LONG_S = 64, 7200


def damaged(truth, seed):
    """A log with drift and jitter, and a recording with 10% lost, 5% added and five minutes cut out."""
    rng = np.random.default_rng(seed)
    start_s = rng.uniform(truth.times[0], truth.times[-1] - 300)
    log = copy(truth, seed + TRIES, jitter_s=0.002, ppm=rng.uniform(-200, 200))
    return log, copy(truth, seed, lost=0.1, extra=0.05, cuts=[(start_s, start_s + 300)], ppm=0)


def by_order(log, seen):
    """Return how many events difflib pairs with another event's marker."""
    codes = log.markers.codes.tolist(), seen.markers.codes.tolist()
    blocks = SequenceMatcher(None, *codes, autojunk=False).get_matching_blocks()
    return sum(int((log.origin[a : a + n] != seen.origin[b : b + n]).sum()) for a, b, n in blocks)


def seconds(job, *arguments):
    start = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - start


def align_tables(folder):
    align_files(
        folder / "log.tsv", folder / "eeg.tsv", folder / "out.tsv", None, say=[].append, at_light=False
    )


def speed():
    print("markers\tcuelock_s\tdifflib_s\tratio\tdifflib_wrong")
    for count in (2_000, 20_000):
        log, seen = damaged(casino(0, count // 9 + 1)[:count], 0)
        with tempfile.TemporaryDirectory() as name:
            table(Path(name, "log.tsv"), log.markers)
            table(Path(name, "eeg.tsv"), seen.markers)
            ours = float(np.median([seconds(align_tables, Path(name)) for _ in range(5)]))
        start = time.perf_counter()
        wrong = by_order(log, seen)
        theirs = time.perf_counter() - start
        print(f"{count}\t{ours:.3f}\t{theirs:.2f}\t{theirs / ours:.0f}\t{wrong}")


def accuracy(name, make):
    results = []
    for seed in range(TRIES):
        log, seen = damaged(make(seed), seed)
        try:
            results.append(score(matched(log.markers, seen.markers), log.origin, seen.origin))
        except BadInput:
            results.append((0, 0.0))
    wrong, shares = zip(*results, strict=True)
    print(f"{name}\t{sum(wrong)}\t{min(shares):.2%}\t{np.mean(shares):.2%}")


def peak_bytes(command, folder):
    """Return the command's largest resident memory, looked at every 2 ms."""
    process, peak = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.002)
    if process.wait():
        raise SystemExit(f"{command} failed")
    return peak


def memory():
    print("format\tfile_gb\tpeak_gb\tratio\tseconds")
    for file in ("a.vhdr", "a.bdf", "pair.set", "one.set", "a.fif", "a.cnt", "a.cdt", "a.xdf"):
        with tempfile.TemporaryDirectory() as name:
            folder, path = Path(name), Path(name, file)
            peak_bytes([*CUELOCK, "simulate", "casino", "-n", "1", "--seed", "1", "--data", "data"], folder)
            getattr(Long(pulses(folder / JOURNAL), LONG_CHANNELS, LONG_S), path.suffix[1:])(path)
            size, start = (
                sum(part.stat().st_size for part in folder.glob(f"{path.stem}.*")),
                time.perf_counter(),
            )
            peak = peak_bytes([*CUELOCK, "align", JOURNAL, path], folder)
            taken_s = time.perf_counter() - start
            print(f"{file}\t{size / 1e9:.2f}\t{peak / 1e9:.2f}\t{peak / size:.2f}\t{taken_s:.0f}", flush=True)


if __name__ == "__main__" and sys.argv[1:] == ["--memory"]:
    memory()
elif __name__ == "__main__":
    speed()
    print(f"\n{TRIES} tries each\twrong_pairs\tleast_matched\tmean_matched")
    accuracy("casino", casino)
    accuracy("gonogo", gonogo)
    for path in map(Path, sys.argv[1:]):
        real = read_recording(path).sources[0].markers
        accuracy(path.name, lambda _, real=real: real)
