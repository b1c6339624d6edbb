"""Keeping a run's EEG results, so that a repeat skips the runs whose files and settings are unchanged."""

import hashlib
import io
import json
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from cuelock import __version__
from cuelock.data.files import read_json, write_whole
from cuelock.errors import BadInput

# A smaller file is known by its content, and a signal by its size and time of change.
HASHED_BYTES = 5_000_000


@cache
def _software() -> list[str]:
    """The code itself counts, as a clone changes without a new version number."""
    code = [_state(path) for path in sorted(Path(__file__).parent.glob("*.py"))]
    return [__version__, *map(version, ("mne", "mne-icalabel", "scipy")), *code]


def _state(path: Path) -> str:
    with suppress(OSError):
        status = path.stat()
        if status.st_size > HASHED_BYTES:
            return f"{path.name} {status.st_size} {status.st_mtime_ns}"
        return f"{path.name} {hashlib.sha256(path.read_bytes()).hexdigest()}"
    return f"{path.name} unreadable"


def cache_key(inputs: Iterable[Path], settings: object) -> str:
    return hashlib.sha256(repr([_software(), *map(_state, inputs), settings]).encode()).hexdigest()


def load(path: Path, key: str) -> dict[str, Any] | None:
    """Return what was saved under this key, if the files that were saved with it are still there."""
    with suppress(BadInput, KeyError, OSError, ValueError, EOFError, BadZipFile):
        saved = read_json(path)
        if saved["key"] == key and all(path.with_name(name).exists() for name in saved["files"]):
            if not saved["arrays"]:
                return dict(saved["result"])
            with np.load(path.with_suffix(".npz")) as arrays:
                return {**saved["result"], **arrays}
    return None


def save(path: Path, key: str, result: dict[str, Any], files: Iterable[Path]) -> None:
    """NumPy's arrays go into a file of their own, beside the JSON file `path`."""
    if arrays := {name: value for name, value in result.items() if isinstance(value, np.ndarray)}:
        content = io.BytesIO()
        np.savez(content, allow_pickle=False, **arrays)
        write_whole(path.with_suffix(".npz"), content.getvalue())
    plain = {name: value for name, value in result.items() if name not in arrays}
    names = [file.name for file in files]
    write_whole(path, json.dumps({"key": key, "files": names, "arrays": [*arrays], "result": plain}))
