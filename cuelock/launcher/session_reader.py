"""Reading a session's journals while another process writes them."""

from collections.abc import Sequence
from pathlib import Path

from cuelock.data.journal import EventReader, read_header
from cuelock.data.locks import is_running
from cuelock.data.notes import Note, Notes
from cuelock.data.progress import Progress
from cuelock.launcher.requests import folder_for
from cuelock.launcher.sessions import Session, find_sessions, has_ended


class SessionReader:
    """`paths` are in the order of the runs. A poll reads only what was added since the last."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths = paths
        self.parts: dict[Path, Progress] = {}
        self.has_new_events = False
        """Whether any event has been written since this object was made."""
        self._readers = {path: EventReader(path) for path in paths}
        self.poll()
        self.has_new_events = False

    def poll(self) -> None:
        for path in self.paths:
            if path not in self.parts and path.exists():
                self.parts[path] = Progress(read_header(path))
            if path in self.parts and (events := self._readers[path].read()):
                self.parts[path].add(events)
                self.has_new_events = True

    @property
    def current(self) -> Path | None:
        unfinished = (path for path, progress in self.parts.items() if not progress.finished)
        return next(unfinished, next(reversed(self.parts), None))

    @property
    def finished(self) -> bool:
        """Whether nothing is left to resume."""
        return self.ended_here or all(path in self.parts and self.parts[path].finished for path in self.paths)

    @property
    def ended_here(self) -> bool:
        return any(progress.ended_here for progress in self.parts.values())

    def add_note(self, kind: str) -> Note | None:
        """Add a note with the current time and trial. Return None if no run has begun."""
        self.poll()
        if self.current is None:
            return None
        progress = self.parts[self.current]
        begun = progress.statuses.total() + progress.interrupted
        return Notes(self.current).add(kind, trial=begun, phase=progress.phase)


class RunFinder:
    """Finds a run that this launcher did not start: one from a terminal, or from before it was reopened."""

    def __init__(self) -> None:
        self.changed = False
        self._sizes: dict[Path, int] = {}

    def running(self) -> Session | None:
        """Return the running session. Only the locks of journals that have grown are tested."""
        self.changed = False
        for folder in (folder_for(dry_run=False), folder_for(dry_run=True)):
            for path in folder.journals():
                size = path.stat().st_size
                if self._sizes.get(path) != size:
                    self._sizes[path], self.changed = size, True
                    if not has_ended(path) and path in folder.runs and is_running(path):
                        return next(session for session in find_sessions(folder) if path in session.paths)
        return None
