"""How well the hierarchical fits recover known Go/No-Go studies: python -m benchmarks.bayes_recovery"""

import argparse
import os
import tempfile
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import pandas as pd

import cuelock
from cuelock.analysis.bayes.posterior import comparison_rows, hierarchy_of, posterior_of
from cuelock.analysis.bayes.sampling import Job, sample
from cuelock.analysis.settings import BayesSettings
from tests.bayes import players

GROUPS = {"M4a": players.M4A_GROUP, "M3": players.M3_GROUP}


def one_study(seed: int, own: str, folder: Path) -> tuple[dict, list[dict]]:
    trials, truth = players.study(seed, GROUPS[own])
    trials.to_csv(folder / "trials.csv", index=False)
    (group,) = cuelock.analyse(folder / "trials.csv").groups
    samples = {
        name: sample(Job(hierarchy_of(group.models[name], group.runs), BayesSettings(), seed))
        for name in GROUPS
    }
    row = {"players": own, "again": sum(each.checks["attempts"] > 1 for each in samples.values())}
    if withheld := sum(bool(each.checks["problem"]) for each in samples.values()):
        return row | {"withheld": withheld}, []
    posteriors = {name: posterior_of(group.models[name], group.runs, samples[name]) for name in GROUPS}
    m3 = next(each for each in comparison_rows(posteriors) if each["model"] == "M3")
    rho = samples["M4a"].summary("rho")
    row |= {
        "withheld": 0,
        "M4a lower": m3["waic_difference"] > 0,
        "by 2 SE": m3["waic_difference"] > 2 * m3["waic_difference_se"],
        "rho below 0": rho["hdi_high"] < 0,
        "rho above 0": rho["hdi_low"] > 0,
    }
    parameters = []
    for name, (mu, sigma) in GROUPS[own].items():
        mean, spread = samples[own].summary(name), samples[own].summary(f"{name}_sigma")
        estimates = {"Bayes": posteriors[own].participants(name).mean(), "ML": group.fitted(name)[own]}
        parameters.append(
            {"players": own, "parameter": name}
            | {"covers mean": mean["hdi_low"] <= players.linked(name, mu) <= mean["hdi_high"]}
            | {"covers sigma": spread["hdi_low"] <= sigma <= spread["hdi_high"]}
            | {f"rank r, {way}": each.corr(truth[name], "spearman") for way, each in estimates.items()}
            | {f"error, {way}": (each - truth[name]).abs().median() for way, each in estimates.items()}
        )
    return row, parameters


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=40, help="for each kind of player")
    kinds = [*GROUPS] * parser.parse_args().studies
    with tempfile.TemporaryDirectory() as folder:
        done = [one_study(seed, own, Path(folder)) for seed, own in enumerate(kinds)]
    parameters = pd.DataFrame([row for _, rows in done for row in rows])
    print(pd.DataFrame([row for row, _ in done]).groupby("players").sum().to_string())
    print(parameters.groupby(["players", "parameter"], sort=False).mean().round(3).to_string())
    print(parameters.filter(like="covers").mean().round(3).to_string())


if __name__ == "__main__":
    main()
