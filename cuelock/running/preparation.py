"""Everything that is settled before a window opens: who runs what, anew or resumed, and whether they may."""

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
from cuelock.data.locks import announce, announced, assigning, claim
from cuelock.data.participants import clean_id, refuse_look_alike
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
    """What the operator asks for. `cell` sets counterbalancing by hand."""

    programme: SessionProtocol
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
class Run:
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
    programme: SessionProtocol,
    participant: str,
    group: Mapping[str, str],
    starting: Sequence[Mapping[str, Any]] = (),
) -> tuple[dict[str, Any], Sequence[Protocol], list[Path]]:
    """Check the ID and the `group`. Return the participant's levels, protocols in order, and journals."""
    refuse_look_alike(participant, [*folder.known_ids(), *(run["participant"] for run in starting)])
    kept = folder.cells(programme.factors, programme.labels, starting).assign(participant, group)
    protocols = programme.in_order(kept)
    return kept, protocols, [folder.journal_path(participant, one.settings.label) for one in protocols]


def prepare_runs(booking: RunRequest, claims: ExitStack) -> list[Run]:
    """Return the runs that are still to do, or raise BadInput. Their journals are held in `claims`."""
    programme, participant = booking.programme, clean_id(booking.participant)
    real = booking.mode == REAL
    materials = {p.settings.label: p.materials(real=real) for p in programme.protocols}
    DataFolder(booking.root).require_fit_for(booking.mode)
    with assigning(booking.root):
        starting, folder = list(announced(booking.root)), DataFolder(booking.root)
        kept, protocols, paths = assign(folder, programme, participant, booking.group, starting)
        for protocol, path in zip(protocols, paths, strict=True):
            # The launcher holds a claim for an instant, to see whether a run is going.
            claims.enter_context(claim(path, wait_s=0.5))
            run = {"participant": participant, "label": protocol.settings.label, "kept": kept}
            claims.enter_context(announce(path, run))
    journals = {path: read_journal(path) for path in paths if path.exists()}
    _require_resume_as_needed(booking, participant, paths, journals)
    if not (journals or booking.repeat_confirmed) and (task := repeats(folder, participant, protocols)):
        raise BadInput(
            f"{participant} has done {task} and knows the task.", "To run it anyway, add --repeat."
        )

    seeds = [*(journal.header["seed"] for journal in journals.values()), booking.seed, secrets.randbits(31)]
    seed = next(seed for seed in seeds if seed is not None)
    person = Person(participant, kept, booking.details)
    runs = []
    for protocol, path in zip(protocols, paths, strict=True):
        found = materials[protocol.settings.label]
        if journal := journals.get(path):
            protocol = protocol.with_defaults_of(journal.header["settings"])
            found = protocol.materials(real=real) if protocol.defaults else found
            _require_unchanged(journal, protocol, found)
            if journal.finished:
                continue
            header, scheduler = journal.header, _catch_up(journal, protocol)
        else:
            header = draw_header(programme.name, protocol, person, booking.rig, found, seed, booking.mode)
            scheduler = Scheduler(protocol.rules(), plans_of(header))
        look = protocol.experiment.look(protocol.settings, found)
        screens = preflight_check(protocol, header, booking.rig)
        files = own_files(programme.name, protocol, found)
        events_before = len(journal.events) if journal else None
        runs.append(Run(path, header, protocol, scheduler, look, screens, files, events_before))
        runs[-1].require_fit(booking.rig.display)
    return runs


def repeats(folder: DataFolder, participant: str, protocols: Sequence[Protocol]) -> str | None:
    """Return the label of a real run in which the participant has met a task that is meant to be new."""
    tasks = {file_name(protocol.task) for protocol in protocols if protocol.rules().once_per_person}
    earlier = (run for run in folder.runs.values() if run["participant"] == participant)
    return next(
        (run["label"] for run in earlier if file_name(run["task"]) in tasks and run["mode"] == REAL), None
    )


def _require_resume_as_needed(
    booking: RunRequest, participant: str, paths: Sequence[Path], journals: Mapping[Path, Journal]
) -> None:
    name = booking.programme.name
    if booking.resume and not journals:
        raise BadInput(
            f"{booking.root} has no {name} run of {participant} to resume.",
            "Check the ID and --data, or drop --resume to start one.",
        )
    if journals and not booking.resume:
        if len(journals) == len(paths) and all(journal.finished for journal in journals.values()):
            raise BadInput(
                f"{participant} has finished {name}, and nothing is overwritten.",
                "Use another ID (--resume is for an unfinished run).",
            )
        raise BadInput(f"{participant} has begun {name}.", "Add --resume to go on, or use another ID.")


def _require_unchanged(journal: Journal, protocol: Protocol, materials: Mapping[str, Any]) -> None:
    """Files may have moved, as to a spare PC: what they hold is compared, and not where they are."""
    settings, header = protocol.settings, journal.header
    now = dict(flatten(as_stored(settings.model_dump())))
    changed = [
        f"{name} was {then!r}, not {now.get(name)!r}"
        for name, then in flatten(header["settings"])
        if then != now.get(name) and name not in settings.locations()
    ]
    for name in settings.locations():
        is_set = now[name] or header["settings"].get(name)
        if is_set and _content(header["materials"], name) != _content(materials, name):
            changed.append(f"the content of `{name}` differs")
    if changed:
        raise BadInput(
            f"The protocol has changed since this run began: {'; '.join(changed)}.",
            "Resume with the same protocol, files and --set values.",
        )


def _content(materials: Mapping[str, Any], name: str) -> dict[str, Any]:
    return {key: value for key, value in flatten(materials.get(name)) if not key.endswith(("file", "font"))}


def _catch_up(journal: Journal, protocol: Protocol) -> Scheduler:
    try:
        return replay(journal, protocol).scheduler
    except Difference as difference:
        raise BadInput(
            f"{journal.path} does not follow from the task's rules. {difference}",
            "Resume with the version of the task that began it.",
        ) from None
