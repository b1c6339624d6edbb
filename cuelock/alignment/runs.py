"""A run: events of the log paired with markers, all on one straight line between the two clocks."""

from dataclasses import dataclass

import numpy as np

from cuelock.alignment.markers import SEARCH_S, Flags, Floats, Ints, Markers

# (2 ms of jitter / 200 ppm of drift)²: a few close markers say nothing about drift, so it starts at none.
_STEADYING_S2 = 100.0


@dataclass(frozen=True)
class Line:
    """Recording time = log time + `offset_s` + `drift` × (log time − `centre_s`)."""

    centre_s: float
    offset_s: float
    drift: float = 0.0

    @classmethod
    def through(cls, log_s: Floats, recording_s: Floats) -> "Line":
        centred, offsets = log_s - log_s.mean(), recording_s - log_s
        drift = centred @ (offsets - offsets.mean()) / (centred @ centred + _STEADYING_S2)
        return cls(float(log_s.mean()), float(offsets.mean()), float(drift))

    def __call__(self, log_s: Floats) -> Floats:
        return log_s + self.offset_s + self.drift * (log_s - self.centre_s)


@dataclass(frozen=True, eq=False)
class Run:
    """Indices into the log and into the recording's markers, pair by pair."""

    events: Ints
    markers: Ints

    def __len__(self) -> int:
        return len(self.events)

    def __getitem__(self, which: slice | Flags) -> "Run":
        return Run(self.events[which], self.markers[which])

    def __add__(self, other: "Run") -> "Run":
        return Run(np.append(self.events, other.events), np.append(self.markers, other.markers))

    def line(self, log: Markers, seen: Markers) -> Line:
        return Line.through(log.times[self.events], seen.times[self.markers])

    def clashes(self) -> Ints:
        """Count, between each pair and the next, the times that log and recording tell different stories.

        A lost marker or a stray one is everyday. Both at once is what a wrong line looks like.
        """
        return np.asarray((np.minimum(np.diff(self.events), np.diff(self.markers)) - 1).clip(0))


def pair(expected_s: Floats, codes: Ints, seen: Markers, within_s: float | Floats = SEARCH_S) -> Run:
    """Pair each expected time with the nearest marker of its code. A marker goes to the nearest event."""
    found = seen.find(expected_s, codes, within_s)
    events = np.flatnonzero(found >= 0)
    events = events[np.argsort(np.abs(seen.times[found[events]] - expected_s[events]), kind="stable")]
    events = np.sort(events[np.unique(found[events], return_index=True)[1]])
    return Run(events, found[events])


def grow(log: Markers, seen: Markers, event: int, marker: int, stretch: range) -> Run:
    """Follow the line through one pair both ways, for as long as it explains more than it contradicts."""
    run, reach = Run(np.array([event]), np.array([marker])), 12
    while True:
        start = max(stretch.start, run.events[0] - reach)
        near = log[start : min(stretch.stop, run.events[-1] + reach + 1)]
        wider = pair(run.line(log, seen)(near.times), near.codes, seen)
        if len(wider) <= len(run):
            return run
        wider = Run(wider.events + start, wider.markers)
        gain = np.append(0, np.cumsum(1 - 2 * wider.clashes()))
        seed = min(int(np.searchsorted(wider.events, event)), len(wider) - 1)
        wider = wider[seed - int(gain[seed::-1].argmin()) : seed + int(gain[seed:].argmax()) + 1]
        if len(wider) <= len(run):
            return run
        run, reach = wider, max(12, len(wider))


def part(before: Run, after: Run) -> tuple[Run, Run]:
    """Settle where one run ends and the next begins. What both could claim goes to neither."""
    _, here, there = np.intersect1d(before.events, after.events, return_indices=True)
    agreed = np.flatnonzero(before.markers[here] == after.markers[there])
    if len(agreed):
        middle = agreed[len(agreed) // 2]
        return before[: here[middle]], after[there[middle] :]
    # If `before` keeps its first n pairs, `after` has to give up its first lost[n].
    by_event = np.searchsorted(after.events, before.events, "right")
    by_marker = np.searchsorted(np.maximum.accumulate(after.markers), before.markers, "right")
    lost = np.append(0, np.maximum(by_event, by_marker))
    if not lost.any():
        return before, after
    kept = np.arange(len(lost)) - lost
    # A lost or stray marker or two can tip the count, so the runners-up are as good as the best.
    likely = np.flatnonzero(kept >= kept.max() - 2)
    return before[: likely[0]], after[lost[likely[-1]] :]
