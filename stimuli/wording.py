"""Reading the participant's wording: a built-in language, under a lab's own file.

Each wording.toml is English. Its translations lie beside it, as wording.de.toml and so on.
"""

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
from tasks.settings import LANGUAGES, flatten, nearest_name

BUILT_IN_FILES = sorted(Path(__file__).parent.rglob("wording.toml"))
COMMON = ("font", "shared", "operator", "keys")
OWN = "task"
PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
LONGEST_TEXT = 2000
# No screen shows these any longer, but a lab's file may still have them.
RETIRED = ("operator.paused.keys",)
MOST_LISTED = 6


def _entries(tables: Mapping[str, Any], path: str | Path) -> dict[str, str]:
    entries = dict(flatten(tables))
    for key, text in entries.items():
        if not isinstance(text, str) or len(text) > LONGEST_TEXT:
            raise TaskError(f"{path}: {key} must be text.", f"Put up to {LONGEST_TEXT} characters in quotes.")
        if key != "font":
            entries[key] = unicodedata.normalize("NFC", text.replace("\t", " ").strip())
    return entries


@cache
def built_in(language: str = "en") -> dict[str, str]:
    """Return all tasks' entries in one language, without filling any from another."""
    paths = (path if language == "en" else path.with_suffix(f".{language}.toml") for path in BUILT_IN_FILES)
    files = (_entries(tomllib.loads(path.read_text("utf-8")), path) for path in paths if path.exists())
    return {key: text for entries in files for key, text in entries.items()}


def _translated(language: str) -> dict[str, str]:
    return built_in(language) if language in LANGUAGES else {}


def _hint(name: str, known: Iterable[str]) -> str:
    near = nearest_name(name, known)
    return f"Did you mean {near}?" if near else f"See the wording.toml files in {Path(__file__).parent}."


def defaults(section: str, own: Mapping[str, str], language: str) -> dict[str, str]:
    """Return the wording of one task, with the entries that its look defines."""
    entries = built_in() | _translated(language)
    ours = {key: text for key, text in entries.items() if key.split(".")[0] in (*COMMON, section)}
    return ours | {f"{section}.{key}": text for key, text in own.items()}


def replaced(wording: Mapping[str, str], tables: Mapping[str, Any], file: str) -> dict[str, str]:
    """Apply a lab's file to `wording`. The file may also hold the entries of other tasks."""
    changes = _entries(tables, file)
    known = {*built_in(), *wording, *RETIRED}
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


def untranslated(wording: Mapping[str, str], tables: Mapping[str, Any], language: str) -> list[str]:
    """Return the entries that neither the `language` nor the lab's file has, unless English is meant."""
    if language == "en" or not (language or tables):
        return []
    given = {"font", *_translated(language), *dict(flatten(tables))}
    # An entry without words, such as "{number} / {count}", serves any language.
    has_words = (key for key, text in wording.items() if re.search(r"\w", PLACEHOLDER.sub("", text)))
    return [key for key in has_words if key not in given]


def untranslated_warning(materials: Mapping[str, Any]) -> tuple[str, str] | None:
    """Return the cause and the remedy, if some of a run's wording is not translated."""
    if not (keys := materials.get("untranslated")):
        return None
    more = f" and {len(keys) - MOST_LISTED} more" if keys[MOST_LISTED:] else ""
    return (
        f"Some text is not translated: {', '.join(keys[:MOST_LISTED])}{more}.",
        "Add these entries to a wording file, or set `language` in the protocol to a built-in language that "
        'has them. If English is meant, set language = "en".',
    )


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
        allowed = {*values, *(PLACEHOLDER.findall(original[key]) if key in built_in() else ())}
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
