"""A person at a Windows desktop: real key events, and another program that can have the focus."""

import ctypes
import subprocess
import sys
import time
from contextlib import contextmanager

from tests.lab import wait_for

user32 = ctypes.WinDLL("user32")
user32.GetForegroundWindow.restype = user32.FindWindowW.restype = ctypes.c_void_p

VIRTUAL_KEYS = {"space": 0x20, "return": 0x0D, "escape": 0x1B}
KEY_UP = 2
RECORDER_TITLE = "A recording program, for cuelock's tests"
RECORDER = f"""
import ctypes
user32, message, visible_with_frame = ctypes.windll.user32, ctypes.create_string_buffer(64), 0x10CF0000
user32.CreateWindowExW(0, "STATIC", {RECORDER_TITLE!r}, visible_with_frame, 0, 0, 200, 99, *[None] * 4)
while user32.GetMessageW(message, None, 0, 0) > 0:
    user32.DispatchMessageW(message)
"""


def tap(key):
    code = VIRTUAL_KEYS.get(key.lower()) or ord(key.upper())
    scan_code = user32.MapVirtualKeyW(code, 0)
    user32.keybd_event(code, scan_code, 0, None)
    time.sleep(0.005)
    user32.keybd_event(code, scan_code, KEY_UP, None)


def process_with_focus():
    process = ctypes.c_ulong()
    user32.GetWindowThreadProcessId(ctypes.c_void_p(user32.GetForegroundWindow()), ctypes.byref(process))
    return process.value


class OtherWindow:
    def __init__(self):
        self._handle = wait_for(lambda: user32.FindWindowW(None, RECORDER_TITLE))

    def take_focus(self):
        user32.mouse_event(0, 0, 0, 0, None)
        assert user32.SetForegroundWindow(ctypes.c_void_p(self._handle))

    def has_focus(self):
        return user32.GetForegroundWindow() == self._handle


@contextmanager
def other_program():
    with subprocess.Popen([sys.executable, "-c", RECORDER]) as process:
        try:
            yield OtherWindow()
        finally:
            process.kill()
