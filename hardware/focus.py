"""Noticing that another program has the keyboard focus, and taking it back.

The task gets every key whichever window has the focus. But that window gets the key too, and there the
participant's Space can press a button of the recording program.
"""

import ctypes
import sys
import threading
from ctypes import byref, c_int, c_ulong, c_void_p
from typing import Any

NO_WINDOW, POINTER_ROOT, REVERT_TO_PARENT, CURRENT_TIME = 0, 1, 2, 0


class Focus:
    """Only the thread that made the window uses this. A task that hangs leaves the focus to the operator."""

    def __init__(self, pyglet_window: Any) -> None:
        self._window = pyglet_window
        self._taking = threading.Thread()
        if sys.platform == "win32":
            self._user32 = ctypes.WinDLL("user32")
            self._user32.GetForegroundWindow.restype = c_void_p

    def is_elsewhere(self) -> bool:
        if sys.platform == "win32":
            return self._user32.GetForegroundWindow() not in (self._window._hwnd, None)
        if sys.platform == "darwin":
            return not self._window._nswindow.isKeyWindow()
        from pyglet.libs.x11 import xlib

        focused = c_ulong()
        xlib.XGetInputFocus(self._window._x_display, byref(focused), byref(c_int()))
        return focused.value not in (self._window._window, NO_WINDOW, POINTER_ROOT)

    def take(self) -> None:
        """Return at once. The focus follows, except on macOS."""
        if sys.platform == "linux":
            from pyglet.libs.x11 import xlib

            connection = self._window._x_display
            xlib.XSetInputFocus(connection, self._window._window, REVERT_TO_PARENT, CURRENT_TIME)
            xlib.XFlush(connection)
        elif sys.platform == "win32" and not self._taking.is_alive():
            # Windows' call can wait for the other program.
            self._taking = threading.Thread(target=self._take_on_windows, name="keyboard focus", daemon=True)
            self._taking.start()

    def _take_on_windows(self) -> None:
        if sys.platform == "win32":
            # Windows gives the focus only to the program that made the last input.
            # This mouse event neither moves nor clicks.
            self._user32.mouse_event(0, 0, 0, 0, None)
            self._user32.SetForegroundWindow(c_void_p(self._window._hwnd))
