"""Shows each step on its frame, and records what happens in the journal."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from cuelock.data.journal import Event
from cuelock.data.tables import FOCUS
from cuelock.errors import Quit
from cuelock.running import events
from hardware.reports import KeyPress, SentMarker
from hardware.station import KEY_TRANSIT_S, ResponseWindow, Station
from tasks.scheduler import TRIALS, UNPLANNED, Part, Phase, Scheduler
from tasks.screens import has_tone
from tasks.settings import CONTINUE_KEY, PAUSE_KEY
from tasks.steps import Ask, Press, Show

FLASH_FRAMES = 3
OPERATOR_KEYS = {CONTINUE_KEY, PAUSE_KEY}
TYPED_ELSEWHERE = (
    "A key was pressed while another program had the keyboard, so it may not be the participant's. "
    "Finish typing, and click the task's screen."
)
Watcher = Callable[[Show | Ask, Part, float], None]


@dataclass
class _Shown:
    step: Show | Ask
    part: Part
    onset: float


class Presenter:
    """A step returns as soon as its screen is up, so that the next is drawn while this one lasts."""

    def __init__(
        self, station: Station, scheduler: Scheduler, record: Callable[[Event], None], watcher: Watcher | None
    ) -> None:
        self.pause_asked = False
        self.presses = 0
        self.typed_elsewhere = False
        self._station, self._scheduler, self._record, self._watcher = station, scheduler, record, watcher
        self._frames = station.frames
        self._due: float | None = None
        """When the next screen should appear; None is as soon as it can."""
        self._screens: list[_Shown] = []
        self._asked: _Shown | None = None
        self._quit_reason = ""
        station.operator_keys = OPERATOR_KEYS
        station.keys = {key for _, key in scheduler.settings.keys} | OPERATOR_KEYS

    def prepare(self, step: Show | Ask, unless: ResponseWindow | None = None) -> None:
        """Draw a step's screen, and wait until it is time to ask for its flip, or `unless` has a response."""
        self._station.draw(step.screen, flash=bool(step.marker))
        self._await_swap(step, unless)
        if unless and unless.response:
            self._due = None
            self._await_swap(step)

    def discard_prepared(self) -> None:
        self._due = None
        self._station.release()

    def present(self, step: Show | Ask, part: Part) -> Press | None:
        """Flip to the prepared screen. Return at once for a Show, and with its result for an Ask.

        Outside trials, a screen without a time limit returns None when the operator asks for a pause.
        """
        if isinstance(step, Show):
            self._flip(step, part)
            return None
        seconds = math.inf if step.within is None else self._frames.whole_frames_s(step.within)
        response_window = ResponseWindow(self._press_codes(step, part), seconds)
        if CONTINUE_KEY in step.options:
            # This screen asks the operator, so their keyboard has all of its choices.
            self._station.operator_keys = {*OPERATOR_KEYS, *step.options}
        self._flip(step, part, response_window)
        cut_short = response_window if step.ends_on_press else None
        if step.then:
            self.prepare(step.then, cut_short)
            self._flip(step.then, part)
        pausable = step.within is None and part.phase not in TRIALS + UNPLANNED
        self._wait(response_window.closes + KEY_TRANSIT_S, response_window, pausable=pausable)
        self._station.close_response_window()
        self.take_reports()
        self._station.operator_keys = OPERATOR_KEYS
        if not step.then and (cut_short or not response_window.response):
            self._due = None
        press = response_window.response
        return events.response(step, press.key, press.time, response_window.opens) if press else None

    def wait_out_last_screen(self) -> None:
        self._wait(self._due or 0)

    def _press_codes(self, ask: Ask, part: Part) -> dict[str, int | None]:
        if not ask.press_marker:
            return dict.fromkeys(ask.options)
        marker = self._scheduler.marker
        return {key: marker(f"{ask.press_marker}/{choice}", part)[1] for key, choice in ask.options.items()}

    def _await_swap(self, step: Show | Ask, unless: ResponseWindow | None = None) -> None:
        flip_at = self._due or self._frames.first_after(self._station.now())
        if step.marker:
            flip_at = self._station.reserve(flip_at)
        self._wait(flip_at - self._frames.swap_ahead_s, unless)

    def _flip(self, step: Show | Ask, part: Part, response_window: ResponseWindow | None = None) -> None:
        event = events.describe_screen(step, part, self._scheduler)
        onset, late_s = self._station.flip(event.get("code"), response_window)
        period_s = self._frames.period_s
        if self._due and (late_frames := round((onset - self._due) / period_s)) > 0:
            event["late_frames"] = late_frames
        if late_s:
            event["woke_late"] = late_s
        if response_window and response_window.closes < math.inf:
            event["closes"] = response_window.closes
        self._record({"event": "screen", "t": onset, **events.place(part), **event})
        self._screens = [*self._screens[-1:], _Shown(step, part, onset)]
        if response_window:
            self._asked = self._screens[-1]
        self._due = self._end_of(step, onset)
        if has_tone(step.screen):
            self._station.play_tone()
        if self._watcher:
            self._watcher(step, part, onset)
        if step.marker and self._station.photodiode:
            self._end_flash(step, onset)

    def _end_of(self, step: Show | Ask, onset: float) -> float | None:
        """Count from the onset that was measured, so that a late screen still gets its whole time."""
        seconds = step.seconds if isinstance(step, Show) else step.within
        if seconds is None:
            return None
        if isinstance(step, Show) and step.since:
            return self._frames.nearest(max(step.since.time + seconds, onset + self._frames.period_s))
        return self._frames.nearest(onset + self._frames.whole_frames_s(seconds))

    def _end_flash(self, step: Show | Ask, onset: float) -> None:
        """Darken the patch again, so that the next marked screen has an edge of its own."""
        period_s = self._frames.period_s
        dark_at = min(onset + FLASH_FRAMES * period_s, (self._due or math.inf) - period_s)
        if dark_at > onset + period_s / 2:
            self._station.draw(step.screen, flash=False)
            self._wait(dark_at - self._frames.swap_ahead_s)
            self._station.flip()

    def _wait(self, until: float, unless: ResponseWindow | None = None, *, pausable: bool = False) -> None:
        station = self._station
        while True:
            if station.reports:
                self.take_reports()
            if reason := self._quit_reason or station.stop_reason:
                raise Quit(reason)
            if station.now() >= until or (unless and unless.response) or (pausable and self.pause_asked):
                return
            station.wait_briefly(until)

    def take_reports(self) -> None:
        reports = self._station.reports
        while reports:
            report = reports.popleft()
            if isinstance(report, SentMarker):
                self._record(_marker_event(report))
            elif isinstance(report, KeyPress):
                self._take_press(report)
            else:
                self.record_fault(report.device, report.message)

    def record_fault(self, device: str, message: str, part: Part | None = None) -> None:
        part = part or (self._screens[-1].part if self._screens else None)
        where = events.place(part) if part else {}
        self._record({"event": "fault", "t": self.now(), **where, "device": device, "message": message})

    def now(self) -> float:
        return round(self._station.now(), 6)

    def _take_press(self, press: KeyPress) -> None:
        # The screen that was up when the key went down, which may be the one before this.
        shown = self._asked if press.is_response else _up_at(self._screens, press.time)
        if press.key == PAUSE_KEY:
            if self.pause_asked or (shown and shown.part.phase is Phase.PAUSE):
                self._quit_reason = "the operator pressed Escape"
            self.pause_asked = True
        if shown is None:
            return
        self.presses += press.key in self._scheduler.task_keys
        if press.is_response and isinstance(shown.step, Ask):
            response = events.response(shown.step, press.key, press.time, shown.onset)
            meaning = events.describe_response(shown.step, response, shown.part, self._scheduler)
        else:
            meaning = events.describe_stray(shown.step, press.key, self._scheduler)
        key = {"key": press.key, "keycode": press.keycode}
        self._record({"event": "press", "t": press.time, **events.place(shown.part), **key, **meaning})
        if press.key not in self._station.operator_keys and self._station.typed_elsewhere(press):
            self.typed_elsewhere = True
            self.record_fault(FOCUS, TYPED_ELSEWHERE, shown.part)


def _up_at(screens: list[_Shown], time: float) -> _Shown | None:
    return next((shown for shown in reversed(screens) if shown.onset < time), None)


def _marker_event(sent: SentMarker) -> Event:
    event: Event = {"event": "marker", "t": sent.time, "code": sent.code}
    if sent.width_s:
        event |= {"delay": round(sent.delay_s, 6), "width": round(sent.width_s, 6)}
    if sent.held:
        event["held"] = True
    if sent.lost:
        event["lost"] = sent.lost
    return event
