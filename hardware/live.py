"""The real station. A thread of its own watches the keys and the pulses, also while a flip is pending."""

import gc
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from hardware.display import Window
from hardware.frames import FrameGrid
from hardware.keyboard import open_keyboard
from hardware.outputs.base import Output
from hardware.priority import high_priority, real_time_thread
from hardware.reports import Fault
from hardware.station import Station
from hardware.virtual import ScriptedKeyboard

# Both loops sleep and never spin, which would keep Python's lock from the other thread. `time.sleep` is
# the one wait that is finer than the timer tick on Windows.
POLL_S = 0.00005
WAIT_S = 0.001
SLEEP_OVERSHOOT_S = 0.001 if sys.platform == "win32" else 0.0
UPKEEP_EVERY_S = 0.1
UPKEEP_NEEDS_S = 0.005
KEYBOARD_GONE = "A keyboard was unplugged. Plug it in, or quit and resume to continue without it."


class LiveStation(Station):
    def __init__(self, window: Window, frames: FrameGrid, outputs: Sequence[Output]) -> None:
        self.window = window
        self.keyboard = ScriptedKeyboard()
        self.paint: Callable[[Any], None] = lambda _: None
        self._real_keyboard = open_keyboard()
        super().__init__(frames, [self._real_keyboard, self.keyboard], outputs)
        self.photodiode = window.display.photodiode
        self._upkeep_at = 0.0
        self._keyboard_gone = self._keyboard_was_gone = False
        self._crash: BaseException | None = None

    def now(self) -> float:
        return time.perf_counter()

    def wait_briefly(self, until: float) -> None:
        self._raise_watcher_error()
        now = self.now()
        if now >= self._upkeep_at and until - now > UPKEEP_NEEDS_S:
            self._upkeep_at = now + UPKEEP_EVERY_S
            self._check_window_and_keyboard()
        time.sleep(max(0.0, min(WAIT_S, until - self.now())))

    def _raise_watcher_error(self) -> None:
        if self._crash:
            crash, self._crash = self._crash, None
            raise crash

    def _check_window_and_keyboard(self) -> None:
        self.window.handle_events(keep_focus=self.keep_focus)
        if self.window.closed:
            self.stop_reason = "the window was closed"
        gone = self._real_keyboard.missing()
        if gone and not self._keyboard_gone:
            self._keyboard_was_gone = True
            self.reports.append(Fault("keyboard", KEYBOARD_GONE))
        elif self._keyboard_gone and not gone:
            with self._lock:
                self._real_keyboard.restart()
        self._keyboard_gone = gone
        # Only the youngest objects, which takes microseconds.
        gc.collect(0)

    def draw(self, screen: Any, *, flash: bool) -> None:
        self.window.draw(lambda: self.paint(screen), flash=flash)

    def _swap(self, on_refresh: Callable[[], None]) -> None:
        self.window.flip(on_refresh)

    def problems(self) -> list[str]:
        return super().problems() + ([KEYBOARD_GONE] if self._keyboard_was_gone else [])

    def recover(self) -> None:
        super().recover()
        self._keyboard_was_gone = self._keyboard_gone

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Watch the keys and the pulses until the block ends, and leave the lines at 0 however it does."""
        done = threading.Event()
        thread = threading.Thread(target=self._watch, args=(done,), name="keys and pulses", daemon=True)
        with high_priority():
            thread.start()
            try:
                yield
            finally:
                done.set()
                thread.join()
                self.finish_pulses()
                self._raise_watcher_error()

    def _watch(self, done: threading.Event) -> None:
        with real_time_thread():
            try:
                while not done.is_set():
                    self.poll()
                    time.sleep(POLL_S if self.triggers.next_tick - self.now() > SLEEP_OVERSHOOT_S else 0)
            except BaseException as error:
                self._crash = error

    def close(self) -> None:
        self._real_keyboard.close()
