"""The casino paper's values, and the methods text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from cuelock import Finding, Group, Run, findings, phrases
from tasks.casino.models import PULLS
from tasks.casino.settings import SIDES, SLOTS

KEYS = dict(zip(SIDES + SLOTS, "fjfjcm", strict=True))
EXPERIMENT_1: dict[str, tuple[str, Any]] = {
    "blocks": ("the number of blocks was", 4),
    "trials_per_block": ("the number of trials in a block was", 38),
    "machine_probabilities": ("the machines' probabilities were", [0.3, 0.4, 0.6, 0.7]),
    "better_casino_probability": ("the better casino's probability was", 0.6),
    "worse_casino_probability": ("the worse casino's probability was", 0.4),
    "win_colour": ("the winning bar was", "green"),
    "start_cents": ("the starting balance was", 500),
    "win_cents": ("a win was", 10),
    "loss_cents": ("a loss was", 10),
    "slot_penalty_cents": ("a timeout at a machine cost", 1),
    "stimulus_deg": ("stimuli spanned", 6.0),
    "scene_deg": ("the scene spanned", [13.9, 9.8]),
    "timing.door_window": ("the time to choose a door was", 3.0),
    "timing.door_delay": ("the wait for the machines was", 1.0),
    "timing.points_delay": ("the wait for the points was", 1.0),
    "timing.outcome_delay": ("the wait for the bar was", 3.0),
    **{f"keys.{side}": (f"the key for the {side} door was", KEYS[side]) for side in SIDES},
    **{
        f"keys.{slot}": (f"the key for the {slot.replace('_', ' ')} machine was", KEYS[slot])
        for slot in SLOTS
    },
}
EXPERIMENT_2 = EXPERIMENT_1 | {"win_colour": ("the winning bar was", "red")}
SCREEN = {"diagonal_inch": ("screen's diagonal", 17, "inches"), "distance_cm": ("viewing distance", 70, "cm")}
ANALYSIS = (
    "Casino stay probabilities used complete trials, with each pull as one observation, and were tested by "
    "2 × 2 within-subject ANOVAs; machine stays were also tested on 5-point trials alone, which the paper "
    "does not do. A flat and a hierarchical actor-critic were fitted, with values starting at 0, money as "
    "±1, points as 1 or 0, and one machine state for each casino. Only the ratio of β to τ can be "
    "estimated; AIC keeps the paper's 3 and 6 parameters."
)
# For each effect: its words, the result of the paper's Experiment 1, and that result's sign.
RESULTS = {
    "stay/casino/casino_result": ("Casino stays follow the casino's outcome", "Found", 1),
    "stay/casino/slot_result": ("Casino stays follow the points", "Not found", 0),
    "stay/machine/slot_result": ("Machine stays follow the points", "Found", 1),
    "stay/machine_5_points/casino_result": (
        "Machine stays follow the casino's outcome (5-point trials)",
        "Not found, in all trials",
        0,
    ),
    "erp/rewp/slots": ("Reward positivity at the machines, bad − good (µV)", "−4.23 (SD 2.85)", -1),
    "erp/rewp/casino": ("Reward positivity at the casino's outcome (µV)", "−0.34 (SD 2.15)", 0),
    "erp/rewp/after_good_bad": (
        "At the second machine, after a good − after a bad first (µV)",
        "−3.07 (SD 3.90)",
        -1,
    ),
    "erp/p3/predictability": ("P3, unpredictable − predictable outcome (µV)", "Positive, F(1, 23) = 77.5", 1),
}


def main_results(group: Group, tables: Mapping[str, Any]) -> Iterator[Finding]:
    """The reversed casino has the same predictions, and is not set beside Experiment 1's numbers."""
    meaning = "The hierarchical model is better than the flat one"
    found = [*findings.better_model(tables, "hierarchical", "flat", meaning, "888 AIC in 24 people, 37 each")]
    found += [each for name, result in RESULTS.items() for each in findings.effect(tables, name, *result)]
    for finding in found:
        yield finding if group.runs[0].settings["good_points"] else replace(finding, paper="")


def methods(runs: Sequence[Run]) -> Iterator[str]:
    settings = runs[0].settings
    own, best = phrases.settings_text(settings), 2 * settings["good_points"]
    left = sum(run.header["given"]["better_casino"] == "left" for run in runs)
    yield (
        f"It had {phrases.count(settings['blocks'], 'block')} of "
        f"{phrases.count(settings['trials_per_block'], 'trial')}. After {own['timing.iti']} of fixation, "
        f"participants chose one of two doors within {own['timing.door_window']}, and "
        f"{own['timing.door_delay']} later played two of that casino's four machines in turn, each within "
        f"{own['timing.slot_window']}. Each showed 0 or 5 points {own['timing.points_delay']} after the "
        f"response, with probabilities of {own['machine_probabilities']} for 5 points; the second choice "
        f"began {own['timing.points']} after the first points. A bar then showed the casino's result for "
        f"{own['timing.outcome']}, {own['timing.outcome_delay']} after the second response: "
        f"{own['win_colour']} for a win of {own['win_cents']}, and otherwise a loss of {own['loss_cents']}, "
        f"from a start of {own['start_cents']}. A total of {best} points always won and {10 - best} always "
        f"lost; 5 won with probability {own['better_casino_probability']} in the better casino (on the left "
        f"for {left} of {len(runs)}) and {own['worse_casino_probability']} in the other. Outcomes came from "
        f"{phrases.outcome_draws(settings)}. A timeout cost {own['door_penalty_cents']} at the doors and "
        f"{own['slot_penalty_cents']} at a machine, and ended the trial. Stimuli spanned "
        f"{own['stimulus_deg']} in a scene of {own['scene_deg']}."
    )
    machines = "had equal luminance (in sRGB)" if settings["match_luminance"] else "differed in luminance"
    when = "in each rest and " if settings["blocks"] > 1 else ""
    yield (
        f"The four machines of a casino {machines}, and the bar's three colours had equal luminance. The "
        f"balance was shown {when}at the end."
    )
    if any(run.quality["attended"] for run in runs):
        yield (
            "Participants were told the amounts, the time limits and their cost, which totals always won and "
            "lost, and that the chance after 5 points depended on the casino. They were asked to find the "
            "better casino and the best machines, and were told no probabilities."
        )
    trials = [(run.header["given"], row) for run in runs for row in run.rows]
    for name, better in (("better", True), ("worse", False)):
        wins = [
            row["win"]
            for given, row in trials
            if row["predictable"] == 0 and (row["casino"] == given["better_casino"]) == better
        ]
        what = f"wins after 5 points in the {name} casino"
        yield from phrases.observed_share(what, wins, settings[f"{name}_casino_probability"])
    pulls = [
        (given["odds"][row["casino"]][row[pull]], row[f"{pull}_points"] > 0)
        for given, row in trials
        for pull in PULLS
        if row[f"{pull}_points"] is not None
    ]
    for odds in sorted({*settings["machine_probabilities"]}):
        paid = [points for each, points in pulls if each == odds]
        yield from phrases.observed_share(f"5 points from the {odds:g} machines", paid, odds)


def departures(runs: Sequence[Run]) -> Iterator[str]:
    displays = [run.header["rig"]["display"] for run in runs if run.header["mode"] == "real"]
    for name, (subject, stated, unit) in SCREEN.items():
        if others := sorted({display[name] for display in displays} - {stated}):
            yield f"the {subject} was {phrases.spell(others, ' or ')} {unit} (paper: {stated} {unit})"
