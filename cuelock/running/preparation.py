"""The checks and draws before a session: who runs what, new or resumed, and whether that is allowed."""

import secrets
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from cuelock.config.protocols import Protocol, SessionProtocol
from cuelock.data.folder import REAL, DataFolder
from cuelock.data.journal import Journal, as_stored, read_journal
from cuelock.data.locations import file_name
from cuelock.data.locks import announce, announced, assigning, lock_journal
from cuelock.data.migration import finish_migration, migrate
from cuelock.data.names import FIRST_SESSION
from cuelock.data.participants import clean_id, refuse_similar_id
from cuelock.errors import BadInput
from cuelock.running.header import Person, describe_runs, draw_header, own_files, plans_of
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
    """What the operator asks for. `group` sets the counterbalancing by hand. `session` is as typed."""

    session_protocol: SessionProtocol
    participant: str
    rig: Rig
    root: Path
    mode: str
    resume: bool = False
    seed: int | None = None
    group: Mapping[str, str] = field(default_factory=dict)
    details: Mapping[str, Any] = field(default_factory=dict)
    repeat_confirmed: bool = False
    session: str | None = None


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


@dataclass(frozen=True)
class Assignment:
    """A participant's place in the study, and their protocols and journals in the order of the runs."""

    person: Person
    protocols: Sequence[Protocol]
    paths: Sequence[Path]


def assign(
    folder: DataFolder,
    session_protocol: SessionProtocol,
    participant: str,
    session: str | None,
    group: Mapping[str, str],
    starting: Sequence[Mapping[str, Any]] = (),
) -> Assignment:
    """Check the ID, the typed `session` and the `group`."""
    refuse_similar_id(participant, [*folder.known_ids(), *(run["participant"] for run in starting)])
    session = folder.choose_session(participant, session)
    counterbalancer = folder.counterbalancer(session_protocol.factors, session_protocol.labels, starting)
    kept = counterbalancer.assign(participant, group)
    protocols = session_protocol.in_order(kept)
    paths = [folder.journal_path(participant, one.settings.label, session) for one in protocols]
    return Assignment(
        Person(participant, kept, {}, session, folder.session_number(participant, session)), protocols, paths
    )


def settle_sessions(root: Path) -> None:
    """Give a session to any run that lacks one in a folder that has sessions, as after a merge."""
    finish_migration(root)
    if (folder := DataFolder(root)).sessions and folder.needs_migration:
        with assigning(root):
            add_session_folders(root)


def add_session_folders(root: Path) -> None:
    """The caller holds the lock `assigning`."""
    if moved := migrate(root):
        print(f"The earlier runs in {root} are now session {FIRST_SESSION}: {moved} files were moved.")


def prepare_runs(request: RunRequest, locks: ExitStack) -> list[PreparedRun]:
    """Return the runs that are still to do, or raise BadInput. Their journals are locked in `locks`."""
    session_protocol, participant = request.session_protocol, clean_id(request.participant)
    name, real = session_protocol.name, request.mode == REAL
    materials = {p.settings.label: p.materials(real=real) for p in session_protocol.protocols}
    DataFolder(request.root).require_usable_for(request.mode)
    settle_sessions(request.root)
    with assigning(request.root):
        starting, folder = list(announced(request.root)), DataFolder(request.root)
        assigned = assign(folder, session_protocol, participant, request.session, request.group, starting)
        person, protocols, paths = (
            replace(assigned.person, details=request.details),
            assigned.protocols,
            assigned.paths,
        )
        for protocol, path in zip(protocols, paths, strict=True):
            # The launcher takes the lock for an instant, to see whether a run is active.
            locks.enter_context(lock_journal(path, wait_s=0.5))
            run = {"participant": participant, "label": protocol.settings.label, "kept": person.kept}
            locks.enter_context(announce(path, run | {"session": person.session}))
    journals = {path: read_journal(path) for path in paths if path.exists()}
    _require_resume_as_needed(request, person, paths, journals)
    if not (journals or request.repeat_confirmed) and (task := repeats(folder, participant, protocols)):
        raise BadInput(f"{participant} knows the task from {task}.", "To run it anyway, add --repeat.")

    seeds = [*(journal.header["seed"] for journal in journals.values()), request.seed, secrets.randbits(31)]
    seed = next(seed for seed in seeds if seed is not None)
    runs = []
    for protocol, path in zip(protocols, paths, strict=True):
        found = materials[protocol.settings.label]
        if older := _begun_by_older_version(protocol, journals):
            protocol = protocol.with_defaults_of(older.header["settings"], only_added=True)
            found = protocol.materials(real=real, begun_with=older.header["materials"]["wording"])
        if journal := journals.get(path):
            protocol = protocol.with_defaults_of(journal.header["settings"])
            wording = journal.header["materials"]["wording"]
            if protocol.defaults or found["wording"] != wording:
                found = protocol.materials(real=real, begun_with=wording)
            _require_unchanged(journal, protocol, found)
            if journal.finished:
                continue
            header, scheduler = journal.header, _resumed_scheduler(journal, protocol)
        else:
            header = draw_header(name, protocol, person, request.rig, found, seed, request.mode)
            header |= describe_runs(protocols)
            scheduler = Scheduler(protocol.rules(), plans_of(header))
        look = protocol.experiment.look(protocol.settings, found)
        screens = preflight_check(protocol, header, request.rig)
        files = own_files(name, protocol, found)
        events_before = len(journal.events) if journal else None
        runs.append(PreparedRun(path, header, protocol, scheduler, look, screens, files, events_before))
        runs[-1].require_fit(request.rig.display)
    # Last, so that a command which is refused moves nothing.
    if person.session and folder.needs_migration:
        with assigning(request.root):
            add_session_folders(request.root)
    return runs


def repeats(folder: DataFolder, participant: str, protocols: Sequence[Protocol]) -> str | None:
    """Return the label of a real run in which the participant has done a task that is meant to be new.

    The same label in another session is a retest, which is what sessions are for.
    """
    labels = {protocol.settings.label for protocol in protocols}
    tasks = {file_name(protocol.task) for protocol in protocols if protocol.rules().once_per_person}
    earlier = (r for r in folder.runs.values() if r["participant"] == participant and r["mode"] == REAL)
    return next(
        (run["label"] for run in earlier if file_name(run["task"]) in tasks and run["label"] not in labels),
        None,
    )


def _require_resume_as_needed(
    request: RunRequest, person: Person, paths: Sequence[Path], journals: Mapping[Path, Journal]
) -> None:
    name, participant = request.session_protocol.name, person.id
    name += f" (session {person.session})" if person.session else ""
    if request.resume and not journals:
        raise BadInput(
            f"{request.root} has no {name} run of {participant} to resume.",
            "Check the ID, --session and --data, or drop --resume to start one.",
        )
    if any(journal.ended_here for journal in journals.values()):
        raise BadInput(
            f"{participant} was debriefed when {name} was ended early, so it cannot go on.",
            "Use another ID, or another --session.",
        )
    if journals and not request.resume:
        if len(journals) == len(paths) and all(journal.finished for journal in journals.values()):
            raise BadInput(
                f"{participant} has finished {name}, and nothing is overwritten.",
                "Use another ID, or another --session (--resume is for an unfinished run).",
            )
        raise BadInput(f"{participant} has begun {name}.", "Add --resume to continue, or use another ID.")


def _begun_by_older_version(protocol: Protocol, journals: Mapping[Path, Journal]) -> Journal | None:
    """Return the session's journal of this task that lacks a setting. The task's other runs follow it."""
    added = protocol.settings.values_before_added().keys()
    same_task = (
        one for one in journals.values() if file_name(one.header["task"]) == file_name(protocol.task)
    )
    return next((journal for journal in same_task if added - journal.header["settings"].keys()), None)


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
