"""What is to be measured in one run, and the little that is kept of its recordings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cuelock.analysis.eeg.cache import cache_key
from cuelock.analysis.eeg.filed import Filed
from cuelock.analysis.erp_interface import Component
from cuelock.analysis.settings import ChannelSettings, ErpSettings, ListedChannels
from cuelock.data.names import sourcedata_of


@dataclass(frozen=True)
class ErpJob:
    """Plain values only, so that it can be sent to a process that has not loaded the task's script."""

    journal: Path
    recordings: list[Filed]
    folder: Path
    conditions: Mapping[str, list[str]]
    components: Mapping[str, Component]
    erp: ErpSettings
    channels: ChannelSettings
    participant: ListedChannels

    @property
    def markers(self) -> list[str]:
        return [name for name, markers in self.conditions.items() if markers == [name]]

    def output(self, ending: str) -> Path:
        subject = self.journal.parent.relative_to(sourcedata_of(self.journal))
        return self.folder / subject / f"{self.journal.stem}_desc-erp_{ending}"

    def key(self) -> str:
        inputs = [self.journal, *(path for filed in self.recordings for path in filed.files)]
        return cache_key(
            inputs, (self.conditions, self.components, self.erp, self.channels, self.participant)
        )


@dataclass
class ErpResult:
    """Plain values only, so that it can be saved as JSON.

    Attributes
    ----------
    failure : str or None
        Why nothing could be measured, with the remedy.
    notes : list of str
        Other problems, each with its remedy.
    quality : dict
        The run's numbers for the table `eeg_quality`.
    preparations : list of dict
        A `Preparation` for each recording.
    trials, markers : list
        Those of each kept epoch.
    amplitudes_uv : dict
        For each component that could be measured, its amplitude in each kept epoch.
    waves_uv, maps_uv : dict
        For each of those components and each marker, the average at its sites, and in its window at `scalp`.
    """

    failure: str | None = None
    notes: list[str] = field(default_factory=list)
    quality: dict[str, Any] = field(default_factory=dict)
    preparations: list[dict[str, Any]] = field(default_factory=list)
    scalp: list[str] = field(default_factory=list)
    times_s: list[float] = field(default_factory=list)
    trials: list[int] = field(default_factory=list)
    markers: list[str] = field(default_factory=list)
    amplitudes_uv: dict[str, list[float]] = field(default_factory=dict)
    waves_uv: dict[str, dict[str, list[float]]] = field(default_factory=dict)
    maps_uv: dict[str, dict[str, list[float]]] = field(default_factory=dict)
