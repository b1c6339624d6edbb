"""Key-down events with their own times.

PsychoPy's `getKeys` drops a tap that ends between two polls, and returns held keys late.
"""

import ctypes
import math
import os
import select
import string
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from hardware import x_input
from hardware.errors import DeviceError
from hardware.reports import KeyPress

KEY_NAMES = frozenset(
    {*string.ascii_lowercase, *string.digits, *(f"num_{digit}" for digit in string.digits)}
    | {f"f{number}" for number in range(1, 13)}
    | {"space", "left", "right", "up", "down", "tab", "backspace", "home", "end", "pageup", "pagedown"}
    | {"comma", "period", "slash", "semicolon", "minus", "equal", "bracketleft", "bracketright", "lctrl"}
)
"""The names that mean the same key on Windows, Linux and macOS."""

# A wall clock that steps between a press and our reading of it must not move the press far.
OLDEST_S = 0.25
# Psychtoolbox stamps each key itself, so only a response's trigger needs the shorter time between polls.
POLL_S, RESPONSE_POLL_S = 0.001, 0.00005
SLEEP_OVERSHOOT_S = 0.001 if sys.platform == "win32" else 0.0


class Device(NamedTuple):
    """A keyboard or button box. Two of one model share a name; the number can change when it is replugged."""

    number: int
    name: str


class RawKeyboard(ABC):
    """Listens to every keyboard and button box."""

    def __init__(self) -> None:
        from psychopy.hardware.keyboard import keyNames

        self._names = {code: "return" if name == "num_enter" else name for code, name in keyNames.items()}

    @abstractmethod
    def attached(self) -> list[Device]: ...

    @abstractmethod
    def presses(self, now: float) -> Sequence[KeyPress]: ...

    @abstractmethod
    def wait(self, seconds: float, *, for_response: bool) -> None:
        """Return after `seconds` at most, and soon after a key press or a call of `interrupt`.

        `for_response` says that a key press now would send a trigger.
        """

    @abstractmethod
    def interrupt(self) -> None:
        """End another thread's `wait`."""

    @abstractmethod
    def restart(self) -> None:
        """Listen to a keyboard that was plugged in again."""

    @abstractmethod
    def close(self) -> None: ...


def open_keyboard() -> RawKeyboard:
    # On Linux, Psychtoolbox's keyboard crashes for a user who may not ask for real-time priority.
    return XKeyboard() if sys.platform == "linux" else PsychtoolboxKeyboard()


class XKeyboard(RawKeyboard):
    def __init__(self) -> None:
        super().__init__()
        self._events = x_input.KeyDowns()
        self._interrupted, self._interrupter = os.pipe()
        os.set_blocking(self._interrupter, False)
        self._awaited = [self._events.descriptor, self._interrupted]

    def attached(self) -> list[Device]:
        return [Device(*device) for device in x_input.list_keyboards()]

    def presses(self, now: float) -> Sequence[KeyPress]:
        found = []
        for x_keycode, keyboard, stamp_ms in self._events.read():
            # The server stamps whole milliseconds of our clock, in 32 bits. Within that one, ours is finer.
            arrived = time.perf_counter()
            waited_s = (arrived * 1e3 - stamp_ms) % 2**32 / 1e3 - 0.001
            code = x_keycode + 1  # as Psychtoolbox counts
            moment = arrived - waited_s if 0 < waited_s < OLDEST_S else arrived
            found.append(KeyPress(self._names.get(code, ""), code, moment, keyboard))
        return found

    def wait(self, seconds: float, *, for_response: bool) -> None:
        if self._interrupted in select.select(self._awaited, (), (), seconds)[0]:
            os.read(self._interrupted, 4096)

    def interrupt(self) -> None:
        # The pipe is full only if nobody waits.
        with suppress(BlockingIOError):
            os.write(self._interrupter, b".")

    def restart(self) -> None:
        """The server sends the keys of whatever is plugged in."""

    def close(self) -> None:
        self._events.close()
        os.close(self._interrupted)
        os.close(self._interrupter)


class PsychtoolboxKeyboard(RawKeyboard):
    """On Windows, Psychtoolbox merges all keyboards into one, so a press does not name its own."""

    def __init__(self) -> None:
        try:
            from psychtoolbox import GetSecs, hid
        except ImportError as error:
            raise DeviceError(
                f"Psychtoolbox, which reads the keyboard, does not load: {error}.",
                "Install cuelock again.",
            ) from None
        super().__init__()
        self._stamp_clock = GetSecs
        listed: Any = ([None], [], []) if sys.platform == "win32" else hid.get_keyboard_indices()
        numbers, names, _ = listed
        if not numbers:
            raise DeviceError("No keyboard was found.", "Plug one in. On macOS, also allow Input Monitoring.")
        self._listed = [Device(*device) for device in zip(numbers, names, strict=False)]
        self._queues = {number: hid.Keyboard(number) for number in numbers}
        self._polled_at, self._offset_s = time.perf_counter(), math.inf
        for queue in self._queues.values():
            queue.queue_start()

    def attached(self) -> list[Device]:
        """Psychtoolbox lists its devices only once, so on macOS none is ever missed."""
        return self._listed or _windows_keyboards()

    def presses(self, now: float) -> Sequence[KeyPress]:
        # The other clock can step, so the offset is taken at every poll. A delay between the two
        # readings can only raise it, so the lesser of the last two is more accurate.
        before, self._offset_s = self._offset_s, -self._stamp_clock() + time.perf_counter()
        offset_s, oldest, self._polled_at = min(before, self._offset_s), self._polled_at - OLDEST_S, now
        found = []
        for number, queue in self._queues.items():
            waiting = queue.flush(0)
            while waiting:
                event, waiting = queue.queue_get_event()
                if event["Pressed"]:
                    code, moment = int(event["Keycode"]), max(event["Time"] + offset_s, oldest)
                    moment = min(moment, time.perf_counter())
                    found.append(KeyPress(self._names.get(code, ""), code, moment, number))
        return sorted(found, key=lambda press: press.time) if len(found) > 1 else found

    def wait(self, seconds: float, *, for_response: bool) -> None:
        """Waiting inside Psychtoolbox would freeze every Python thread.

        `time.sleep` is the one wait that is finer than the timer tick on Windows.
        """
        pause_s = RESPONSE_POLL_S if for_response else POLL_S
        time.sleep(max(0.0, min(pause_s, seconds - SLEEP_OVERSHOOT_S)))

    def interrupt(self) -> None:
        """Each wait is short."""

    def restart(self) -> None:
        """A keyboard that was plugged in again sends nothing to a queue from before."""
        for queue in self._queues.values():
            queue.queue_stop()
            queue.queue_start()

    def close(self) -> None:
        for queue in self._queues.values():
            queue.queue_stop()


class _RawInputDevice(ctypes.Structure):
    _fields_ = (("handle", ctypes.c_void_p), ("kind", ctypes.c_uint32))


def _windows_keyboards() -> list[Device]:
    raw_input_keyboard = 1
    devices, room = (_RawInputDevice * 256)(), ctypes.c_uint(256)
    size, listed = ctypes.sizeof(_RawInputDevice), 0
    if sys.platform == "win32":
        listed = ctypes.windll.user32.GetRawInputDeviceList(devices, ctypes.byref(room), size)
    return [Device(one.handle, "") for one in devices[: max(listed, 0)] if one.kind == raw_input_keyboard]
