"""The real station. A thread of its own watches the keys and the pulses, also while a flip is pending."""

import gc
import math
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from hardware import sound
from hardware.display import Window
from hardware.errors import DeviceError
from hardware.frames import FrameGrid
from hardware.keyboard import open_keyboard
from hardware.outputs.base import Output
from hardware.priority import high_priority, prompt_thread
from hardware.reports import Fault, KeyPress
from hardware.response_keyboards import ResponseKeyboards
from hardware.station import Station
from hardware.virtual import ScriptedKeyboard

# Both threads sleep and never spin, which would keep Python's lock from the other.
WINDOWS_WAIT_S = 0.001
LONGEST_WAIT_S = 60.0
UPKEEP_EVERY_S = 0.1
UPKEEP_NEEDS_S = 0.005
# Whoever clicked another program may not see that the task took the focus back, and type on.
TYPING_GOES_ON_S = 5.0
KEYBOARD_GONE = "A keyboard was unplugged. Plug it in, or quit and resume to continue without it."


class LiveStation(Station):
    """Without `checked` keyboards, every keyboard gives responses."""

    def __init__(
        self, window: Window, frames: FrameGrid, outputs: Sequence[Output], checked: ResponseKeyboards | None
    ) -> None:
        self.window = window
        self.keyboard = ScriptedKeyboard()
        self.paint: Callable[[Any], None] = lambda _: None
        self._real_keyboard = open_keyboard()
        super().__init__(frames, [self._real_keyboard, self.keyboard], outputs)
        self.photodiode = window.display.photodiode
        self.checked, self._attached_at_start = checked, len(self._real_keyboard.attached())
        if checked and not self._find_keyboards():
            self.close()
            names = ", ".join(device.name for device in checked.checked)
            raise DeviceError(
                f"The keyboard that answered the rig check is not plugged in ({names}).",
                "Plug it in, or repeat the rig check with the one that the participant will use.",
            )
        self.has_speaker = False
        self._sound_problems: list[str] = []
        self._upkeep_at = 0.0
        self._keyboard_gone = self._keyboard_was_gone = False
        self._had_focus, self._lost_focus_at = False, -math.inf
        self._reported = threading.Event()
        self._crash: BaseException | None = None

    now = staticmethod(time.perf_counter)

    def wait_briefly(self, until: float) -> None:
        self._raise_watcher_error()
        self._update_watcher()
        now = self.now()
        if now >= self._upkeep_at and until - now > UPKEEP_NEEDS_S:
            self._upkeep_at = now + UPKEEP_EVERY_S
            self._check_window_and_keyboard()
        seconds = max(0.0, min(until - self.now(), UPKEEP_EVERY_S))
        if sys.platform == "win32":
            # There an event's timeout ends on the timer's tick, up to 16 ms late.
            time.sleep(min(seconds, WINDOWS_WAIT_S))
        else:
            self._reported.wait(seconds)
            self._reported.clear()

    def _raise_watcher_error(self) -> None:
        if self._crash:
            crash, self._crash = self._crash, None
            raise crash

    def _check_window_and_keyboard(self) -> None:
        self.window.handle_events()
        if self.window.closed:
            self.stop_reason = "the window was closed"
        self._check_focus()
        gone = not self._find_keyboards()
        if gone and not self._keyboard_gone:
            self._keyboard_was_gone = True
            self.reports.append(Fault("keyboard", KEYBOARD_GONE))
            self._reported.set()
        elif self._keyboard_gone and not gone:
            with self._lock:
                self._real_keyboard.restart()
        self._keyboard_gone = gone
        # Only the youngest objects, which takes microseconds.
        gc.collect(0)

    def _find_keyboards(self) -> bool:
        """Return True if none is missing that may give responses."""
        attached = self._real_keyboard.attached()
        if not self.checked:
            return len(attached) >= self._attached_at_start
        if numbers := self.checked.numbers_among(attached):
            self._response_keyboards = numbers
        return bool(numbers)

    def _check_focus(self) -> None:
        """The operator ends a pause with Enter, and so has finished typing. That is no loss of the focus."""
        if not self.keep_focus:
            self._had_focus = False
        elif self.window.focus.is_elsewhere():
            if self._had_focus:
                self._lost_focus_at = self.now()
            self.window.focus.take()
        else:
            self._had_focus = True

    def typed_elsewhere(self, press: KeyPress) -> bool:
        # An operator with a keyboard of their own types on that.
        lately_s = 0 if self._other_keyboard_used else TYPING_GOES_ON_S
        return self.keep_focus and (
            press.time < self._lost_focus_at + lately_s or self.window.focus.is_elsewhere()
        )

    def draw(self, screen: Any, *, flash: bool) -> None:
        self._update_watcher()
        self.window.draw(lambda: self.paint(screen), flash=flash)

    def _swap(self, on_refresh: Callable[[], None]) -> None:
        self.window.flip(on_refresh, self.frames.wake_at(self.now()))
        self._update_watcher()

    def play_tone(self) -> None:
        try:
            if self.has_speaker:
                sound.play_tone()
        except DeviceError as error:
            self._sound_problems = [str(error)]
            self.reports.append(Fault("sound", str(error)))

    def problems(self) -> list[str]:
        return (
            super().problems() + ([KEYBOARD_GONE] if self._keyboard_was_gone else []) + self._sound_problems
        )

    def recover(self) -> None:
        super().recover()
        self._sound_problems = []
        self._keyboard_was_gone = self._keyboard_gone
        self._upkeep_at, self._had_focus, self._lost_focus_at = 0.0, False, -math.inf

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
                self._real_keyboard.interrupt()
                thread.join()
                self.finish_pulses()
                self._raise_watcher_error()

    def _watcher_due_at(self) -> float:
        return min(self.triggers.next_tick, self.keyboard.next_time)

    def _key_sends_trigger(self) -> bool:
        current = self._response_window
        return bool(current and not current.response and any(current.codes.values()))

    def _update_watcher(self) -> None:
        """This thread may have begun a pulse since the watcher went to sleep."""
        if self._watcher_due_at() < math.inf:
            self._real_keyboard.interrupt()

    def _watch(self, done: threading.Event) -> None:
        with prompt_thread():
            try:
                while not done.is_set():
                    seconds = max(0.0, min(self._watcher_due_at() - self.now(), LONGEST_WAIT_S))
                    self._real_keyboard.wait(seconds, for_response=self._key_sends_trigger())
                    self.poll()
                    if self.reports:
                        self._reported.set()
            except BaseException as error:
                self._crash = error

    def close(self) -> None:
        self._real_keyboard.close()
