"""What the trigger scheduler needs of an output."""

from abc import ABC, abstractmethod


class Output(ABC):
    name: str

    @abstractmethod
    def open(self) -> None:
        """Make the device ready, with its lines at 0. It is called again after a fault."""

    @abstractmethod
    def close(self) -> None: ...


class Port(Output):
    """Eight lines that hold a code for `pulse_s`, and then 0 for `gap_s`."""

    def __init__(self, name: str, pulse_ms: float, gap_ms: float) -> None:
        self.name, self.pulse_s, self.gap_s = name, pulse_ms / 1e3, gap_ms / 1e3

    @abstractmethod
    def write(self, code: int) -> None: ...


class Stream(Output):
    """Carries a code with its own time, so it never has to wait."""

    @abstractmethod
    def push(self, code: int, age_s: float) -> None:
        """Send the code of an event that happened `age_s` ago."""
