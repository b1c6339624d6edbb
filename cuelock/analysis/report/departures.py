"""Where a protocol differs from its paper."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cuelock.analysis.runs import Run
from tasks.casino.settings import SIDES, SLOTS
from tasks.settings import ends, flatten

BREAK_S = (60, 90)
CASINO_SCREEN = {
    "diagonal_inch": ("screen's diagonal", 17, "inches"),
    "distance_cm": ("viewing distance", 70, "cm"),
}
UNUSED = {"monetary": ("women", "men"), "social": ("reward_cents", "punishment_cents")}
CASINO_PAPER = {
    **{"blocks": 4, "trials_per_block": 38, "machine_probabilities": [0.3, 0.4, 0.6, 0.7]},
    **{
        "better_casino_probability": 0.6,
        "worse_casino_probability": 0.4,
        "good_points": 5,
        "win_colour": "green",
    },
    **{"start_cents": 500, "win_cents": 10, "loss_cents": 10, "slot_penalty_cents": 1},
    **{"stimulus_deg": 6.0, "scene_deg": [13.9, 9.8], "timing.door_window": 3.0, "timing.door_delay": 1.0},
    **{"timing.points_delay": 1.0, "timing.outcome_delay": 3.0},
    **{f"keys.{name}": key for name, key in zip(SIDES + SLOTS, "fjfjcm", strict=True)},
}
REVERSED_PAPER = CASINO_PAPER | {"good_points": 0, "win_colour": "red"}
GONOGO_PAPER = {
    **{"trials_per_condition": 45, "misleading_probability": 0.2, "women": 18, "men": 18},
    **{"reward_cents": 25, "punishment_cents": 25, "hourly_cents": 1500, "timing.cue": 1.0},
    **{"timing.wait": [0.25, 2.0], "timing.target": 1.0, "timing.delay": 1.0, "timing.outcome": 2.0},
    "timing.iti": [1.0, 2.0],
}
# How a sentence begins for each setting that a paper states.
SUBJECTS = {
    "blocks": "the number of blocks was",
    "trials_per_block": "the number of trials in a block was",
    "trials_per_condition": "the number of trials with each shape was",
    "machine_probabilities": "the machines' probabilities were",
    "better_casino_probability": "the better casino's probability was",
    "worse_casino_probability": "the worse casino's probability was",
    "misleading_probability": "the probability of a misleading outcome was",
    "good_points": "the good number of points was",
    "win_colour": "the winning bar was",
    "women": "the number of female faces was",
    "men": "the number of male faces was",
    "start_cents": "the starting balance was",
    "win_cents": "a win was",
    "loss_cents": "a loss was",
    "slot_penalty_cents": "a missed machine cost",
    "reward_cents": "a reward was",
    "punishment_cents": "a punishment was",
    "hourly_cents": "the hourly pay was",
    "stimulus_deg": "stimuli spanned",
    "scene_deg": "the scene spanned",
    "timing.door_window": "the time to choose a door was",
    "timing.door_delay": "the wait for the machines was",
    "timing.points_delay": "the wait for the points was",
    "timing.outcome_delay": "the wait for the bar was",
    "timing.cue": "the shape lasted",
    "timing.wait": "fixation before the circle lasted",
    "timing.target": "the circle lasted",
    "timing.delay": "the blank before the outcome lasted",
    "timing.outcome": "the outcome lasted",
    "timing.iti": "fixation between trials lasted",
    **{f"keys.{side}": f"the key for the {side} door was" for side in SIDES},
    **{f"keys.{slot}": f"the key for the {slot.replace('_', ' ')} machine was" for slot in SLOTS},
}


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def money(settings: Mapping[str, Any], name: str) -> str:
    return f"{settings['currency']}{settings[f'{name}_cents'] / 100:.2f}"


def _with_unit(name: str, value: Any, currency: str) -> str:
    if name.endswith("_cents"):
        return money({"currency": currency, name: value}, name.removesuffix("_cents"))
    if name.endswith("_deg"):
        return f"{spell(value, '° × ')}°"
    if name.startswith("timing."):
        return f"{spell(value, '–')} s"
    return spell(value).upper() if name.startswith("keys.") else spell(value)


def spell(value: Any, between: str = ", ") -> str:
    if isinstance(value, list):
        return between.join(map(spell, value))
    return f"{value:g}" if isinstance(value, float) else str(value)


def has_breaks(settings: Mapping[str, Any]) -> bool:
    return bool(settings["break_every"] < 4 * settings["trials_per_condition"])


def mean_block_s(settings: Mapping[str, Any]) -> float:
    """Return the time between Go/No-Go breaks, counting the circle's whole window."""
    steps = ("cue", "wait", "target", "delay", "outcome", "iti")
    trials: int = min(settings["break_every"], 4 * settings["trials_per_condition"])
    return trials * sum(sum(ends(settings["timing"][step])) / 2 for step in steps)


def with_both_versions(runs: Sequence[Run], everyone: Sequence[Run]) -> list[Run]:
    did_other = {other.participant for other in everyone if other.version not in (None, runs[0].version)}
    return [run for run in runs if run.participant in did_other]


def departures(runs: Sequence[Run], everyone: Sequence[Run]) -> Iterator[str]:
    """`runs` share their settings."""
    run = runs[0]
    settings = run.header["settings"]
    if run.kind == "casino":
        paper = CASINO_PAPER if settings["good_points"] else REVERSED_PAPER
    else:
        paper = GONOGO_PAPER
    used = dict(flatten(settings))
    for name, stated in paper.items():
        if used.get(name, stated) != stated and name not in UNUSED.get(run.version or "", ()):
            ours, theirs = _with_unit(name, used[name], settings["currency"]), _with_unit(name, stated, "$")
            yield f"{SUBJECTS[name]} {ours} (paper: {theirs})"
    if run.kind == "casino":
        displays = [each.header["rig"]["display"] for each in runs if each.header["mode"] == "real"]
        for name, (subject, stated, unit) in CASINO_SCREEN.items():
            if others := sorted({display[name] for display in displays} - {stated}):
                yield f"the {subject} was {spell(others, ' or ')} {unit} (paper: {stated} {unit})"
        return
    if mean_block_s(settings) > BREAK_S[1] or (has_breaks(settings) and mean_block_s(settings) < BREAK_S[0]):
        yield f"breaks were about {mean_block_s(settings):.0f} s apart (paper: {spell([*BREAK_S], '–')} s)"
    if run.version == "social" and settings["faces"] in ("", "drawn"):
        yield "the faces were drawings (paper: NimStim photographs)"
    if alone := len(runs) - len(with_both_versions(runs, everyone)):
        yield f"{count(alone, 'participant')} did not do the other version (paper: everyone did both)"
