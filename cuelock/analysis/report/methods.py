"""The methods text, written from the protocols and rigs that the journals record."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from cuelock import __version__
from cuelock.analysis.inclusion import describe_rules
from cuelock.analysis.report.phrases import count, settings_text, spell, with_unit
from cuelock.analysis.runs import Group, Run
from cuelock.analysis.sessions import form_groups
from cuelock.analysis.settings import Inclusion
from cuelock.built_in import BUILT_IN_TASKS
from cuelock.data.locations import file_name
from cuelock.data.tables import FASTEST_RT_S
from hardware.rig import Rig, TimingTest
from tasks.settings import LANGUAGES, flatten

EEG = {"reference": "reference {}", "ground": "ground {}", "mains_hz": "mains {} Hz"}
COMPARISONS = {
    "session_differences": "Sessions were compared by paired t-tests, in the participants who had both.",
    "reliability": "Retest reliability was the two-way intraclass correlation of single measures, for "
    "absolute agreement and for consistency (McGraw & Wong, 1996).",
    "group_differences": "Groups were compared by Welch's t-tests.",
    "group_by_session": "The interaction of group and session was tested in the same way, on "
    "each participant's change.",
}


def methods(every: Sequence[Run], excluded: int, rules: Inclusion) -> list[str]:
    """Return the paragraphs. Runs that differ in any setting are described apart."""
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
    protocols = defaultdict(list)
    for group in form_groups(every)[0]:
        for run in group.runs:
            protocols[group.name, json.dumps(run.settings, sort_keys=True)].append(run)
    paragraphs = (" ".join(_protocol(own, runs)) for own in protocols.values())
    return [" ".join([opening, *_apparatus(runs)]), *paragraphs, _analysis(runs)]


def comparison_methods(tables: Collection[str]) -> list[str]:
    """Return a paragraph on those comparisons of sessions and groups that are among the `tables`."""
    text = " ".join(sentence for name, sentence in COMPARISONS.items() if name in tables)
    return [text] if text else []


def _apparatus(runs: Sequence[Run]) -> Iterator[str]:
    """Say each thing once, and for how many runs if it does not hold for all."""
    for alternatives in zip_longest(*(_apparatus_clauses(run.header) for run in runs)):
        for clause, number in Counter(filter(None, alternatives)).items():
            yield (
                f"{clause[0].upper()}{clause[1:]}."
                if number == len(runs)
                else f"In {count(number, 'run')}, {clause}."
            )
    if players := Counter(run.header["player"]["name"] for run in runs if run.header["mode"] == "simulated"):
        listed = ", ".join(f"{name} in {count(number, 'run')}" for name, number in players.items())
        yield f"The simulated players were {listed}."


def _apparatus_clauses(header: Mapping[str, Any]) -> list[str]:
    """Each topic keeps its place in the list, and is empty where there is nothing to say."""
    software, rig = header["software"], header["rig"]
    if header["mode"] == "simulated":
        return [f"the data were simulated with cuelock {software['cuelock']}"]
    system = software["system"].split()[0].replace("Darwin", "macOS")
    ran = f"the tasks ran in cuelock {software['cuelock']} on PsychoPy {software['psychopy']} under {system}"
    if header["mode"] != "real":
        return [f"{ran}, as dry runs, with no triggers sent"]
    display = rig["display"]
    width, height = display["resolution"]
    outputs = " and ".join(map(_output, rig["triggers"]))
    eeg = ", ".join(EEG[name].format(value) for name, value in rig["eeg"].items() if value and name in EEG)
    return [
        ran,
        f"stimuli were shown on a {display['diagonal_inch']:g}-inch screen ({width} × {height} pixels, "
        f"{display['refresh_hz']:g} Hz) seen from {display['distance_cm']:g} cm",
        f"event markers were sent {outputs}" if outputs else "no event markers were sent",
        "a patch for a photodiode marked the onsets" if display["photodiode"] else "",
        _screen_delay(header),
        f"the EEG was recorded with {eeg}" if eeg else "",
    ]


def _screen_delay(header: Mapping[str, Any]) -> str:
    applied = [TimingTest(**test) for test in header["applied_timing_tests"]]
    at_the_run = header["rig"].get("timing_test") and Rig.model_validate(header["rig"]).current_timing_test
    tests = applied or filter(None, [at_the_run])
    delays = " and ".join(
        f"{test.delay_ms:g} ms" + ("" if test.jitter_ms is None else f" (SD {test.jitter_ms:g})")
        for test in dict.fromkeys(tests)
    )
    measured = delays and f"a photodiode test measured a delay of {delays} from marker to light"
    return f"{measured}, which was added to the screens' onsets in the EEG" if applied else measured


def _output(trigger: Mapping[str, Any]) -> str:
    if trigger["kind"] == "lsl":
        return "over Lab Streaming Layer"
    return f"as {trigger['pulse_ms']:g} ms pulses on a {trigger['kind']} port"


def _protocol(runs: Sequence[Run], everyone: Sequence[Run]) -> Iterator[str]:
    run, analysis = runs[0], runs[0].analysis
    session = Group(run.task, runs).session
    when = f" in session {session}" if session else ""
    yield f"{analysis.citation(run)} was done by {count(len(runs), 'participant')}{when}."
    if (paper := analysis.paper_values(run)) and run.header["task"] not in BUILT_IN_TASKS:
        yield (
            f"It ran from the lab's script {file_name(run.header['task'])}. Check this text against its "
            "rules."
        )
    yield from analysis.methods(runs, everyone)
    if attended := sum(each.quality["attended"] for each in runs):
        whom = "" if attended == len(runs) else f" for {attended} of them"
        trials = run.settings["practice_trials"]
        practice = f" and {count(trials, 'practice trial')}" if trials else ""
        yield f"Instructions{practice} preceded the task{whom}."
        yield from _practice_and_wording(runs)
    if unfinished := sum(not each.quality["finished"] for each in runs):
        yield f"{count(unfinished, 'run')} ended early; the trials played were kept."
    used, text = dict(flatten(run.settings)), settings_text(run.settings)
    departures = [
        f"{words} {text[name]} (paper: {with_unit(name, stated)})"
        for name, (words, stated) in paper.items()
        if used.get(name, stated) != stated
    ]
    if departures := [*departures, *analysis.departures(runs, everyone)]:
        yield f"Departures from the paper: {'; '.join(departures)}."
    elif paper:
        yield "No setting departs from a value that the paper states."


def _practice_and_wording(runs: Sequence[Run]) -> Iterator[str]:
    settings = runs[0].settings
    if judged := [run.quality for run in runs if run.quality["practice_rounds"]]:
        yield (
            f"The practice was repeated until at least {settings['practice_criterion']:.0%} of its trials "
            "had no response that was too early and no timeout or late response, and at least one had a "
            f"response. After {count(settings['practice_rounds'], 'failed round')} the experimenter "
            "repeated the instructions or started the task. "
            f"{sum(each['practice_passed'] for each in judged)} of {len(judged)} passed, and the most "
            f"rounds done were {max(e['practice_rounds'] for e in judged)}."
        )
    if (language := LANGUAGES.get(settings["language"], "English")) != "English":
        yield (
            f"The built-in wording was {language}, translated by a language model and not checked by a "
            "native speaker."
        )
    if settings["wording"]:
        yield "The lab's own wording file replaced built-in text. Check this paragraph against that file."


def _analysis(runs: Sequence[Run]) -> str:
    analyses = sorted({run.analysis for run in runs}, key=lambda analysis: analysis.name)
    parts = [f"The analysis used cuelock {__version__}; practice trials were left out."]
    parts.append(f"Reaction times under {1e3 * FASTEST_RT_S:g} ms were left out of the means.")
    parts += dict.fromkeys(analysis.analysis_methods for analysis in analyses if analysis.analysis_methods)
    models = [model for run in runs for model in Group(run.task, [run]).models.values()]
    names: dict[tuple[float, float], dict[str, None]] = defaultdict(dict)
    for model in models:
        for name, each in model.parameters.items():
            names[each.low, each.high][name] = None
    if names:
        bounds = "; ".join(f"{spell(ends, ' to ')} for {', '.join(own)}" for ends, own in names.items())
        parts.append(f"Each run was fitted by maximum likelihood. The bounds were {bounds}.")
    parts.append("Effects were tested by two-sided t-tests, without correction for their number.")
    return " ".join(parts)
