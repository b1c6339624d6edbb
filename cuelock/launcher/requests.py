"""Checks what the operator asks for, and turns it into command-line arguments."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cuelock.built_in import BUILT_IN_PROTOCOLS, BUILT_IN_TASKS
from cuelock.config.protocols import Protocol, load_protocol
from cuelock.config.rig_file import DEFAULT_RIG, load_rig
from cuelock.config.rig_writer import toml_value
from cuelock.data.folder import DEFAULT_FOLDERS, DRY_RUN, REAL, DataFolder
from cuelock.data.journal import as_stored
from cuelock.data.locations import file_name, locate
from cuelock.data.names import FIRST_SESSION, in_session
from cuelock.data.participants import clean_id
from cuelock.errors import BadInput
from cuelock.launcher.protocol_list import missing_folder
from cuelock.launcher.sessions import Session, find_sessions, has_ended, protocol_or_none
from cuelock.running.preparation import assign, repeats
from tasks.settings import flatten

# The operator may have to walk to the participant's keyboard.
CHECK = ("check", "--json", "--key-wait=120")


@dataclass(frozen=True)
class Request:
    """`question` must be answered with yes before it starts. `paths` are the journals to follow."""

    protocol: str
    participant: str
    dry_run: bool
    paths: Sequence[Path]
    options: Sequence[str] = ()
    changes: Sequence[str] = ()
    question: str = ""
    session: str | None = None

    def check_arguments(self) -> list[str]:
        resume = ["--resume"] if "--resume" in self.options else []
        return [*CHECK, *resume, *(f"--set={change}" for change in self.changes), "--", self.protocol]

    def run_arguments(self) -> list[str]:
        options = [*self.options, *(f"--set={change}" for change in self.changes)]
        if self.session:
            options.append(f"--session={self.session}")
        if self.dry_run:
            options.append("--dry-run")
        return ["run", f"--participant={self.participant}", *options, "--", self.protocol]


def folder_for(dry_run: bool) -> DataFolder:
    return DataFolder(DEFAULT_FOLDERS[DRY_RUN if dry_run else REAL])


def require_rig() -> None:
    if not DEFAULT_RIG.exists():
        raise BadInput("This folder has no rig yet.", "Press “Set up the rig”, or tick “Dry run”.")
    load_rig(None)


def new_run(
    protocol: str,
    typed_id: str,
    dry_run: bool,
    details: Mapping[str, str],
    group: Mapping[str, str],
    typed_session: str = "",
) -> Request:
    """Refuse here what `cuelock run` would refuse only after the rig check."""
    if not protocol:
        raise BadInput("No protocol is selected.", "Choose a protocol.")
    session_protocol, folder, who = load_protocol(protocol), folder_for(dry_run), clean_id(typed_id)
    assigned = assign(folder, session_protocol, who, typed_session.strip() or None, group)
    session = assigned.person.session
    if taken := [label for label in session_protocol.labels if who in folder.who_did([label], session)]:
        raise BadInput(
            f"{who} has a run of {in_session(taken[0], session)} already, and nothing is overwritten.",
            "If it is unfinished, select it in the list and press Resume. For a later visit, fill in another "
            "session. For a new person, press Next ID.",
        )
    if not dry_run:
        require_rig()
        if setting := missing_folder(session_protocol):
            raise BadInput(f"A real run of this protocol needs {setting}.", f"Press “Choose the {setting}”.")
    options = [f"--{name}={value}" for name, value in details.items() if value]
    options += [f"--cell={name}={level}" for name, level in group.items()]
    warnings = _exclusion_warning(folder, who, session)
    if repeated := repeats(folder, who, session_protocol.protocols):
        warnings.append(f"Having done {repeated}, they already know this task.")
        options.append("--repeat")
    elif earlier := [
        run["label"] + (f" in session {run['session']}" if run["session"] else "")
        for run in folder.runs.values()
        if run["participant"] == who
    ]:
        warnings.append(f"They have done {' and '.join(earlier)}. Make sure that this is the same person.")
    returning = " ".join([f"{who} has taken part before.", *warnings]) if warnings else ""
    doubts = _left_unfinished(folder, who), returning, *_session_warnings(folder, who, session)
    question = "" if dry_run else " ".join(filter(None, doubts))
    return Request(protocol, who, dry_run, assigned.paths, options, question=question, session=session)


def _session_warnings(folder: DataFolder, who: str, session: str | None) -> Iterator[str]:
    """A mistyped label would start a session of its own, and a wrong ID would repeat the stimuli."""
    if session and session not in folder.sessions and folder.runs:
        yield f"Nobody has a session {session} yet."
    if session and folder.needs_migration and not folder.sessions:
        yield f"All earlier runs become session {FIRST_SESSION}, and their files move into session folders."
    firsts = {run["session"] or FIRST_SESSION for run in folder.runs.values() if run["session_number"] == 1}
    if session and firsts and session not in firsts and not folder.sessions_of(who):
        yield f"{who} has no earlier session in this folder, and gets the stimuli of a first session."


def _left_unfinished(folder: DataFolder, who: str) -> str:
    """After a crash, the same person is easily started again under the next ID."""
    last = next(iter(find_sessions(folder)), None)
    if (
        last is None
        or last.finished
        or last.participant == who
        or folder.exclusion(last.participant, last.label)
    ):
        return ""
    return (
        f"{last.participant} has not finished. If this is the same person, cancel and press Resume. "
        f"Run {who} only for another person."
    )


def resumed_run(session: Session, dry_run: bool) -> Request:
    """Continue with the journal's own settings, even if --set changed them or the protocol file has since."""
    if not dry_run:
        require_rig()
    name, labels, headers = (
        session.protocol,
        session.run_labels,
        {one["label"]: one for one in session.headers},
    )
    session_protocol = protocol_or_none(name)
    protocols = session_protocol.in_order(session.headers[0]["kept"]) if session_protocol else []
    if len(protocols) * len(labels) != 1 and {one.settings.label for one in protocols} != {*labels}:
        # The protocol is gone or has other runs now, but the run that stopped has all that it needs.
        stopped = [
            label
            for label, path in zip(labels, session.paths, strict=True)
            if label in headers and not has_ended(path)
        ]
        if not stopped:
            raise BadInput(
                f"{name} is missing or faulty, or has other runs now.",
                f"Restore it with these runs: {', '.join(labels)}.",
            )
        labels, task = stopped[:1], headers[stopped[0]]["task"]
        name = _single_run_protocol(task) if task in BUILT_IN_TASKS else str(locate(session.begun[0], task))
        protocols = load_protocol(name).protocols
    planned = session.headers[0].get("runs", {})
    changes: dict[str, object] = {}
    for protocol in protocols:
        label = protocol.settings.label if len(protocols) > 1 else labels[0]
        # In an older journal, all runs of a session had the same changes.
        prefix = f"{label}." if planned and len(protocols) > 1 else ""
        if recorded := headers[label]["settings"] if label in headers else planned.get(label):
            changes |= {
                prefix + key: value
                for key, value in _changes(protocol, recorded, session.begun, begun=label in headers).items()
            }
    sets = [f"{key}={toml_value(value)}" for key, value in changes.items()]
    folder, who = folder_for(dry_run), session.participant
    paths = [folder.journal_path(who, label, session.label) for label in labels]
    question = " ".join(_exclusion_warning(folder, who, session.label))
    return Request(name, who, dry_run, paths, ["--resume"], sets, question, session.label)


def _changes(
    protocol: Protocol, recorded: Mapping[str, Any], journals: Sequence[Path], *, begun: bool
) -> dict[str, object]:
    """Return what must be set to give the protocol its recorded settings."""
    now = dict(flatten(as_stored(protocol.settings.model_dump())))
    changes = {key: value for key, value in flatten(recorded) if value != now.get(key)}
    # Files that have moved with the study's folder are where the protocol now says.
    for key in protocol.settings.locations():
        if changes.get(key) not in (None, "", "drawn"):
            places = [locate(journal, recorded[key]) for journal in journals]
            unchanged = Path(now[key]) in places or (not begun and file_name(now[key]) == recorded[key])
            if not unchanged and (old := next((place for place in places if place.exists()), None)):
                changes[key] = str(old)
            else:
                del changes[key]
    return changes


def _single_run_protocol(task: str) -> str:
    """Return the first built-in protocol that is one run of this task."""
    tasks = {name: [one.task for one in load_protocol(name).protocols] for name in BUILT_IN_PROTOCOLS}
    return next(name for name in tasks if tasks[name] == [task])


def _exclusion_warning(folder: DataFolder, who: str, session: str | None) -> list[str]:
    return (
        [f"{in_session(who, session)} is excluded ({reason})."]
        if (reason := folder.exclusion(who, session))
        else []
    )
