"""Key-down events with their own times, from Psychtoolbox's raw queues.

PsychoPy's `getKeys` drops a tap that ends between two polls, and returns held keys late.
"""

import ctypes
import math
import string
import sys
import time
from collections.abc import Sequence
from functools import cache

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


class RawKeyboard:
    """Listens to every keyboard and button box."""

    def __init__(self) -> None:
        try:
            from psychtoolbox import GetSecs, hid
        except ImportError as error:
            raise DeviceError(
                f"Psychtoolbox, which reads the keyboard, does not load: {error}.",
                "On Linux, install libusb-1.0-0, libportaudio2 and libxi6.",
            ) from None
        from psychopy.hardware.keyboard import keyNames

        self._stamp_clock = GetSecs
        self._names = {code: "return" if name == "num_enter" else name for code, name in keyNames.items()}
        indices = [None] if sys.platform == "win32" else hid.get_keyboard_indices()[0]
        if not indices:
            raise DeviceError("No keyboard was found.", "Plug one in. On macOS, also allow Input Monitoring.")
        self._queues = [hid.Keyboard(index) for index in indices]
        self._polled_at, self._offset_s = time.perf_counter(), math.inf
        self._attached = count_keyboards()
        for queue in self._queues:
            queue.queue_start()

    def presses(self, now: float) -> Sequence[KeyPress]:
        # The other clock can step, so the offset is taken at every poll. A hold-up between the two
        # readings can only raise it, so the lesser of the last two is the truer.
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

    def missing(self) -> bool:
        """Whether fewer keyboards are attached than at the start."""
        return count_keyboards() < self._attached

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


class _XiDevice(ctypes.Structure):
    _fields_ = (
        ("id", ctypes.c_int),
        ("name", ctypes.c_char_p),
        ("use", ctypes.c_int),
        ("attachment", ctypes.c_int),
        ("enabled", ctypes.c_int),
        ("class_count", ctypes.c_int),
        ("classes", ctypes.c_void_p),
    )


def count_keyboards() -> int:
    """Ask the system, since Psychtoolbox lists its devices only once. On macOS this is always 0."""
    if sys.platform == "win32":
        raw_input_keyboard = 1
        devices, room = (_RawInputDevice * 256)(), ctypes.c_uint(256)
        size = ctypes.sizeof(_RawInputDevice)
        listed = ctypes.windll.user32.GetRawInputDeviceList(devices, ctypes.byref(room), size)
        return sum(device.kind == raw_input_keyboard for device in devices[: max(listed, 0)])
    if sys.platform == "darwin":
        return 0
    all_devices, slave_keyboard = 0, 4
    xi, connection = _x_input()
    count = ctypes.c_int()
    found = xi.XIQueryDevice(connection, all_devices, ctypes.byref(count))
    attached = sum(device.use == slave_keyboard and device.enabled != 0 for device in found[: count.value])
    xi.XIFreeDeviceInfo(found)
    return attached


@cache
def _x_input() -> tuple[ctypes.CDLL, ctypes.c_void_p]:
    x11, xi = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXi.so.6")
    x11.XOpenDisplay.restype = ctypes.c_void_p
    xi.XIQueryDevice.restype = ctypes.POINTER(_XiDevice)
    return xi, ctypes.c_void_p(x11.XOpenDisplay(None))
