"""The methods' account of the software and the rigs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any

from cuelock.analysis.report.departures import count
from cuelock.analysis.runs import Run

EEG = {"reference": "reference {}", "ground": "ground {}", "mains_hz": "mains {} Hz"}


def apparatus(runs: Sequence[Run]) -> str:
    """Say each thing once, and for how many runs if it does not hold for all."""
    sentences = []
    for alternatives in zip_longest(*(_clauses(run.header) for run in runs)):
        for clause, number in Counter(filter(None, alternatives)).items():
            whole = clause[0].upper() + clause[1:]
            sentences.append(f"{whole}." if number == len(runs) else f"In {count(number, 'run')}, {clause}.")
    if players := Counter(run.header["player"]["name"] for run in runs if run.header["mode"] == "simulated"):
        cast = ", ".join(f"{name} in {count(number, 'run')}" for name, number in players.items())
        sentences.append(f"The simulated players were {cast}.")
    return " ".join(sentences)


def _clauses(header: Mapping[str, Any]) -> list[str]:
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
        f"the EEG was recorded with {eeg}" if eeg else "",
    ]


def _output(trigger: Mapping[str, Any]) -> str:
    if trigger["kind"] == "lsl":
        return "over Lab Streaming Layer"
    return f"as {trigger['pulse_ms']:g} ms pulses on a {trigger['kind']} port"
