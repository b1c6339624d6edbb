"""Go/No-Go studies whose players come from a known hierarchy, as the table that another lab would have."""

import numpy as np
import pandas as pd
from scipy.special import expit

CONDITIONS = ("go_to_win", "nogo_to_win", "go_to_avoid", "nogo_to_avoid")
LINKS = {"alpha": expit, "beta": np.exp}
# μ and σ. They give about the accuracies of real people.
M3_GROUP = {"alpha": (-1.3, 0.45), "beta": (2.0, 0.25), "b": (0.12, 0.08), "pi": (0.32, 0.18)}
M4A_GROUP = M3_GROUP | {"rho": (-0.3, 0.1)}


def linked(name, values):
    return LINKS.get(name, np.positive)(values)


def study(seed, group, people=20, per_condition=45):
    """Return the trials, and each player's parameters. The rule is written apart from cuelock's own."""
    random, rows = np.random.default_rng(seed), []
    truth = pd.DataFrame(
        {name: linked(name, random.normal(*group[name], people)) for name in group},
        [f"p{number:03}" for number in range(people)],
    )
    for who, own in truth.iterrows():
        cues = random.permutation(np.repeat(range(4), per_condition))
        conflict = np.isin(cues, (1, 2))
        eeg = random.normal(size=len(cues))
        eeg = conflict * (eeg - eeg[conflict].mean()) / eeg[conflict].std(ddof=1)
        q, v, (alpha, beta, b, pi), rho = np.zeros((4, 2)), np.zeros(4), own.iloc[:4], own.get("rho", 0)
        for trial, (cue, power) in enumerate(zip(cues, eeg, strict=True), 1):
            go = int(
                random.random() < expit(beta * (q[cue, 1] - q[cue, 0] + b + (pi + rho * power) * v[cue]))
            )
            better = (go == (cue % 2 == 0)) == (random.random() < 0.8)
            outcome = int(better) - int(cue > 1)
            q[cue, go] += alpha * (outcome - q[cue, go])
            v[cue] += alpha * (outcome - v[cue])
            rt = random.lognormal(-0.65 + 0.12 * (cue > 1), 0.2) if go else None
            rows.append((who, trial, CONDITIONS[cue], go, outcome, rt, 40 + 25 * power))
    return pd.DataFrame(
        rows, columns=["participant", "trial", "condition", "go", "outcome", "rt", "eeg"]
    ), truth
