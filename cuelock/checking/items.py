"""One line of a check."""

from dataclasses import dataclass

from cuelock.errors import BadInput
from hardware.errors import DeviceError
from hardware.rig import Display
from tasks.errors import TaskError

OK, WARNING, FAILED = "ok", "warning", "failed"
WAITING, SENT = "waiting", "sent"
"""These two report progress, and neither pass nor fail."""


@dataclass(frozen=True)
class Item:
    name: str
    result: str
    message: str
    remedy: str = ""
    code: int | None = None
    single_bit: bool = False

    @classmethod
    def failure(cls, name: str, error: BadInput | TaskError | DeviceError) -> "Item":
        return cls(name, FAILED, error.cause, error.remedy or "Correct the protocol.")

    def __str__(self) -> str:
        result = self.result.upper() if self.result in (WARNING, FAILED) else self.result
        return f"{result:8}{self.name}: {self.message}" + (f"\n{'':8}{self.remedy}" if self.remedy else "")


def ruler_cm(display: Display) -> int:
    """Return the ruler's length: 20 cm, or less on a small screen."""
    return max(1, min(20, int(0.8 * display.size_cm[0])))
