"""The Go/No-Go measures of one run."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from cuelock.analysis.fitting.gonogo import answered
from cuelock.analysis.measures.averages import mean, moving_average
from cuelock.analysis.runs import Row, Run
from tasks.gonogo.settings import CONDITIONS

SMOOTHING = 5


def summary(run: Run) -> Row:
    trials = answered(run.rows)
    ri = mean(row["condition"].endswith("win") for row in trials if row["go"])
    ps = mean(row["condition"].endswith("avoid") for row in trials if not row["go"])
    return {
        "ri": ri,
        "ps": ps,
        "ppb": (ri + ps) / 2,
        "trials": len(trials),
        "accuracy": mean(row["correct"] for row in trials),
        "go_rt": mean(row["rt"] for row in trials),
        "win_rt": mean(row["rt"] for row in trials if row["condition"].endswith("win")),
        "avoid_rt": mean(row["rt"] for row in trials if row["condition"].endswith("avoid")),
    }


def by_condition(run: Run) -> Iterator[Row]:
    for condition in CONDITIONS:
        trials = [row for row in answered(run.rows) if row["condition"] == condition]
        yield {
            "condition": condition,
            "trials": len(trials),
            "accuracy": mean(row["correct"] for row in trials),
            "p_go": mean(row["go"] for row in trials),
            "go_rt": mean(row["rt"] for row in trials),
        }


def curves(run: Run, traces: Mapping[str, Sequence[Row]]) -> Iterator[Row]:
    """Yield P(go) by how often the cue had been answered, as observed and as each model predicts it."""
    trials, met = answered(run.rows), Counter[str]()
    series = {"p_go": [row["go"] for row in trials]}
    for model, trace in traces.items():
        p_go = {row["trial"]: row["p_go"] for row in trace}
        series[f"p_go_{model}"] = [p_go[row["trial"]] for row in trials]
    # A table from elsewhere may have several cues for one condition, each learnt from the start.
    places: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for place, row in enumerate(trials):
        met[row["shape"]] += 1
        places[row["condition"]][met[row["shape"]]].append(place)
    for condition in filter(places.__contains__, CONDITIONS):
        exposures = sorted(places[condition].items())
        smooth = {
            name: moving_average([mean(values[n] for n in at) for _, at in exposures], SMOOTHING)
            for name, values in series.items()
        }
        for n, (exposure, _) in enumerate(exposures):
            yield {"condition": condition, "exposure": exposure} | {name: smooth[name][n] for name in smooth}
