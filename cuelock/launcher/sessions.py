"""The sessions in a data folder: its journals, grouped as they were started."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from cuelock.built_in import BUILT_IN_PROTOCOLS
from cuelock.config.layers import is_built_in
from cuelock.config.protocols import SessionProtocol, load_protocol
from cuelock.data.bids import filed_with
from cuelock.data.counterbalance import levels_of
from cuelock.data.folder import DataFolder
from cuelock.data.journal import ENDED_HERE, Journal, read_header, read_journal
from cuelock.data.locations import locate
from cuelock.data.names import RunName, in_session
from cuelock.data.progress import Progress
from cuelock.errors import INPUT_ERRORS, BadInput

# Only a few seconds' presses can follow a run's last screen.
TAIL_BYTES = 32_000


@dataclass(frozen=True)
class Session:
    """One participant's runs of one protocol in one session. `paths` includes those not yet begun."""

    paths: tuple[Path, ...]
    headers: tuple[dict[str, Any], ...]
    label: str | None = None
    """The session's label, if the folder has sessions."""

    @property
    def participant(self) -> str:
        return str(self.headers[0]["participant"])

    @property
    def protocol(self) -> str:
        return protocol_of(self.begun[0], self.headers[0])

    @property
    def begun(self) -> list[Path]:
        return [path for path in self.paths if path.exists()]

    @property
    def finished(self) -> bool:
        """Whether nothing is left to resume."""
        return self.ended_here or all(path.exists() and has_ended(path) for path in self.paths)

    @property
    def ended_here(self) -> bool:
        return _last_events(self.begun[-1]).ended_here

    @property
    def ends_the_visit(self) -> bool:
        """Only a protocol that lists a visit's runs says that no other task follows."""
        session_protocol = protocol_or_none(self.protocol)
        return self.ended_here or (self.finished and bool(session_protocol and session_protocol.lists_runs))

    @property
    def last_written(self) -> datetime:
        return datetime.fromtimestamp(max(path.stat().st_mtime for path in self.begun))

    @property
    def title(self) -> str:
        return in_session(self.participant, self.label)

    @property
    def run_labels(self) -> list[str]:
        return [path.stem.rpartition("_task-")[2] for path in self.paths]

    @property
    def with_eeg(self) -> list[Path]:
        """The runs for which a recording is filed."""
        return [path for path in self.paths if filed_with(path, "_eeg.json")]

    def state(self) -> str:
        if self.finished and not self.ended_here:
            return "Finished"
        how = "ended" if self.ended_here else "stopped"
        for path in self.begun:
            if not has_ended(path):
                try:
                    progress = Progress.of(read_journal(path))
                except BadInput:
                    return "Damaged journal"
                stopped = f"Run {len(self.begun)}: {how}" if len(self.paths) > 1 else how.capitalize()
                return f"{stopped} at {progress.trials_done} of {progress.header['trials']}"
        return f"{how.capitalize()} after run {len(self.begun)} of {len(self.paths)}"


def protocol_of(journal: Path, header: dict[str, Any]) -> str:
    """Return the protocol that began a run, as `cuelock run` takes it."""
    name = str(header["protocol"])
    return name if is_built_in(name) or Path(name).parent.name else str(locate(journal, name))


def find_sessions(folder: DataFolder) -> list[Session]:
    """Return the newest first."""
    headers = {path: read_header(path) for path in folder.runs}
    load = cache(protocol_or_none)

    def labels_of(header: dict[str, Any], path: Path) -> list[str]:
        """A journal from before there were sessions does not list the other runs, so its protocol must."""
        session_protocol = None if "session_number" in header else load(protocol_of(path, header))
        if session_protocol and session_protocol.orders[0][0].keys() & header["kept"].keys():
            return [protocol.settings.label for protocol in session_protocol.in_order(header["kept"])]
        return list(header.get("runs", ()))

    def group() -> Iterator[Session]:
        listed: set[Path] = set()
        for path, header in headers.items():
            if path in listed:
                continue
            who, _, session = RunName.of(path, header)
            parts = [folder.journal_path(who, label, session) for label in labels_of(header, path)]
            # A run that was started under another protocol has a row of its own.
            paths = [p for p in parts if headers.get(p, header)["protocol"] == header["protocol"]]
            paths = paths if path in paths else [path]
            listed.update(paths)
            own = tuple(headers[one] for one in paths if one in headers)
            yield Session(tuple(paths), own, folder.runs[path]["session"])

    return sorted(group(), key=lambda session: session.last_written, reverse=True)


def counts_line(folder: DataFolder, listed: Sequence[Session]) -> str:
    """Count the participants at each counterbalancing level. The protocols supply the empty levels."""
    unread = ", ".join(path.name for path in folder.journals() if path not in folder.runs)
    unread = unread and f"  Damaged, renamed or copied, and not listed: {unread}."
    if not listed:
        return f"There are no sessions yet.{unread}"
    included = [levels_of(kept) for who, kept in folder.kept.items() if who not in folder.excluded]
    filled = Counter(pair for levels in included for pair in levels.items())
    used = {factor for kept in folder.kept.values() for factor in levels_of(kept)}
    # A protocol that is run alone can also count towards the order of a built-in one.
    names = {*BUILT_IN_PROTOCOLS, *(one.protocol for one in listed)}
    for session_protocol in filter(None, map(protocol_or_none, names)):
        for factor in used & session_protocol.factors.keys():
            filled.update({(factor, level): 0 for level in session_protocol.factors[factor]})
    factors: dict[str, list[str]] = {}
    for (factor, level), count in sorted(filled.items()):
        factors.setdefault(factor.capitalize(), []).append(f"{level} {count}")
    parts = [f"{len(included)} included, {len(folder.kept) - len(included)} excluded."]
    parts += [f"{factor}: {', '.join(counts)}." for factor, counts in factors.items()]
    return "  ".join(parts).replace("_", " ") + unread


def protocol_or_none(name: str) -> SessionProtocol | None:
    """Return None for a faulty protocol, and for a lab's script, which is always a single run."""
    with suppress(*INPUT_ERRORS):
        return None if name.lower().endswith(".py") else load_protocol(name)
    return None


def has_ended(path: Path) -> bool:
    """Return True if the run is finished."""
    return _last_events(path).finished


def _last_events(path: Path) -> Journal:
    """Return only the events that end a run. Only the journal's end is read, for speed."""
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - TAIL_BYTES))
        lines = [line for line in file if b'"goodbye"' in line or ENDED_HERE.encode() in line]
    events = []
    for line in lines:
        with suppress(ValueError):
            events.append({"event": ""} | json.loads(line))
    return Journal(path, {}, events)
