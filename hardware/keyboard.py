"""Key-down events with their own times.

PsychoPy's `getKeys` drops a tap that ends between two polls, and returns held keys late.
"""

import ctypes
import math
import string
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence

from hardware import x_input
from hardware.errors import DeviceError
from hardware.priority import real_time_thread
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


class RawKeyboard(ABC):
    """Listens to every keyboard and button box."""

    def __init__(self) -> None:
        from psychopy.hardware.keyboard import keyNames

        self._names = {code: "return" if name == "num_enter" else name for code, name in keyNames.items()}
        self._attached = count_keyboards()

    @abstractmethod
    def presses(self, now: float) -> Sequence[KeyPress]: ...

    @abstractmethod
    def restart(self) -> None:
        """Listen to a keyboard that was plugged in again."""

    @abstractmethod
    def close(self) -> None: ...

    def missing(self) -> bool:
        """Whether fewer keyboards are attached than at the start."""
        return count_keyboards() < self._attached


def open_keyboard() -> RawKeyboard:
    # Refused real-time priority, Psychtoolbox's thread prints without Python's lock, and that is a crash.
    with real_time_thread() as granted:
        usable = granted or sys.platform != "linux"
    return PsychtoolboxKeyboard() if usable else XKeyboard()


class XKeyboard(RawKeyboard):
    def __init__(self) -> None:
        super().__init__()
        self._events = x_input.KeyDowns()

    def presses(self, now: float) -> Sequence[KeyPress]:
        found = []
        for x_keycode, stamp_ms in self._events.read():
            # The server stamps whole milliseconds of our clock, in 32 bits. Within that one, ours is finer.
            arrived = time.perf_counter()
            waited_s = (arrived * 1e3 - stamp_ms) % 2**32 / 1e3 - 0.001
            code = x_keycode + 1  # as Psychtoolbox counts
            moment = arrived - waited_s if 0 < waited_s < OLDEST_S else arrived
            found.append(KeyPress(self._names.get(code, ""), code, moment))
        return found

    def restart(self) -> None:
        """The server sends the keys of whatever is plugged in."""

    def close(self) -> None:
        self._events.close()


class PsychtoolboxKeyboard(RawKeyboard):
    def __init__(self) -> None:
        try:
            from psychtoolbox import GetSecs, hid
        except ImportError as error:
            raise DeviceError(
                f"Psychtoolbox, which reads the keyboard, does not load: {error}.",
                "On Linux, install libusb-1.0-0, libportaudio2 and libxi6.",
            ) from None
        super().__init__()
        self._stamp_clock = GetSecs
        indices = [None] if sys.platform == "win32" else hid.get_keyboard_indices()[0]
        if not indices:
            raise DeviceError("No keyboard was found.", "Plug one in. On macOS, also allow Input Monitoring.")
        self._queues = [hid.Keyboard(index) for index in indices]
        self._polled_at, self._offset_s = time.perf_counter(), math.inf
        for queue in self._queues:
            queue.queue_start()

    def presses(self, now: float) -> Sequence[KeyPress]:
        # The other clock can step, so the offset is taken at every poll. A delay between the two
        # readings can only raise it, so the lesser of the last two is more accurate.
        before, self._offset_s = self._offset_s, -self._stamp_clock() + time.perf_counter()
        offset_s, oldest, self._polled_at = min(before, self._offset_s), self._polled_at - OLDEST_S, now
        found = []
        for queue in self._queues:
            # Waiting inside Psychtoolbox would freeze every Python thread, so only ask what is there.
            waiting = queue.flush(0)
            while waiting:
                event, waiting = queue.queue_get_event()
                if event["Pressed"]:
                    code, moment = int(event["Keycode"]), max(event["Time"] + offset_s, oldest)
                    found.append(KeyPress(self._names.get(code, ""), code, min(moment, time.perf_counter())))
        return sorted(found, key=lambda press: press.time) if len(found) > 1 else found

    def restart(self) -> None:
        """A keyboard that was plugged in again sends nothing to a queue from before."""
        for queue in self._queues:
            queue.queue_stop()
            queue.queue_start()

    def close(self) -> None:
        for queue in self._queues:
            queue.queue_stop()


class _RawInputDevice(ctypes.Structure):
    _fields_ = (("handle", ctypes.c_void_p), ("kind", ctypes.c_uint32))


def count_keyboards() -> int:
    """Ask the system, since Psychtoolbox lists its devices only once. On macOS this is always 0."""
    if sys.platform == "win32":
        raw_input_keyboard = 1
        devices, room = (_RawInputDevice * 256)(), ctypes.c_uint(256)
        size = ctypes.sizeof(_RawInputDevice)
        listed = ctypes.windll.user32.GetRawInputDeviceList(devices, ctypes.byref(room), size)
        return sum(device.kind == raw_input_keyboard for device in devices[: max(listed, 0)])
    return 0 if sys.platform == "darwin" else x_input.count_keyboards()
