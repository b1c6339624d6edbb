"""Writing results into a folder that may hold a user's own files, and an earlier analysis."""

import hashlib
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from cuelock.data.files import write_whole
from cuelock.errors import BadInput

REPORT, FIGURES, DRAWS = "report.html", "figures", "draws"
# The name and SHA-256 hash of each file that an analysis wrote. No other file is ever replaced or deleted.
MANIFEST = ".cuelock-results.json"


def unused_stem(files: Mapping[str, bytes], folder: str, task: str, name: str, suffix: str) -> str:
    """Return a path without its suffix, which is safe on every system whatever the task is called."""
    stem = f"{folder}/" + re.sub("[^a-z0-9_]+", "-", f"{task[:60]}_{name}".lower()).strip("-")
    while stem + suffix in files:
        stem += "2"
    return stem


def write_results(folder: Path, files: Mapping[str, bytes], source: Path) -> Path:
    """The old report goes first and the new one comes last, so a report never lies beside other tables."""
    target = folder
    try:
        earlier = _earlier_results(folder)
        if source.resolve() in [(folder / name).resolve() for name in (*earlier, *files)]:
            raise BadInput(f"The results would replace {source}.", "Choose another folder for them.")
        if own := [name for name in files if name not in earlier and (folder / name).exists()]:
            raise BadInput(
                f"{folder} has {', '.join(own)}, which cuelock did not write, or which someone has changed.",
                "Move or rename what you want to keep, or choose another folder with --out.",
            )
        for name in earlier:
            # Windows refuses this for a file that is open in Excel, before anything is deleted.
            (target := folder / name).open("r+b").close()
        write_whole(folder / MANIFEST, json.dumps(earlier))
        for name in sorted(earlier, key=lambda name: name != REPORT):
            (target := folder / name).unlink()
        write_whole(folder / MANIFEST, json.dumps({name: _hash(files[name]) for name in files}, indent=1))
        for name in sorted(files, key=lambda name: name == REPORT):
            write_whole(target := folder / name, files[name])
    except OSError as error:
        raise BadInput(
            f"{target} cannot be written: {error.strerror}.",
            "Close it if it is open, or choose another folder.",
        ) from None
    return target


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _earlier_results(folder: Path) -> dict[str, str]:
    """Return the files of an earlier analysis that are as it wrote them, with their hashes."""
    present = {
        path.relative_to(folder).as_posix(): path
        for path in (*folder.glob("*"), *folder.glob(f"{FIGURES}/*"), *folder.glob(f"{DRAWS}/*"))
        if path.is_file()
    }
    with suppress(KeyError, ValueError, TypeError):
        listed = dict(json.loads(present[MANIFEST].read_bytes()))
        return {
            name: listed[name]
            for name in listed.keys() & present.keys()
            if listed[name] == _hash(present[name].read_bytes())
        }
    # Version 0.1.0 left no list, but its report links to each of its tables.
    report = present[REPORT].read_text("utf-8", "replace") if REPORT in present else ""
    if "<title>cuelock report" not in report:
        return {}
    names = {
        REPORT,
        *re.findall(r'href="(\w+\.tsv)"', report),
        *(path.name for path in folder.glob("hbayesdm_task-*.txt")),
    }
    return {name: _hash(present[name].read_bytes()) for name in names & present.keys()}
