"""The full-screen PsychoPy window, and the checks that it is the one the rig file describes."""

import ctypes
import os
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from hardware.errors import DeviceError
from hardware.focus import Focus
from hardware.frames import FrameGrid, Refresh
from hardware.priority import high_priority, without_garbage_collection
from hardware.rig import Display
from hardware.uptime import require_recent_restart

RATE_TOLERANCE = 0.01
WARM_UP_FLIPS, MEASURED_FLIPS, ATTEMPTS = 5, 40, 6
# Flips that wait for a refresh hide this pause, and flips that do not, show it.
UNEVEN_PAUSE_S = 0.0015
PATCH_CM = 1.5


def has_display() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY"))


def refuse_wayland() -> None:
    """There the window runs through XWayland, which does not tell when a frame appears."""
    if os.environ.get("XDG_SESSION_TYPE") == "wayland" or os.environ.get("WAYLAND_DISPLAY"):
        raise DeviceError(
            "This desktop uses Wayland, on which triggers cannot be timed to the screen.",
            "Log out, and choose Xorg on the login screen.",
        )


# Collecting garbage would take a fifth of the time that PsychoPy needs to load.
@without_garbage_collection()
def _open_psychopy_window(display: Display, background: str) -> Any:
    import pyglet
    from psychopy import logging, visual

    logging.console.setLevel(logging.ERROR)
    # A full-screen window shows no icon, and pyglet converts one pixel by pixel.
    pyglet.window.Window.set_icon = lambda *_: None
    return visual.Window(
        display.resolution,
        screen=display.screen,
        fullscr=True,
        units="pix",
        color=background,
        allowGUI=False,
        checkTiming=False,
        autoLog=False,
    )


class Window:
    """`display` is the rig's, at the resolution that the screen really has."""

    def __init__(self, display: Display, background: str) -> None:
        require_recent_restart()
        screens = len(list_screens())
        if display.screen >= screens:
            raise DeviceError(
                f"The rig asks for screen {display.screen}, but this PC has {screens}, counted from 0.",
                "Switch the monitor on, or change display.screen.",
            )
        self.psychopy = _open_psychopy_window(display, background)
        from psychopy import visual
        from pyglet import gl

        self.psychopy.mouseVisible = False
        self.psychopy.waitBlanking = sys.platform != "linux"
        self.closed = False
        self._expected, self._gl = display, gl
        self.display = display.model_copy(update={"resolution": [int(side) for side in self.psychopy.size]})
        handle = self.psychopy.winHandle
        handle.on_close = lambda: setattr(self, "closed", True)
        # PsychoPy would keep and log every key.
        handle.on_key_press = handle.on_text = handle.on_text_motion = lambda *_: None
        self.focus = Focus(handle)
        self.focus.take()
        width, height = (PATCH_CM / side for side in self.display.size_cm)
        place = {"units": "norm", "size": (2 * width, 2 * height), "pos": (1 - width, height - 1)}
        self._patches = [
            visual.Rect(self.psychopy, **place, fillColor=colour, lineColor=None, autoLog=False)
            for colour in (("black", "white") if display.photodiode else ())
        ]

    def draw(self, paint: Callable[[], None], *, flash: bool) -> None:
        self.psychopy.clearBuffer()
        paint()
        if self._patches:
            self._patches[flash].draw()
        # Drivers put off drawing until the swap, where it would cost a frame.
        self._gl.glFlush()

    def flip(self, on_refresh: Callable[[], None], wake_at: float = 0) -> None:
        """`wake_at` is a moment shortly before the refresh."""
        raised: list[Exception] = []

        def guarded() -> None:
            # PsychoPy would call it again on the next flip if it raised.
            try:
                if not self.psychopy.waitBlanking:
                    self._await_refresh(wake_at)
                on_refresh()
            except Exception as error:
                raised.append(error)

        self.psychopy.callOnFlip(guarded)
        self.psychopy.flip(clearBuffer=False)
        if raised:
            raise raised[0]

    def _await_refresh(self, wake_at: float) -> None:
        """Wait as PsychoPy does, but sleep for most of the time.

        Some drivers spin in glFinish. On a busy PC, Linux takes the core from a thread that spins, often just
        before the refresh. It does not take it from one that has just woken.
        """
        gl = self._gl
        # Only after something was drawn does glFinish wait for the swap. This point is transparent.
        gl.glBegin(gl.GL_POINTS)
        gl.glColor4f(0, 0, 0, 0)
        gl.glVertex2i(10, 10)
        gl.glEnd()
        gl.glFlush()
        time.sleep(max(0.0, wake_at - time.perf_counter()))
        gl.glFinish()

    def handle_events(self) -> None:
        """Handle the system's events, or it reports the window as not responding."""
        self.psychopy.winHandle.dispatch_events()

    def measure(self, *, retry: bool = True) -> Refresh:
        """Time blank flips. With `retry`, measure again if the rate is unsteady, as it can be at start-up."""
        flips: list[float] = []
        # It shortens the wait only while the flips do come at the rig's rate.
        expected = FrameGrid(1 / self.display.refresh_hz, time.perf_counter())
        with high_priority():
            for _ in range(ATTEMPTS if retry else 1):
                for n in range(WARM_UP_FLIPS + MEASURED_FLIPS):
                    time.sleep(n % 2 * UNEVEN_PAUSE_S)
                    self.draw(lambda: None, flash=False)
                    asked_at = time.perf_counter()
                    self.flip(lambda: flips.append(time.perf_counter()), expected.wake_at(asked_at))
                    onset = expected.onset(asked_at, flips[-1])
                    expected.observe(onset, flips[-1] - onset)
                refresh = Refresh.of(flips[-MEASURED_FLIPS:])
                if refresh.steady:
                    break
        return refresh

    def frame_grid(self, refresh: Refresh) -> FrameGrid:
        """Without a steady refresh, as in a dry run on a virtual screen, use the rig's rate."""
        if refresh.steady:
            return FrameGrid(refresh.period_s, time.perf_counter())
        return FrameGrid(1 / self.display.refresh_hz, time.perf_counter(), free_swap_s=refresh.period_s)

    def require_resolution(self) -> None:
        if self.display.resolution != self._expected.resolution:
            found, expected = ("{} × {}".format(*d.resolution) for d in (self.display, self._expected))
            raise DeviceError(
                f"The screen has {found} pixels, but the rig file says {expected}.",
                "Set the system's display scaling to 100% and its resolution to the rig's, "
                "or change display.resolution.",
            )

    def require_refresh(self, refresh: Refresh) -> None:
        if not refresh.steady:
            raise DeviceError(
                f"The refresh rate is unstable: only {refresh.steady_share:.0%} of frames were on time.",
                "Turn vertical sync on and variable refresh off, give all monitors one rate, "
                "and close other programs.",
            )
        if abs(refresh.hz / self.display.refresh_hz - 1) > RATE_TOLERANCE:
            raise DeviceError(
                f"The screen refreshes at {refresh.hz:.2f} Hz, but the rig file says "
                f"{self.display.refresh_hz:g}.",
                "Set the monitor's rate, or change display.refresh_hz.",
            )

    def close(self) -> None:
        self.psychopy.close()


class ScreenArea(NamedTuple):
    """A monitor's place on the desktop, in pixels; on macOS, in points."""

    x: int
    y: int
    width: int
    height: int


def list_screens() -> list[ScreenArea]:
    """Return the monitors that are connected now, in the order that `display.screen` counts them."""
    if sys.platform == "win32":
        # Otherwise Windows scales the window's pixels when its display scaling is above 100%.
        per_monitor_aware = 2
        ctypes.windll.shcore.SetProcessDpiAwareness(per_monitor_aware)
    import pyglet

    try:
        # A new Display, since one that has listed its screens may keep that list.
        return [ScreenArea(s.x, s.y, s.width, s.height) for s in pyglet.canvas.Display().get_screens()]
    except Exception as error:  # pyglet's errors share no base class
        raise DeviceError(f"No screen could be opened: {error}.", "Run this on the PC's desktop.") from None
