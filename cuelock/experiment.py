"""An experiment joins a task's rules to its look. A Coder script makes one, and cuelock loads it."""

import hashlib
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from stimuli.look import Look
from tasks.errors import BadInput
from tasks.players import Player
from tasks.task import Task

BUILT_IN_TASKS = ("casino", "gonogo")


@dataclass(frozen=True)
class Experiment:
    """The first of `players` is the default in simulations. `random` is always there."""

    rules: type[Task[Any]]
    look: type[Look[Any]]
    players: Mapping[str, type[Player]] = field(default_factory=dict)

    def player(self, name: str | None) -> tuple[str, type[Player]]:
        players = {**self.players, "random": Player}
        for known, player in players.items():
            if name is None or name.lower() == known.lower():
                return known, player
        raise BadInput(f"This task has no player {name!r}. Choose one of: {', '.join(players)}.")


@cache
def load_experiment(task: str) -> Experiment:
    """Load a built-in task by its name, or a lab's own by the path of its script."""
    script = import_module(f"experiments.{task}") if task in BUILT_IN_TASKS else _import_file(Path(task))
    experiment = getattr(script, "experiment", None)
    if not isinstance(experiment, Experiment):
        raise BadInput(f"{task} makes no experiment. Add `experiment = cuelock.Experiment(Rules, Look)`.")
    return experiment


def _import_file(path: Path) -> ModuleType:
    # A name of its own, whatever the file is called: a lab's tasks.py must not replace our package.
    name = "cuelock_task_" + hashlib.sha256(bytes(path)).hexdigest()[:8]
    spec = spec_from_file_location(name, path)
    if not (spec and spec.loader and path.is_file()):
        raise BadInput(f"There is no task script {path}. Name a .py file, or {' or '.join(BUILT_IN_TASKS)}.")
    # Last, so that the script can import its neighbours, and they can hide nothing of ours.
    sys.path.append(str(path.parent))
    module = sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
