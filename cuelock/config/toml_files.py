"""Reading TOML files, and explaining their errors in plain words."""

import difflib
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from cuelock.data.files import read_text
from cuelock.errors import BadInput
from tasks.errors import join_problems
from tasks.settings import nearest_name

M = TypeVar("M", bound=BaseModel)
WINDOWS_PATH = r"Write a Windows path in single quotes, like 'C:\lab\files', or as " + '"C:/lab/files".'
LARGEST_BYTES = 1_000_000
MOST_ERRORS = 5
# No setting lies deeper than three levels, and some hundreds would overflow Python's stack.
MOST_LEVELS = 20


def read_toml(path: Path, *, allow_line_breaks: bool = False) -> dict[str, Any]:
    if path.is_file() and path.stat().st_size > LARGEST_BYTES:
        raise BadInput(f"{path} is over 1 MB, which is too large for settings.", "Check the path.")
    text = read_text(path)
    try:
        return parse_toml(text, str(path), allow_line_breaks)
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(path, text, str(error)) from None


def parse_toml(text: str, source: str, allow_line_breaks: bool = False) -> dict[str, Any]:
    """Raise TOMLDecodeError for bad syntax, and BadInput for valid TOML that cannot be a setting."""
    try:
        values = tomllib.loads(text)
        for name, value in _nested_values(values, []):
            # In double quotes, "C:\temp\files" is valid TOML for a tab and a form feed.
            if isinstance(value, str) and re.search(r"[\x00-\x1f]", value) and not allow_line_breaks:
                raise BadInput(f"{source}: {name} holds a backslash code.", WINDOWS_PATH)
    except tomllib.TOMLDecodeError:
        raise
    except (RecursionError, ValueError):
        raise BadInput(f"{source}: a value is nested too deeply, or too long.", "Simplify it.") from None
    return values


def _syntax_error(path: Path, text: str, error: str) -> BadInput:
    lines = text.split("\n")
    found = re.search(r"at line (\d+)", error)
    number = int(found[1]) if found else len(text.rstrip().split("\n"))
    line = lines[number - 1].strip()
    if "\\" in line:
        remedy = WINDOWS_PATH
    elif re.search("overwrite|twice|Duplicate|immutable", error):
        remedy = "This is set twice. Keep one."
    else:
        remedy = 'Write name = value, with text in "straight quotes", decimals like 0.5, and true or false.'
    return BadInput(f"{path}, line {number}: cannot read `{line[:80]}`.", remedy)


def _nested_values(value: Any, keys: list[str]) -> Iterator[tuple[str, Any]]:
    if len(keys) > MOST_LEVELS:
        raise RecursionError
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _nested_values(item, [*keys, str(key)])
    else:
        yield ".".join(keys), value


def validate(model: type[M], values: Any, source_of: Callable[[str], str], context: Any = None) -> M:
    """`source_of` names the file that a dotted setting came from."""
    try:
        return model.model_validate(values, context=context)
    except ValidationError as invalid:
        # A misspelt key is the cause of the missing one, so it goes first.
        errors = sorted(invalid.errors(), key=lambda error: error["type"] != "extra_forbidden")
        problems = [_explain(model, error, source_of) for error in errors[:MOST_ERRORS]]
        raise BadInput(*join_problems(problems)) from None


def _explain(model: type[BaseModel], error: ErrorDetails, source_of: Callable[[str], str]) -> tuple[str, str]:
    name = ".".join(str(part + 1) if isinstance(part, int) else part for part in error["loc"])
    value, message = error["input"], error["msg"].removeprefix("Value error, ")
    source = source_of(name)
    if error["type"] == "extra_forbidden":
        return f"{source}: there is no setting {name}.", _suggest(model, str(error["loc"][-1]), name)
    if error["type"] == "missing":
        return f"{source}: {name} is missing.", "Add it."
    if error["type"].startswith("union_tag"):
        return f"{source}: {name} has no valid kind.", 'It needs kind = "parallel", "serial" or "lsl".'
    if error["type"] == "model_type":
        return f"{source}: {name} is a section.", f"Write [{name}] with its settings below it."
    if isinstance(value, Mapping):
        return ": ".join(filter(None, [source, name, f"{message}."])), "Correct these settings."
    shown = (str(value).lower() if isinstance(value, bool) else repr(value))[:60]
    return f"{source}: {name} = {shown}: {message.replace('Input should', 'it must')}.", "Correct the value."


def _suggest(model: type[BaseModel], key: str, name: str) -> str:
    known = sorted(set(setting_names(model, name.split("."))))
    names = [full.rpartition(".")[2] for full in known]
    if not (nearest := nearest_name(key, names)):
        section = re.sub(r"\.\d+\.\w+$", "", name.rpartition(".")[0])
        own = [full.rpartition(".")[2] for full in known if full.rpartition(".")[0] == section]
        return f"Remove it, or use one of: {', '.join(own)}."
    matches = [full for full in known if full.rpartition(".")[2] == nearest]
    best = difflib.get_close_matches(name, matches, 1, 0)[0]
    if nearest == key and "." not in best:
        return f"{best} belongs at the top of the file, above the first [section]."
    return f"Did you mean {best}?"


def setting_names(annotation: Any, typed: Sequence[str] = (), prefix: str = "") -> Iterator[str]:
    """Where the user names a section, as in [participants."07"], its name is taken from `typed`."""
    depth = prefix.count(".")
    if get_origin(annotation) is dict and typed[depth + 1 :] and prefix == ".".join([*typed[:depth], ""]):
        prefix += f"{typed[depth]}."
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield prefix + name
            yield from setting_names(field.annotation, typed, f"{prefix}{name}.")
    for inner in get_args(annotation):
        yield from setting_names(inner, typed, prefix)
