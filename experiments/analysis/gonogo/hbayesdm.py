"""The Go/No-Go layout of the hBayesDM package, whose cues are bare numbers that may mean anything."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from pathlib import Path

import pandas as pd

from cuelock import BadInput, Group, Row, Run
from experiments.analysis.gonogo.measures import with_outcome
from tasks.gonogo.settings import CONDITIONS

TRUTHFUL = 0.8
SHARED_LOG_ODDS = math.log(1000)
"""How strongly a participant's own outcomes must favour another meaning than the whole table's."""


def truthful(condition: str, go: int, outcome: float) -> bool:
    """Whether the outcome was the usual one after this action."""
    better = outcome > 0 if condition.endswith("win") else outcome == 0
    return better == (go == condition.startswith("go"))


def exports(groups: Sequence[Group]) -> dict[str, pd.DataFrame]:
    """One file for each task and session, since the layout has no column for them."""
    files: dict[str, pd.DataFrame] = {}
    for group in groups:
        name = re.sub("[^A-Za-z0-9]", "", group.task)[:40]
        name += f"_ses-{re.sub('[^A-Za-z0-9]', '', group.session)[:40]}" if group.session else ""
        # Windows does not tell upper case from lower.
        while f"hbayesdm_task-{name}.txt".lower() in map(str.lower, files):
            name += "x"
        files[f"hbayesdm_task-{name}.txt"] = pd.DataFrame([row for run in group.runs for row in _rows(run)])
    return files


def _rows(run: Run) -> Iterator[Row]:
    """Cues are numbered as in the package's own example."""
    for number, row in enumerate(with_outcome(run), 1):
        yield {
            "trialNum": number,
            "cue": CONDITIONS.index(row["condition"]) + 1,
            "keyPressed": row["go"],
            "success": row["correct"],
            "congruentOutcome": 1 if truthful(row["condition"], row["go"], row["outcome"]) else 2,
            "outcome": row["outcome"],
            "subjID": run.participant,
        }


def name_cues(path: Path, runs: Mapping[tuple[str, str, str], Sequence[Row]]) -> list[str]:
    """Give each row the condition that its cue's outcomes show, and say what was found."""
    cues = sorted({row["shape"] for rows in runs.values() for row in rows})
    if len(cues) > len(CONDITIONS):
        raise BadInput(
            f"{path} has {len(cues)} different cues, where hBayesDM has 4.",
            "Number them 1 to 4, or use the columns participant, condition, go and outcome.",
        )
    meanings = [dict(zip(cues, order, strict=True)) for order in permutations(CONDITIONS, len(cues))]
    support = {key: _support(path, rows, meanings) for key, rows in runs.items()}
    pooled = [sum(each) for each in zip(*support.values(), strict=True)]
    shared, differing = pooled.index(max(pooled)), []
    for key, own in support.items():
        chosen = own.index(max(own)) if max(own) - own[shared] > SHARED_LOG_ODDS else shared
        if chosen != shared:
            differing.append(key[0])
        for row in runs[key]:
            row["condition"] = meanings[chosen][row["shape"]]
    found = ", ".join(f"{cue} is {condition}" for cue, condition in meanings[shared].items())
    others = f" They mean something else for {', '.join(differing)}." if differing else ""
    return [f"The cues were read off their outcomes: {found}.{others}"]


def _support(path: Path, rows: Sequence[Row], meanings: Sequence[Mapping[str, str]]) -> list[float]:
    """Return the log-likelihood of a run's outcomes under each meaning of the cues."""
    scores: dict[tuple[str, str], float] = {}
    signs: dict[str, bool] = {}
    for row in rows:
        cue, outcome = row["shape"], row["outcome"]
        if outcome not in (-1, 0, 1):
            raise BadInput(f"{path}, line {row['line']}: outcome is {outcome:g}.", "Give 1, 0 or -1.")
        if outcome and signs.setdefault(cue, outcome > 0) != (outcome > 0):
            raise BadInput(
                f"{path}, line {row['line']}: cue {cue} both rewards and punishes {row['participant']}.",
                "Give each cue the outcomes 1 and 0, or 0 and -1.",
            )
        for condition in CONDITIONS:
            probability = TRUTHFUL if truthful(condition, row["go"], outcome) else 1 - TRUTHFUL
            if outcome and (outcome > 0) != condition.endswith("win"):
                probability = 1e-30
            scores[cue, condition] = scores.get((cue, condition), 0) + math.log(probability)
    return [sum(scores.get(pair, 0) for pair in meaning.items()) for meaning in meanings]
