"""A lab's own pictures as the Go/No-Go cues."""

from pathlib import Path
from typing import Any

from stimuli.pictures import SUFFIXES, proportions, sha256
from tasks.errors import TaskError

Pictures = dict[str, dict[str, Any]]


def find(location: str) -> Pictures:
    """Return a folder's pictures by file name, in the same order on every PC, each with its hash."""
    folder = Path(location).absolute()
    if not folder.is_dir():
        raise TaskError(f"There is no folder {folder}.", "Set `cue_pictures` to a folder of pictures.")
    pictures: Pictures = {}
    names: dict[str | None, str] = {}
    for path in sorted(folder.iterdir(), key=lambda path: path.name.lower()):
        if path.name[0] == "." or path.suffix.lower() not in SUFFIXES:
            continue
        proportions(str(path))  # refuses a file that cannot be read
        content = sha256(path)
        if names.setdefault(content, path.name) != path.name:
            raise TaskError(f"{path} is a copy of {names[content]}.", "Remove one of them.")
        pictures[path.name] = {"file": str(path), "sha256": content}
    if not pictures:
        raise TaskError(f"{folder} has no pictures.", f"Put {', '.join(SUFFIXES)} files directly into it.")
    return pictures


def still_there(pictures: Pictures) -> Pictures:
    return {
        name: picture for name, picture in pictures.items() if sha256(picture["file"]) == picture["sha256"]
    }
