"""Protocols: a task's settings, layered from shared.toml, `extends` and `--set`."""

import re
import tomllib
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from cuelock.built_in import BUILT_IN_PROTOCOLS, BUILT_IN_TASKS, PROTOCOL_FOLDER
from cuelock.config.toml_files import MOST_LEVELS, parse_toml, read_toml, validate
from cuelock.data.journal import Journal, encode
from cuelock.data.locations import locate
from cuelock.errors import BadInput
from cuelock.experiment import Experiment, load_experiment, load_script
from hardware.keyboard import KEY_NAMES
from tasks.settings import Settings, flatten, nearest_name
from tasks.task import Task

EXTENDS_EXAMPLE = f'extends = "{BUILT_IN_PROTOCOLS[0]}"'


@dataclass(frozen=True)
class Protocol:
    """One task with its settings. `task` is a built-in task's name, or the path of a lab's script.

    `defaults` names the settings that nothing set: the script's defaults, and keys taken from the trials'.
    """

    task: str
    settings: Settings
    defaults: Collection[str] = field(default=(), compare=False)

    def with_defaults_of(self, recorded: Mapping[str, Any]) -> "Protocol":
        """Restore the script's defaults as they were when a run began, to resume it."""
        values, locations = self.settings.model_dump(), self.settings.locations()
        for name, value in flatten(recorded):
            if name in self.defaults and name not in locations:
                values = _merge(values, _nested(name, value))
        return replace(self, settings=type(self.settings).model_validate_json(encode(values)))

    @property
    def experiment(self) -> Experiment:
        return load_experiment(self.task)

    def rules(self) -> Task[Any]:
        return self.experiment.rules(self.settings)

    def materials(self, *, real: bool) -> dict[str, Any]:
        """Read and check the wording and the stimulus files, and return them as the journal stores them."""
        look, settings = self.experiment.look, self.settings
        changes = read_toml(Path(settings.wording), allow_line_breaks=True) if settings.wording else {}
        return {"wording": look.make_wording(settings, changes)} | look.load_materials(settings, real)


@dataclass(frozen=True)
class SessionProtocol:
    """A session's runs: one protocol, or several in an order for each level of `factor`."""

    name: str
    orders: Mapping[str, Sequence[Protocol]]
    factor: str | None = None

    @property
    def protocols(self) -> Sequence[Protocol]:
        return next(iter(self.orders.values()))

    @property
    def factors(self) -> dict[str, Sequence[str]]:
        """Everything to counterbalance, with the levels."""
        own: dict[str, Sequence[str]] = {self.factor: list(self.orders)} if self.factor else {}
        return own | {name: levels for p in self.protocols for name, levels in p.rules().factors.items()}

    @property
    def labels(self) -> list[str]:
        return [protocol.settings.label for protocol in self.protocols]

    def in_order(self, kept: Mapping[str, Any]) -> Sequence[Protocol]:
        return self.orders.get(kept[self.factor], self.protocols) if self.factor else self.protocols


@dataclass(frozen=True)
class _Layer:
    source: str
    folder: Path
    values: dict[str, Any]


def load_protocol(name: str, changes: Sequence[str] = ()) -> SessionProtocol:
    """`name` is a built-in protocol, a TOML file or a task's script; `changes` are KEY=VALUE."""
    layers = [*_layers(name, Path.cwd(), ()), *map(_change, changes)]
    setter = next((layer for layer in reversed(layers) if "orders" in layer.values), None)
    if setter is None:
        return SessionProtocol(name, {"": [_protocol(layers)]})
    try:
        ((factor, orders),) = setter.values["orders"].items()
        chains = {level: [_layers(part, setter.folder, ()) for part in orders[level]] for level in orders}
        (_,) = {tuple(sorted(parts)) for parts in orders.values()}
    except (AttributeError, TypeError, ValueError):
        remedy = "Give each level a list of the same protocols."
        raise BadInput(f"{setter.source}: [orders.NAME] is not valid.", remedy) from None
    protocols = {level: [_protocol([*chain, *layers]) for chain in chains[level]] for level in chains}
    session = SessionProtocol(name, protocols, factor)
    if len({*session.labels}) < max(2, len(session.labels)):
        raise BadInput(f"{name}: an order needs two or more protocols.", "Give each a label of its own.")
    return session


def restore_protocol(journal: Journal) -> Protocol:
    """Rebuild the protocol that a journal holds. A lab's script that has moved is sought in this folder."""
    task, settings = journal.header["task"], journal.header["settings"]
    task = task if task in BUILT_IN_TASKS else str(locate(journal.path, task))
    # As JSON, in which a list may stand for a tuple.
    return Protocol(task, load_experiment(task).rules.settings_type.model_validate_json(encode(settings)))


def is_built_in(name: str) -> bool:
    return name.strip().lower() in BUILT_IN_PROTOCOLS


def protocol_of_script(script: Any, name: str) -> str:
    """Return what to run for a Coder script that launches the protocol `name`.

    A copy of a built-in script that has its own rules or look must run those, and not the protocol's task.
    """
    own, path = getattr(script, "experiment", None), Path(getattr(script, "__file__", "")).resolve()
    if not isinstance(own, Experiment) or path.parent == PROTOCOL_FOLDER.parent.resolve():
        return name
    protocols = load_protocol(name).protocols
    if any(Path(protocol.task) == path or _is_copy(own, protocol.experiment) for protocol in protocols):
        return name
    if getattr(script, "PROTOCOL", None) != name:
        raise BadInput(
            f"{path.name} makes an experiment of its own, but launches {name}, which runs another.",
            f"To run yours with those settings, add the line PROTOCOL = {name!r} to the script.",
        )
    return str(path)


def _is_copy(own: Experiment, original: Experiment) -> bool:
    """A copy that names no analysis gets the original's."""
    return replace(own, analysis=own.analysis or original.analysis) == original


def _layers(name: str, folder: Path, above: tuple[Path, ...]) -> list[_Layer]:
    path = (
        PROTOCOL_FOLDER / f"{name.strip().lower()}.toml" if is_built_in(name) else folder / name
    ).resolve()
    if path.suffix.lower() == ".py" and path.is_file():
        return _script_layers(name, path, above)
    if path in above:
        loop = " → ".join(file.name for file in (*above, path))
        raise BadInput(f"{above[0]}: `extends` forms a loop ({loop}).", "End it on a built-in protocol.")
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
    below = _layers(parent, path.parent, (*above, path)) if parent else []
    return [*below, _Layer(name, path.parent, values)]


def _script_layers(name: str, path: Path, above: tuple[Path, ...]) -> list[_Layer]:
    """A copy of a built-in script takes its settings from the protocol that its PROTOCOL names."""
    own = _Layer(name, path.parent, {"task": path.name})
    base = getattr(load_script(str(path)), "PROTOCOL", None)
    if path in above or not isinstance(base, str) or (path.parent / base).resolve() in above:
        return [own]
    below = _layers(base, path.parent, (*above, path))
    return [*below, own] if below[0].folder == PROTOCOL_FOLDER.resolve() else [own]


def _change(text: str) -> _Layer:
    name, equals, value_text = (part.strip() for part in text.partition("="))
    if not (name and equals):
        raise BadInput(f"--set {text} is incomplete.", "Write KEY=VALUE, like --set timing.iti=0.5")
    try:
        value = parse_toml(f"{name} = {value_text}", "--set")
    except tomllib.TOMLDecodeError:
        value = _nested(name, value_text)
    return _Layer("--set", Path.cwd(), value)


def _nested(name: str, value: Any) -> Any:
    for part in reversed(name.split(".", MOST_LEVELS)):
        value = {part: value}
    return value


def _class_defaults(model: type[BaseModel]) -> dict[str, Any]:
    """Return the defaults that a lab's settings class gives, also those in its sections."""
    values = {}
    for name, setting in model.model_fields.items():
        if isinstance(setting.annotation, type) and issubclass(setting.annotation, BaseModel):
            values[name] = _class_defaults(setting.annotation)
        if not setting.is_required():
            default = setting.get_default(call_default_factory=True)
            default = default.model_dump() if isinstance(default, BaseModel) else default
            values[name] = _merge(values.get(name), default)
    return values


def _merge(below: Any, above: Any) -> Any:
    if not (isinstance(below, dict) and isinstance(above, dict)):
        return above
    return below | {name: _merge(below.get(name), value) for name, value in above.items()}


def _protocol(layers: list[_Layer]) -> Protocol:
    last = layers[-1].source
    setter = next((layer for layer in reversed(layers) if "task" in layer.values), None)
    if setter is None:
        raise BadInput(
            f"{layers[0].source} names no task.",
            f"Make its first line {EXTENDS_EXAMPLE}, or name another of: {', '.join(BUILT_IN_PROTOCOLS)}.",
        )
    task = str(setter.values["task"])
    task = task if task in BUILT_IN_TASKS else str((setter.folder / task).resolve())
    rules = load_experiment(task).rules
    fallbacks: dict[str, Any] = {"label": re.sub("[^A-Za-z0-9]", "", Path(task).stem)}
    shared = _Layer("shared.toml", PROTOCOL_FOLDER, read_toml(PROTOCOL_FOLDER / "shared.toml") | fallbacks)
    # Without stimuli of its own, a practice would teach what the trials are to measure.
    no_practice = {"practice_trials": 0} if rules.plan_practice is Task.plan_practice else {}
    defaults = _Layer(task, Path(task).parent, no_practice | _class_defaults(rules.settings_type))
    built_in = [layer for layer in layers if layer.folder == PROTOCOL_FOLDER.resolve()]
    labs = [layer for layer in layers if layer not in built_in]
    layers = [shared, *built_in, defaults, *labs]

    values: dict[str, Any] = {}
    for layer in layers:
        values = _merge(values, layer.values)
    values = {name: value for name, value in values.items() if name not in ("task", "orders")}
    setters = [(name, layer) for layer in layers for name, _ in flatten(layer.values)]

    def source_of(name: str) -> str:
        related = (by for key, by in reversed(setters) if f"{key}.".startswith(f"{name}.") or key in name)
        return next((layer.source for layer in related), last)

    folders = {name: layer.folder for name, layer in setters}
    settings = validate(rules.settings_type, values, source_of, folders)
    for name, key in settings.keys:
        if key not in KEY_NAMES:
            raise BadInput(
                f"{source_of(f'keys.{name}')}: keys.{name} = {key!r} is not a key's name.",
                "Use a letter, a digit, f1 to f12, num_0 to num_9, space, left, right, up or down.",
            )
    own_defaults = {name for name, layer in dict(setters).items() if layer is defaults}
    # Such keys may be a button box's, which has no other keys for the pages and the questions.
    if settings.keys.for_trials().isdisjoint(shared.values["keys"].values()):
        unset = {name for name, layer in dict(setters).items() if layer is shared}
        keys = {name: key for name, key in settings.keys.from_trial_keys().items() if f"keys.{name}" in unset}
        # The lab's own choice for one of these keys may leave no room for the others.
        with suppress(BadInput):
            settings = validate(rules.settings_type, _merge(values, {"keys": keys}), source_of, folders)
            own_defaults |= {f"keys.{name}" for name in keys}
    return Protocol(task, settings, own_defaults)
