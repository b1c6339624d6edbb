"""What a rig file says: the screen's geometry, the trigger outputs, the amplifier and the measured timing."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

CM_PER_INCH = 2.54
# PsychoPy's own conversion, so that a size here is the size that its "deg" units give.
RADIANS_PER_DEGREE = 0.017455


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False, defer_build=True)


class Display(_Section):
    diagonal_inch: Annotated[float, Field(ge=5, le=150)] = 17
    distance_cm: Annotated[float, Field(ge=10, le=500)] = 70
    resolution: Annotated[
        list[Annotated[int, Field(ge=200, le=16384)]], Field(min_length=2, max_length=2)
    ] = Field(default=[1280, 1024])
    refresh_hz: Annotated[float, Field(ge=24, le=600)] = 60
    screen: Annotated[int, Field(ge=0, le=15)] = 0
    photodiode: bool = False

    @property
    def description(self) -> str:
        """The settings on which the delay from a marker to the light depends."""
        return "screen {}, {} x {}, {:.0f} Hz".format(self.screen, *self.resolution, self.refresh_hz)

    @property
    def px_per_cm(self) -> float:
        return math.hypot(*self.resolution) / (self.diagonal_inch * CM_PER_INCH)

    @property
    def px_per_deg(self) -> float:
        return self.px_per_cm * self.distance_cm * RADIANS_PER_DEGREE

    @property
    def size_cm(self) -> tuple[float, float]:
        return self.resolution[0] / self.px_per_cm, self.resolution[1] / self.px_per_cm

    @property
    def size_deg(self) -> tuple[float, float]:
        return self.resolution[0] / self.px_per_deg, self.resolution[1] / self.px_per_deg


class Wired(_Section):
    """An output that sends a code as a pulse on eight lines. The default covers 250 samples a second."""

    pulse_ms: Annotated[float, Field(ge=1, le=1000)] = 10
    gap_ms: Annotated[float, Field(ge=1, le=1000)] = 10


class Parallel(Wired):
    kind: Literal["parallel"]
    address: str

    @field_validator("address", mode="before")
    @classmethod
    def _number_as_text(cls, address: Any) -> Any:
        """TOML reads an unquoted 0x378 as a number; a small one counts Linux's ports."""
        if type(address) is not int:
            return address
        return f"/dev/parport{address}" if 0 <= address < 16 else hex(address)


class Serial(Wired):
    kind: Literal["serial"]
    address: Annotated[str, Field(min_length=1)]
    baud: Annotated[int, Field(ge=1200, le=12_000_000)] = 115_200
    write_zero: bool = True


class Lsl(_Section):
    kind: Literal["lsl"]
    name: Annotated[str, Field(min_length=1)] = "cuelock"
    wait_s: Annotated[float, Field(ge=0, le=600)] = 30


Trigger = Annotated[Parallel | Serial | Lsl, Field(discriminator="kind")]


ChannelType = Literal["EEG", "EOG", "HEOG", "VEOG", "ECG", "EMG", "GSR", "RESP", "TEMP", "TRIG", "MISC"]
"""The channel types of BIDS that a rig file can give."""


class Eeg(_Section):
    reference: str | None = None
    ground: str | None = None
    mains_hz: Literal[50, 60] | None = None
    manufacturer: str | None = None
    channel_types: dict[str, Annotated[ChannelType, BeforeValidator(lambda name: str(name).upper())]] = {}


class TimingTest(_Section):
    """The measured delay from a marker to the light. It holds for the `screen` and the `output` it names."""

    delay_ms: Annotated[float, Field(ge=-50, le=200)]
    jitter_ms: Annotated[float, Field(ge=0)] | None = None
    date: Annotated[str, BeforeValidator(str)] | None = None
    screen: str | None = None
    output: Literal["parallel", "serial", "lsl"] | None = None

    def holds_for(self, rig: "Rig") -> bool:
        kinds = [trigger.kind for trigger in rig.triggers]
        return self.screen in (None, rig.display.description) and self.output in (None, *kinds)


class Rig(_Section):
    display: Display = Field(default_factory=Display)
    triggers: list[Trigger]
    eeg: Eeg = Field(default_factory=Eeg)
    timing_test: TimingTest | None = None

    @property
    def current_timing_test(self) -> TimingTest | None:
        """The timing test, unless the screen or the trigger output has changed since."""
        return self.timing_test if self.timing_test and self.timing_test.holds_for(self) else None

    @model_validator(mode="before")
    @classmethod
    def _require_triggers(cls, values: Any) -> Any:
        if isinstance(values, dict) and "triggers" not in values:
            raise ValueError(
                "no trigger output is set. Add a [[triggers]] section, or, to run without any, "
                "make `triggers = []` the file's first line"
            )
        return values

    @model_validator(mode="after")
    def _each_output_once(self) -> Self:
        names = [output_name(trigger) for trigger in self.triggers]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"{twice[0]} is listed twice. Remove one of its [[triggers]] sections")
        return self


def output_name(trigger: Parallel | Serial | Lsl) -> str:
    return f"LSL stream {trigger.name}" if trigger.kind == "lsl" else f"{trigger.kind} port {trigger.address}"
