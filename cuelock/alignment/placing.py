"""From runs to a time for each event, and the final pairing at the precision that the data allow."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from cuelock.alignment.edges import without_doubtful_ends
from cuelock.alignment.markers import SEARCH_S, Floats, Ints, Markers, Recording
from cuelock.alignment.runs import Line, Run, pair
from cuelock.alignment.search import Search

_LATEST_S = 0.05
_NONE: Ints = np.empty(0, np.int64)
# A doubtful kind of pair is taken only if chance would make one in fewer recordings than this.
_RISK = 0.005


@dataclass(frozen=True, eq=False)
class Placing:
    """For each event: its run or -1, the time that the run's line gives it or NaN, and its marker or -1."""

    runs: Ints
    expected_s: Floats
    markers: Ints


def place(
    search: Search, runs: list[Run], recording: Recording, sent: Ints, every: Markers, mask: int
) -> Placing | None:
    """`sent` are the events' true codes, and `every` marker of the source is open to pairing."""
    log = search.log
    sure = [without_doubtful_ends(search, run) for run in runs]
    runs, stops = [run for run, _ in sure if run], [sides for run, sides in sure if run]
    if not runs:
        search.repeats = True
        return None
    owners, expected_s, within_s = np.full(len(log), -1), np.full(len(log), np.nan), np.zeros(len(log))
    claims = np.zeros(len(log), int)
    for n, run in enumerate(runs):
        line = run.line(log, search.seen)
        off_s = search.seen.times[run.markers] - line(log.times[run.events])
        inner = np.arange(run.events[0], run.events[-1] + 1)
        outer = [_beyond(search, runs, n, line, recording, side) for side in {-1, 1} - stops[n]]
        events = np.concatenate([inner, *outer])
        owners[events], expected_s[events] = n, line(log.times[events])
        # So few pairs cannot show how wide the jitter is.
        floor_s = SEARCH_S if len(run) < 30 else 0.005
        within_s[events] = np.clip(5 * off_s.std(), floor_s, _LATEST_S)
        claims[events] += 1
    owners[claims > 1], expected_s[claims > 1] = -1, np.nan
    return Placing(owners, expected_s, _pair_all(expected_s, within_s, sent, every, mask))


def _beyond(search: Search, runs: list[Run], n: int, line: Line, recording: Recording, side: int) -> Ints:
    """Return the events before (-1) or after (1) a run that its line can still be trusted with."""
    log, seen, stretches = search.log, search.seen, search.stretches
    own, facing = (0, -1) if side < 0 else (-1, 0)
    edge, edge_s = runs[n].events[own], seen.times[runs[n].markers[own]]
    events = np.flatnonzero((stretches == stretches[edge]) & (side * (np.arange(len(log)) - edge) > 0))
    breaks_s = recording.breaks_s
    pauses_s = side * (breaks_s[breaks_s <= edge_s] if side < 0 else breaks_s[breaks_s > edge_s])
    limit_s = pauses_s.min(initial=-recording.start_s if side < 0 else recording.end_s)
    if 0 <= n + side < len(runs):
        other = runs[n + side]
        other_s = side * seen.times[other.markers[facing]]
        if stretches[other.events[0]] == stretches[edge] and not (pauses_s <= other_s).any():
            # Time was cut somewhere between the two runs, and nothing says where.
            return _NONE
        events, limit_s = events[side * (other.events[facing] - events) > 0], min(limit_s, other_s)
    events = events[side * line(log.times[events]) < limit_s]
    if not len(events):
        return _NONE
    expected = Markers(line(log.times[events]), np.zeros_like(events))
    furthest_s = (side * expected.times).max()
    there_s = seen.times[(side * seen.times > side * edge_s) & (side * seen.times < furthest_s)]
    strangers = (expected.find(there_s, np.zeros(len(there_s), np.int64), _LATEST_S) < 0).sum()
    # Markers that the line cannot explain point to a cut. One may be a stray, unless it stands all alone.
    return np.asarray(events) if strangers < (2 if len(events) < 10 else 1) else _NONE


def _pair_all(expected_s: Floats, within_s: Floats, sent: Ints, every: Markers, mask: int) -> Ints:
    markers = np.full(len(sent), -1)
    first_s, last_s = np.nanmin(expected_s) - _LATEST_S, np.nanmax(expected_s) + _LATEST_S
    during = np.flatnonzero((every.times >= first_s) & (every.times <= last_s))

    def left() -> tuple[Ints, Ints]:
        return np.flatnonzero((markers < 0) & ~np.isnan(expected_s)), np.setdiff1d(during, markers)

    def near(bits: int, least_s: float = 0.0) -> Run:
        events, free = left()
        reach_s = within_s[events].clip(least_s)
        found = pair(expected_s[events], sent[events] & bits, every[free].masked(bits), reach_s)
        return Run(events[found.events], free[found.markers])

    def take(run: Run) -> None:
        markers[run.events] = run.markers

    take(near(-1))
    if mask:
        take(near(mask))

    # A late pulse is still its event's own, unless strays are common enough to be mistaken for one.
    events, free = left()
    late = near(-1, _LATEST_S)
    lost = Counter(sent[np.setdiff1d(events, late.events)].tolist())
    strays = Counter(every.codes[np.setdiff1d(free, late.markers)].tolist())
    if sum(lost[code] * strays[code] for code in lost) * 2 * _LATEST_S < _RISK * (last_s - first_s):
        take(late)

    # The same goes for a marker on time with a wrong code, which is also believed if it keeps happening.
    events, free = left()
    wrong = near(0)
    chances = (len(events) - len(wrong)) * (len(free) - len(wrong)) * 2 * within_s.max()
    swaps = list(zip(sent[wrong.events].tolist(), every.codes[wrong.markers].tolist(), strict=True))
    counts = Counter(swaps)
    habitual = np.array([counts[swap] >= 3 for swap in swaps], bool)
    take(wrong if chances < _RISK * (last_s - first_s) else wrong[habitual])
    return markers
