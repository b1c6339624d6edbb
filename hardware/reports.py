"""What the devices tell the program that drives them. Times are on the station's clock."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class KeyPress:
    """A key went down. `is_response` says whether the open response window accepted it.

    `keyboard` is the device's number, where the system tells it.
    """

    key: str
    keycode: int
    time: float
    keyboard: int | None = None
    is_response: bool = False


@dataclass(slots=True)
class SentMarker:
    """How the marker for the event at `time` was sent. `lost` names the outputs that missed it."""

    code: int
    time: float
    held: bool = False
    delay_s: float = 0.0
    width_s: float = 0.0
    lost: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Fault:
    device: str
    message: str


Report = KeyPress | SentMarker | Fault
