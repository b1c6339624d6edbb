"""The Go/No-Go measures and quality checks of one run."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

import pandas as pd

from cuelock import Flag, Group, Row, Run, stats
from tasks.gonogo.settings import CONDITIONS

INDICES = {
    "ri": "Reward Invigoration (ri)",
    "ps": "Punishment Suppression (ps)",
    "ppb": "Pavlovian Performance Bias (ppb)",
}
CONDITION_TITLES = dict(
    zip(CONDITIONS, ("Go to win", "No-go to win", "Go to avoid", "No-go to avoid"), strict=True)
)
# Words and weights, in the order of CONDITIONS. Conflict is no-go to win and go to avoid.
CONTRASTS = {
    "action": ("go − no-go", [0.5, -0.5, 0.5, -0.5]),
    "valence": ("win − avoid", [0.5, 0.5, -0.5, -0.5]),
    "conflict": ("no conflict − conflict", [0.5, -0.5, -0.5, 0.5]),
}
SMOOTHING = 5
# Rules of thumb, as shares of the trials.
MOST_EARLY, MOST_ALIKE = 0.1, 0.95
TRIAL_COLUMNS = ("trial", "condition", "shape", "go", "rt", "correct", "outcome", "fast_response")


def version(run: Run) -> str | None:
    """Return "social" or "monetary". An imported table says which only through its `task`."""
    named = run.settings.get("version") or run.task.lower().removeprefix("gonogo")
    return named if named in ("social", "monetary") else None


def with_outcome(run: Run) -> list[Row]:
    """Return the trials that reached their outcome. Only there is the response known."""
    return [row for row in run.rows if row["outcome"] is not None]


def summary(run: Run) -> Row:
    trials = with_outcome(run)
    ri = stats.mean(row["condition"].endswith("win") for row in trials if row["go"])
    ps = stats.mean(row["condition"].endswith("avoid") for row in trials if not row["go"])
    return {
        "ri": ri,
        "ps": ps,
        "ppb": (ri + ps) / 2,
        "trials": len(trials),
        "accuracy": stats.mean(row["correct"] for row in trials),
        "go_rt": stats.mean(row["rt"] for row in trials),
        "win_rt": stats.mean(row["rt"] for row in trials if row["condition"].endswith("win")),
        "avoid_rt": stats.mean(row["rt"] for row in trials if row["condition"].endswith("avoid")),
    }


def by_condition(run: Run) -> Iterator[Row]:
    for condition in CONDITIONS:
        trials = [row for row in with_outcome(run) if row["condition"] == condition]
        yield {
            "condition": condition,
            "trials": len(trials),
            "accuracy": stats.mean(row["correct"] for row in trials),
            "p_go": stats.mean(row["go"] for row in trials),
            "go_rt": stats.mean(row["rt"] for row in trials),
        }


def conditions_of(group: Group, measure: str) -> pd.DataFrame:
    """Return a column of `by_condition` as a frame of participants by conditions."""
    wide = group["gonogo_conditions"].pivot(index="participant", columns="condition", values=measure)
    return wide[list(CONDITIONS)]


def curves(run: Run) -> Iterator[Row]:
    """Yield P(go) by how often the cue had been shown, as observed and as each model predicts it."""
    trials, met = with_outcome(run), Counter[str]()
    series = {"p_go": [row["go"] for row in trials]}
    for model, prediction in run.predictions.items():
        p_go = {row["trial"]: row["p_go"] for row in prediction}
        series[f"p_go_{model}"] = [p_go[row["trial"]] for row in trials]
    # A table from elsewhere may have several cues for one condition, each learnt from the start.
    places: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for place, row in enumerate(trials):
        met[row["shape"]] += 1
        places[row["condition"]][met[row["shape"]]].append(place)
    for condition in filter(places.__contains__, CONDITIONS):
        exposures = sorted(places[condition].items())
        means = {
            name: [stats.mean(values[n] for n in at) for _, at in exposures]
            for name, values in series.items()
        }
        for (exposure, _), smooth in zip(exposures, stats.moving_average(means, SMOOTHING), strict=True):
            yield {"condition": condition, "exposure": exposure} | smooth


def tables(run: Run) -> Mapping[str, Iterable[Row]]:
    trials = [{name: row[name] for name in TRIAL_COLUMNS} for row in with_outcome(run)]
    if eeg := run.covariates.get("eeg"):
        trials = [row | {"eeg": eeg.get(row["trial"])} for row in trials]
    return {"gonogo_curves": curves(run), "gonogo_conditions": by_condition(run), "gonogo_trials": trials}


def quality(run: Run) -> Row:
    trials = with_outcome(run)
    go = sum(row["go"] for row in trials)
    row = {
        "same_response": max(go, len(trials) - go) / len(trials) if trials else math.nan,
        "chance_p": stats.above_chance([row["correct"] for row in trials], 0.5),
    }
    if run.header:
        row |= {f"{name}es": sum(each[name] for each in run.rows) for name in ("early_press", "late_press")}
    return row


def flags(run: Run) -> Iterator[Flag]:
    row, go = run.quality, [trial["go"] for trial in with_outcome(run)]
    if run.header:
        # Someone who presses at the shape may mean to go, but is scored as no-go.
        rule = f"over {MOST_EARLY:.0%} of trials, and more than one, had a press before the circle"
        yield Flag("many early presses", rule, row["early_presses"] > max(1, MOST_EARLY * len(run.rows)))
    alike = len(go) >= stats.FEWEST_CHOICES and row["same_response"] >= MOST_ALIKE
    yield Flag("always pressed", f"{MOST_ALIKE:.0%} of the responses were go", alike and stats.mean(go) > 0.5)
    yield Flag(
        "hardly pressed", f"{MOST_ALIKE:.0%} of the responses were no-go", alike and stats.mean(go) < 0.5
    )
    rule = "accuracy was not above chance (one-sided binomial test)"
    yield Flag("chance performance", rule, row["chance_p"] >= stats.LEVEL)
