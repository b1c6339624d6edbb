"""The ends of a run. A cut of a whole number of equal trials leaves the line intact, and the pairs wrong."""

import numpy as np

from cuelock.alignment.markers import SEARCH_S, Markers
from cuelock.alignment.runs import Run
from cuelock.alignment.search import Search

# Chance gets the codes of so many markers right in a row too seldom to matter.
_LUCKY_PAIRS = 12


def without_doubtful_ends(search: Search, run: Run) -> tuple[Run, set[int]]:
    """Return what is sure of a run, and the sides (-1, 1) on which it was cut short."""
    stretch, sides, whole = search.stretch(run.events[0]), set(), run
    for side, edge in ((-1, 0), (1, -1)):
        if run and abs(stretch[edge] - run.events[edge]) > 1:
            lucky = _LUCKY_PAIRS * _in_step_beyond(search, whole, side)
            if count := max(lucky, _periodic_end(search.log[run.events], search.log, side)):
                run = run[count:] if side < 0 else run[:-count]
                sides.add(side)
    return run, sides


def _in_step_beyond(search: Search, run: Run, side: int) -> bool:
    """Tell whether the next markers keep the line's time, though they are not its events."""
    first, last = run.markers.min(), run.markers.max()
    beyond = search.seen[:first][-8:] if side < 0 else search.seen[last + 1 :][:8]
    expected = Markers(run.line(search.log, search.seen)(search.log.times), search.log.codes)
    on_time = (expected.masked(0).find(beyond.times, beyond.codes * 0) >= 0).sum()
    own = (expected.find(beyond.times, beyond.codes) >= 0).sum()
    return bool(on_time > len(beyond) / 2 and on_time - own >= len(beyond) / 4)


def _periodic_end(pattern: Markers, log: Markers, side: int) -> int:
    """Count the markers at a pattern's start (-1) or end (1) that merely repeat, trial after trial."""
    inward = pattern[::-side]
    depths_s = np.abs(inward.times - inward.times[0])
    longest = 0
    for period_s in depths_s[inward.codes == inward.codes[0]][1:5]:
        again = log.find(inward.times - side * period_s, inward.codes) >= 0
        # Three markers in a row that break the pattern pin the line, and all that lies further in.
        pinned = np.flatnonzero(np.convolve(~again, [1, 1, 1])[: len(again)] == 3)
        again = again[: pinned.min(initial=len(again))]
        last = int(np.flatnonzero(again).max(initial=0))
        if last >= 3 and again[: last + 1].mean() > 0.75 and depths_s[last] >= 1.5 * period_s:
            longest = max(longest, int((depths_s <= depths_s[last] + period_s + SEARCH_S).sum()))
    return longest
