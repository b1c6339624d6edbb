"""Where a protocol differs from its paper."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cuelock.analysis.runs import Run
from cuelock.config.protocols import FOLDER
from cuelock.data.files import read_text
from tasks.settings import ends, leaves

BREAK_S = (60, 90)
CASINO_SCREEN = {"diagonal_inch": 17, "distance_cm": 70}
UNUSED = {"monetary": ("women", "men"), "social": ("reward_cents", "punishment_cents")}


def spell(value: Any, between: str = ", ") -> str:
    if isinstance(value, list):
        return between.join(map(spell, value))
    return f"{value:g}" if isinstance(value, float) else str(value)


def paper_values(protocols: Sequence[str]) -> dict[str, Any]:
    """The built-in protocols mark each value that their paper states with the comment `Paper`."""
    values: dict[str, Any] = {}
    for name in protocols:
        lines = read_text(FOLDER / f"{name}.toml").splitlines()
        values.update(
            leaves(tomllib.loads("\n".join(x for x in lines if x.startswith("[") or "# Paper" in x)))
        )
    return {name: value for name, value in values.items() if value != {}}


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
        paper = paper_values(["casino", *["casino-reversed"] * (settings["good_points"] == 0)])
    else:
        paper = paper_values(["gonogo-monetary", f"gonogo-{run.version}"])
    used = dict(leaves(settings))
    for name, stated in paper.items():
        if used.get(name, stated) != stated and name not in UNUSED.get(run.version or "", ()):
            between = "–" if name.startswith("timing.") else ", "
            yield f"{name} was {spell(used[name], between)} (paper: {spell(stated, between)})"
    if run.kind == "casino":
        displays = [each.header["rig"]["display"] for each in runs if each.header["mode"] == "real"]
        for name, stated in CASINO_SCREEN.items():
            if others := sorted({display[name] for display in displays} - {stated}):
                yield f"the screen's {name} was {spell(others, ' or ')} (paper: {stated})"
        return
    if mean_block_s(settings) > BREAK_S[1] or (has_breaks(settings) and mean_block_s(settings) < BREAK_S[0]):
        yield f"breaks were about {mean_block_s(settings):.0f} s apart (paper: {spell([*BREAK_S], '–')} s)"
    if run.version == "social" and settings["faces"] in ("", "drawn"):
        yield "the faces were drawings (paper: NimStim photographs)"
    if alone := len(runs) - len(with_both_versions(runs, everyone)):
        yield f"{alone} of {len(runs)} did only this version (paper: both)"
