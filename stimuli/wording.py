"""Reading the participant's wording: the built-in English, under a lab's own file."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

from PIL import ImageFont, features

from stimuli.text import NEEDS_RAQM, missing_letters
from tasks.errors import TaskError
from tasks.settings import flatten, nearest_name

BUILT_IN_FILES = sorted(Path(__file__).parent.rglob("wording.toml"))
COMMON = ("font", "shared", "operator", "keys")
OWN = "task"
PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
LONGEST_TEXT = 2000


def _entries(tables: Mapping[str, Any], path: str | Path) -> dict[str, str]:
    entries = dict(flatten(tables))
    for key, text in entries.items():
        if not isinstance(text, str) or len(text) > LONGEST_TEXT:
            raise TaskError(f"{path}: {key} must be text.", f"Put up to {LONGEST_TEXT} characters in quotes.")
        if key != "font":
            entries[key] = unicodedata.normalize("NFC", text.replace("\t", " ").strip())
    return entries


@cache
def _english() -> dict[str, str]:
    files = (_entries(tomllib.loads(path.read_text("utf-8")), path) for path in BUILT_IN_FILES)
    return {key: text for entries in files for key, text in entries.items()}


def _hint(name: str, known: Iterable[str]) -> str:
    near = nearest_name(name, known)
    return f"Did you mean {near}?" if near else f"See the wording.toml files in {Path(__file__).parent}."


def defaults(section: str, own: Mapping[str, str]) -> dict[str, str]:
    """Return the wording of one task, with the entries that its look defines."""
    ours = {key: text for key, text in _english().items() if key.split(".")[0] in (*COMMON, section)}
    return ours | {f"{section}.{key}": text for key, text in own.items()}


def replaced(wording: Mapping[str, str], tables: Mapping[str, Any], file: str) -> dict[str, str]:
    """Apply a lab's file to `wording`. The file may also hold the entries of other tasks."""
    changes = _entries(tables, file)
    known = {*_english(), *wording}
    has_own = any(key.startswith(f"{OWN}.") for key in wording)
    for key in changes:
        if key not in known and not key.startswith("keys." if has_own else ("keys.", f"{OWN}.")):
            raise TaskError(f"{file}: there is no entry {key}.", _hint(key, known))
    if changes.get("font"):
        changes["font"] = font = str(Path(file).absolute().parent / changes["font"])
        try:
            # Given a path that is not there, Pillow would look among this PC's own fonts.
            ImageFont.truetype(BytesIO(Path(font).read_bytes()))
        except (OSError, ValueError):
            raise TaskError(f"{file}: the font {font} cannot be read.", "Name a .ttf or .otf file.") from None
    return {**wording, **{key: text for key, text in changes.items() if key in wording or key[:5] == "keys."}}


def fill(text: str, values: Mapping[str, object]) -> str:
    return PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), text)


def check(
    wording: Mapping[str, str], original: Mapping[str, str], values: Mapping[str, str], file: str
) -> None:
    """Refuse a placeholder that nothing fills, and a letter that would be shown as an empty box."""
    source, font = file or "The wording", wording["font"]
    shown = "0123456789+–?"
    for key, text in wording.items():
        if key == "font":
            continue
        # The built-in entries also use values that only their own screen has.
        allowed = {*values, *(PLACEHOLDER.findall(original[key]) if key in _english() else ())}
        for name in PLACEHOLDER.findall(text):
            if name not in allowed:
                hint = _hint(f"{{{name}}}", (f"{{{known}}}" for known in allowed))
                raise TaskError(f"{source}: {key} has the unknown placeholder {{{name}}}.", hint)
        if set("{}") & set(PLACEHOLDER.sub("", text)):
            raise TaskError(f"{source}: {key} has an unpaired brace.", "Write a placeholder as {name}.")
        shown += "\n" + PLACEHOLDER.sub(lambda found: values.get(found[1], ""), text)
    if lacking := missing_letters(shown, font):
        raise TaskError(
            f"{source}: the font {Path(font).name or 'Noto Sans'} has no {' '.join(lacking[:10])}.",
            'In a wording file, set font = "..." to a .ttf or .otf file that has these.',
        )
    if NEEDS_RAQM.search(shown) and not features.check("raqm"):
        raise TaskError(f"{source}: this script needs Pillow's Raqm engine.", "Install the FriBiDi library.")
