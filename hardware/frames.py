"""When the screen refreshes: measuring the rate, and keeping to its grid for an hour."""

import math
import statistics
from dataclasses import dataclass
from itertools import pairwise

STEADY_WITHIN_S = 0.0005
STEADY_SHARE = 0.75
# A flip returns this long after its refresh even on an idle PC.
FLIP_JITTER_S = 0.0002
# This many late flips in a row are no delays: the refresh has moved.
MOST_LATE_FLIPS = 4
WAKE_AHEAD_S = 0.0003
# How fast the monitor's clock and the PC's may drift apart, in seconds per second.
CLOCK_DRIFT = 50e-6
# A flip that is further than this from the grid says nothing about the rate.
ON_GRID_WITHIN_S = 0.002
# Early enough for any driver's deadline, late enough never to catch the refresh before.
SWAP_AHEAD_FRAMES = 0.85


@dataclass(frozen=True)
class Refresh:
    """The usual time between flips, and the share of flips that kept to it."""

    period_s: float
    steady_share: float

    @classmethod
    def of(cls, flips: list[float]) -> "Refresh":
        intervals = [later - earlier for earlier, later in pairwise(flips)]
        usual = statistics.median_low(intervals)
        steady = [interval for interval in intervals if abs(interval - usual) <= STEADY_WITHIN_S]
        # A flip that returned late spoils two intervals, but the flip after it is on time again.
        on_time = sum(
            abs(interval - usual) <= STEADY_WITHIN_S or abs(before + interval - 2 * usual) <= STEADY_WITHIN_S
            for before, interval in pairwise([usual, *intervals])
        )
        return cls(statistics.fmean(steady), on_time / len(intervals))

    @property
    def steady(self) -> bool:
        return self.steady_share >= STEADY_SHARE

    @property
    def hz(self) -> float:
        return 1 / self.period_s


class FrameGrid:
    """Predicts refreshes from the flips so far. `swap_ahead_s` is how early to ask for one.

    Without vertical sync there is no grid to keep to: give the time that a swap takes as `free_swap_s`.
    """

    def __init__(self, period_s: float, flipped_at: float, free_swap_s: float | None = None) -> None:
        self.period_s = period_s
        self._synced = free_swap_s is None
        self.swap_ahead_s = min(SWAP_AHEAD_FRAMES * period_s, free_swap_s or math.inf)
        self._anchor = flipped_at
        self._late_flips = 0
        self._confirmed = False
        """Whether the last flip that was not late came where the grid said."""
        self._frames_seen = 60
        self._seconds_seen = self._frames_seen * period_s

    def whole_frames_s(self, seconds: float) -> float:
        """Round a duration to whole frames, and to at least one."""
        return (round(seconds / self.period_s) or 1) * self.period_s

    def nearest(self, moment: float) -> float:
        return self._anchor + round((moment - self._anchor) / self.period_s) * self.period_s

    def first_after(self, moment: float) -> float:
        return self._anchor + math.ceil((moment - self._anchor) / self.period_s) * self.period_s

    def wake_at(self, asked_at: float) -> float:
        """Return a moment that is surely before the next refresh, and close to it if the grid is known."""
        refresh = self.first_after(asked_at)
        return (
            refresh - self._tolerance_s(refresh - self._anchor) - WAKE_AHEAD_S
            if self._confirmed
            else asked_at
        )

    def onset(self, asked_at: float, returned_at: float) -> float:
        """Return when a screen appeared: when its flip returned, unless the system woke us late.

        Then it is the last refresh before that. If the program was stopped for several frames, the screen may
        have come at an earlier one, so this is the latest that it can have been.
        """
        elapsed = returned_at - self._anchor
        late_s = elapsed % self.period_s
        is_late = self._tolerance_s(elapsed) < late_s < self.period_s - ON_GRID_WITHIN_S
        trusted = self._confirmed and self._late_flips < MOST_LATE_FLIPS
        return (
            returned_at - late_s if is_late and trusted and returned_at - late_s > asked_at else returned_at
        )

    def observe(self, onset: float, late_s: float) -> None:
        """Learn from a flip that returned `late_s` after the screen's onset."""
        if not late_s:
            elapsed = onset - self._anchor
            frames = round(elapsed / self.period_s)
            error_s = abs(elapsed - frames * self.period_s)
            self._confirmed = self._synced and error_s <= min(self._tolerance_s(elapsed), ON_GRID_WITHIN_S)
            if self._confirmed:
                self._frames_seen += frames
                self._seconds_seen += elapsed
                self.period_s = self._seconds_seen / self._frames_seen
            self._anchor = onset
        self._late_flips = self._late_flips + 1 if late_s else 0

    def _tolerance_s(self, elapsed: float) -> float:
        """Return how far off the grid may be, this long after the last flip that came on time."""
        return FLIP_JITTER_S + elapsed * (2 * STEADY_WITHIN_S / self._seconds_seen + CLOCK_DRIFT)
