"""What the ERP pipeline is to measure in one run, and what it finds."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from cuelock.analysis.eeg.jobs import Job, Result
from cuelock.analysis.erp_interface import Component
from cuelock.analysis.settings import ErpSettings


@dataclass(frozen=True)
class ErpJob(Job):
    SECTION, LABEL, MNE_FILES = "erp", "erp", ("epo.fif", "ave.fif")

    settings: ErpSettings
    components: Mapping[str, Component]


@dataclass
class ErpResult(Result):
    """A run's ERPs.

    Attributes
    ----------
    amplitudes_uv : dict
        For each component that could be measured, its amplitude in each kept epoch.
    waves_uv, maps_uv : dict
        For each of those components and each marker, the average at its sites, and in its window at `scalp`.
    """

    amplitudes_uv: dict[str, list[float]] = field(default_factory=dict)
    waves_uv: dict[str, dict[str, list[float]]] = field(default_factory=dict)
    maps_uv: dict[str, dict[str, list[float]]] = field(default_factory=dict)
