"""Compare the hierarchical Go/No-Go fits with Stan's, in their results and their speed.

    micromamba create -y -p ~/stan -c conda-forge cmdstan
    micromamba run -p ~/stan uv run python -m benchmarks.bayes DATA

DATA is a table or a data folder, with runs of equal length. For M4a, each conflict trial gets a random power.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import pandas as pd
from scipy.special import expit, logsumexp

import cuelock
from cuelock.analysis.bayes import arviz, jax
from cuelock.analysis.bayes.posterior import hierarchy_of, posterior_of
from cuelock.analysis.bayes.sampling import Job, sample
from cuelock.analysis.settings import BayesSettings
from tasks.gonogo.models import M1, M2, M3, M4a
from tasks.gonogo.settings import CONFLICT

MODELS = {"M1": M1, "M2": M2, "M3": M3, "M4a": M4a}
CHAINS, BATCHES = 2, 10


def compile_stan(folder: Path) -> Path:
    program = folder / "gonogo"
    shutil.copy(Path(__file__).with_name("peers") / "gonogo.stan", folder)
    subprocess.run(
        ["make", "-C", os.environ["CMDSTAN"], "STANCFLAGS=--O1", program], check=True, capture_output=True
    )
    return program


def stan_data(runs: list, count: int) -> dict:
    def column(read) -> list:
        return [[read(run, row) for row in run.rows] for run in runs]

    cues = {run: sorted({row["shape"] for row in run.rows}) for run in runs}
    return {
        "K": count,
        "people": len(runs),
        "trials": len(runs[0].rows),
        "cues": max(map(len, cues.values())),
        "cue": column(lambda run, row: cues[run].index(row["shape"]) + 1),
        "go": column(lambda _, row: row["go"]),
        "outcome": column(lambda _, row: row["outcome"]),
        "eeg": column(lambda run, row: run.covariates["eeg"].get(row["trial"], 0)),
    }


def run_stan(program: Path, runs: list, names: list[str], seed: int) -> dict:
    """Sample with Stan's defaults: 1,000 draws after 1,000 of warm-up. Compiling is not counted."""
    data, chains, terms, cpu_s = program.with_name("data.json"), [], [], 0.0
    draws, quantities = program.with_name("draws.csv"), program.with_name("quantities.csv")

    def call(pointwise: int, out: Path, *words: str) -> float:
        data.write_text(json.dumps(stan_data(runs, len(names)) | {"pointwise": pointwise}))
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(
            [program, *words, "data", f"file={data}", "output", f"file={out}"],
            check=True,
            capture_output=True,
        )
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    for chain in range(1, CHAINS + 1):
        cpu_s += call(0, draws, "sample", f"id={chain}", "random", f"seed={seed}")
        call(1, quantities, "generate_quantities", f"fitted_params={draws}")
        chains.append(pd.read_csv(draws, comment="#"))
        terms.append(pd.read_csv(quantities, comment="#").to_numpy())
    links, variables = {"alpha": expit, "beta": np.exp}, {}
    for place, name in enumerate(names, 1):
        variables[name] = links.get(name, np.positive)(np.array([each[f"mu.{place}"] for each in chains]))
        variables[f"{name}_sigma"] = np.array([each[f"sigma.{place}"] for each in chains])
    terms = np.concatenate(terms)
    batches = [waic(batch) for batch in np.split(terms, BATCHES)]
    return {
        "variables": variables,
        "cpu_s": cpu_s,
        "waic": waic(terms),
        "waic_error": np.std(batches, ddof=1) / np.sqrt(BATCHES),
        "divergences": int(sum(each.divergent__.sum() for each in chains)),
    }


def waic(terms: np.ndarray) -> float:
    return -2 * (logsumexp(terms, axis=0) - np.log(len(terms)) - terms.var(axis=0)).sum()


def run_cuelock(model: type, runs: list, seed: int) -> dict:
    """Everything up to the checked draws is counted: the tables, compiling, and any further attempt."""
    jax.clear_caches()
    started = time.process_time()
    result = sample(Job(hierarchy_of(model, runs), BayesSettings(), seed))
    cpu_s = time.process_time() - started
    posterior = result.draws.posterior.drop_dims("participant")
    return {
        "variables": {name: values.values for name, values in posterior.items()},
        "cpu_s": cpu_s,
        "waic": posterior_of(model, runs, result).choices.waic.sum(),
        "divergences": result.checks["divergences"],
    }


def speed(fits: list[dict]) -> float:
    """Return the least bulk effective sample size of any μ or σ for each CPU second, over all seeds."""
    least = [min(map(arviz.ess, fit["variables"].values())) for fit in fits]
    return sum(least) / sum(fit["cpu_s"] for fit in fits)


def largest_difference(ours: dict, stan: dict) -> float:
    """Return the largest difference of a posterior mean, in Monte Carlo standard errors."""
    pairs = [(values, stan["variables"][name]) for name, values in ours["variables"].items()]
    return max(abs(a.mean() - b.mean()) / np.hypot(arviz.mcse(a), arviz.mcse(b)).item() for a, b in pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--models", nargs="+", default=[*MODELS])
    parser.add_argument("--seeds", type=int, default=2)
    options = parser.parse_args()
    runs, random = cuelock.analyse(options.data, eeg=False).groups[0].runs, np.random.default_rng(0)
    for run in runs:
        run.covariates = {
            "eeg": {row["trial"]: random.normal() for row in run.rows if row["condition"] in CONFLICT}
        }
    print(f"{len(runs)} participants of {len(runs[0].rows)} trials. Pairs are cuelock, Stan.")
    print("| Model | ESS per CPU s | Ratio | CPU s | Divergences | WAIC | Its MC error | Means differ by |")
    with tempfile.TemporaryDirectory() as folder:
        program = compile_stan(Path(folder))
        for name in options.models:
            model, seeds = MODELS[name], range(1, options.seeds + 1)
            ours = [run_cuelock(model, runs, seed) for seed in seeds]
            stan = [run_stan(program, runs, [*model.parameters], seed) for seed in seeds]
            a, b = (pd.DataFrame(fits).drop(columns="variables").mean() for fits in (ours, stan))
            print(
                f"| {name} | {speed(ours):.0f}, {speed(stan):.0f} | {speed(ours) / speed(stan):.1f} "
                f"| {a.cpu_s:.1f}, {b.cpu_s:.1f} | {a.divergences:.1f}, {b.divergences:.1f} "
                f"| {a.waic:.1f}, {b.waic:.1f} | {b.waic_error:.1f} "
                f"| {max(map(largest_difference, ours, stan)):.1f} MC errors at most |",
                flush=True,
            )


if __name__ == "__main__":
    main()
