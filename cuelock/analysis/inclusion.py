"""Which runs enter the group's results, and which are pooled with which."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from cuelock.analysis.runs import Run
from cuelock.analysis.settings import Inclusion
from cuelock.data.locations import file_name
from tasks.settings import flatten

# These change nothing in a trial, so runs that differ only in them are pooled.
NOT_DESIGN = (
    *("keys.", "wording.", "faces.", "currency.", "hourly_cents.", "start_cents.", "practice_trials."),
    *(
        "practice_rounds.",
        "practice_criterion.",
        "language.",
        "cue_pictures.",
        "max_silent_trials.",
        "timing.unattended_rest.",
        "timing.goodbye.",
    ),
)


def unmet_rule(run: Run, rules: Inclusion) -> str | None:
    """Return why a run is left out of the group's results, or None if it is included."""
    complete = [row for row in run.rows if row["status"] == "complete"]
    if not complete or len(complete) < rules.min_trial_share * run.planned:
        return f"only {len(complete)} of the {run.planned} planned trials are complete"
    if not rules.each_response:
        return None
    for column, responses in run.analysis.responses.items():
        given = {row[column] for row in complete}
        if absent := [name for value, name in responses.items() if value not in given]:
            return f"it has no {absent[0]} response"
    if run.header.get("asks") and all(row["response_time"] is None for row in run.rows):
        return "it has no response"
    return None


def describe_rules(rules: Inclusion) -> str:
    responses = ", and each of the task's responses occurred" if rules.each_response else ""
    return (
        f"A run entered the group's results if at least {rules.min_trial_share:.0%} of its planned trials "
        f"were complete{responses}."
    )


def _design(run: Run) -> dict[str, Any]:
    design = {name: value for name, value in flatten(run.settings) if not f"{name}.".startswith(NOT_DESIGN)}
    if faces := run.header.get("materials", {}).get("faces"):
        design["faces"] = "drawings" if any("drawn" in face for face in faces.values()) else "photographs"
    return design | {"task": file_name(run.header.get("task", ""))}


def separate_designs(runs: Sequence[Run]) -> list[str]:
    """Give the runs of each further design under one label a `task` of their own. Return a note on each."""
    designs: dict[str, dict[str, list[Run]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        designs[run.task][json.dumps(_design(run), sort_keys=True)].append(run)
    notes = []
    for label, groups in designs.items():
        usual, *others = sorted(groups.values(), key=_size, reverse=True)
        for number, group in enumerate(others, 2):
            # No label has a hyphen, so this name is free.
            name, own, theirs = f"{label}-{number}", _design(group[0]), _design(usual[0])
            for run in group:
                run.task = name
            differing = (
                ["task"] if own["task"] != theirs["task"] else [k for k in own if own[k] != theirs.get(k)]
            )
            differences = "; ".join(f"{key} is {own[key]}, not {theirs.get(key)}" for key in differing)
            notes.append(
                f"The {label} runs of {', '.join(dict.fromkeys(run.participant for run in group))} have "
                f"another design ({differences}), so they are analysed apart, as {name}."
            )
    return notes


def _size(group: Sequence[Run]) -> tuple[int, int]:
    return sum(not run.left_out for run in group), sum(len(run.rows) for run in group)


def mixed_screen_delays(runs: Sequence[Run]) -> Iterator[str]:
    """Yield a note if the screen's delay was added to the EEG's onsets in only some of the runs."""
    with_eeg = [run for run in runs if not run.left_out and (run.erp or run.band_power)]
    without = [run for run in with_eeg if not run.header["applied_timing_tests"]]
    if 0 < len(without) < len(with_eeg):
        yield (
            f"The screen's delay was added to the EEG's onsets in {len(with_eeg) - len(without)} of "
            f"{len(with_eeg)} runs, so the others are shifted against them: "
            f"{', '.join(dict.fromkeys(run.participant for run in without))}. If they had the same monitor, "
            "align those recordings again with --rig rig.toml."
        )
