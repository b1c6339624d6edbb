"""The casino's measures and quality checks of one run."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from cuelock import Flag, Row, Run, stats
from tasks.casino.models import PULLS

SMOOTHING = 15
# Rules of thumb: one key for nearly all choices, and this many timeouts before their pattern counts.
MOST_WITH_ONE_KEY, FEWEST_TIMEOUTS = 0.95, 5
STAY_TABLES = ("casino", "machine", "machine_5_points")
OUTCOME_PAIRS = tuple(product(("good", "bad"), ("win", "loss")))


def better_machines(run: Run) -> dict[str, list[str]]:
    """Return each casino's machines that give the good result more often than its average machine."""
    sign, better = 1 if run.settings["good_points"] else -1, {}
    for side, odds in run.header["given"]["odds"].items():
        better[side] = [slot for slot in odds if sign * (odds[slot] - stats.mean(odds.values())) > 1e-9]
    return better


def better_choices(run: Run, prediction: Sequence[Row] | None = None) -> dict[str, list[float]]:
    """Score each trial's door and machines as the better ones or not: as chosen, or as a model predicts.

    The score is missing where no choice was made, or the protocol makes none better.
    """
    settings, machines = run.settings, better_machines(run)
    casinos_differ = settings["better_casino_probability"] > settings["worse_casino_probability"]
    predicted = {row["trial"]: row for row in prediction or ()}

    def share(row: Mapping[str, Any], choice: str, options: Sequence[str]) -> float:
        chosen = row["casino" if choice == "door" else choice]
        if chosen is None or not options:
            return math.nan
        if prediction is None:
            return float(chosen in options)
        return float(sum(predicted[row["trial"]].get(f"{choice}_p_{option}", 0) for option in options))

    return {
        "better_casino": [
            share(row, "door", [row["better_casino"]] if casinos_differ else []) for row in run.rows
        ],
        "better_machine": [
            stats.mean(share(row, pull, machines.get(row["casino"], [])) for pull in PULLS)
            for row in run.rows
        ],
    }


def summary(run: Run) -> Row:
    return {
        "trials": sum(row["status"] == "complete" for row in run.rows),
        **{name: stats.mean(scores) for name, scores in better_choices(run).items()},
        **{
            name: stats.mean(row[name] for row in run.rows)
            for name in ("win", "door_rt", "slot1_rt", "slot2_rt")
        },
    }


def curves(run: Run) -> Iterator[Row]:
    if not run.rows:
        return
    series = better_choices(run)
    for model, prediction in run.predictions.items():
        series |= {f"{name}_{model}": scores for name, scores in better_choices(run, prediction).items()}
    for row, smooth in zip(run.rows, stats.moving_average(series, SMOOTHING), strict=True):
        yield {"trial": row["trial"]} | smooth


def stays(run: Run) -> Iterator[Row]:
    """Yield each cell of the three stay tables, as observed and as each model predicts it."""
    predicted = [{row["trial"]: row for row in prediction} for prediction in run.predictions.values()]
    cells: dict[tuple[str, str, str], list[list[float]]] = defaultdict(list)
    following: Mapping[str, Any] | None = None
    next_visit: dict[str, Mapping[str, Any]] = {}
    for row in reversed([row for row in run.rows if row["status"] == "complete"]):
        casino, visit = row["casino"], next_visit.get(row["casino"])
        for pull in PULLS:
            cell, slot = (row[f"{pull}_result"], "win" if row["win"] else "loss"), row[pull]
            if following:
                probabilities = [model[following["trial"]][f"door_p_{casino}"] for model in predicted]
                cells["casino", *cell].append([following["casino"] == casino, *probabilities])
            if visit:
                probabilities = [
                    sum(model[visit["trial"]].get(f"{n}_p_{slot}", 0) for n in PULLS) for model in predicted
                ]
                cells["machine", *cell].append(
                    again := [slot in (visit["slot1"], visit["slot2"]), *probabilities]
                )
                if row["slot1_result"] != row["slot2_result"]:
                    cells["machine_5_points", *cell].append(again)
        following = next_visit[casino] = row
    names = ["p_stay", *(f"p_stay_{model}" for model in run.predictions)]
    for table, (slot_result, casino_result) in product(STAY_TABLES, OUTCOME_PAIRS):
        seen = cells[table, slot_result, casino_result]
        yield {
            "table": table,
            "slot_result": slot_result,
            "casino_result": casino_result,
            "observations": len(seen),
            **{name: stats.mean(each[n] for each in seen) for n, name in enumerate(names)},
        }


def quality(run: Run) -> Row:
    better = better_machines(run)
    # Not the second pull: it cannot repeat the first.
    keys = Counter(
        run.settings["keys"][row[name]] for row in run.rows for name in ("casino", "slot1") if row[name]
    )
    machines = [
        row[pull] in better[row["casino"]]
        for row in run.rows
        for pull in PULLS
        if row[pull] and better[row["casino"]]
    ]
    doors = [score == 1 for score in better_choices(run)["better_casino"] if not math.isnan(score)]
    # Having learnt either is enough, so the smaller p counts, with Bonferroni's correction.
    tests = (stats.above_chance(machines, len(better["left"]) / 4), stats.above_chance(doors, 0.5))
    p_values = [p for p in tests if not math.isnan(p)]
    timeouts = Counter(row["slot1_result"] for row in run.rows if row["status"] == "slot_timeout")
    return {
        "same_response": max(keys.values()) / keys.total() if keys else math.nan,
        "chance_p": min(1, len(p_values) * min(p_values)) if p_values else math.nan,
        "door_timeouts": sum(row["status"] == "door_timeout" for row in run.rows),
        "slot1_timeouts": timeouts[None],
        "timeouts_after_good": timeouts["good"],
        "timeouts_after_bad": timeouts["bad"],
    }


def flags(run: Run) -> Iterator[Flag]:
    row = run.quality
    choices = sum(bool(trial[name]) for trial in run.rows for name in ("casino", "slot1"))
    yield Flag(
        "one key",
        f"one key made {MOST_WITH_ONE_KEY:.0%} of the door choices and first pulls",
        choices >= stats.FEWEST_CHOICES and row["same_response"] >= MOST_WITH_ONE_KEY,
    )
    yield Flag(
        "frequent timeouts after a bad first outcome",
        f"there were at least {FEWEST_TIMEOUTS}, and three times as many as after a good one",
        row["timeouts_after_bad"] >= max(FEWEST_TIMEOUTS, 3 * row["timeouts_after_good"]),
    )
    yield Flag(
        "chance performance",
        "neither the better casino nor the better machines were chosen above chance (one-sided binomial "
        "tests)",
        row["chance_p"] >= stats.LEVEL,
    )
