"""A journal names a lab's files without their folders, which often hold a user's name.

Where those files are is remembered on this PC, outside the data folder.
"""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from typer import get_app_dir

from cuelock.data.files import write_whole
from cuelock.data.names import sourcedata_of


def file_name(path: str) -> str:
    """Return the last part of a path from any system."""
    return PureWindowsPath(path).name


def without_folders(value: Any, paths: Mapping[str, str]) -> Any:
    """Shorten each of `paths` to its name, and each file inside one of them to a path from that name."""
    if isinstance(value, dict):
        return {key: without_folders(item, paths) for key, item in value.items()}
    for name, path in paths.items() if isinstance(value, str) else ():
        if value.startswith(path) and Path(value).is_relative_to(path):
            return PurePosixPath(name, *Path(value).relative_to(path).parts).as_posix()
    return value


def remember(journal: Path, paths: Mapping[str, str]) -> None:
    """Note the full path for each name. If that fails, the files are still found in the working folder."""
    if paths and _remembered(journal) != (known := _remembered(journal) | dict(paths)):
        with suppress(OSError):
            write_whole(_record(journal), json.dumps(known))


def locate(journal: Path, name: str) -> Path:
    """Return where a file that a journal names is now: where it was, or else in the working folder."""
    first, *below = Path(name).parts or ("",)
    then = Path(_remembered(journal).get(first, first), *below)
    return then if then.is_absolute() and then.exists() else Path.cwd() / file_name(name)


def located(value: Any, journal: Path, key: str = "") -> Any:
    """Return a journal's materials with the full path of each file."""
    if isinstance(value, dict):
        return {name: located(item, journal, name) for name, item in value.items()}
    return str(locate(journal, value)) if value and key in ("file", "font") else value


def _record(journal: Path) -> Path:
    """All runs with one label in one data folder share a record."""
    study = f"{sourcedata_of(journal.resolve())} {journal.stem.rpartition('_task-')[2]}"
    name = hashlib.sha256(study.encode(errors="replace")).hexdigest()[:16]
    return Path(get_app_dir("cuelock"), "locations", f"{name}.json")


def _remembered(journal: Path) -> dict[str, str]:
    with suppress(OSError, ValueError):
        return dict(json.loads(_record(journal).read_bytes()))
    return {}
