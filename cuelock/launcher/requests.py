"""Checks what the operator asks for, and turns it into command-line arguments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cuelock.built_in import BUILT_IN_PROTOCOLS, BUILT_IN_TASKS
from cuelock.config.protocols import load_protocol
from cuelock.config.rig_file import DEFAULT_RIG, load_rig
from cuelock.config.rig_writer import toml_value
from cuelock.data.folder import DEFAULT_FOLDERS, DRY_RUN, REAL, DataFolder
from cuelock.data.locations import locate
from cuelock.data.participants import clean_id
from cuelock.errors import BadInput
from cuelock.launcher.protocol_list import missing_folder
from cuelock.launcher.sessions import Session, find_sessions, protocol_or_none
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

    def check_arguments(self) -> list[str]:
        return [*CHECK, *(f"--set={change}" for change in self.changes), "--", self.protocol]

    def run_arguments(self) -> list[str]:
        options = [*self.options, *(f"--set={change}" for change in self.changes)]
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
    protocol: str, typed_id: str, dry_run: bool, details: Mapping[str, str], group: Mapping[str, str]
) -> Request:
    """Refuse here what `cuelock run` would refuse only after the rig check."""
    if not protocol:
        raise BadInput("No protocol is selected.", "Choose a protocol.")
    session_protocol, folder, who = load_protocol(protocol), folder_for(dry_run), clean_id(typed_id)
    assigned = assign(folder, session_protocol, who, None, group)
    protocols, paths = assigned.protocols, assigned.paths
    if taken := [one.settings.label for one, path in zip(protocols, paths, strict=True) if path.exists()]:
        raise BadInput(
            f"{who} has a run of {taken[0]} already, and nothing is overwritten.",
            "If it is unfinished, select it in the list and press Resume. For a new person, use a new ID.",
        )
    if not dry_run:
        require_rig()
        if setting := missing_folder(session_protocol):
            raise BadInput(f"A real run of this protocol needs {setting}.", f"Press “Choose the {setting}”.")
    options = [f"--{name}={value}" for name, value in details.items() if value]
    options += [f"--cell={name}={level}" for name, level in group.items()]
    warnings = _exclusion_warning(folder, who)
    if repeated := repeats(folder, who, session_protocol.protocols):
        warnings.append(f"Having done {repeated}, they already know this task.")
        options.append("--repeat")
    elif earlier := [run["label"] for run in folder.runs.values() if run["participant"] == who]:
        warnings.append(f"They have done {' and '.join(earlier)}. Make sure that this is the same person.")
    returning = " ".join([f"{who} has taken part before.", *warnings]) if warnings else ""
    question = "" if dry_run else f"{_left_unfinished(folder, who)} {returning}".strip()
    return Request(protocol, who, dry_run, paths, options, question=question)


def _left_unfinished(folder: DataFolder, who: str) -> str:
    """After a crash, the same person is easily started again under the next ID."""
    last = next(iter(find_sessions(folder)), None)
    if last is None or last.finished or last.participant in (who, *folder.excluded):
        return ""
    return (
        f"{last.participant} has not finished. If this is the same person, cancel and press Resume. "
        f"Run {who} only for another person."
    )


def resumed_run(session: Session, dry_run: bool) -> Request:
    """Continue with the journal's own settings, even if --set changed them or the protocol file has since."""
    if not dry_run:
        require_rig()
    name, first = session.protocol, session.headers[0]
    session_protocol = protocol_or_none(name)
    if session_protocol is None or (session_protocol.factor and len(session.paths) == 1):
        task = first["task"]
        name = _single_run_protocol(task) if task in BUILT_IN_TASKS else str(locate(session.begun[0], task))
        session_protocol = load_protocol(name)
    changes: dict[str, object] = {}
    protocols = session_protocol.in_order(first["kept"])
    for path, header, protocol in zip(session.begun, session.headers, protocols, strict=False):
        now = dict(flatten(protocol.settings.model_dump()))
        changes |= {key: value for key, value in flatten(header["settings"]) if value != now.get(key)}
        # Files that have moved with the study's folder are where the protocol now says.
        for key in protocol.settings.locations():
            if changes.get(key) not in (None, "", "drawn"):
                changes[key] = str(old := locate(path, header["settings"][key]))
                if not old.exists():
                    del changes[key]
    sets = [f"{key}={toml_value(value)}" for key, value in changes.items()]
    question = " ".join(_exclusion_warning(folder_for(dry_run), session.participant))
    return Request(name, session.participant, dry_run, session.paths, ["--resume"], sets, question)


def _single_run_protocol(task: str) -> str:
    """Return the first built-in protocol that is one run of this task."""
    tasks = {name: [one.task for one in load_protocol(name).protocols] for name in BUILT_IN_PROTOCOLS}
    return next(name for name in tasks if tasks[name] == [task])


def _exclusion_warning(folder: DataFolder, who: str) -> list[str]:
    return [f"{who} is excluded ({folder.excluded[who]})."] if who in folder.excluded else []
