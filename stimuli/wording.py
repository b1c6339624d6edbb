"""Reading the participant's wording: the built-in English, under a lab's own file."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache
from io import BytesIO
from pathlib import Path

from PIL import ImageFont, features

from stimuli.text import NEEDS_RAQM, missing_letters
from tasks.errors import TaskError
from tasks.settings import flatten, nearest_name

BUILT_IN = Path(__file__).with_suffix(".toml")
COMMON = ("font", "shared", "operator", "keys")
OWN = "task"
PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
LONGEST_TEXT = 2000


def _read(path: Path) -> dict[str, str]:
    try:
        entries = dict(flatten(tomllib.loads(path.read_text(encoding="utf-8-sig"))))
    except OSError as error:
        raise TaskError(f"{path} cannot be read: {error.strerror}. Check the setting `wording`.") from None
    except UnicodeDecodeError:
        raise TaskError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise TaskError(f'{path} is not valid TOML: {error}. Write each entry as name = "text".') from None
    for key, text in entries.items():
        if not isinstance(text, str) or len(text) > LONGEST_TEXT:
            raise TaskError(f"{path}: {key} must be text in quotes, of at most {LONGEST_TEXT} characters.")
        if key != "font":
            entries[key] = unicodedata.normalize("NFC", text.replace("\t", " ").strip())
    return entries


@cache
def _english() -> dict[str, str]:
    return _read(BUILT_IN)


def _hint(name: str, known: Iterable[str]) -> str:
    near = nearest_name(name, known)
    return f"Did you mean {near}?" if near else f"Compare it with {BUILT_IN}."


def defaults(section: str, own: Mapping[str, str]) -> dict[str, str]:
    """Return the wording of one task, with the entries that its look brings along."""
    ours = {key: text for key, text in _english().items() if key.split(".")[0] in (*COMMON, section)}
    return ours | {f"{section}.{key}": text for key, text in own.items()}


def replaced(wording: Mapping[str, str], file: str) -> dict[str, str]:
    """Lay a lab's file over `wording`. The file may also hold the entries of other tasks."""
    changes = _read(Path(file)) if file else {}
    known = {*_english(), *wording}
    has_own = any(key.startswith(f"{OWN}.") for key in wording)
    for key in changes:
        if key not in known and not key.startswith("keys." if has_own else ("keys.", f"{OWN}.")):
            raise TaskError(f"{file}: there is no entry {key}. {_hint(key, known)}")
    if changes.get("font"):
        changes["font"] = font = str(Path(file).absolute().parent / changes["font"])
        try:
            # Given a path that is not there, Pillow would look among this PC's own fonts.
            ImageFont.truetype(BytesIO(Path(font).read_bytes()))
        except (OSError, ValueError):
            raise TaskError(f"{file}: the font {font} cannot be read. Name a .ttf or .otf file.") from None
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
                raise TaskError(f"{source}: {key} has the unknown placeholder {{{name}}}. {hint}")
        if set("{}") & set(PLACEHOLDER.sub("", text)):
            raise TaskError(
                f"{source}: {key} has a brace without its partner. Write a placeholder as {{name}}."
            )
        shown += "\n" + PLACEHOLDER.sub(lambda found: values.get(found[1], ""), text)
    if lacking := missing_letters(shown, font):
        raise TaskError(
            f"{source}: the font {Path(font).name or 'Noto Sans'} has no {' '.join(lacking[:10])}. "
            'In a wording file, set font = "..." to a .ttf or .otf file that has these.'
        )
    if NEEDS_RAQM.search(shown) and not features.check("raqm"):
        raise TaskError(
            f"{source}: this script needs the FriBiDi library, so that Pillow can use Raqm. Install it."
        )
