"""Times the maximum-likelihood fits beside a plain scipy loop. With --recovery, measures their recovery."""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from cuelock import Group
from cuelock.analysis.models import fitting
from cuelock.analysis.models.likelihood import negative_log_likelihood
from cuelock.analysis.stats import t_test
from cuelock.analysis.study import analyse
from tasks.models import TrialValues
from tests.analysis import plain

PROTOCOLS = {"hierarchical": "casino", "flat": "casino"} | dict.fromkeys(
    ("M3", "M2", "M1"), "gonogo-monetary"
)
STUDY, STUDIES = 24, 20


def cuelock(*arguments):
    subprocess.run([sys.executable, "-m", "cuelock", *map(str, arguments)], check=True, capture_output=True)


def simulate(data, count, *protocols, options=()):
    for protocol in protocols:
        cuelock("simulate", protocol, "-n", count, "--seed", 1, "--data", data, *options)
    return data


def race(runs):
    """The two take turns on each run, so that a change in the machine's load falls on both."""
    print("| Task | Runs | Method | cuelock | scipy loop | Ratio | Fits worse by over 0.02 | By at most |")
    for kind in ("casino", "gonogo"):
        own = [run for run in runs if run.analysis.name == kind]
        seconds, nlls = defaultdict(float), defaultdict(list)
        for run in own:
            trials = [*map(TrialValues, run.rows)]
            for name, model in Group(run.task, [run]).models.items():
                for method in ("speed-up", "general", "peer"):
                    start = time.perf_counter()
                    if method == "peer":
                        nlls[method].append(plain.fit(name, run.rows))
                    else:
                        values = (fitting.fit if method == "speed-up" else fitting.search)(model, trials)
                        nlls[method].append(negative_log_likelihood(model(values), trials))
                    seconds[method] += time.perf_counter() - start
        for method in ("speed-up", "general"):
            gaps, peer_s = np.subtract(nlls[method], nlls["peer"]), seconds["peer"]
            times = f"{seconds[method]:.2f} s | {peer_s:.1f} s | {peer_s / seconds[method]:.1f}×"
            worse = f"{(gaps > 0.02).sum()} of {len(gaps)} | {gaps.max():.3f}"
            print(f"| {kind} | {len(own)} | {method} | {times} | {worse} |", flush=True)


def speed(scratch):
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    race(analyse(simulate(scratch, 25, "casino", "gonogo")).runs)


def dissociations(results):
    """Count the studies with both expected stay effects at p < 0.05, and neither of the other two."""
    count = 0
    for start in range(0, len(results.runs), STUDY):
        group = Group("casino", results.runs[start : start + STUDY])
        stays = [e for e in group.analysis.tests(group) if e.name.startswith("stay/") and e.expected]
        count += all((t_test(e.values)["p"] < 0.05) == (e.expected == "positive") for e in stays)
    return count


def recovery(scratch):
    for player, protocol in PROTOCOLS.items():
        results = analyse(simulate(scratch / player, STUDY * STUDIES, protocol, options=("--player", player)))
        print(f"\n{STUDY * STUDIES} {player} players")
        for frame in (
            results.recovery_summary,
            results.model_comparison,
            results.power.query(f"n == {STUDY}"),
        ):
            print(frame.drop(columns="task").round(3).to_string(index=False))
        aic = results.fits.pivot(index="participant", columns="model", values="aic")
        orders = (
            aic.groupby(np.arange(len(aic)) // STUDY)
            .sum()
            .apply(lambda row: " < ".join(row.sort_values().index), axis=1)
        )
        print(f"Order of summed AIC in {STUDIES} studies of {STUDY}:", orders.value_counts().to_dict())
        print("Flags:", results.quality.problems.value_counts().to_dict())
        if protocol == "casino":
            print(f"Studies with the double dissociation: {dissociations(results)} of {STUDIES}")
            print(results.stay_anova.round(3).to_string(index=False))
            print(results.casino_measures.select_dtypes("number").agg(["mean", "std"]).round(3))
        else:
            print(results.gonogo_conditions.groupby("condition")[["accuracy", "go_rt"]].mean().round(3))
            by_study = results.gonogo_measures.ppb.groupby(np.arange(len(aic)) // STUDY).mean()
            print(f"A study's ppb: {by_study.min():.3f} to {by_study.max():.3f}")
            print(results.gonogo_measures.mean(numeric_only=True).round(3).to_dict())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--recovery", action="store_true", help="measure recovery instead of speed")
    with tempfile.TemporaryDirectory() as folder:
        (recovery if parser.parse_args().recovery else speed)(Path(folder))
