"""Whether a run's data can be trusted: its timing, its markers, and whether the task was really done."""

import math
from collections import Counter

from scipy.special import bdtrc

from cuelock.analysis.fitting.gonogo import answered
from cuelock.analysis.measures.casino import PULLS, better_choices, better_machines
from cuelock.analysis.measures.statistics import LEVEL
from cuelock.analysis.runs import Row, Run

FEWEST_TO_JUDGE = 20
MOST_LATE, MOST_MISSED, MOST_EARLY, MOST_ALIKE = 0.05, 0.1, 0.1, 0.95
FEWEST_WAITS = 5


def quality(run: Run) -> Row:
    statuses = Counter(row["status"] for row in run.rows)
    row: Row = {
        "trials": len(run.rows),
        "complete": statuses["complete"],
        "missed": len(run.rows) - statuses["complete"] - statuses["interrupted"],
        "interrupted": statuses["interrupted"],
        **run.counts,
    }
    if run.header:
        row["late_trials"] = sum(trial["late_frames"] > 0 for trial in run.rows)
    raised = {
        "unfinished": row.get("finished") == 0,
        "late frames": row.get("late_trials", 0) > MOST_LATE * row["trials"],
        "lost markers": row.get("markers_lost", 0) > 0,
        "many misses": row["missed"] > max(1, MOST_MISSED * row["trials"]),
    }
    if judge := {"casino": _casino, "gonogo": _gonogo}.get(run.kind):
        own, flags = judge(run)
        row |= own
        raised |= flags | {"chance performance": row["chance_p"] >= LEVEL}
    return {"problems": ", ".join(name for name in raised if raised[name]) or None} | row


def _above_chance(hits: list[bool], chance: float) -> float:
    """Return the one-sided binomial p, which is missing for too few choices."""
    return float(bdtrc(sum(hits) - 1, len(hits), chance)) if len(hits) >= FEWEST_TO_JUDGE else math.nan


def _gonogo(run: Run) -> tuple[Row, dict[str, bool]]:
    trials = answered(run.rows)
    presses, enough = sum(row["go"] for row in trials), len(trials) >= FEWEST_TO_JUDGE
    row: Row = {
        "same_response": max(presses, len(trials) - presses) / len(trials) if trials else math.nan,
        "chance_p": _above_chance([row["correct"] for row in trials], 0.5),
    }
    if run.header:
        row |= {f"{name}es": sum(each[name] for each in run.rows) for name in ("early_press", "late_press")}
    alike = enough and row["same_response"] >= MOST_ALIKE
    return row, {
        # A press at the shape is no answer, so someone who means to go is scored as no-go.
        "many early presses": row.get("early_presses", 0) > max(1, MOST_EARLY * len(run.rows)),
        "always pressed" if 2 * presses > len(trials) else "hardly pressed": alike,
    }


def _casino(run: Run) -> tuple[Row, dict[str, bool]]:
    keys, better = run.header["settings"]["keys"], better_machines(run)
    # Not the second pull: it cannot repeat the first.
    pressed = Counter(keys[row[name]] for row in run.rows for name in ("casino", "slot1") if row[name])
    hits = [
        row[pull] in better[row["casino"]]
        for row in run.rows
        for pull in PULLS
        if row[pull] and better[row["casino"]]
    ]
    doors = [score == 1 for score in better_choices(run)["better_casino"] if not math.isnan(score)]
    # Having learnt either is enough, and two tries at it double the p.
    tries = [
        p
        for p in (_above_chance(hits, len(better["left"]) / 4), _above_chance(doors, 0.5))
        if not math.isnan(p)
    ]
    waits = Counter(row["slot1_result"] for row in run.rows if row["status"] == "slot_timeout")
    row: Row = {
        "same_response": max(pressed.values()) / pressed.total() if pressed else math.nan,
        "chance_p": min(1, len(tries) * min(tries)) if tries else math.nan,
        "door_timeouts": sum(row["status"] == "door_timeout" for row in run.rows),
        "slot1_timeouts": waits[None],
        "timeouts_after_good": waits["good"],
        "timeouts_after_bad": waits["bad"],
    }
    return row, {
        "one key": pressed.total() >= FEWEST_TO_JUDGE and row["same_response"] >= MOST_ALIKE,
        "waits out bad starts": waits["bad"] >= max(FEWEST_WAITS, 3 * waits["good"]),
    }
