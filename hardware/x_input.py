"""Asking the X server about keyboards and their keys, through its XInput 2 extension."""

import ctypes
from ctypes import POINTER, byref, c_char_p, c_int, c_long, c_uint, c_ulong, c_void_p
from functools import cache

ALL_DEVICES, ALL_MASTER_DEVICES, SLAVE_KEYBOARD = 0, 1, 4
GENERIC_EVENT, RAW_KEY_PRESS = 35, 13


class _Device(ctypes.Structure):
    _fields_ = (
        ("id", c_int),
        ("name", c_char_p),
        *((name, c_int) for name in ("use", "attachment", "enabled", "class_count")),
        ("classes", c_void_p),
    )


class _Mask(ctypes.Structure):
    _fields_ = (("device", c_int), ("length", c_int), ("bits", c_char_p))


_HEAD = (("type", c_int), ("serial", c_ulong), ("sent", c_int), ("display", c_void_p))
_HEAD_2 = (*_HEAD, ("extension", c_int), ("kind", c_int))


class _RawEvent(ctypes.Structure):
    _fields_ = (*_HEAD_2, ("time_ms", c_ulong), ("device", c_int), ("source", c_int), ("keycode", c_int))


class _Event(ctypes.Structure):
    _fields_ = (*_HEAD_2, ("cookie", c_uint), ("data", POINTER(_RawEvent)), ("room", c_long * 24))


@cache
def _libraries() -> tuple[ctypes.CDLL, ctypes.CDLL]:
    x11, xi = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXi.so.6")
    x11.XOpenDisplay.restype, x11.XDefaultRootWindow.restype = c_void_p, c_ulong
    xi.XIQueryDevice.restype = POINTER(_Device)
    return x11, xi


@cache
def _connection_for_counting() -> c_void_p:
    return c_void_p(_libraries()[0].XOpenDisplay(None))


def count_keyboards() -> int:
    xi, count = _libraries()[1], c_int()
    found = xi.XIQueryDevice(_connection_for_counting(), ALL_DEVICES, byref(count))
    attached = sum(device.use == SLAVE_KEYBOARD and device.enabled != 0 for device in found[: count.value])
    xi.XIFreeDeviceInfo(found)
    return attached


class KeyDowns:
    """Raw key-down events from all keyboards: whatever has the focus, and without repeats."""

    def __init__(self) -> None:
        self._x11, xi = _libraries()
        self._connection, self._event = c_void_p(self._x11.XOpenDisplay(None)), _Event()
        # From version 2.1 on, they arrive even while a full-screen window has grabbed the keyboard.
        xi.XIQueryVersion(self._connection, byref(c_int(2)), byref(c_int(1)))
        mask = _Mask(ALL_MASTER_DEVICES, 4, (1 << RAW_KEY_PRESS).to_bytes(4, "little"))
        root = c_ulong(self._x11.XDefaultRootWindow(self._connection))
        xi.XISelectEvents(self._connection, root, byref(mask), 1)
        self._x11.XSync(self._connection, 0)

    def read(self) -> list[tuple[int, int]]:
        """Return each new event's keycode, and the server's time in ms."""
        found, event = [], self._event
        while self._x11.XPending(self._connection):
            self._x11.XNextEvent(self._connection, byref(event))
            if event.type == GENERIC_EVENT and self._x11.XGetEventData(self._connection, byref(event)):
                if event.kind == RAW_KEY_PRESS:
                    found.append((event.data.contents.keycode, event.data.contents.time_ms))
                self._x11.XFreeEventData(self._connection, byref(event))
        return found

    def close(self) -> None:
        self._x11.XCloseDisplay(self._connection)
