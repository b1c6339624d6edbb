"""Protocols: a task's settings, layered from shared.toml, `extends` and `--set`."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from cuelock.built_in import BUILT_IN_PROTOCOLS, BUILT_IN_TASKS, PROTOCOL_FOLDER
from cuelock.config.layers import (
    EXTENDS_EXAMPLE,
    Layer,
    change_layer,
    last_with,
    merge,
    nested,
    read_layers,
    task_of,
)
from cuelock.config.run_orders import SAME_PROTOCOLS, ListedRun, run_list, run_orders
from cuelock.config.shared_settings import applicable
from cuelock.config.toml_files import read_toml, setting_names, validate
from cuelock.data.journal import Journal, encode
from cuelock.data.locations import locate
from cuelock.errors import BadInput
from cuelock.experiment import Experiment, load_experiment
from hardware.keyboard import KEY_NAMES
from tasks.settings import ADDED, Settings, flatten
from tasks.task import Task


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
                values = merge(values, nested(name, value))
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


def load_protocol(name: str, changes: Sequence[str] = ()) -> SessionProtocol:
    """`name` is a built-in protocol, a TOML file or a task's script; `changes` are KEY=VALUE."""
    layers = [*read_layers(name, Path.cwd(), ()), *map(change_layer, changes)]
    orders = run_orders(layers, [], ())
    runs = [*dict.fromkeys(run for _, order in orders for run in order)]
    protocols = dict(zip(runs, _protocols(runs), strict=True))
    session = SessionProtocol(
        name,
        [(levels, [protocols[run] for run in order]) for levels, order in orders],
        bool(run_list(layers)),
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


def _protocols(runs: Sequence[ListedRun]) -> Iterator[Protocol]:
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
            layers.append(replace(layer, values=merge(values, own)))
        yield _protocol(layers)


def restore_protocol(journal: Journal) -> Protocol:
    """Rebuild the protocol that a journal holds. A lab's script that has moved is sought in this folder."""
    task, settings = journal.header["task"], journal.header["settings"]
    task = task if task in BUILT_IN_TASKS else str(locate(journal.path, task))
    kind = load_experiment(task).rules.settings_type
    # As JSON, in which a list may stand for a tuple.
    return Protocol(task, kind.model_validate_json(encode(kind.values_before_added() | settings)))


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


def _class_defaults(model: type[BaseModel]) -> dict[str, Any]:
    """Return the defaults that a lab's settings class gives, also those in its sections."""
    values = {}
    for name, setting in model.model_fields.items():
        if isinstance(setting.annotation, type) and issubclass(setting.annotation, BaseModel):
            values[name] = _class_defaults(setting.annotation)
        if not setting.is_required() and ADDED not in setting.metadata:
            default = setting.get_default(call_default_factory=True)
            default = default.model_dump() if isinstance(default, BaseModel) else default
            values[name] = merge(values.get(name), default)
    return values


def _with_defaults(layers: list[Layer]) -> tuple[str, list[Layer]]:
    """Return the task, and the layers with shared.toml first and the task's defaults below the lab's."""
    setter = last_with(layers, "task")
    if setter is None:
        raise BadInput(
            f"{layers[0].source} names no task.",
            f"Make its first line {EXTENDS_EXAMPLE}, or name another of: {', '.join(BUILT_IN_PROTOCOLS)}.",
        )
    task = task_of(setter)
    rules = load_experiment(task).rules
    fallbacks: dict[str, Any] = {"label": re.sub("[^A-Za-z0-9]", "", Path(task).stem)}
    shared = Layer("shared.toml", PROTOCOL_FOLDER, read_toml(PROTOCOL_FOLDER / "shared.toml") | fallbacks)
    # Without stimuli of its own, a practice would teach what the trials are to measure.
    no_practice = {"practice_trials": 0} if rules.plan_practice is Task.plan_practice else {}
    defaults = Layer(task, Path(task).parent, no_practice | _class_defaults(rules.settings_type))
    built_in = [layer for layer in layers if layer.folder == PROTOCOL_FOLDER.resolve()]
    labs = [layer for layer in layers if layer not in built_in]
    return task, [shared, *built_in, defaults, *labs]


def _protocol(given: list[Layer]) -> Protocol:
    last, (task, layers) = given[-1].source, _with_defaults(given)
    rules = load_experiment(task).rules
    shared, defaults = (layer for layer in layers if not any(layer is one for one in given))
    values: dict[str, Any] = {}
    for layer in layers:
        values = merge(values, layer.values)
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
            settings = validate(rules.settings_type, merge(values, {"keys": keys}), source_of, folders)
            own_defaults |= {f"keys.{name}" for name in keys}
    return Protocol(task, settings, own_defaults)
