"""When the screen refreshes: measuring the rate, and keeping to its grid for an hour."""

import math
import statistics
from dataclasses import dataclass
from itertools import pairwise

STEADY_WITHIN_S = 0.0005
STEADY_SHARE = 0.75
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
        return cls(statistics.fmean(steady), len(steady) / len(intervals))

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
        self._anchor, self._last_off_grid = flipped_at, True
        self._frames_seen = 60
        self._seconds_seen = self._frames_seen * period_s

    def whole_frames_s(self, seconds: float) -> float:
        """Round a duration to whole frames, and to at least one."""
        return (round(seconds / self.period_s) or 1) * self.period_s

    def nearest(self, moment: float) -> float:
        return self._anchor + round((moment - self._anchor) / self.period_s) * self.period_s

    def first_after(self, moment: float) -> float:
        return self._anchor + math.ceil((moment - self._anchor) / self.period_s) * self.period_s

    def observe(self, flipped_at: float) -> None:
        """Learn from a flip. One that is off the grid returned late, unless the next is off too."""
        elapsed = flipped_at - self._anchor
        frames = round(elapsed / self.period_s)
        on_grid = abs(elapsed - frames * self.period_s) <= ON_GRID_WITHIN_S
        if self._synced and on_grid:
            self._frames_seen += frames
            self._seconds_seen += elapsed
            self.period_s = self._seconds_seen / self._frames_seen
        if on_grid or self._last_off_grid or not self._synced:
            self._anchor = flipped_at
        self._last_off_grid = not on_grid
