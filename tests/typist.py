"""A person at the keyboard of a running task: real X key events, timed by following its journal."""

import ctypes
import json
import os
import subprocess
import time

import psutil

from tests.lab import wait_for


class Typist:
    def __init__(self, bench_process, journal):
        """`bench_process` is the bench that runs the task. Events already in `journal` are passed over."""
        from Xlib.display import Display

        self.journal = journal
        self._seen = journal.read_bytes().count(b"\n") if journal.exists() else 1
        self.task = wait_for(lambda: _task_under(bench_process))
        self.x = Display(self.task.environ()["DISPLAY"])

    def next_event(self, seconds=60):
        def line():
            running = self.task.is_running()
            lines = self.journal.read_bytes().split(b"\n")[:-1] if self.journal.exists() else []
            assert running or lines[self._seen :], "the task has ended"
            return lines[self._seen : self._seen + 1]

        (found,) = wait_for(line, seconds)
        self._seen += 1
        return json.loads(found)

    def until(self, **values):
        """Return the next event that has these values."""
        while True:
            event = self.next_event()
            if values.items() <= event.items():
                return event

    def key(self, name, *, down):
        from Xlib import XK, X
        from Xlib.ext import xtest

        code = self.x.keysym_to_keycode(XK.string_to_keysym(name))
        xtest.fake_input(self.x, X.KeyPress if down else X.KeyRelease, code)
        self.x.flush()

    def tap(self, name, hold_s=0.002):
        self.key(name, down=True)
        time.sleep(hold_s)
        self.key(name, down=False)

    def tap_on_second_keyboard(self, name):
        """Xvfb has a keyboard of its own, beside the one that `tap` uses."""
        from Xlib import XK

        tap_on_device(self.task.environ()["DISPLAY"], self.x.keysym_to_keycode(XK.string_to_keysym(name)))

    def open_other_program(self):
        window = self.x.screen().root.create_window(0, 0, 9, 9, 0, 0)
        window.map()
        return window

    def click(self, window):
        window.set_input_focus(0, 0)
        self.x.sync()

    def close_window(self):
        """Ask as a window manager does when its close button is clicked."""
        from Xlib.protocol.event import ClientMessage

        protocols, delete = map(self.x.intern_atom, ("WM_PROTOCOLS", "WM_DELETE_WINDOW"))
        for window in self.x.screen().root.query_tree().children:
            window.send_event(
                ClientMessage(window=window, client_type=protocols, data=(32, [delete, 0, 0, 0, 0]))
            )
        self.x.flush()


def tap_on_device(display, keycode, name="Xvfb keyboard"):
    listed = ["xinput", "list", "--id-only", name]
    number = int(subprocess.check_output(listed, env=os.environ | {"DISPLAY": display}))
    x11, xi, xtest = map(ctypes.CDLL, ("libX11.so.6", "libXi.so.6", "libXtst.so.6"))
    x11.XOpenDisplay.restype = xi.XOpenDevice.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(x11.XOpenDisplay(display.encode()))
    device = ctypes.c_void_p(xi.XOpenDevice(connection, ctypes.c_ulong(number)))
    for down in (1, 0):
        xtest.XTestFakeDeviceKeyEvent(connection, device, keycode, down, None, 0, ctypes.c_ulong(0))
    x11.XCloseDisplay(connection)


def _task_under(bench_process):
    for child in psutil.Process(bench_process.pid).children():
        try:
            if "LABBENCH_LOG" in child.environ():
                return child
        except psutil.Error:
            continue
    return None
