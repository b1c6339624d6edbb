"""What a lab can set for its analysis, in analysis.toml. Every key is optional."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from cuelock.config.toml_files import read_toml, validate
from cuelock.data.names import FIRST_SESSION
from tasks.settings import Probability, Section


class Inclusion(Section):
    """What a run must have to enter the group's results."""

    min_trial_share: Probability = 0.5
    each_response: bool = True


class Groups(Section):
    """The column of participants.tsv that names the groups to compare."""

    column: str = ""


def _in_order(span: list[float]) -> list[float]:
    if span[0] >= span[1]:
        raise ValueError("it must be [start, end], with the start first")
    return span


Names = Annotated[list[str], BeforeValidator(lambda names: [names] if isinstance(names, str) else names)]
Positive = Annotated[float, Field(gt=0)]
Order = Annotated[int, Field(ge=1, le=8)]
# The limits catch milliseconds that were given as seconds.
Window = Annotated[
    list[Annotated[float, Field(ge=-5, le=5)]], Field(min_length=2, max_length=2), AfterValidator(_in_order)
]


class ChannelSettings(Section):
    """The channels' roles. Those that are not given are found by their names."""

    online_reference: str | None = None
    ground: str | None = None
    mastoids: Annotated[Names, Field(min_length=2, max_length=2)] | None = None
    veog: Annotated[Names, Field(max_length=2)] | None = None
    heog: Annotated[Names, Field(max_length=2)] | None = None
    montage: str = "colin27_1005"
    find_bad: bool = True


class ListedChannels(Section):
    """The lab's own judgement, which overrides the search for bad channels."""

    bad_channels: Names = Field(default_factory=list)
    good_channels: Names = Field(default_factory=list)


class ListedComponents(Section):
    """The lab's own judgement of one run's independent components, which overrides ICLabel's."""

    keep: list[Annotated[int, Field(ge=0)]] = Field(default_factory=list)
    remove: list[Annotated[int, Field(ge=0)]] = Field(default_factory=list)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if both := {*self.keep} & {*self.remove}:
            raise ValueError(f"component {min(both)} cannot be in both keep and remove")
        return self


class SessionSettings(ListedChannels):
    """`ica` is by task, since each run has its own components."""

    ica: dict[str, ListedComponents] = Field(default_factory=dict)


class ParticipantSettings(SessionSettings):
    sessions: dict[str, SessionSettings] = Field(default_factory=dict)

    def in_session(self, session: str | None) -> ListedChannels:
        """A session's own lists replace the participant's."""
        own = self.sessions.get(session or FIRST_SESSION, self)
        if own.model_fields_set == {"ica"}:
            own = self
        return ListedChannels(bad_channels=own.bad_channels, good_channels=own.good_channels)

    def components_of(self, task: str, session: str | None, *, first: bool) -> ListedComponents:
        """A number means another component in each run. So without a session, it is for the `first` run."""
        own = self.sessions.get(session or FIRST_SESSION, SessionSettings()).ica
        return {**(self.ica if first else {}), **own}.get(task, ListedComponents())


class ComponentSettings(Section):
    """Other sites or another window than the paradigm declares."""

    sites: Annotated[Names, Field(min_length=1)] | None = None
    window_s: Window | None = None


class EpochSettings(Section):
    """The steps from a recording to clean epochs."""

    rate_hz: Annotated[float, Field(ge=50, le=2048)] = 250
    highpass_hz: Annotated[float, Field(ge=0.01)] = 0.1
    highpass_order: Order = 1
    lowpass_hz: Positive = 30
    lowpass_order: Order = 2
    reference: Literal["mastoids", "average", "recorded"] = "mastoids"
    epoch_s: Window = Field(default_factory=lambda: [-0.2, 0.6])
    ocular_correction: bool = True
    blink_uv: Positive = 30
    min_blink_epochs: Annotated[int, Field(ge=1)] = 10
    max_amplitude_uv: Positive = 100
    max_step_uv: Positive = 35
    max_rejected_share: Probability = 0.6

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.highpass_hz < self.lowpass_hz < self.rate_hz / 2:
            raise ValueError("lowpass_hz must lie between highpass_hz and half of rate_hz")
        if not self.epoch_s[0] < 0 < self.epoch_s[1]:
            raise ValueError("epoch_s must start before 0, for the baseline, and end after it")
        return self


class ErpSettings(EpochSettings):
    """The defaults are those of Shahnazian, Shulver and Holroyd (2018), where they state one."""

    components: dict[str, ComponentSettings] = Field(default_factory=dict)


Frequencies = Annotated[
    list[Annotated[float, Field(ge=1)]], Field(min_length=2, max_length=2), AfterValidator(_in_order)
]


class PowerSettings(EpochSettings):
    """The defaults are those of Thompson and Westwater, where they state one.

    `bands`, `regions` and `windows` change those that the paradigm declares, or add to them.
    """

    lowpass_hz: Positive = 40
    lowpass_order: Order = 8
    reference: Literal["mastoids", "average", "recorded"] = "average"
    epoch_s: Window = Field(default_factory=lambda: [-1.0, 1.5])
    max_amplitude_uv: Positive = 150
    max_step_uv: Positive = 75
    baseline_s: Window = Field(default_factory=lambda: [-0.5, -0.2])
    common_baseline: bool = True
    band_order: Order = 4
    morlet_hz: Frequencies = Field(default_factory=lambda: [4.0, 30.0])
    morlet_step_hz: Annotated[float, Field(ge=0.1)] = 0.5
    morlet_cycles: Annotated[float, Field(ge=3, le=20)] = 5
    bands: dict[str, Frequencies] = Field(default_factory=dict)
    regions: dict[str, Annotated[Names, Field(min_length=1)]] = Field(default_factory=dict)
    windows: dict[str, Window] = Field(default_factory=dict)

    def holds(self, window_s: Sequence[float]) -> bool:
        """Return True if the window lies within the epoch, and is long enough to have a sample."""
        start_s, end_s = window_s
        return self.epoch_s[0] <= start_s and start_s + 1 / self.rate_hz <= end_s <= self.epoch_s[1]

    @model_validator(mode="after")
    def _measurable(self) -> Self:
        if not self.holds(self.baseline_s):
            raise ValueError("baseline_s must lie within epoch_s")
        if self.morlet_hz[1] > self.lowpass_hz:
            raise ValueError("morlet_hz must not go above lowpass_hz")
        return self


ComponentClass = Literal["eye", "muscle", "heart", "line noise", "channel noise", "other"]


class IcaSettings(Section):
    """`components` is by default the rank of the data. `remove` are ICLabel's classes."""

    enabled: bool = True
    components: Annotated[int, Field(ge=2)] | None = None
    remove: list[ComponentClass] = Field(default_factory=lambda: list[ComponentClass](["eye", "muscle"]))
    min_probability: Probability = 0.8
    min_eye_correlation: Probability = 0.8


class ClusterSettings(Section):
    """A cluster forms where the test at each electrode and time has a p below `threshold_p`."""

    window_s: Window = Field(default_factory=lambda: [0.0, 0.6])
    threshold_p: Annotated[float, Field(gt=0, lt=1)] = 0.05
    permutations: Annotated[int, Field(ge=100, le=100_000)] = 2000


class EegRegressor(Section):
    """Another single-trial power for a task's models than the paradigm takes."""

    band: str | None = None
    region: str | None = None
    window: str | None = None


class BayesSettings(Section):
    """The defaults are those of Thompson and Westwater."""

    chains: Annotated[int, Field(ge=2, le=16)] = 2
    draws: Annotated[int, Field(ge=500, le=20_000)] = 1000
    seed: Annotated[int, Field(ge=0)] = 0


class AnalysisSettings(Section):
    bayes: BayesSettings = Field(default_factory=BayesSettings)
    eeg_regressor: dict[str, EegRegressor] = Field(default_factory=dict)
    groups: Groups = Field(default_factory=Groups)
    inclusion: Inclusion = Field(default_factory=Inclusion)
    channels: ChannelSettings = Field(default_factory=ChannelSettings)
    erp: ErpSettings = Field(default_factory=ErpSettings)
    band_power: PowerSettings = Field(default_factory=PowerSettings)
    ica: IcaSettings = Field(default_factory=IcaSettings)
    clusters: ClusterSettings = Field(default_factory=ClusterSettings)
    participants: dict[str, ParticipantSettings] = Field(default_factory=dict)


def load_settings(path: Path | None) -> AnalysisSettings:
    if path is None:
        return AnalysisSettings()
    return validate(AnalysisSettings, read_toml(path), lambda _: str(path))
