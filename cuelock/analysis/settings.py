"""What a lab can set for its analysis, in analysis.toml. Every key is optional."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from cuelock.config.toml_files import read_toml, validate
from cuelock.data.names import FIRST_SESSION
from tasks.settings import Probability, Section

DEFAULT_SETTINGS = Path("analysis.toml")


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


class ParticipantSettings(ListedChannels):
    sessions: dict[str, ListedChannels] = Field(default_factory=dict)

    def in_session(self, session: str | None) -> ListedChannels:
        """A session's own lists replace the participant's."""
        common = ListedChannels(bad_channels=self.bad_channels, good_channels=self.good_channels)
        return self.sessions.get(session or FIRST_SESSION, common)


class ComponentSettings(Section):
    """Other sites or another window than the paradigm declares."""

    sites: Annotated[Names, Field(min_length=1)] | None = None
    window_s: Window | None = None


class ErpSettings(Section):
    """The defaults are those of Shahnazian, Shulver and Holroyd (2018), where they state one."""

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
    components: dict[str, ComponentSettings] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.highpass_hz < self.lowpass_hz < self.rate_hz / 2:
            raise ValueError("lowpass_hz must lie between highpass_hz and half of rate_hz")
        if not self.epoch_s[0] < 0 < self.epoch_s[1]:
            raise ValueError("epoch_s must start before 0, for the baseline, and end after it")
        return self


class AnalysisSettings(Section):
    groups: Groups = Field(default_factory=Groups)
    inclusion: Inclusion = Field(default_factory=Inclusion)
    channels: ChannelSettings = Field(default_factory=ChannelSettings)
    erp: ErpSettings = Field(default_factory=ErpSettings)
    participants: dict[str, ParticipantSettings] = Field(default_factory=dict)


def load_settings(path: Path | None) -> AnalysisSettings:
    """Read `path`, or else analysis.toml if the working folder has one."""
    if path is None and not DEFAULT_SETTINGS.exists():
        return AnalysisSettings()
    path = path or DEFAULT_SETTINGS
    return validate(AnalysisSettings, read_toml(path), lambda _: str(path))
