"""Reinforcement-learning experiments for EEG labs. A lab's own code imports this package alone."""

import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# These packages have common names. Import them now, so that a lab's own tasks.py cannot replace one.
sys.path.insert(0, str(Path(__file__).parents[1]))
for _name in ("experiments", "hardware", "stimuli", "tasks"):
    import_module(_name)
del sys.path[0]

if TYPE_CHECKING:
    from cuelock.api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    """Load the public names on first use, so that the command line starts quickly."""
    api = import_module("cuelock.api")
    if name != "__all__" and name not in api.__all__:
        raise AttributeError(f"cuelock has no {name!r}")
    return getattr(api, name)
