"""The Go/No-Go layout of the hBayesDM package, whose cues are bare numbers that may mean anything."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from pathlib import Path

from cuelock.analysis.fitting.gonogo import answered
from cuelock.analysis.runs import Row, Run
from cuelock.errors import BadInput
from tasks.gonogo.settings import CONDITIONS

TRUTHFUL = 0.8
SHARED_LOG_ODDS = math.log(1000)
"""How strongly a participant's own outcomes must speak to overrule the meaning that the table shares."""


def truthful(condition: str, go: int, outcome: float) -> bool:
    """Whether the outcome was the usual one after this action."""
    better = outcome > 0 if condition.endswith("win") else outcome == 0
    return better == (go == condition.startswith("go"))


def hbayesdm_rows(run: Run) -> Iterator[Row]:
    """Cues are numbered as in the package's own example."""
    for number, row in enumerate(answered(run.rows), 1):
        yield {
            "trialNum": number,
            "cue": CONDITIONS.index(row["condition"]) + 1,
            "keyPressed": row["go"],
            "success": row["correct"],
            "congruentOutcome": 1 if truthful(row["condition"], row["go"], row["outcome"]) else 2,
            "outcome": row["outcome"],
            "subjID": run.participant,
        }


def name_cues(path: Path, runs: Mapping[tuple[str, str], Sequence[Row]]) -> list[str]:
    """Give each row the condition that its cue's outcomes show, and say what was found."""
    cues = sorted({row["shape"] for rows in runs.values() for row in rows})
    if len(cues) > len(CONDITIONS):
        raise BadInput(
            f"{path} has {len(cues)} different cues, where hBayesDM has 4. Number them 1 to 4, or use the "
            "columns participant, condition, go and outcome."
        )
    meanings = [dict(zip(cues, order, strict=True)) for order in permutations(CONDITIONS, len(cues))]
    support = {key: _support(path, rows, meanings) for key, rows in runs.items()}
    pooled = [sum(each) for each in zip(*support.values(), strict=True)]
    shared, differing = pooled.index(max(pooled)), []
    for key, own in support.items():
        chosen = own.index(max(own)) if max(own) - own[shared] > SHARED_LOG_ODDS else shared
        differing += [key[0]] * (chosen != shared)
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
            raise BadInput(f"{path}, line {row['line']}: outcome is {outcome:g}. hBayesDM's are 1, 0 or -1.")
        if outcome and signs.setdefault(cue, outcome > 0) != (outcome > 0):
            raise BadInput(
                f"{path}, line {row['line']}: cue {cue} both rewards and punishes {row['participant']}. "
                "A cue's outcomes are 1 and 0, or 0 and -1."
            )
        for condition in CONDITIONS:
            chance = TRUTHFUL if truthful(condition, row["go"], outcome) else 1 - TRUTHFUL
            if outcome and (outcome > 0) != condition.endswith("win"):
                chance = 1e-30
            scores[cue, condition] = scores.get((cue, condition), 0) + math.log(chance)
    return [sum(scores.get(pair, 0) for pair in meaning.items()) for meaning in meanings]
