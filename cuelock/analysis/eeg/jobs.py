"""What is to be measured in one run, and the little that is kept of its recordings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from cuelock.analysis.eeg.cache import cache_key
from cuelock.analysis.eeg.filed import Filed
from cuelock.analysis.settings import ChannelSettings, EpochSettings, ListedChannels
from cuelock.data.names import sourcedata_of

SUMMARY = "summary.json"


@dataclass(frozen=True)
class Job:
    """Plain values only, so that it can be sent to a process that has not loaded the task's script.

    `SECTION` is its part of analysis.toml. `LABEL` is in its files' names, and `MNE_FILES` are their ends.
    """

    SECTION: ClassVar[str]
    LABEL: ClassVar[str]
    MNE_FILES: ClassVar[tuple[str, ...]]

    journal: Path
    recordings: list[Filed]
    folder: Path
    channels: ChannelSettings
    participant: ListedChannels
    conditions: Mapping[str, list[str]]
    settings: EpochSettings

    @property
    def markers(self) -> dict[str, str]:
        """Each marker that gets epochs, with the condition that has no other."""
        single = [(own[0], name) for name, own in self.conditions.items() if len(own) == 1]
        last = dict(single)
        return {marker: name for marker, name in single if last[marker] == name}

    def output(self, ending: str) -> Path:
        subject = self.journal.parent.relative_to(sourcedata_of(self.journal))
        return self.folder / subject / f"{self.journal.stem}_desc-{self.LABEL}_{ending}"

    def key(self) -> str:
        inputs = [self.journal, *(path for filed in self.recordings for path in filed.files)]
        places = ("journal", "recordings", "folder")
        return cache_key(inputs, [value for name, value in vars(self).items() if name not in places])


@dataclass
class Result:
    """Plain values and arrays only, so that it can be saved.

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
    """

    failure: str | None = None
    notes: list[str] = field(default_factory=list)
    quality: dict[str, Any] = field(default_factory=dict)
    preparations: list[dict[str, Any]] = field(default_factory=list)
    scalp: list[str] = field(default_factory=list)
    times_s: list[float] = field(default_factory=list)
    trials: list[int] = field(default_factory=list)
    markers: list[str] = field(default_factory=list)
