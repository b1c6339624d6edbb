"""Sends each marker to every output, and keeps pulses apart without ever waiting for one."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress

from hardware.errors import DeviceError
from hardware.outputs.base import Output, Port, Stream
from hardware.reports import Fault, Report, SentMarker

HIGHEST_CODE = 253
# A pulse ends, and a flip returns, a little off the planned moment.
MARGIN_S = 0.0015


class Triggers:
    """All ports share one schedule, so that every recording has the markers in the same order.

    `tick` must be called by `next_tick`. The caller makes sure that only one thread is in here.
    """

    def __init__(self, outputs: Sequence[Output], now: Callable[[], float]) -> None:
        self.reports: deque[Report] = deque()
        self.faults: dict[str, str] = {}
        self.next_tick = math.inf
        self._outputs, self._now = outputs, now
        self._ports = [output for output in outputs if isinstance(output, Port)]
        self._streams = [output for output in outputs if isinstance(output, Stream)]
        self._cycle_s = max((port.pulse_s + port.gap_s + MARGIN_S for port in self._ports), default=0.0)
        self._waiting: deque[SentMarker] = deque()
        self._on_lines: SentMarker | None = None
        self._raised: list[tuple[Port, float]] = []
        self._free_at = -math.inf
        self._reserved_at = math.inf

    def reserve(self, flip_at: float) -> float:
        """Keep the lines for a marked flip. Return when those that are busy now will be free."""
        self._reserved_at = flip_at
        if not self._on_lines:
            return self._free_at
        return self._on_lines.time + self._on_lines.delay_s + self._cycle_s

    def release(self) -> None:
        self._reserved_at = math.inf
        self.tick()

    def send(self, code: int, event_time: float, *, screen: bool) -> None:
        """A screen's marker goes before any response that is waiting."""
        if not 1 <= code <= HIGHEST_CODE:
            raise ValueError(f"marker code {code} is not within 1 to {HIGHEST_CODE}")
        sent = SentMarker(code, event_time)
        if screen:
            self._reserved_at = math.inf
        is_next = screen or not self._waiting
        if self._ports and self._free(event_time if screen else self._now()) and is_next:
            self._raise(sent)
        elif self._ports:
            sent.held = True
            self._waiting.insert(0 if screen else len(self._waiting), sent)
            self.tick()
        for stream in self._streams:
            if not self._try(stream, stream.push, code, self._now() - event_time):
                sent.lost.append(stream.name)
        if not self._ports:
            self.reports.append(sent)

    def tick(self) -> None:
        """End the pulse that is over, and start the next if there is room for it."""
        now = self._now()
        if self._on_lines:
            self._lower(self._on_lines, now)
        if self._waiting and self._free(now):
            self._raise(self._waiting.popleft())
        elif not self._on_lines:
            after_the_gap = self._waiting and now < self._free_at
            self.next_tick = self._free_at if after_the_gap else math.inf

    def _free(self, now: float) -> bool:
        return not self._on_lines and self._free_at <= now <= self._reserved_at - self._cycle_s

    def _raise(self, sent: SentMarker) -> None:
        for port in self._ports:
            if self._try(port, port.write, sent.code):
                # Counted from after the write, so that no pulse is shorter than set.
                self._raised.append((port, self._now()))
            else:
                sent.lost.append(port.name)
        sent.delay_s = self._now() - sent.time
        self._on_lines = sent
        self._plan_lowering()

    def _plan_lowering(self) -> None:
        self.next_tick = min((at + port.pulse_s for port, at in self._raised), default=-math.inf)

    def _lower(self, sent: SentMarker, now: float) -> None:
        for port, raised_at in self._raised.copy():
            if now >= raised_at + port.pulse_s:
                self._try(port, port.write, 0)
                lowered_at = self._now()
                self._raised.remove((port, raised_at))
                self._free_at = max(self._free_at, lowered_at + port.gap_s)
                sent.width_s = lowered_at - raised_at
        self._plan_lowering()
        if not self._raised:
            self._on_lines = None
            self.reports.append(sent)

    def _try(self, output: Output, action: Callable[..., None], *arguments: float) -> bool:
        """An output that failed is left alone until `reopen`: its timeouts would delay the others."""
        if output.name in self.faults:
            return False
        try:
            action(*arguments)
        except DeviceError as error:
            self.faults[output.name] = str(error)
            self.reports.append(Fault(output.name, str(error)))
            return False
        return True

    def reopen(self) -> None:
        """Try the failed outputs again. They are idle, so this needs no lock against `tick`."""
        for output in self._outputs:
            if output.name in self.faults:
                try:
                    output.open()
                except DeviceError as error:
                    self.faults[output.name] = str(error)
                else:
                    del self.faults[output.name]

    def finish(self, advance: Callable[[], None]) -> None:
        """Send the waiting markers, and leave the lines at 0. `advance` waits for a tick, and makes it."""
        while self.next_tick < math.inf:
            advance()
        # Opening clears the lines of a port that failed during a pulse.
        for port in self._ports:
            if port.name in self.faults:
                with suppress(DeviceError):
                    port.open()
