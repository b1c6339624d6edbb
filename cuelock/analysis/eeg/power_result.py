"""What the pipeline for band power is to measure in one run, and what it finds."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from cuelock.analysis.eeg.jobs import Job, Result
from cuelock.analysis.settings import IcaSettings, ListedComponents, PowerSettings
from cuelock.data.tables import Row


@dataclass(frozen=True)
class PowerJob(Job):
    """`bands`, `regions` and `windows` are the paradigm's, with the lab's changes."""

    SECTION, LABEL, MNE_FILES = "band_power", "power", ("epo.fif", "ica.fif")

    settings: PowerSettings
    bands: Mapping[str, list[float]]
    regions: Mapping[str, list[str]]
    windows: Mapping[str, list[float]]
    ica: IcaSettings
    listed: ListedComponents

    @property
    def frequencies_hz(self) -> NDArray[np.float64]:
        (low, high), step = self.settings.morlet_hz, self.settings.morlet_step_hz
        return np.arange(low, high + 1e-6, step)


def _nothing() -> NDArray[np.float32]:
    return np.empty(0, np.float32)


@dataclass
class PowerResult(Result):
    """A run's band power. The arrays are in the order of the job, with NaN for what could not be measured.

    Attributes
    ----------
    sites : dict
        Those of each region's electrodes that the cap has.
    lost : list
        The trial and marker of each event without a kept epoch.
    without_ica : str or None
        Why ICA was not possible, with any remedy.
    components : list of dict
        The rows of the table `ica_components`.
    component_maps : array
        Components × `scalp`.
    change : array
        The percent change from the baseline, as conditions × bands × `scalp` × `times_s`.
    trial_change : array
        The same as kept epochs × bands × regions × windows.
    morlet_db : array
        Conditions × regions × frequencies × `morlet_times_s`.
    """

    sites: dict[str, list[str]] = field(default_factory=dict)
    lost: list[tuple[int, str]] = field(default_factory=list)
    without_ica: str | None = None
    components: list[Row] = field(default_factory=list)
    component_maps: NDArray[np.float32] = field(default_factory=_nothing)
    change: NDArray[np.float32] = field(default_factory=_nothing)
    trial_change: NDArray[np.float32] = field(default_factory=_nothing)
    morlet_times_s: list[float] = field(default_factory=list)
    morlet_db: NDArray[np.float32] = field(default_factory=_nothing)
