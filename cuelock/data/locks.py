"""Locks that keep two processes in one data folder apart. The system frees them if a process dies."""

import json
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from cuelock.data.files import write_whole
from cuelock.data.names import sourcedata_of
from cuelock.errors import BadInput

# Assigning a group takes milliseconds, so a longer wait means that a simulation is running.
ASSIGNMENT_WAIT_S = 5


@contextmanager
def _locked(file: Path, wait_s: float, activity: str) -> Iterator[None]:
    try:
        lock = FileLock(file).acquire(wait_s)
    except Timeout:
        raise BadInput(f"Another cuelock is {activity} right now.", "Let it end, or quit it.") from None
    with lock:
        yield


def _lock_file(journal: Path) -> Path:
    return sourcedata_of(journal) / ".locks" / f"{journal.stem}.lock"


def lock_journal(journal: Path, wait_s: float = 0) -> AbstractContextManager[None]:
    """Be the only process to write this journal."""
    return _locked(_lock_file(journal), wait_s, f"running {journal.name}")


def is_running(journal: Path) -> bool:
    try:
        with lock_journal(journal):
            return False
    except BadInput:
        return True


def assigning(root: Path) -> AbstractContextManager[None]:
    """Be the only process to give out IDs and counterbalancing groups in this data folder."""
    file = root / "sourcedata" / ".locks" / "assignment.lock"
    return _locked(file, ASSIGNMENT_WAIT_S, f"adding participants to {root}")


def changing_recordings(root: Path) -> AbstractContextManager[object]:
    """Wait until no other process changes this data folder's filed recordings."""
    return FileLock(root / "sourcedata" / ".locks" / "recordings.lock")


@contextmanager
def announce(journal: Path, run: Mapping[str, Any]) -> Iterator[None]:
    """Tell other processes of a locked run, whose journal is created only when it starts."""
    file = _lock_file(journal).with_suffix(".json")
    write_whole(file, json.dumps(run))
    try:
        yield
    finally:
        file.unlink(missing_ok=True)


def announced(root: Path) -> Iterator[dict[str, Any]]:
    """Yield the runs that other processes are starting or running."""
    for file in sorted(root.glob("sourcedata/.locks/*.json")):
        if is_running(file.with_suffix(".jsonl")):
            with suppress(FileNotFoundError):
                yield json.loads(file.read_bytes())
