"""The methods text, written from the protocols and rigs that the journals record."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from cuelock import __version__
from cuelock.analysis.inclusion import describe_rules
from cuelock.analysis.measures.casino import PULLS
from cuelock.analysis.report.apparatus import apparatus
from cuelock.analysis.report.departures import (
    count,
    departures,
    has_breaks,
    mean_block_s,
    money,
    spell,
    with_both_versions,
)
from cuelock.analysis.runs import Run
from cuelock.analysis.settings import Inclusion
from tasks.traits import BIAS, GAIN, RATE

Settings = Mapping[str, Any]


def methods(every: Sequence[Run], excluded: int, rules: Inclusion) -> list[str]:
    """Runs that differ in any setting are described apart."""
    runs = [run for run in every if not run.left_out]
    people = count(len({run.participant for run in runs}), "participant")
    opening = f"Data from {people} were analysed" + (f", after excluding {excluded}." if excluded else ".")
    opening += (
        f" {describe_rules(rules)} This left out {len(every) - len(runs)} of {count(len(every), 'run')}."
    )
    if not runs:
        return [opening]
    if not runs[0].header:
        unknown = (
            "They came as a table, so their protocol and rig, and any departure in those, are not known."
        )
        return [f"{opening} {unknown}", _analysis(runs)]
    protocols = _alike(sorted(runs, key=lambda run: run.task), lambda run: [run.task, run.header["settings"]])
    return [f"{opening} {apparatus(runs)}", *(_protocol(own, runs) for own in protocols), _analysis(runs)]


def _alike(runs: Sequence[Run], by: Callable[[Run], Any]) -> list[list[Run]]:
    groups: dict[str, list[Run]] = {}
    for run in runs:
        groups.setdefault(json.dumps(by(run), sort_keys=True), []).append(run)
    return list(groups.values())


def _protocol(runs: Sequence[Run], everyone: Sequence[Run]) -> str:
    run, people = runs[0], count(len(runs), "participant")
    if run.kind == "other":
        return f"The lab's own task {run.task} ({count(run.header['trials'], 'trial')}) was done by {people}."
    name = (
        "The casino task (Shahnazian, Shulver & Holroyd, 2018"
        if run.kind == "casino"
        else f"The {run.version} Go/No-Go task (Thompson & Westwater"
    )
    parts = [f"{name}; label {run.task}) was done by {people}."]
    parts += (_casino if run.kind == "casino" else _gonogo)(run.header["settings"], runs)
    if dealt := "; ".join(_dealt(runs)):
        parts.append(f"As really dealt, {dealt}.")
    if run.version and (both := with_both_versions(runs, everyone)):
        first = sum(each.header["kept"].get("gonogo_order") == f"{run.version}_first" for each in both)
        parts.append(f"This version came first for {first} of the {len(both)} who did both.")
    if attended := sum(each.counts["attended"] for each in runs):
        practice = count(run.header["settings"]["practice_trials"], "practice trial")
        whom = "" if attended == len(runs) else f" for {attended} of them"
        parts.append(f"Instructions, {practice} and questions on the instructions preceded the task{whom}.")
    if unfinished := sum(not each.counts["finished"] for each in runs):
        parts.append(f"{count(unfinished, 'run')} ended early; the trials played were kept.")
    if found := list(departures(runs, everyone)):
        return " ".join([*parts, f"Departures from the paper: {'; '.join(found)}."])
    return " ".join([*parts, "No setting departs from a value that the paper states."])


def _draws(settings: Settings) -> str:
    if settings["outcomes"] == "independent":
        return "independent draws"
    size = f"of {settings['deck_size']}" if settings["deck_size"] else "as long as the run"
    return f"shuffled decks {size}"


def _casino(own: Settings, runs: Sequence[Run]) -> Iterator[str]:
    time = {name: f"{spell(span, '–')} s" for name, span in own["timing"].items()}
    left = sum(run.header["given"]["better_casino"] == "left" for run in runs)
    best = 2 * own["good_points"]
    yield (
        f"It had {count(own['blocks'], 'block')} of {count(own['trials_per_block'], 'trial')}. After "
        f"{time['iti']} of fixation, participants chose one of two doors within {time['door_window']}, and "
        f"{time['door_delay']} later played two of that casino's four machines in turn, each within "
        f"{time['slot_window']}. Each showed 0 or 5 points {time['points_delay']} after the press, with "
        f"probabilities of {spell(own['machine_probabilities'])} for 5 points; the second choice opened "
        f"{time['points']} after the first points. A bar then showed the casino's result for "
        f"{time['outcome']}, {time['outcome_delay']} after the second press: {own['win_colour']} for a win "
        f"of {money(own, 'win')}, and otherwise a loss of {money(own, 'loss')}, from a start of "
        f"{money(own, 'start')}."
    )
    yield (
        f"A total of {best} points always won and {10 - best} always lost; 5 won with probability "
        f"{own['better_casino_probability']:g} in the better casino (on the left for {left} of {len(runs)}) "
        f"and {own['worse_casino_probability']:g} in the other. Outcomes came from {_draws(own)}. A missed "
        f"door cost {money(own, 'door_penalty')} and a missed machine {money(own, 'slot_penalty')}; "
        f"either ended the trial. Stimuli spanned {own['stimulus_deg']:g}° in a scene of "
        f"{spell(own['scene_deg'], '° × ')}°."
    )


def _as_dealt(what: str, happened: Sequence[bool], probability: float) -> Iterator[str]:
    """Chance, a short deck or an unfinished one can each deal another share than the protocol's."""
    if happened and (share := f"{sum(happened) / len(happened):.0%}") != f"{probability:.0%}":
        yield f"{what} in {share} of cases ({sum(happened)} of {len(happened)})"


def _dealt(runs: Sequence[Run]) -> Iterator[str]:
    own = runs[0].header["settings"]
    if runs[0].kind == "gonogo":
        reliable = [
            not row["misleading"] for run in runs for row in run.rows if row["misleading"] is not None
        ]
        rule = "the correct action brought the better outcome, or the wrong one the worse,"
        yield from _as_dealt(rule, reliable, 1 - own["misleading_probability"])
        return
    trials = [(run.header["given"], row) for run in runs for row in run.rows]
    for name, better in (("better", True), ("worse", False)):
        wins = [
            row["win"]
            for given, row in trials
            if row["predictable"] == 0 and (row["casino"] == given["better_casino"]) == better
        ]
        yield from _as_dealt(
            f"a total of 5 won in the {name} casino", wins, own[f"{name}_casino_probability"]
        )
    pulls = [
        (given["odds"][row["casino"]][row[pull]], row[f"{pull}_points"] > 0)
        for given, row in trials
        for pull in PULLS
        if row[f"{pull}_points"] is not None
    ]
    for odds in sorted({*own["machine_probabilities"]}):
        paid = [points for each, points in pulls if each == odds]
        yield from _as_dealt(f"the {odds:g} machines gave 5 points", paid, odds)


def _gonogo(own: Settings, runs: Sequence[Run]) -> Iterator[str]:
    time = {name: f"{spell(span, '–')} s" for name, span in own["timing"].items()}
    ending = "went at the press" if own["target_ends_on_press"] else "stayed up after a press"
    yield (
        f"Four shapes of {own['stimulus_deg']:g}° crossed the action (go, no-go) with the stake (win, "
        f"avoid), each on {count(own['trials_per_condition'], 'trial')} in random order. A trial showed the "
        f"shape ({time['cue']}), fixation ({time['wait']}), a circle that was the window for a press "
        f"({time['target']}; it {ending}), a blank ({time['delay']}), the outcome ({time['outcome']}) and "
        f"fixation ({time['iti']}). The correct action brought the better outcome with probability "
        f"{1 - own['misleading_probability']:g}, and the wrong one with {own['misleading_probability']:g}, "
        f"by {_draws(own)}."
    )
    if has_breaks(own):
        yield f"Breaks came every {count(own['break_every'], 'trial')} (about {mean_block_s(own):.0f} s)."
    if own["version"] == "monetary":
        yield f"A reward was {money(own, 'reward')} and a punishment a loss of {money(own, 'punishment')}."
    else:
        kind = "drawn faces" if own["faces"] in ("", "drawn") else "photographs supplied by the lab"
        people = len(runs[0].header["materials"]["faces"])
        yield f"A reward was a happy face and a punishment an angry one, from {kind} of {people} identities."


def _analysis(runs: Sequence[Run]) -> str:
    kinds = {run.kind for run in runs}
    parts = [f"The analysis used cuelock {__version__}; practice trials were left out."]
    if "casino" in kinds:
        parts.append(
            "Casino stay probabilities used complete trials, with each pull as one observation, and were "
            "tested by 2 × 2 within-subject ANOVAs; machine stays were also tested on 5-point trials "
            "alone, which the paper does not do. A flat and a hierarchical actor-critic were fitted, with "
            "money as ±1, points as 1 or 0, and one machine state for each casino. Only the ratio of β to "
            "τ can be estimated; AIC keeps the paper's 3 and 6 parameters."
        )
    if "gonogo" in kinds:
        parts.append(
            "Go/No-Go choices were fitted with Q-learning (M1), an added go bias b (M2) and an added "
            f"Pavlovian bias π (M3); both biases lay within ±{BIAS[1]:g} and acted on the choice only. "
            "Maximum likelihood with AIC is a departure from the paper, which used hierarchical Bayesian "
            "fits and WAIC."
        )
    if kinds - {"other"}:
        parts.append(
            "Each run was fitted by maximum likelihood, with values starting at 0, learning rates of "
            f"{spell([*RATE], '–')} and inverse temperatures of {spell([*GAIN], '–')}. Other effects were "
            "tested by two-sided t-tests, without correction for their number."
        )
    return " ".join(parts)
