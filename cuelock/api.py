"""What a lab's own code may use, as `cuelock.NAME`. docs/own-task.md describes it."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from cuelock.cli.main import launch
from cuelock.errors import BadInput
from cuelock.experiment import Experiment
from stimuli.drawing import Box, Cross, Disc, Door, Picture, Polygon, Text
from stimuli.look import Look
from tasks.players import Player
from tasks.screens import Blank, Fixation
from tasks.settings import Cents, Count, Duration, Gap, Key, Keys, Probability, Settings, Timing
from tasks.steps import Ask, Miss, Screen, Show
from tasks.task import Column, Marker, Plan, Task

if TYPE_CHECKING:
    from cuelock.analysis.results import Results

__all__ = [
    "Ask", "BadInput", "Blank", "Box", "Cents", "Column", "Count", "Cross", "Disc", "Door", "Duration",
    "Experiment", "Fixation", "Gap", "Key", "Keys", "Look", "Marker", "Miss", "Picture", "Plan", "Player",
    "Polygon", "Probability", "Screen", "Settings", "Show", "Task", "Text", "Timing", "analyse", "launch",
]  # fmt: skip


def analyse(
    data: Path | str, *, settings: Path | str | None = None, columns: Mapping[str, str] | None = None
) -> "Results":
    """Return the measures and fits of a data folder, or of one Go/No-Go table, as pandas frames."""
    from cuelock.analysis import behaviour

    return behaviour.analyse(data, settings=Path(settings) if settings else None, columns=columns)
