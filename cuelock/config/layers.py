"""The layers of a protocol: the files that it extends, its own file, and each `--set`."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cuelock.built_in import BUILT_IN_PROTOCOLS, BUILT_IN_TASKS, PROTOCOL_FOLDER
from cuelock.config.toml_files import MOST_LEVELS, parse_toml, read_toml
from cuelock.errors import BadInput
from cuelock.experiment import load_script
from tasks.settings import nearest_name

EXTENDS_EXAMPLE = f'extends = "{BUILT_IN_PROTOCOLS[0]}"'


@dataclass(frozen=True)
class Layer:
    source: str
    folder: Path
    values: dict[str, Any]
    file: Path | None = None


def is_built_in(name: str) -> bool:
    return name.strip().lower() in BUILT_IN_PROTOCOLS


def read_layers(name: str, folder: Path, above: tuple[Path, ...]) -> list[Layer]:
    path = (
        PROTOCOL_FOLDER / f"{name.strip().lower()}.toml" if is_built_in(name) else folder / name
    ).resolve()
    if path.suffix.lower() == ".py" and path.is_file():
        return _script_layers(name, path, above)
    if path in above:
        loop = " → ".join(file.name for file in (*above, path))
        raise BadInput(
            f"{above[0]}: `extends` or `runs` forms a loop ({loop}).", "End it on a built-in protocol."
        )
    if not path.is_file():
        nearest = nearest_name(name, [*BUILT_IN_PROTOCOLS, *(file.name for file in folder.glob("*.toml"))])
        hint = (
            f"Did you mean {nearest}?"
            if nearest
            else f"Name a file, or one of: {', '.join(BUILT_IN_PROTOCOLS)}."
        )
        raise BadInput(f"{f'{above[-1]}: ' if above else ''}There is no protocol {name!r}.", hint)
    values = read_toml(path)
    parent = values.pop("extends", None)
    if parent is not None and not isinstance(parent, str):
        raise BadInput(f"{name}: extends names one protocol.", f"Write, for example, {EXTENDS_EXAMPLE}.")
    below = read_layers(parent, path.parent, (*above, path)) if parent else []
    return [*below, Layer(name, path.parent, values, path)]


def _script_layers(name: str, path: Path, above: tuple[Path, ...]) -> list[Layer]:
    """A copy of a built-in script takes its settings from the protocol that its PROTOCOL names."""
    own = Layer(name, path.parent, {"task": path.name})
    base = getattr(load_script(str(path)), "PROTOCOL", None)
    if path in above or not isinstance(base, str) or (path.parent / base).resolve() in above:
        return [own]
    below = read_layers(base, path.parent, (*above, path))
    return [*below, own] if below[0].folder == PROTOCOL_FOLDER.resolve() else [own]


def change_layer(text: str) -> Layer:
    name, equals, value_text = (part.strip() for part in text.partition("="))
    if not (name and equals):
        raise BadInput(f"--set {text} is incomplete.", "Write KEY=VALUE, like --set timing.iti=0.5")
    try:
        value = parse_toml(f"{name} = {value_text}", "--set")
    except tomllib.TOMLDecodeError:
        value = nested(name, value_text)
    return Layer("--set", Path.cwd(), value)


def last_with(layers: Sequence[Layer], key: str) -> Layer | None:
    return next((layer for layer in reversed(layers) if key in layer.values), None)


def task_of(setter: Layer) -> str:
    task = str(setter.values["task"])
    return task if task in BUILT_IN_TASKS else str((setter.folder / task).resolve())


def nested(name: str, value: Any) -> Any:
    for part in reversed(name.split(".", MOST_LEVELS)):
        value = {part: value}
    return value


def merge(below: Any, above: Any) -> Any:
    if not (isinstance(below, dict) and isinstance(above, dict)):
        return above
    return below | {name: merge(below.get(name), value) for name, value in above.items()}
