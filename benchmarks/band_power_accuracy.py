"""Whether a simulated study shows the planted band power, and how often one without any is significant.

    python -m benchmarks.band_power_accuracy planted [--seed N] [--data DIR]
    python -m benchmarks.band_power_accuracy null

Each takes some minutes, and fails if the result is outside its limits. A study in DIR is used again.
"""

import argparse
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import cuelock
from cuelock.analysis.stats import LEVEL
from cuelock.eeg_simulation.background import background
from cuelock.eeg_simulation.recordings import MARGIN_S, RESOLUTION_UV, file_simulated, marked_events
from tests.eeg.power_studies import gonogo_journals, single_trial_correlations

PLANTED = {"gonogomonetary": ("theta", "late"), "gonogosocial": ("alpha", "early")}
TESTS, BANDS, LEAST_R = ("conflict", "ppb", "pi"), ("theta", "alpha", "beta"), 0.75
STUDIES, STUDY_SIZE, NULL_TRIALS, NULL_RATES = 200, 8, 5, (0.02, 0.09)
NULL_RATE_HZ = 125


def planted(data: Path, seed: int) -> bool:
    if not data.exists():
        simulate = ["simulate", "gonogo", "-n20", "--eeg", f"--seed={seed}", f"--data={data}"]
        subprocess.run([sys.executable, "-m", "cuelock", *simulate], check=True)
    subprocess.run([sys.executable, "-m", "cuelock", "analyse", data], check=True)
    clusters = pd.read_csv(data / "derivatives/report/clusters.tsv", sep="\t")
    largest = clusters.groupby(["task", "band", "test"]).first()
    print(largest[["start_s", "end_s", "mass", "p"]].round(4))
    found = [
        largest.mass[task, band, test] < 0 and largest.p[task, band, test] < LEVEL
        for (task, (band, _)), test in product(PLANTED.items(), TESTS[1:])
    ]
    others = (largest.p < LEVEL).sum() - sum(found)
    print(
        f"Significant: {sum(found)} of {len(found)} planted correlations, and {others} of the other 14 tests"
    )
    runs = cuelock.analyse(data).runs
    for task, cell in PLANTED.items():
        r = [single_trial_correlations(run)[cell] for run in runs if run.task == task]
        print(f"{task}: single-trial {cell[0]} with E, r = {np.mean(r):.2f} ({min(r):.2f} to {max(r):.2f})")
        found.append(np.mean(r) >= LEAST_R)
    return all(found)


def null(folder: Path) -> bool:
    """The studies share their behaviour. Each has new recordings, which have only the background EEG."""
    # The wavelets are in no cluster test.
    (settings := folder / "analysis.toml").write_text("[band_power]\nmorlet_step_hz = 30")
    lengths_s, random = [], np.random.default_rng(0)
    for journal in gonogo_journals(folder / "data", STUDY_SIZE, NULL_TRIALS):
        lengths_s.append((events := marked_events(journal)).onset.max() + MARGIN_S)
        file_simulated(journal, background(lengths_s[-1], random, rate_hz=NULL_RATE_HZ), events)
    found = pd.DataFrame(0, TESTS, BANDS)
    for _ in range(STUDIES):
        for path, length_s in zip(sorted(folder.glob("data/sub-*/eeg/*.eeg")), lengths_s, strict=True):
            samples = (background(length_s, random, rate_hz=NULL_RATE_HZ).data.T / RESOLUTION_UV).astype(
                "<i2"
            )
            assert samples.nbytes == path.stat().st_size
            samples.tofile(path)
        clusters = cuelock.analyse(folder / "data", settings=settings).clusters
        for test, band in {*clusters[clusters.p < LEVEL][["test", "band"]].itertuples(index=False)}:
            found.loc[test, band] += 1
    shares = found.assign(all=found.mean(axis=1)) / STUDIES
    print(f"Significant in {STUDIES} studies of {STUDY_SIZE}:\n{shares.map('{:.1%}'.format)}")
    return bool(shares["all"].between(*NULL_RATES).all())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("check", choices=["planted", "null"])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--data", type=Path)
    chosen = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        data = chosen.data or Path(name, "data")
        passed = planted(data, chosen.seed) if chosen.check == "planted" else null(Path(name))
    sys.exit(0 if passed else "Outside the limits.")
