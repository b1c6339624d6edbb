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

from pydantic import PydanticUserError

from cuelock.built_in import BUILT_IN_TASKS
from cuelock.errors import BadInput
from stimuli.look import Look
from tasks.players import ModelPlayer, Player
from tasks.settings import Keys, Settings, Timing
from tasks.task import Task

OFTEN_MISPLACED = ("start_cents", "hourly_cents", "currency", "practice_trials", "background", "too_slow")


@dataclass(frozen=True)
class Experiment:
    """A task's rules, stimuli, simulated participants and analysis. A script names it `experiment`.

    Parameters
    ----------
    rules : subclass of `Task`
    look : subclass of `Look`
    players : dict of str to subclass of `Player`
        The simulated participants. The first is the default. "random" is always available.
    analysis : subclass of `Analysis`, or its import path as "module:Class", which keeps its libraries
        out of a run
    """

    rules: type[Task[Any]]
    look: type[Look[Any]]
    players: Mapping[str, type[Player]] = field(default_factory=dict)
    analysis: type[Any] | str | None = None

    def player(self, name: str | None, *, eeg: bool = False) -> tuple[str, type[Player]]:
        models = getattr(self.analysis, "models", {})
        learners = {name: ModelPlayer.of(model, model.parameters) for name, model in reversed(models.items())}
        players: dict[str, type[Player]]
        players = {**self.players, **learners, **self.players, "random": Player}
        if eeg and name is None:
            name = next((known for known, player in players.items() if player.with_eeg), None)
        for known, player in players.items():
            if name is None or name.lower() == known.lower():
                return known, player
        raise BadInput(f"This task has no player {name!r}.", f"Choose one of: {', '.join(players)}.")


@cache
def load_experiment(task: str) -> Experiment:
    """Load a built-in task by its name, or a lab's own by the path of its script."""
    script = load_script(task)
    experiment = getattr(script, "experiment", None)
    if not isinstance(experiment, Experiment):
        raise BadInput(f"{task} makes no experiment.", "Add `experiment = cuelock.Experiment(Rules, Look)`.")
    _refuse_ignored_defaults(script, experiment.rules, task)
    return experiment


def _refuse_ignored_defaults(script: ModuleType, rules: type[Task[Any]], task: str) -> None:
    """Refuse a default for a shared setting that is written where it would have no effect."""
    if misplaced := [name for name in OFTEN_MISPLACED if hasattr(rules, name)]:
        raise BadInput(f"{task}: {misplaced[0]} is a setting.", "Move it to the task's settings class.")
    sections = rules.settings_type.model_fields
    for base, used, line in (
        (Settings, rules.settings_type, f"`settings_type = {{}}` to {rules.__name__}"),
        (Timing, sections["timing"].annotation, "`timing: {}` to the settings class"),
        (Keys, sections["keys"].annotation, "`keys: {}` to the settings class"),
    ):
        for own in vars(script).values() if used is base else ():
            if isinstance(own, type) and issubclass(own, base) and own.__module__ == script.__name__:
                raise BadInput(f"{task}: nothing uses {own.__name__}.", f"Add {line.format(own.__name__)}.")


@cache
def load_script(task: str) -> ModuleType:
    return import_module(f"experiments.{task}") if task in BUILT_IN_TASKS else _import_file(Path(task))


def _import_file(path: Path) -> ModuleType:
    # A name of its own, whatever the file is called: a lab's tasks.py must not replace our package.
    name = "cuelock_task_" + hashlib.sha256(bytes(path)).hexdigest()[:8]
    spec = spec_from_file_location(name, path)
    if not (spec and spec.loader and path.is_file()):
        raise BadInput(f"There is no task script {path}.", "Name a .py file or a built-in task.")
    # Last, so that the script can import the files beside it, and these replace none of ours.
    sys.path.append(str(path.parent))
    module = sys.modules[name] = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except PydanticUserError as error:
        raise BadInput(
            f"{path}: {error.message.split('. ')[0]}.",
            "Give each setting a type, like `start_cents: cuelock.Cents = 100`.",
        ) from None
    return module
