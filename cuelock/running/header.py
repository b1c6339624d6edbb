"""A journal's first line: all that is known and drawn before the run starts."""

import platform
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from cuelock import __version__
from cuelock.config.layers import is_built_in
from cuelock.config.protocols import Protocol
from cuelock.data.journal import FORMAT, as_stored
from cuelock.data.locations import file_name, without_folders
from hardware.rig import Rig
from tasks.markers import marker_table
from tasks.random_draws import RandomGenerator
from tasks.scheduler import Phase, draw_plans
from tasks.task import Plan, Setup

FIRST_WINDOWS_11_BUILD = 22000


@dataclass(frozen=True)
class Person:
    """A participant in one session. `details` are for participants.tsv. Drawing a plan adds to `kept`."""

    id: str
    kept: dict[str, Any]
    details: Mapping[str, Any] = field(default_factory=dict)
    session: str | None = None
    session_number: int = 1


def draw_header(
    name: str,
    protocol: Protocol,
    person: Person,
    rig: Rig,
    materials: Mapping[str, Any],
    seed: int,
    mode: str,
) -> dict[str, Any]:
    task, label = protocol.rules(), protocol.settings.label
    rng = RandomGenerator(run_seed(seed, person.id, label, person.session_number))
    plans = draw_plans(task, Setup(person.id, rng, person.kept, materials, person.session_number))
    look = protocol.experiment.look(protocol.settings, materials)
    header = {
        "format": FORMAT,
        "participant": person.id,
        "label": label,
        **({"session": person.session} if person.session else {}),
        "session_number": person.session_number,
        "mode": mode,
        "protocol": name,
        "task": protocol.task,
        "trials": sum(map(len, plans[Phase.TRIAL].blocks)),
        "seed": seed,
        "details": dict(person.details),
        "kept": dict(person.kept),
        "factors": dict(task.factor_descriptions),
        "player": None,
        "pays": task.pays,
        "flags_fast_responses": True,
        "debrief": task.debrief(plans[Phase.TRIAL]) or look.debrief(plans[Phase.TRIAL]),
        "software": software(),
        "rig": rig.model_dump(),
        "settings": protocol.settings.model_dump(),
        "markers": {name: vars(marker) for name, marker in marker_table(task).items()},
        "columns": {name: vars(column) for name, column in task.columns.items()},
        "statuses": dict(task.statuses),
        "materials": materials,
        "plans": {phase.value: vars(plan) for phase, plan in plans.items()},
    }
    # As stored, so that the run uses exactly the plan that a resume will read.
    paths = own_files(name, protocol, materials)
    shortened = {key: without_folders(header[key], paths) for key in ("task", "settings", "materials")}
    return dict(as_stored(header | shortened | {"protocol": file_name(name)}))


def describe_runs(protocols: Sequence[Protocol]) -> dict[str, Any]:
    """Return the header's entry on a session with several runs: each one's settings, by label, in order."""
    runs = {}
    for settings in (protocol.settings for protocol in protocols):
        names = {key: file_name(getattr(settings, key)) for key in settings.locations()}
        runs[settings.label] = settings.model_dump() | names
    return {"runs": as_stored(runs)} if len(runs) > 1 else {}


def run_seed(seed: int, participant: str, label: str, session_number: int) -> str:
    """Mix the seed with the ID, the task and the session, so that one seed for a study varies every plan."""
    return f"{seed} {participant} {label}" + (f" {session_number}" if session_number > 1 else "")


def own_files(name: str, protocol: Protocol, materials: Mapping[str, Any]) -> dict[str, str]:
    """Return the full path of each of the lab's files and folders that a run uses, under its name."""
    named = [protocol.task, materials["wording"]["font"]]
    named += [getattr(protocol.settings, key) for key in protocol.settings.locations()]
    if not is_built_in(name):
        named.append(str(Path(name).resolve()))
    return {file_name(path): path for path in named if Path(path).is_absolute()}


def plans_of(header: Mapping[str, Any]) -> dict[Phase, Plan]:
    return {phase: Plan(**header["plans"][phase]) for phase in (Phase.TRIAL, Phase.PRACTICE)}


def system_name() -> str:
    name = f"{platform.system()} {platform.release()}"
    # Python 3.11 calls Windows 11 "10". Only the build number tells them apart.
    if name == "Windows 10" and int(platform.version().split(".")[2]) >= FIRST_WINDOWS_11_BUILD:
        return "Windows 11"
    return name


@cache
def software() -> dict[str, str]:
    libraries = {name: version(name) for name in ("psychopy", "psychtoolbox", "pyglet", "numpy", "pylsl")}
    return {"cuelock": __version__, "python": platform.python_version(), "system": system_name(), **libraries}
