"""The participant's station: a display, keyboards and trigger outputs on one clock."""

import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from hardware.frames import FrameGrid
from hardware.outputs.base import Output
from hardware.reports import KeyPress
from hardware.triggers import Triggers

# A key stamped just before its response window closes needs a moment to reach us.
KEY_TRANSIT_S = 0.001


def whole_microseconds(seconds: float) -> float:
    """`round` would go through decimal text, on the way to a trigger."""
    return (seconds * 1e6 + 0.5) // 1 / 1e6


class Flip(NamedTuple):
    """`late_s` is how long after the screen's onset the system woke us. It is 0 if that was at once."""

    onset: float
    late_s: float


class Keyboard(Protocol):
    def presses(self, now: float) -> Sequence[KeyPress]:
        """Return the keys that went down since the last call."""


@dataclass(slots=True)
class ResponseWindow:
    """Takes the first press of one of its keys, by the press's own time. `codes` are key → marker."""

    codes: Mapping[str, int | None]
    seconds: float
    opens: float = math.inf
    closes: float = math.inf
    response: KeyPress | None = None

    def takes(self, key: str, time: float) -> bool:
        return key in self.codes and self.opens < time <= self.closes

    def awaits(self, press: KeyPress) -> bool:
        return not self.response and self.takes(press.key, press.time)


class Station(ABC):
    """Times are seconds, rounded to the microsecond so that a journal gives back the very same numbers."""

    def __init__(self, frames: FrameGrid, keyboards: Sequence[Keyboard], outputs: Sequence[Output]) -> None:
        self.frames = frames
        self.triggers = Triggers(outputs, self.now)
        self.reports = self.triggers.reports
        self.keys: Collection[str] = ()
        """Only these are reported: the keyboard also receives what is typed into other programs."""
        self.operator_keys: Collection[str] = ()
        """These are reported from any keyboard. The others only from the participant's, if it is known."""
        self.photodiode = False
        self.keep_focus = True
        """Whether to take the keyboard focus back when another program has it."""
        self.stop_reason = ""
        self._keyboards = keyboards
        self._response_keyboards: Collection[int | None] | None = None
        self._other_keyboard_used = False
        self._lock = threading.Lock()
        self._response_window: ResponseWindow | None = None
        self._settled = -math.inf

    @abstractmethod
    def now(self) -> float: ...

    @abstractmethod
    def wait_briefly(self, until: float) -> None:
        """Wait until `until` at most, but return early enough to act on a key press."""

    @abstractmethod
    def draw(self, screen: Any, *, flash: bool) -> None:
        """Draw the next screen out of sight; `flash` lights its photodiode patch."""

    @abstractmethod
    def _swap(self, on_refresh: Callable[[], None]) -> None: ...

    def reserve(self, flip_at: float) -> float:
        """Keep the lines for a marked flip. Return its time: later only if a pulse is in the way."""
        with self._lock:
            free_at = self.triggers.reserve(flip_at)
        return flip_at if free_at <= flip_at else self.frames.first_after(free_at)

    def release(self) -> None:
        with self._lock:
            self.triggers.release()

    def flip(self, code: int | None = None, response_window: ResponseWindow | None = None) -> Flip:
        """Show the drawn screen at the next refresh, mark it, and open its response window."""
        asked_at = onset = returned_at = self.now()

        def on_refresh() -> None:
            nonlocal onset, returned_at
            # Before the lock, which the other thread holds while it calls a device.
            returned_at = self.now()
            onset = whole_microseconds(self.frames.onset(asked_at, returned_at))
            with self._lock:
                if code:
                    self.triggers.send(code, onset, screen=True)
                if response_window:
                    self._open(response_window, onset)

        self._swap(on_refresh)
        flip = Flip(onset, round(whole_microseconds(returned_at) - onset, 6))
        self.frames.observe(*flip)
        return flip

    def _open(self, response_window: ResponseWindow, onset: float) -> None:
        response_window.opens = onset
        response_window.closes = round(onset + response_window.seconds, 6)
        self._response_window = response_window
        # If we were woken late, the other thread may have reported the response already.
        for report in list(self.reports):
            if isinstance(report, KeyPress) and response_window.awaits(report):
                report.is_response = True
                self._respond(response_window, report)

    def close_response_window(self) -> None:
        """Make the response window's result final. No press that arrives later is dated before now."""
        self.poll()
        with self._lock:
            self._response_window, self._settled = None, whole_microseconds(self.now())

    def poll(self) -> None:
        """Mark the response, if it has come, and move the pulses along."""
        with self._lock:
            now = self.now()
            for keyboard in self._keyboards:
                for press in keyboard.presses(now):
                    self._take(press)
            if now >= self.triggers.next_tick:
                self.triggers.tick()

    def _take(self, press: KeyPress) -> None:
        if self._response_keyboards and press.keyboard not in self._response_keyboards:
            self._other_keyboard_used = True
            if press.key not in self.operator_keys:
                return
        if press.key in self.keys:
            press.time = self._settled = max(whole_microseconds(press.time), self._settled)
            current = self._response_window
            press.is_response = bool(current and current.awaits(press))
            self.reports.append(press)
            if current and press.is_response:
                self._respond(current, press)

    def _respond(self, response_window: ResponseWindow, press: KeyPress) -> None:
        if code := response_window.codes[press.key]:
            self.triggers.send(code, press.time, screen=False)
        response_window.response = press

    def typed_elsewhere(self, press: KeyPress) -> bool:
        """Return True if this key may have been typed for another program."""
        return False

    @abstractmethod
    def play_tone(self) -> None:
        """Start a tone, where there is a speaker."""

    def problems(self) -> list[str]:
        """Return the faults for which the run must pause."""
        return list(self.triggers.faults.values())

    def recover(self) -> None:
        self.triggers.reopen()

    def finish_pulses(self) -> None:
        """Send the markers that still wait, and leave the lines at 0."""
        self.poll()
        # A replay would take a later key as the response in a response window that was closed early.
        self.keys = ()
        self.close_response_window()
        self.release()
        self.triggers.finish(self._await_tick)

    def _await_tick(self) -> None:
        self.wait_briefly(self.triggers.next_tick)
        self.poll()
