"""The casino measures of one run."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from cuelock.analysis.measures.averages import mean, moving_average
from cuelock.analysis.runs import Row, Run

SMOOTHING = 15
PULLS = ("slot1", "slot2")
STAY_TABLES = ("casino", "machine", "machine_5_points")
CELLS = tuple(product(("good", "bad"), ("win", "loss")))


def better_machines(run: Run) -> dict[str, list[str]]:
    """Return each casino's machines that give the good result more often than its average machine."""
    sign, better = 1 if run.header["settings"]["good_points"] else -1, {}
    for side, odds in run.header["given"]["odds"].items():
        better[side] = [slot for slot in odds if sign * (odds[slot] - mean(odds.values())) > 1e-9]
    return better


def better_choices(run: Run, trace: Sequence[Row] | None = None) -> dict[str, list[float]]:
    """Score each trial's door and machines as the better ones or not: as chosen, or as a model predicts.

    The score is missing where no choice was made, or the protocol makes none better.
    """
    settings, machines = run.header["settings"], better_machines(run)
    casinos_differ = settings["better_casino_probability"] > settings["worse_casino_probability"]
    predicted = {row["trial"]: row for row in trace or ()}

    def share(row: Mapping[str, Any], stage: str, options: Sequence[str]) -> float:
        chosen = row["casino" if stage == "door" else stage]
        if chosen is None or not options:
            return math.nan
        if trace is None:
            return float(chosen in options)
        return float(sum(predicted[row["trial"]][f"{stage}_p_{option}"] for option in options))

    return {
        "better_casino": [share(row, "door", [row["better_casino"]] * casinos_differ) for row in run.rows],
        "better_machine": [
            mean(share(row, pull, machines.get(row["casino"], [])) for pull in PULLS) for row in run.rows
        ],
    }


def summary(run: Run) -> Row:
    return {
        "trials": sum(row["status"] == "complete" for row in run.rows),
        **{name: mean(scores) for name, scores in better_choices(run).items()},
        **{name: mean(row[name] for row in run.rows) for name in ("win", "door_rt", "slot1_rt", "slot2_rt")},
    }


def curves(run: Run, traces: Mapping[str, Sequence[Row]]) -> Iterator[Row]:
    if not run.rows:
        return
    series = better_choices(run)
    for model, trace in traces.items():
        series |= {f"{name}_{model}": scores for name, scores in better_choices(run, trace).items()}
    smooth = {name: moving_average(scores, SMOOTHING) for name, scores in series.items()}
    for n, row in enumerate(run.rows):
        yield {"trial": row["trial"]} | {name: values[n] for name, values in smooth.items()}


def stays(run: Run, traces: Mapping[str, Sequence[Row]]) -> Iterator[Row]:
    """Yield each cell of the three stay tables, as observed and as each model predicts it."""
    predicted = [{row["trial"]: row for row in trace} for trace in traces.values()]
    cells: dict[tuple[str, str, str], list[list[float]]] = defaultdict(list)
    following: Mapping[str, Any] | None = None
    next_visit: dict[str, Mapping[str, Any]] = {}
    for row in reversed([row for row in run.rows if row["status"] == "complete"]):
        casino, visit = row["casino"], next_visit.get(row["casino"])
        for pull in PULLS:
            cell, slot = (row[f"{pull}_result"], "win" if row["win"] else "loss"), row[pull]
            if following:
                chances = [model[following["trial"]][f"door_p_{casino}"] for model in predicted]
                cells["casino", *cell].append([following["casino"] == casino, *chances])
            if visit:
                chances = [sum(model[visit["trial"]][f"{n}_p_{slot}"] for n in PULLS) for model in predicted]
                cells["machine", *cell].append(again := [slot in (visit["slot1"], visit["slot2"]), *chances])
                if row["slot1_result"] != row["slot2_result"]:
                    cells["machine_5_points", *cell].append(again)
        following = next_visit[casino] = row
    names = ["p_stay", *(f"p_stay_{model}" for model in traces)]
    for table, (slot_result, casino_result) in product(STAY_TABLES, CELLS):
        seen = cells[table, slot_result, casino_result]
        yield {
            "table": table,
            "slot_result": slot_result,
            "casino_result": casino_result,
            "observations": len(seen),
            **{name: mean(each[n] for each in seen) for n, name in enumerate(names)},
        }
