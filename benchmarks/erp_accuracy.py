"""How well planted ERPs come back, and how often a study without any is significant.

    python -m benchmarks.erp_accuracy planted
    python -m benchmarks.erp_accuracy null

Each takes some minutes, and fails if the result is outside its limits.
"""

import argparse
import shutil
import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

import cuelock
from cuelock.analysis.eeg.erp_group import contrast_effects, slope_effects
from cuelock.analysis.stats import LEVEL, t_test
from tests.eeg import studies

PEOPLE, TRIALS, LARGEST_ERROR = 5, 152, 0.1
# The real recording lasts four minutes.
REAL_TRIALS = 40
STUDIES, STUDY_SIZE, NULL_TRIALS, NULL_RATES = 100, 4, 24, (0.035, 0.065)


def planted(folder: Path) -> bool:
    print("| Recording | Reward positivity | P3 |\n| --- | --- | --- |")
    errors = []
    for variant in studies.VARIANTS:
        if (real := variant == "real background") and not studies.SAMPLES.exists():
            continue
        shares, _ = studies.recovered(variant, folder / variant, PEOPLE, REAL_TRIALS if real else TRIALS)
        shutil.rmtree(folder / variant)
        print(f"| {variant} | {shares[0]:.1%} | {shares[1]:.1%} |", flush=True)
        errors += [*abs(shares - 1)]
    return bool(np.max(errors) < LARGEST_ERROR)


def null(folder: Path) -> bool:
    nothing, found = replace(studies.ERP, simulated=()), defaultdict(list)
    for study in range(STUDIES):
        for n, journal in enumerate(studies.journals(folder / "data", STUDY_SIZE, NULL_TRIALS, seed=study)):
            eeg, events = studies.planted(journal, study * STUDY_SIZE + n, erp=nothing)
            studies.file(journal, studies.channels_of(eeg), eeg.rate_hz, events)
        (group,) = cuelock.analyse(folder / "data").groups
        for effect in (*contrast_effects(group), *slope_effects(group)):
            if not np.isnan(p := t_test(effect.values)["p"]):
                found[effect.name].append(p < LEVEL)
        shutil.rmtree(folder / "data")
    for name, own in found.items():
        print(f"{name}: {sum(own)} of {len(own)}")
    every = np.concatenate([*found.values()])
    print(f"All tests: {every.sum()} of {len(every)}, {every.mean():.1%}")
    main = found["erp/rewp/slots"]
    return (
        NULL_RATES[0] < every.mean() < NULL_RATES[1] and binomtest(sum(main), len(main), LEVEL).pvalue > 0.01
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("check", choices=["planted", "null"])
    check = {"planted": planted, "null": null}[parser.parse_args().check]
    with tempfile.TemporaryDirectory() as name:
        sys.exit(0 if check(Path(name)) else "Outside the limits.")
