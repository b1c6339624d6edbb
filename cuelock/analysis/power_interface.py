"""What a paradigm declares about the EEG's band power. It imports no numerical library."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from cuelock.analysis.conditions import pool_markers
from cuelock.analysis.runs import Group, Run
from cuelock.errors import BadInput

BANDS_HZ = {"theta": (4, 7), "alpha": (8, 14), "beta": (15, 30)}
REGIONS = {
    "frontocentral": ("Fz", "FC1", "FCz", "FC2", "Cz"),
    "left_posterior": ("P3", "P7", "PO3", "PO7", "O1"),
    "right_posterior": ("P4", "P8", "PO4", "PO8", "O2"),
}
WINDOWS_S = {"early": (0.1, 0.3), "late": (0.3, 0.5)}
CORRECT_IT = "Correct the task's `band_power`."


@dataclass(frozen=True)
class BandContrast:
    """A weighted sum of the conditions' percent changes, which is tested against 0 in each band.

    Parameters
    ----------
    meaning : str
        Words for the report.
    weights : dict
        The weight of each condition, such as ``{"loss": 1, "win": -1}``.
    """

    meaning: str
    weights: Mapping[str, float]


@dataclass(frozen=True)
class Correlate:
    """A score of each participant, whose rank correlation with a contrast is tested in each band.

    Parameters
    ----------
    meaning : str
        The score's name in the report.
    contrast : str
        A key of `BandPower.contrasts`.
    values : callable
        Given the `Group`, it returns a pandas series by participant:
        ``lambda group: group.measures.accuracy``.
    """

    meaning: str
    contrast: str
    values: Callable[[Group], Any]


@dataclass(frozen=True)
class SimulatedRhythm:
    """An oscillation that `cuelock simulate --eeg` adds, whose power changes after each measured event.

    Parameters
    ----------
    band, region, window : str
        Keys of `BandPower.bands`, `regions` and `windows`.
    amplitude_uv : float
        Its amplitude between the events.
    gain : callable
        Given the analysed `Run`, an event's trial and its marker, it returns how many times that power the
        oscillation has in the middle of the window:
        ``lambda run, trial, marker: 2 if "loss" in marker else 1``.
    """

    band: str
    region: str
    window: str
    amplitude_uv: float
    gain: Callable[[Run, int, str], float]


@dataclass(frozen=True)
class BandPower:
    """A paradigm's analysis of band power, as `Analysis.band_power`.

    A condition is a marker's name, or some of the parts between its slashes, as in `Erp`.

    Parameters
    ----------
    contrasts : dict of BandContrast
    correlates : dict of Correlate
        The keys of both are the `test` in the table `clusters`.
    conditions : dict
        Further conditions, each of which pools the epochs of a list of conditions. One that has a single
        marker gives that marker its name in the tables.
    bands : dict
        The edges of each band in Hz. By default theta, alpha and beta.
    regions : dict
        The electrodes of each region, of which those that the cap has are averaged. The report draws the
        first region. By default frontocentral, left_posterior and right_posterior.
    windows : dict
        The ends of each window, in seconds from the marker. By default early and late.
    simulated : sequence of SimulatedRhythm

    Examples
    --------
    >>> BandPower({"valence": BandContrast("loss − win", {"loss": 1, "win": -1})})
    """

    contrasts: Mapping[str, BandContrast]
    correlates: Mapping[str, Correlate] = field(default_factory=dict)
    conditions: Mapping[str, Sequence[str]] = field(default_factory=dict)
    bands: Mapping[str, Sequence[float]] = field(default_factory=BANDS_HZ.copy)
    regions: Mapping[str, Sequence[str]] = field(default_factory=REGIONS.copy)
    windows: Mapping[str, Sequence[float]] = field(default_factory=WINDOWS_S.copy)
    simulated: Sequence[SimulatedRhythm] = ()

    def sites(self, region: str) -> list[str]:
        sites = self.regions[region]
        return [sites] if isinstance(sites, str) else [*sites]

    def markers_by_condition(self, markers: Iterable[str]) -> dict[str, list[str]]:
        """Return the markers of each declared condition, and then each unnamed marker as its own."""
        self._require_known_names()
        names = [*self.conditions, *(name for each in self.contrasts.values() for name in each.weights)]
        if not names:
            raise BadInput("The task's `band_power` measures nothing.", "Give it a contrast.")
        pooled = pool_markers(names, self.conditions, [*markers], "band_power")
        named = [pooled[name] for name in self.conditions]
        return {name: own for name, own in pooled.items() if name in names or own not in named}

    def _require_known_names(self) -> None:
        uses: list[tuple[str, str, Mapping[str, object]]]
        uses = [("contrast", each.contrast, self.contrasts) for each in self.correlates.values()]
        for each in self.simulated:
            uses += [("band", each.band, self.bands), ("region", each.region, self.regions)]
            uses.append(("window", each.window, self.windows))
        for kind, name, known in uses:
            if name not in known:
                raise BadInput(f"There is no {kind} {name}.", CORRECT_IT)
        if twice := sorted(self.contrasts.keys() & self.correlates.keys()):
            raise BadInput(f"{twice[0]} names both a contrast and a correlate.", CORRECT_IT)
