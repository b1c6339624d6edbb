"""Reading TOML, and saying in a user's words what is wrong with it."""

import difflib
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from cuelock.data.files import read_text
from cuelock.errors import BadInput
from tasks.settings import nearest_name

M = TypeVar("M", bound=BaseModel)
WINDOWS_PATH = r"Write a Windows path in single quotes, like 'C:\lab\faces', or as " + '"C:/lab/faces".'
LARGEST_BYTES = 1_000_000
MOST_ERRORS = 5
# No setting lies deeper than three levels, and some hundreds would overflow Python's stack.
MOST_LEVELS = 20


def read_toml(path: Path) -> dict[str, Any]:
    if path.is_file() and path.stat().st_size > LARGEST_BYTES:
        raise BadInput(f"{path} is over 1 MB, so it is no settings file. Check the path.")
    text = read_text(path)
    try:
        return parse_toml(text, str(path))
    except tomllib.TOMLDecodeError as error:
        raise BadInput(_explain_syntax(path, text, str(error))) from None


def parse_toml(text: str, source: str) -> dict[str, Any]:
    """Raise TOMLDecodeError for bad syntax, and BadInput for valid TOML that cannot be a setting."""
    try:
        values = tomllib.loads(text)
        _check_value(values, [], source)
    except tomllib.TOMLDecodeError:
        raise
    except (RecursionError, ValueError):
        raise BadInput(
            f"{source} has a value that is nested too deeply, or is too long. Write name = value."
        ) from None
    return values


def _explain_syntax(path: Path, text: str, error: str) -> str:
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
    return f"{path}, line {number}: cannot read `{line[:80]}`. {remedy}"


def _check_value(value: Any, keys: list[str], source: str) -> None:
    r"""In double quotes, "C:\temp\faces" is valid TOML for a tab and a form feed."""
    if len(keys) > MOST_LEVELS:
        raise RecursionError
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value, 1):
            _check_value(item, [*keys, str(key)], source)
    elif isinstance(value, str) and re.search(r"[\x00-\x1f]", value):
        raise BadInput(f"{source}: {'.'.join(keys)} holds a backslash code. {WINDOWS_PATH}")


def validate(model: type[M], values: Any, source_of: Callable[[str], str], context: Any = None) -> M:
    """`source_of` names the file that a dotted setting came from."""
    try:
        return model.model_validate(values, context=context)
    except ValidationError as invalid:
        # A misspelt key is the cause of the missing one, so it goes first.
        errors = sorted(invalid.errors(), key=lambda error: error["type"] != "extra_forbidden")
        raise BadInput("\n".join(_explain(model, e, source_of) for e in errors[:MOST_ERRORS])) from None


def _explain(model: type[BaseModel], error: ErrorDetails, source_of: Callable[[str], str]) -> str:
    name = ".".join(str(part + 1) if isinstance(part, int) else part for part in error["loc"])
    value, message = error["input"], error["msg"].removeprefix("Value error, ")
    if error["type"] == "extra_forbidden":
        text = f"there is no setting {name}. {_suggest(model, str(error['loc'][-1]), name)}"
    elif error["type"] == "missing":
        text = f"{name} is missing. Add it."
    elif error["type"].startswith("union_tag"):
        text = f'{name} needs kind = "parallel", "serial" or "lsl".'
    elif error["type"] == "model_type":
        text = f"{name} is a section. Write [{name}] with its settings below it."
    elif isinstance(value, Mapping):
        text = f"{name}: {message}." if name else f"{message}."
    else:
        text = f"{name} = {_as_toml(value)}: {message.replace('Input should', 'it must')}."
    return f"{source_of(name)}: {text}"


def _as_toml(value: Any) -> str:
    return (str(value).lower() if isinstance(value, bool) else repr(value))[:60]


def _suggest(model: type[BaseModel], key: str, name: str) -> str:
    known = sorted(set(_setting_names(model)))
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


def _setting_names(annotation: Any, prefix: str = "") -> Iterator[str]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield prefix + name
            yield from _setting_names(field.annotation, f"{prefix}{name}.")
    for inner in get_args(annotation):
        yield from _setting_names(inner, prefix)
