"""A station with no devices, whose clock jumps ahead instead of waiting."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from hardware.frames import FrameGrid
from hardware.outputs.base import Output, Port
from hardware.reports import KeyPress
from hardware.station import Station


class ScriptedKeyboard:
    """Gives the presses that it was told to make, each when its time has come."""

    def __init__(self) -> None:
        self.planned: deque[KeyPress] = deque()

    def press(self, key: str, at: float) -> None:
        """Plan a press, later than all that are planned so far."""
        self.planned.append(KeyPress(key, 0, at))

    @property
    def next_time(self) -> float:
        planned = self.planned.copy()  # another thread may take the first one
        return planned[0].time if planned else math.inf

    def presses(self, now: float) -> list[KeyPress]:
        due = []
        while self.planned and self.planned[0].time <= now:
            due.append(self.planned.popleft())
        return due


class IdlePort(Port):
    """Takes as long for a pulse as a real port, and sends it nowhere."""

    def open(self) -> None:
        """There is nothing to open."""

    def write(self, code: int) -> None:
        """There are no lines to set."""

    def close(self) -> None:
        """There is nothing to close."""


class VirtualStation(Station):
    def __init__(self, refresh_hz: float = 60, outputs: Sequence[Output] = ()) -> None:
        self.keyboard = ScriptedKeyboard()
        self._time, self._period_s = 0.0, 1 / refresh_hz
        super().__init__(FrameGrid(self._period_s, 0.0), [self.keyboard], outputs)

    def now(self) -> float:
        return self._time

    def wait_briefly(self, until: float) -> None:
        next_event = min(self.keyboard.next_time, self.triggers.next_tick)
        if min(until, next_event) == math.inf:
            raise RuntimeError("the virtual station waits for a key that nobody will press")
        self._time = max(self._time, min(until, next_event))
        if next_event <= until:
            self.poll()

    def draw(self, screen: Any, *, flash: bool) -> None:
        """There is no picture."""

    def play_tone(self) -> None:
        """There is no speaker."""

    def _swap(self, on_refresh: Callable[[], None]) -> None:
        refresh = (math.floor(self._time / self._period_s + 1e-6) + 1) * self._period_s
        while self._time < refresh:
            self.wait_briefly(refresh)
        on_refresh()
