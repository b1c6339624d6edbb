"""Asking the X server about keyboards and their keys, through its XInput 2 extension."""

import ctypes
import io
import struct
from ctypes import POINTER, byref, c_char_p, c_int, c_ulong, c_void_p
from functools import cache

from hardware.errors import DeviceError

ALL_DEVICES, ALL_MASTER_DEVICES, SLAVE_KEYBOARD = 0, 1, 4
GENERIC_EVENT, RAW_KEY_PRESS = 35, 13
# Every event begins with 32 bytes. These are xXIRawEvent's in XI2proto.h: the type, the number of further
# 4-byte words, the kind of event, the time in ms, the keycode, and the keyboard.
EVENT = struct.Struct("=B3xIH2xIIH10x")


class _Device(ctypes.Structure):
    _fields_ = (
        ("id", c_int),
        ("name", c_char_p),
        *((name, c_int) for name in ("use", "attachment", "enabled", "class_count")),
        ("classes", c_void_p),
    )


class _Mask(ctypes.Structure):
    _fields_ = (("device", c_int), ("length", c_int), ("bits", c_char_p))


@cache
def _libraries() -> tuple[ctypes.CDLL, ctypes.CDLL]:
    x11, xi = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXi.so.6")
    x11.XOpenDisplay.restype, x11.XDefaultRootWindow.restype = c_void_p, c_ulong
    xi.XIQueryDevice.restype = POINTER(_Device)
    return x11, xi


@cache
def _connection_for_questions() -> c_void_p:
    return c_void_p(_libraries()[0].XOpenDisplay(None))


def list_keyboards() -> list[tuple[int, str]]:
    """Return each attached keyboard's number and name."""
    xi, count = _libraries()[1], c_int()
    found = xi.XIQueryDevice(_connection_for_questions(), ALL_DEVICES, byref(count))
    attached = [
        (device.id, device.name.decode(errors="replace"))
        for device in found[: count.value]
        if device.use == SLAVE_KEYBOARD and device.enabled
    ]
    xi.XIFreeDeviceInfo(found)
    return attached


class KeyDowns:
    """Raw key-down events from all keyboards: whatever has the focus, and without repeats.

    Xlib only asks for them. They are read from the connection itself, which takes one call in place of five
    between a key and its trigger. So this connection serves nothing else.
    """

    def __init__(self) -> None:
        self._x11, xi = _libraries()
        self._connection = c_void_p(self._x11.XOpenDisplay(None))
        # From version 2.1 on, they name their keyboard, and arrive even while a window has grabbed it.
        xi.XIQueryVersion(self._connection, byref(c_int(2)), byref(c_int(1)))
        mask = _Mask(ALL_MASTER_DEVICES, 4, (1 << RAW_KEY_PRESS).to_bytes(4, "little"))
        root = c_ulong(self._x11.XDefaultRootWindow(self._connection))
        xi.XISelectEvents(self._connection, root, byref(mask), 1)
        self._x11.XSync(self._connection, 0)
        self.descriptor: int = self._x11.XConnectionNumber(self._connection)
        self.read = EventReader(self.descriptor).read

    def close(self) -> None:
        self._x11.XCloseDisplay(self._connection)


class EventReader:
    """Reads a connection that does not block."""

    def __init__(self, descriptor: int) -> None:
        self._connection = io.FileIO(descriptor, closefd=False)
        self._unread = b""

    def read(self) -> list[tuple[int, int, int]]:
        """Return each new event's keycode, its keyboard's number, and the server's time in ms."""
        received: bytes | None = self._connection.read(65536)
        if received is None:
            return []
        if not received:
            raise DeviceError("The desktop has closed.", "Log in again, and resume.")
        found, data, start = [], self._unread + received, 0
        while start + EVENT.size <= len(data):
            event_type, words, kind, time_ms, keycode, keyboard = EVENT.unpack_from(data, start)
            end = start + EVENT.size + (4 * words if event_type == GENERIC_EVENT else 0)
            if end > len(data):
                break
            if event_type == GENERIC_EVENT and kind == RAW_KEY_PRESS:
                found.append((keycode, keyboard, time_ms))
            start = end
        self._unread = data[start:]
        return found
