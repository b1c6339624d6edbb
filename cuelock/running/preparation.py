"""The checks and draws before a session: who runs what, new or resumed, and whether that is allowed."""

import secrets
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cuelock.config.protocols import Protocol, SessionProtocol
from cuelock.data.folder import REAL, DataFolder
from cuelock.data.journal import Journal, as_stored, read_journal
from cuelock.data.locations import file_name
from cuelock.data.locks import announce, announced, assigning, lock_journal
from cuelock.data.participants import clean_id, refuse_similar_id
from cuelock.errors import BadInput
from cuelock.running.header import Person, draw_header, own_files, plans_of
from cuelock.running.preflight import preflight_check
from cuelock.running.replay import Difference, replay
from hardware.rig import Display, Rig
from stimuli.composition import require_fit
from stimuli.look import Look
from tasks.scheduler import Scheduler
from tasks.settings import flatten
from tasks.steps import Screen


@dataclass(frozen=True)
class RunRequest:
    """What the operator asks for. `group` sets the counterbalancing by hand."""

    session: SessionProtocol
    participant: str
    rig: Rig
    root: Path
    mode: str
    resume: bool = False
    seed: int | None = None
    group: Mapping[str, str] = field(default_factory=dict)
    details: Mapping[str, Any] = field(default_factory=dict)
    repeat_confirmed: bool = False


@dataclass(frozen=True)
class PreparedRun:
    """One task for one participant, ready to start. A resumed one has `events_before`.

    `paths` says where the files are that the header names.
    """

    path: Path
    header: dict[str, Any]
    protocol: Protocol
    scheduler: Scheduler
    look: Look[Any]
    screens: Mapping[Screen, bool]
    paths: Mapping[str, str]
    events_before: int | None = None

    def require_fit(self, display: Display) -> None:
        require_fit(self.look, list(self.screens), *display.size_deg)


def assign(
    folder: DataFolder,
    session: SessionProtocol,
    participant: str,
    group: Mapping[str, str],
    starting: Sequence[Mapping[str, Any]] = (),
) -> tuple[dict[str, Any], Sequence[Protocol], list[Path]]:
    """Check the ID and the `group`. Return the participant's levels, protocols in order, and journals."""
    refuse_similar_id(participant, [*folder.known_ids(), *(run["participant"] for run in starting)])
    kept = folder.counterbalancer(session.factors, session.labels, starting).assign(participant, group)
    protocols = session.in_order(kept)
    return kept, protocols, [folder.journal_path(participant, one.settings.label) for one in protocols]


def prepare_runs(request: RunRequest, locks: ExitStack) -> list[PreparedRun]:
    """Return the runs that are still to do, or raise BadInput. Their journals are locked in `locks`."""
    session, participant = request.session, clean_id(request.participant)
    real = request.mode == REAL
    materials = {p.settings.label: p.materials(real=real) for p in session.protocols}
    DataFolder(request.root).require_usable_for(request.mode)
    with assigning(request.root):
        starting, folder = list(announced(request.root)), DataFolder(request.root)
        kept, protocols, paths = assign(folder, session, participant, request.group, starting)
        for protocol, path in zip(protocols, paths, strict=True):
            # The launcher takes the lock for an instant, to see whether a run is active.
            locks.enter_context(lock_journal(path, wait_s=0.5))
            run = {"participant": participant, "label": protocol.settings.label, "kept": kept}
            locks.enter_context(announce(path, run))
    journals = {path: read_journal(path) for path in paths if path.exists()}
    _require_resume_as_needed(request, participant, paths, journals)
    if not (journals or request.repeat_confirmed) and (task := repeats(folder, participant, protocols)):
        raise BadInput(f"{participant} knows the task from {task}.", "To run it anyway, add --repeat.")

    seeds = [*(journal.header["seed"] for journal in journals.values()), request.seed, secrets.randbits(31)]
    seed = next(seed for seed in seeds if seed is not None)
    person = Person(participant, kept, request.details)
    runs = []
    for protocol, path in zip(protocols, paths, strict=True):
        found = materials[protocol.settings.label]
        if journal := journals.get(path):
            protocol = protocol.with_defaults_of(journal.header["settings"])
            found = protocol.materials(real=real) if protocol.defaults else found
            _require_unchanged(journal, protocol, found)
            if journal.finished:
                continue
            header, scheduler = journal.header, _resumed_scheduler(journal, protocol)
        else:
            header = draw_header(session.name, protocol, person, request.rig, found, seed, request.mode)
            scheduler = Scheduler(protocol.rules(), plans_of(header))
        look = protocol.experiment.look(protocol.settings, found)
        screens = preflight_check(protocol, header, request.rig)
        files = own_files(session.name, protocol, found)
        events_before = len(journal.events) if journal else None
        runs.append(PreparedRun(path, header, protocol, scheduler, look, screens, files, events_before))
        runs[-1].require_fit(request.rig.display)
    return runs


def repeats(folder: DataFolder, participant: str, protocols: Sequence[Protocol]) -> str | None:
    """Return the label of a real run in which the participant has done a task that is meant to be new."""
    tasks = {file_name(protocol.task) for protocol in protocols if protocol.rules().once_per_person}
    earlier = (r for r in folder.runs.values() if r["participant"] == participant and r["mode"] == REAL)
    return next((run["label"] for run in earlier if file_name(run["task"]) in tasks), None)


def _require_resume_as_needed(
    request: RunRequest, participant: str, paths: Sequence[Path], journals: Mapping[Path, Journal]
) -> None:
    name = request.session.name
    if request.resume and not journals:
        raise BadInput(
            f"{request.root} has no {name} run of {participant} to resume.",
            "Check the ID and --data, or drop --resume to start one.",
        )
    if journals and not request.resume:
        if len(journals) == len(paths) and all(journal.finished for journal in journals.values()):
            raise BadInput(
                f"{participant} has finished {name}, and nothing is overwritten.",
                "Use another ID (--resume is for an unfinished run).",
            )
        raise BadInput(f"{participant} has begun {name}.", "Add --resume to continue, or use another ID.")


def _require_unchanged(journal: Journal, protocol: Protocol, materials: Mapping[str, Any]) -> None:
    """Files may have moved, as to a spare PC: their content is compared, not their path."""
    settings, header = protocol.settings, journal.header
    now = dict(flatten(as_stored(settings.model_dump())))
    changed = [
        f"{name} was {then!r}, not {now.get(name)!r}"
        for name, then in flatten(header["settings"])
        if then != now.get(name) and name not in settings.locations()
    ]
    for name in settings.locations():
        is_set = now[name] or header["settings"].get(name)
        then, content = _content(header["materials"], name), _content(materials, name)
        if name == "wording":
            # A later version may have more built-in entries.
            content = {key: text for key, text in content.items() if key in then}
        if is_set and then != content:
            changed.append(f"the content of `{name}` differs")
    if changed:
        raise BadInput(
            f"The protocol has changed since this run began: {'; '.join(changed)}.",
            "Resume with the same protocol, files and --set values.",
        )


def _content(materials: Mapping[str, Any], name: str) -> dict[str, Any]:
    return {key: value for key, value in flatten(materials.get(name)) if not key.endswith(("file", "font"))}


def _resumed_scheduler(journal: Journal, protocol: Protocol) -> Scheduler:
    try:
        return replay(journal, protocol).scheduler
    except Difference as difference:
        raise BadInput(
            f"{journal.path} does not follow from the task's rules. {difference}",
            "Resume with the version of the task that began it.",
        ) from None
