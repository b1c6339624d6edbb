"""What a lab's own code may use, as `cuelock.NAME`. The manual's two tutorials describe it."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cuelock.analysis.erp_interface import Component, Contrast, Erp, SimulatedEffect, Slope
from cuelock.analysis.interface import (
    Analysis,
    Comparison,
    Correlation,
    Effect,
    Figure,
    Finding,
    Flag,
    Mean,
    Table,
)
from cuelock.analysis.power_interface import BandContrast, BandPower, Correlate, SimulatedRhythm
from cuelock.analysis.runs import Group, Run
from cuelock.cli.main import launch
from cuelock.data.tables import Row
from cuelock.errors import BadInput
from cuelock.experiment import Experiment
from stimuli.drawing import Box, Cross, Disc, Door, Picture, Polygon, Text
from stimuli.look import Look
from tasks.models import Choice, Model, Parameter, Prior
from tasks.players import Player
from tasks.screens import Blank, Fixation
from tasks.settings import Cents, Count, Duration, Gap, Key, Keys, Probability, Settings, Timing
from tasks.steps import Ask, Miss, Screen, Show
from tasks.task import Column, Marker, Plan, Task

if TYPE_CHECKING:
    from cuelock.analysis import findings, importing, stats
    from cuelock.analysis.report import charts, phrases
    from cuelock.analysis.results import Results

__all__ = [
    "Analysis",
    "Ask",
    "BadInput",
    "BandContrast",
    "BandPower",
    "Blank",
    "Box",
    "Cents",
    "Choice",
    "Column",
    "Comparison",
    "Component",
    "Contrast",
    "Correlate",
    "Correlation",
    "Count",
    "Cross",
    "Disc",
    "Door",
    "Duration",
    "Effect",
    "Erp",
    "Experiment",
    "Figure",
    "Finding",
    "Fixation",
    "Flag",
    "Gap",
    "Group",
    "Key",
    "Keys",
    "Look",
    "Marker",
    "Mean",
    "Miss",
    "Model",
    "Parameter",
    "Picture",
    "Plan",
    "Player",
    "Polygon",
    "Prior",
    "Probability",
    "Row",
    "Run",
    "Screen",
    "Settings",
    "Show",
    "SimulatedEffect",
    "SimulatedRhythm",
    "Slope",
    "Table",
    "Task",
    "Text",
    "Timing",
    "analyse",
    "charts",
    "findings",
    "importing",
    "launch",
    "phrases",
    "stats",
]  # fmt: skip
# The modules for writing an analysis are loaded on first use, which keeps their libraries out of a run.
_MODULES = {
    "charts": "report.charts",
    "findings": "findings",
    "importing": "importing",
    "phrases": "report.phrases",
    "stats": "stats",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"cuelock has no {name!r}")
    return import_module(f"cuelock.analysis.{_MODULES[name]}")


def analyse(
    data: Path | str,
    *,
    settings: Path | str | None = None,
    columns: Mapping[str, str] | None = None,
    eeg: bool = True,
    bayes: bool = False,
) -> "Results":
    """Analyse a study, as `cuelock analyse` does, without writing anything into its results folder.

    Parameters
    ----------
    data : path
        A study or data folder, or one table of trials from another program.
    settings : path, optional
        The analysis settings. By default, analysis.toml in the working folder, or else the study's.
    columns : dict, optional
        For a table, which of its columns has each role: ``{"participant": "ID"}``.
    eeg : bool
        Whether to analyse the aligned recordings. Their MNE files are saved in DATA/derivatives/eeg.
    bayes : bool
        Whether to add the hierarchical Bayesian fits. This switches JAX to 64-bit numbers.

    Returns
    -------
    Results
        Each table is a pandas frame, such as ``results.fits``. ``results.write(folder)`` saves the report.
    """
    from cuelock.analysis import study
    from cuelock.config.study_files import find_data, find_settings

    source = find_data(Path(data))
    path = Path(settings) if settings else find_settings(source)
    return study.analyse(source, settings=path, columns=columns, eeg=eeg, bayes=bayes)
