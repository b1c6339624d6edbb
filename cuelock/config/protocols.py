"""Protocols: a task's settings, layered from shared.toml, `extends` and `--set`."""

import re
import tomllib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from cuelock.built_in import BUILT_IN_PROTOCOLS, BUILT_IN_TASKS, PROTOCOL_FOLDER
from cuelock.config.shared_settings import applicable
from cuelock.config.toml_files import MOST_LEVELS, parse_toml, read_toml, setting_names, validate
from cuelock.data.journal import Journal, encode
from cuelock.data.locations import locate
from cuelock.errors import BadInput
from cuelock.experiment import Experiment, load_experiment, load_script
from hardware.keyboard import KEY_NAMES
from tasks.settings import ADDED, Settings, flatten, nearest_name
from tasks.task import Task

EXTENDS_EXAMPLE = f'extends = "{BUILT_IN_PROTOCOLS[0]}"'
RUNS_EXAMPLE = f'runs = ["{BUILT_IN_PROTOCOLS[0]}", "{BUILT_IN_PROTOCOLS[-1]}"]'
SAME_PROTOCOLS = "Give each level a list of the same protocols."


@dataclass(frozen=True)
class Protocol:
    """One task with its settings. `task` is a built-in task's name, or the path of a lab's script.

    `defaults` names the settings that nothing set: the script's defaults, and keys taken from the trials'.
    """

    task: str
    settings: Settings
    defaults: Collection[str] = field(default=(), compare=False)

    def with_defaults_of(self, recorded: Mapping[str, Any], *, only_added: bool = False) -> "Protocol":
        """Restore the settings added since a run began, and the script's defaults, as they were then."""
        values, locations = self.settings.model_dump(), self.settings.locations()
        values |= {
            name: then for name, then in self.settings.values_before_added().items() if name not in recorded
        }
        for name, value in flatten(recorded):
            if name in self.defaults and name not in locations and not only_added:
                values = _merge(values, _nested(name, value))
        return replace(self, settings=type(self.settings).model_validate_json(encode(values)))

    @property
    def experiment(self) -> Experiment:
        return load_experiment(self.task)

    def rules(self) -> Task[Any]:
        return self.experiment.rules(self.settings)

    def materials(self, *, real: bool, begun_with: Mapping[str, str] | None = None) -> dict[str, Any]:
        """Read and check the wording and the stimulus files, and return them as the journal stores them.

        `begun_with` is the wording of a run to resume, which takes the place of the built-in text.
        """
        look, settings = self.experiment.look, self.settings
        changes = read_toml(Path(settings.wording), allow_line_breaks=True) if settings.wording else {}
        texts = {"wording": look.make_wording(settings, changes, begun_with)}
        untranslated = look.untranslated(settings, changes)
        return (
            texts
            | ({"untranslated": untranslated} if untranslated else {})
            | look.load_materials(settings, real)
        )


@dataclass(frozen=True)
class SessionProtocol:
    """A session's runs. `orders` has them in each possible order, with the levels that give that order.

    `lists_runs` is True if the protocol describes a whole visit with `runs`.
    """

    name: str
    orders: Sequence[tuple[Mapping[str, str], Sequence[Protocol]]]
    lists_runs: bool = False

    @property
    def protocols(self) -> Sequence[Protocol]:
        return self.orders[0][1]

    @property
    def factors(self) -> dict[str, Sequence[str]]:
        """Everything to counterbalance, with the levels."""
        own: dict[str, Sequence[str]] = {
            factor: list(dict.fromkeys(levels[factor] for levels, _ in self.orders if factor in levels))
            for factor in self.orders[0][0]
        }
        return own | {name: levels for p in self.protocols for name, levels in p.rules().factors.items()}

    @property
    def labels(self) -> list[str]:
        return [protocol.settings.label for protocol in self.protocols]

    def in_order(self, kept: Mapping[str, Any]) -> Sequence[Protocol]:
        return max(
            self.orders, key=lambda order: sum(kept.get(name) == level for name, level in order[0].items())
        )[1]


@dataclass(frozen=True)
class _Layer:
    source: str
    folder: Path
    values: dict[str, Any]
    file: Path | None = None


@dataclass(frozen=True, eq=False)
class _Run:
    """One entry of a list of runs: its own layers, and those of the lists that it is in."""

    own: list[_Layer]
    shared: list[_Layer]


_Orders = list[tuple[dict[str, str], list[_Run]]]


def load_protocol(name: str, changes: Sequence[str] = ()) -> SessionProtocol:
    """`name` is a built-in protocol, a TOML file or a task's script; `changes` are KEY=VALUE."""
    layers = [*_layers(name, Path.cwd(), ()), *map(_change, changes)]
    orders = _orders(layers, [], ())
    runs = [*dict.fromkeys(run for _, order in orders for run in order)]
    protocols = dict(zip(runs, _protocols(runs), strict=True))
    session = SessionProtocol(
        name,
        [(levels, [protocols[run] for run in order]) for levels, order in orders],
        bool(_run_list(layers)),
    )
    labels = [sorted(one.settings.label for one in order) for _, order in session.orders]
    # Windows does not tell upper case from lower in file names.
    if twice := [label for label, n in Counter(map(str.lower, labels[0])).items() if n > 1]:
        raise BadInput(
            f"{name}: two runs have the label {twice[0]}.",
            f'Give each a label of its own, like {{ extends = "PROTOCOL", label = "{twice[0]}2" }}.',
        )
    if any(own != labels[0] for own in labels):
        raise BadInput(f"{name}: [orders.NAME] is not valid.", SAME_PROTOCOLS)
    return session


def _last(layers: Sequence[_Layer], key: str) -> _Layer | None:
    return next((layer for layer in reversed(layers) if key in layer.values), None)


def _run_list(layers: Sequence[_Layer]) -> _Layer | None:
    """Return the layer that lists the runs. A lab's task may have a setting of that name."""
    lister = _last(layers, "runs")
    if not (lister and (setter := _last(layers, "task"))):
        return lister
    if "runs" not in load_experiment(_task(setter)).rules.settings_type.model_fields:
        raise BadInput(
            f"{lister.source} has `runs`, and also extends a single task.",
            "Remove `extends` or `task`, and name that protocol in `runs`.",
        )
    return None


def _orders(own: list[_Layer], shared: list[_Layer], above: tuple[Path, ...]) -> _Orders:
    """Return the runs of a protocol in each of their possible orders."""
    lister, orderer = _run_list(own), _last(own, "orders")
    if not (first := lister or orderer):
        return [({}, [_Run(own, shared)])]
    tables = orderer.values["orders"] if orderer else {}
    valid = isinstance(tables, dict) and all(isinstance(table, dict) and table for table in tables.values())
    if not (valid and (lister or len(tables) == 1)):
        raise BadInput(
            f"{(orderer or first).source}: [orders.NAME] is not valid.",
            f"{SAME_PROTOCOLS} Name several tables in `runs`.",
        )
    entries = lister.values["runs"] if lister else [*tables]
    if not (isinstance(entries, list) and entries):
        raise BadInput(
            f"{first.source}: `runs` is not a list of protocols.", f"Write, for example, {RUNS_EXAMPLE}."
        )
    if unused := [factor for factor in tables if factor not in entries]:
        raise BadInput(
            f"{first.source}: [orders.{unused[0]}] is not in `runs`.",
            f'Add "{unused[0]}" at its place there.',
        )
    dropped = ("orders", "runs") if lister else ("orders",)
    rest = [replace(one, values={k: v for k, v in one.values.items() if k not in dropped}) for one in own]

    def of_entry(entry: Any, holder: _Layer) -> _Orders:
        """An entry's own settings override those of its file, and not those of a later file or --set."""
        values = dict(entry) if isinstance(entry, dict) else {"extends": entry}
        if not isinstance(name := values.pop("extends", None), str):
            raise BadInput(
                f"{holder.source}: the run {entry!r:.60} names no protocol.",
                f'Write its name in quotes, or {{ {EXTENDS_EXAMPLE}, label = "short" }}.',
            )
        inside, place = (*above, *filter(None, [holder.file])), own.index(holder) + 1
        layers = [*rest[:place], replace(holder, values=values), *rest[place:], *shared]
        return _orders(_layers(name, holder.folder, inside), layers, inside)

    def of_factor(factor: str, holder: _Layer) -> _Orders:
        if not all(isinstance(order, list) and len(order) > 1 for order in tables[factor].values()):
            raise BadInput(
                f"{holder.source}: [orders.NAME] is not valid: an order needs two or more protocols.",
                SAME_PROTOCOLS,
            )
        return [
            ({factor: level} | levels, runs)
            for level, order in tables[factor].items()
            for levels, runs in _one_after_another([of_entry(entry, holder) for entry in order])
        ]

    return _one_after_another(
        [
            of_factor(entry, orderer)
            if orderer and isinstance(entry, str) and entry in tables
            else of_entry(entry, first)
            for entry in entries
        ]
    )


def _one_after_another(parts: Sequence[_Orders]) -> _Orders:
    return [
        (
            {name: level for levels, _ in chosen for name, level in levels.items()},
            [run for _, runs in chosen for run in runs],
        )
        for chosen in product(*parts)
    ]


def _protocols(runs: Sequence[_Run]) -> Iterator[Protocol]:
    """A shared setting applies to each run whose task has it, and a table named by a label to that run."""
    names, labels = {}, {}
    for run in runs:
        task, layers = _with_defaults([*run.own, *run.shared])
        names[run] = {"task", *setting_names(load_experiment(task).rules.settings_type)}
        labels[run] = str(
            next(layer.values["label"] for layer in reversed(layers) if "label" in layer.values)
        )
    for run in runs:
        layers = list(run.own)
        for layer in run.shared:
            peers = [other for other in runs if layer in other.shared]
            known = {name for other in peers for name in names[other]}
            sections = {name.partition(".")[0] for name in known if "." in name}
            tables = {
                labels[other] for other in peers if isinstance(layer.values.get(labels[other]), dict)
            } - sections
            values = applicable({k: v for k, v in layer.values.items() if k not in tables}, names[run], known)
            own = layer.values[labels[run]] if labels[run] in tables else {}
            layers.append(replace(layer, values=_merge(values, own)))
        yield _protocol(layers)


def restore_protocol(journal: Journal) -> Protocol:
    """Rebuild the protocol that a journal holds. A lab's script that has moved is sought in this folder."""
    task, settings = journal.header["task"], journal.header["settings"]
    task = task if task in BUILT_IN_TASKS else str(locate(journal.path, task))
    kind = load_experiment(task).rules.settings_type
    # As JSON, in which a list may stand for a tuple.
    return Protocol(task, kind.model_validate_json(encode(kind.values_before_added() | settings)))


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
    below = _layers(parent, path.parent, (*above, path)) if parent else []
    return [*below, _Layer(name, path.parent, values, path)]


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
        if not setting.is_required() and ADDED not in setting.metadata:
            default = setting.get_default(call_default_factory=True)
            default = default.model_dump() if isinstance(default, BaseModel) else default
            values[name] = _merge(values.get(name), default)
    return values


def _merge(below: Any, above: Any) -> Any:
    if not (isinstance(below, dict) and isinstance(above, dict)):
        return above
    return below | {name: _merge(below.get(name), value) for name, value in above.items()}


def _task(setter: _Layer) -> str:
    task = str(setter.values["task"])
    return task if task in BUILT_IN_TASKS else str((setter.folder / task).resolve())


def _with_defaults(layers: list[_Layer]) -> tuple[str, list[_Layer]]:
    """Return the task, and the layers with shared.toml first and the task's defaults below the lab's."""
    setter = _last(layers, "task")
    if setter is None:
        raise BadInput(
            f"{layers[0].source} names no task.",
            f"Make its first line {EXTENDS_EXAMPLE}, or name another of: {', '.join(BUILT_IN_PROTOCOLS)}.",
        )
    task = _task(setter)
    rules = load_experiment(task).rules
    fallbacks: dict[str, Any] = {"label": re.sub("[^A-Za-z0-9]", "", Path(task).stem)}
    shared = _Layer("shared.toml", PROTOCOL_FOLDER, read_toml(PROTOCOL_FOLDER / "shared.toml") | fallbacks)
    # Without stimuli of its own, a practice would teach what the trials are to measure.
    no_practice = {"practice_trials": 0} if rules.plan_practice is Task.plan_practice else {}
    defaults = _Layer(task, Path(task).parent, no_practice | _class_defaults(rules.settings_type))
    built_in = [layer for layer in layers if layer.folder == PROTOCOL_FOLDER.resolve()]
    labs = [layer for layer in layers if layer not in built_in]
    return task, [shared, *built_in, defaults, *labs]


def _protocol(given: list[_Layer]) -> Protocol:
    last, (task, layers) = given[-1].source, _with_defaults(given)
    rules = load_experiment(task).rules
    shared, defaults = (layer for layer in layers if not any(layer is one for one in given))
    values: dict[str, Any] = {}
    for layer in layers:
        values = _merge(values, layer.values)
    values = {name: value for name, value in values.items() if name != "task"}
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
