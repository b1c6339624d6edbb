"""What a paradigm declares about its event-related potentials (ERPs). It imports no numerical library."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from cuelock.analysis.conditions import pool_markers, select_markers
from cuelock.errors import BadInput


@dataclass(frozen=True)
class Component:
    """A mean amplitude, measured in every epoch.

    Parameters
    ----------
    title : str
        Its name in the report.
    sites : str or sequence of str
        An electrode, or several to average.
    window_s : (float, float)
        Seconds from the marker. Both ends are included.
    """

    title: str
    sites: str | Sequence[str]
    window_s: Sequence[float]

    @property
    def site_names(self) -> list[str]:
        return [self.sites] if isinstance(self.sites, str) else [*self.sites]


@dataclass(frozen=True)
class Contrast:
    """A weighted sum of a component's mean amplitudes, which is tested against 0 across participants.

    Parameters
    ----------
    meaning : str
        Words for the report.
    component : str
        A key of `Erp.components`.
    weights : dict
        The weight of each condition, such as ``{"feedback/loss": 1, "feedback/win": -1}``.
    expected : "positive", "negative", "absent" or None
        What the theory predicts.
    figure : bool
        Whether the report shows its waveforms and scalp map.
    """

    meaning: str
    component: str
    weights: Mapping[str, float]
    expected: Literal["positive", "negative", "absent"] | None = None
    figure: bool = True


@dataclass(frozen=True)
class Slope:
    """The regression of a component's single-trial amplitudes on each model's prediction error.

    Parameters
    ----------
    meaning, component : str
        As for a `Contrast`.
    errors : dict
        For each condition, the models' regressor that holds its error: ``{"feedback": "error"}``.
    """

    meaning: str
    component: str
    errors: Mapping[str, str]


@dataclass(frozen=True)
class SimulatedEffect:
    """An amplitude that `cuelock simulate --eeg` draws for each participant from a normal distribution.

    Parameters
    ----------
    component : str
        A key of `Erp.components`.
    weights : dict
        The amplitude times a condition's weight is added to each of that condition's epochs.
    mean_uv, sd_uv : float
        The mean and standard deviation across participants, in µV.
    """

    component: str
    weights: Mapping[str, float]
    mean_uv: float
    sd_uv: float


@dataclass(frozen=True)
class Erp:
    """A paradigm's event-related potentials, as `Analysis.erp`.

    A condition is a marker's name, or some of the parts between its slashes, as in MNE: "feedback" selects
    "feedback/win" and "feedback/loss". Each marker that a contrast or `conditions` selects gets epochs.

    Parameters
    ----------
    components : dict of Component
    contrasts : dict of Contrast
        By their names in the table `effects`.
    conditions : dict
        Further conditions, each of which pools the epochs of a list of conditions.
    slopes : dict of Slope
        By their names in the table `effects`.
    simulated : sequence of SimulatedEffect

    Examples
    --------
    >>> Erp(
    ...     {"rewp": Component("Reward positivity", "FCz", (0.24, 0.34))},
    ...     {"rewp": Contrast("Loss − win", "rewp", {"feedback/loss": 1, "feedback/win": -1})},
    ... )
    """

    components: Mapping[str, Component]
    contrasts: Mapping[str, Contrast] = field(default_factory=dict)
    conditions: Mapping[str, Sequence[str]] = field(default_factory=dict)
    slopes: Mapping[str, Slope] = field(default_factory=dict)
    simulated: Sequence[SimulatedEffect] = ()

    def select(self, condition: str, markers: Iterable[str]) -> list[str]:
        """Return those of a task's markers that belong to a condition."""
        return select_markers(condition, self.conditions, markers, "erp")

    def markers_by_condition(self, markers: Iterable[str]) -> dict[str, list[str]]:
        """Return the markers of each declared condition, and then each of those as its own condition."""
        users: list[Contrast | Slope | SimulatedEffect]
        users = [*self.contrasts.values(), *self.slopes.values(), *self.simulated]
        if unknown := sorted({each.component for each in users} - self.components.keys()):
            raise BadInput(f"There is no ERP component {unknown[0]}.", "Correct the task's `erp`.")
        names = [*self.conditions, *(name for each in self.contrasts.values() for name in each.weights)]
        if not (names and self.components):
            raise BadInput("The task's `erp` measures nothing.", "Give it a component and a contrast.")
        return pool_markers(names, self.conditions, [*markers], "erp")
