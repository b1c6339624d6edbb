"""Taking the keyboard focus back from another program.

The task gets every key whichever window has the focus. But that window gets the key too, and there the
participant's Space can press a button of the recording program.
"""

import ctypes
import sys
import threading
from ctypes import byref, c_int, c_ulong, c_void_p
from typing import Any

REVERT_TO_PARENT, CURRENT_TIME = 2, 0
CLOSE_WAIT_S = 1.0


class FocusTaker:
    """The system's calls can wait for another program, so a thread makes them. On macOS it does nothing.

    It acts only when asked. So a task that hangs leaves the keyboard to the operator.
    """

    def __init__(self, pyglet_window: Any) -> None:
        self._window, self._asked, self._closed = pyglet_window, threading.Event(), False
        self._thread = threading.Thread(target=self._serve, name="keyboard focus", daemon=True)
        self._thread.start()

    def take(self) -> None:
        """Return at once. The focus follows, if another window has it."""
        self._asked.set()

    def close(self) -> None:
        self._closed = True
        self._asked.set()
        self._thread.join(CLOSE_WAIT_S)

    def _next_request(self) -> bool:
        self._asked.wait()
        self._asked.clear()
        return not self._closed

    def _serve(self) -> None:
        if sys.platform == "win32":
            user32, ours = ctypes.WinDLL("user32"), c_void_p(self._window._hwnd)
            user32.GetForegroundWindow.restype = c_void_p
            while self._next_request():
                if user32.GetForegroundWindow() != ours.value:
                    # Windows gives the focus only to the program that made the last input.
                    # This mouse event neither moves nor clicks.
                    user32.mouse_event(0, 0, 0, 0, None)
                    user32.SetForegroundWindow(ours)
        elif sys.platform == "linux":
            # A connection of its own, since Xlib's are not shared between threads.
            x11, ours, focused = ctypes.CDLL("libX11.so.6"), c_ulong(self._window._window), c_ulong()
            x11.XOpenDisplay.restype = c_void_p
            connection = c_void_p(x11.XOpenDisplay(None))
            while self._next_request():
                x11.XGetInputFocus(connection, byref(focused), byref(c_int()))
                if focused.value != ours.value:
                    x11.XSetInputFocus(connection, ours, REVERT_TO_PARENT, c_ulong(CURRENT_TIME))
                    x11.XFlush(connection)
            x11.XCloseDisplay(connection)
