"""The BIDS names of a run's files, with and without a session."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

# The session of the runs that were made before their folder had sessions.
FIRST_SESSION = "1"
SESSION = "session"
SESSION_COLUMN = {"Description": "The session's label"}


class RunName(NamedTuple):
    """What tells a run from all others in its folder. `session` is None where there are no sessions."""

    participant: str
    label: str
    session: str | None = None

    @classmethod
    def parse(cls, file_name: str) -> "RunName | None":
        """Read the name of a journal, or of any other file of a run."""
        parts = re.match(r"sub-([^\W_]+)(?:_ses-([^\W_]+))?_task-([^\W_]+)", file_name)
        return cls(parts[1], parts[3], parts[2]) if parts else None

    @classmethod
    def of(cls, journal: Path, header: Mapping[str, Any]) -> "RunName":
        """A journal is never rewritten, so one that was moved into the first session says so by its name."""
        moved = FIRST_SESSION if f"_ses-{FIRST_SESSION}_" in journal.name else None
        return cls(header["participant"], header["label"], header.get(SESSION) or moved)

    @property
    def folder(self) -> Path:
        return subject_folder(self.participant, self.session)

    @property
    def stem(self) -> str:
        return f"{'_'.join(self.folder.parts)}_task-{self.label}"


def subject_folder(participant: str, session: str | None) -> Path:
    """Return sub-07 or sub-07/ses-2."""
    return Path(f"sub-{participant}", f"ses-{session}" if session else "")


def sourcedata_of(journal: Path) -> Path:
    """Return the folder that holds the participants' folders of journals."""
    folder = journal.parent
    return (folder.parent if folder.name.startswith("ses-") else folder).parent


def in_session(text: str, session: str | None) -> str:
    """Return "07", or "07, session 2"."""
    return f"{text}, session {session}" if session else text


def file_label(name: str, session: str | None) -> str:
    """Return "doors", or "doors_ses-2"."""
    return f"{name}_ses-{session}" if session else name


def natural_order(label: str) -> list[str]:
    """Return a key by which 2 comes before 10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", label)]
