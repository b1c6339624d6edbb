"""Moving the runs of a folder without sessions into its first session.

Each file moves in one step, or is written whole in its new place before the old one is deleted. So after a
crash every file is in at least one of the two places, and doing the same again completes the move. A file
in sourcedata tells the next command to do that.
"""

import filecmp
import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from cuelock.data.bids import json_text
from cuelock.data.files import write_whole
from cuelock.data.locks import announced, assigning, changing_recordings
from cuelock.data.names import FIRST_SESSION, SESSION, SESSION_COLUMN, RunName, sourcedata_of
from cuelock.errors import BadInput

UNFINISHED = Path("sourcedata", "moving-to-sessions.txt")
_UNFINISHED_TEXT = (
    "cuelock is moving the runs into ses-1 folders. If it was stopped, its next command goes on.\n"
)
_FOLDER = f"ses-{FIRST_SESSION}"
# A lab's other files beside the journals, such as original recordings, stay where they are.
_BESIDE_JOURNALS = ("sub-*_task-*.jsonl*", "sub-*_task-*_notes.tsv", "replaced/**/*", "replaced-eeg/**/*")
# These name other files: BrainVision's headers, a table of scans, and a sidecar's IntendedFor.
_NAMING_FILES = (".vhdr", ".vmrk", "_scans.tsv", ".json")
_DRAFT = re.compile(r"\.sub-.+\.\d+")
_MATLAB_HEADING_BYTES = 116


def migrate(root: Path) -> int:
    """Move every run that has no session into the first. Return the number of files. Hold `assigning`."""
    if not (root / UNFINISHED).exists() and not any(_moves(root)):
        return 0
    if running := [run["participant"] for run in announced(root) if not run.get(SESSION)]:
        raise BadInput(
            f"{root} cannot get session folders while {running[0]} is being run.", "Let that run end first."
        )
    try:
        with changing_recordings(root):
            moves = dict(_moves(root))
            _require_movable(moves)
            write_whole(root / UNFINISHED, _UNFINISHED_TEXT, sync=True)
            for old, new in moves.items():
                _move(old, new)
            _remove_leftovers(root)
            (root / UNFINISHED).unlink()
    except OSError as error:
        raise BadInput(
            f"{error.filename or root} cannot be moved into a session folder: {error.strerror}.",
            "Nothing is lost. Close any program that has it open, and try again.",
        ) from None
    return len(moves)


def finish_migration(root: Path) -> None:
    """Complete a move that was interrupted."""
    if (root / UNFINISHED).exists():
        with assigning(root):
            migrate(root)


def present_path(journal: Path) -> Path:
    """Return where a journal is, also if it is named as it was before its folder had sessions."""
    sourcedata = sourcedata_of(journal.absolute())
    finish_migration(sourcedata.parent)
    name = RunName.parse(journal.name)
    if journal.exists() or not name or name.session:
        return journal
    moved = journal.parent / _FOLDER / _renamed(journal.name, f"sub-{name.participant}")
    return moved if moved.exists() else journal


def _subjects(root: Path) -> list[Path]:
    folders = (*sorted(root.glob("sub-*")), *sorted(root.glob("sourcedata/sub-*")))
    return [path for path in folders if path.is_dir() and re.fullmatch("sub-[A-Za-z0-9]+", path.name)]


def _moves(root: Path) -> Iterator[tuple[Path, Path]]:
    """Yield each file's old and new path. What is about the person, such as an exclusion, stays."""
    for subject in _subjects(root):
        own = ("*/**/*", "sub-*_scans.*", "sub-*_task-*")
        patterns = own if subject.parent == root else _BESIDE_JOURNALS
        for old in sorted({path for pattern in patterns for path in subject.glob(pattern)}):
            inside = old.relative_to(subject)
            if not (inside.parts[0].startswith("ses-") or old.name.startswith(".") or old.is_dir()):
                yield old, subject / _FOLDER / inside.with_name(_renamed(old.name, subject.name))


def _renamed(text: str, subject: str) -> str:
    """Put the session into each file name and path of this participant."""
    return re.sub(rf"(?<![A-Za-z0-9]){subject}([_/])(?!ses-)", rf"{subject}\1{_FOLDER}\1", text)


def _require_movable(moves: dict[Path, Path]) -> None:
    for old, new in moves.items():
        if link := next((path for path in (old, old.parent) if path.is_symlink()), None):
            raise BadInput(
                f"{link} is a link, which would break in a session folder.", "Replace it by what it links to."
            )
        if new.exists() and not _has_arrived(old, new):
            raise BadInput(
                f"{old} belongs in session {FIRST_SESSION}, which has a different {new.name}.",
                "Move one of the two out of the data folder, and try again.",
            )


def _has_arrived(old: Path, new: Path) -> bool:
    content = _new_content(old, new)
    return filecmp.cmp(old, new, shallow=False) if content is None else content == new.read_bytes()


def _move(old: Path, new: Path) -> None:
    new.parent.mkdir(parents=True, exist_ok=True)
    if not new.exists():
        if (content := _new_content(old, new)) is None:
            old.rename(new)
            return
        write_whole(new, content, sync=True)
    old.unlink()


def _new_content(old: Path, new: Path) -> bytes | None:
    """Return what a file must hold in its new place, or None if that is what it holds now."""
    if not old.name.startswith("sub-"):
        return None
    if old.suffix == ".set":
        has_samples_file = old.with_suffix(".fdt").exists() or new.with_suffix(".fdt").exists()
        return _eeglab_header(old, new.stem) if has_samples_file else None
    if not old.name.endswith((*_NAMING_FILES, "_beh.tsv")):
        return None
    content = old.read_bytes()
    if old.name.endswith("_beh.tsv"):
        changed = _with_session_column(content)
    elif old.name.endswith("_beh.json"):
        changed = _with_session_entry(content)
    else:
        # Latin-1 keeps every byte, whatever the file's own encoding.
        changed = _renamed(content.decode("latin-1"), old.name.partition("_")[0]).encode("latin-1")
    return None if changed == content else changed


def _with_session_column(table: bytes) -> bytes:
    """A table that the lab has changed into another layout stays as it is."""
    lines = table.splitlines()
    widths = {line.count(b"\t") for line in lines}
    if len(widths) != 1 or widths == {0} or SESSION.encode() in lines[0].split(b"\t"):
        return table
    cells = [SESSION, *[FIRST_SESSION] * (len(lines) - 1)]
    return b"".join(line + f"\t{cell}\n".encode() for line, cell in zip(lines, cells, strict=True))


def _with_session_entry(sidecar: bytes) -> bytes:
    with suppress(ValueError, TypeError):
        if SESSION not in (entries := json.loads(sidecar)):
            return json_text(entries | {SESSION: SESSION_COLUMN}).encode()
    return sidecar


def _eeglab_header(path: Path, stem: str) -> bytes | None:
    """Return the .set file with the new name of its .fdt file. One that cannot be read moves as it is."""
    import scipy.io

    content, file = path.read_bytes(), io.BytesIO()
    # A damaged file makes the reader raise errors of every kind.
    with suppress(Exception):
        stored = scipy.io.loadmat(io.BytesIO(content), mat_dtype=True)
        stored = {name: value for name, value in stored.items() if not name.startswith("__")}
        fields: Any = stored["EEG"][0, 0] if "EEG" in stored else stored
        for name in fields.dtype.names if "EEG" in stored else stored:
            if name in ("filename", "data", "datfile") and fields[name].dtype.kind == "U":
                fields[name] = stem + (".set" if name == "filename" else ".fdt")
        scipy.io.savemat(file, stored, long_field_names=True)
        # SciPy would put the time of writing into the heading.
        return content[:_MATLAB_HEADING_BYTES] + file.getvalue()[_MATLAB_HEADING_BYTES:]
    return None


def _remove_leftovers(root: Path) -> None:
    """Remove the folders that are now empty, and the drafts of a move that was killed."""
    for subject in _subjects(root):
        for path in sorted(subject.rglob("*"), reverse=True):
            moved = path.relative_to(subject).parts[0].startswith("ses-")
            # Windows keeps a folder that a program shows. An empty one does no harm.
            with suppress(OSError):
                if moved and _DRAFT.fullmatch(path.name):
                    path.unlink()
                elif not moved and path.is_dir():
                    path.rmdir()
