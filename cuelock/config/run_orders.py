"""The runs of a visit, in each of the orders that `runs` and `[orders]` allow."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from cuelock.built_in import BUILT_IN_PROTOCOLS
from cuelock.config.layers import EXTENDS_EXAMPLE, Layer, last_with, read_layers, task_of
from cuelock.errors import BadInput
from cuelock.experiment import load_experiment

RUNS_EXAMPLE = f'runs = ["{BUILT_IN_PROTOCOLS[0]}", "{BUILT_IN_PROTOCOLS[-1]}"]'
SAME_PROTOCOLS = "Give each level a list of the same protocols."


@dataclass(frozen=True, eq=False)
class ListedRun:
    """One entry of a list of runs: its own layers, and those of the lists that it is in."""

    own: list[Layer]
    shared: list[Layer]


Orders = list[tuple[dict[str, str], list[ListedRun]]]


def run_list(layers: Sequence[Layer]) -> Layer | None:
    """Return the layer that lists the runs. A lab's task may have a setting of that name."""
    lister = last_with(layers, "runs")
    if not (lister and (setter := last_with(layers, "task"))):
        return lister
    if "runs" not in load_experiment(task_of(setter)).rules.settings_type.model_fields:
        raise BadInput(
            f"{lister.source} has `runs`, and also extends a single task.",
            "Remove `extends` or `task`, and name that protocol in `runs`.",
        )
    return None


def run_orders(own: list[Layer], shared: list[Layer], above: tuple[Path, ...]) -> Orders:
    """Return the runs of a protocol in each of their possible orders."""
    lister, orderer = run_list(own), last_with(own, "orders")
    if not (first := lister or orderer):
        return [({}, [ListedRun(own, shared)])]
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

    def of_entry(entry: Any, holder: Layer) -> Orders:
        """An entry's own settings override those of its file, and not those of a later file or --set."""
        values = dict(entry) if isinstance(entry, dict) else {"extends": entry}
        if not isinstance(name := values.pop("extends", None), str):
            raise BadInput(
                f"{holder.source}: the run {entry!r:.60} names no protocol.",
                f'Write its name in quotes, or {{ {EXTENDS_EXAMPLE}, label = "short" }}.',
            )
        inside, place = (*above, *filter(None, [holder.file])), own.index(holder) + 1
        layers = [*rest[:place], replace(holder, values=values), *rest[place:], *shared]
        return run_orders(read_layers(name, holder.folder, inside), layers, inside)

    def of_factor(factor: str, holder: Layer) -> Orders:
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


def _one_after_another(parts: Sequence[Orders]) -> Orders:
    return [
        (
            {name: level for levels, _ in chosen for name, level in levels.items()},
            [run for _, runs in chosen for run in runs],
        )
        for chosen in product(*parts)
    ]
