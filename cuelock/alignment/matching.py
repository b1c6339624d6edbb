"""Matching a log to a recording: try each reading of its markers, and refuse what is not the same run."""

from dataclasses import dataclass

import numpy as np

from cuelock.alignment import wiring_faults as wiring
from cuelock.alignment.markers import Flags, Floats, Ints, Markers, Recording, Source
from cuelock.alignment.placing import place
from cuelock.alignment.runs import Run
from cuelock.alignment.search import BEYOND_DOUBT, FEWEST_PAIRS, Search
from cuelock.errors import BadInput

MOST_MARKERS = 200_000
_EVERY_BIT, _NO_BIT = -1, 0


@dataclass(frozen=True, eq=False)
class Match:
    """Each array has an entry per event.

    `markers` index the source's markers, and `segments` number the continuous stretches; both are -1 for
    none. `times_s` is the marker's time, or else the fit's, or NaN for an event outside the recording.
    """

    source: Source
    markers: Ints
    segments: Ints
    times_s: Floats

    @property
    def matched(self) -> Flags:
        return self.markers >= 0

    @property
    def arrived(self) -> Ints:
        """The codes that the matched events have in the recording."""
        return self.source.markers.codes[self.markers[self.matched]]


def match(times_s: Floats, codes: Ints, stretches: Ints, recording: Recording) -> Match:
    """Find pulses, given in any order, in a recording. Each stretch has a clock of its own."""
    if max(len(codes), *(len(source.markers) for source in recording.sources)) > MOST_MARKERS:
        raise BadInput(f"{recording.path} or its log has over {MOST_MARKERS:,} markers. Align it in parts.")
    order = np.lexsort((times_s, stretches))
    log, stretches = Markers(_one_clock(times_s[order], stretches[order]), codes[order]), stretches[order]
    best, best_score, repeats = None, 0.0, False
    # Codes are trusted as far as they can be: wholly, then in the lines that move, then not at all.
    for trust in range(3):
        for source in recording.sources:
            mask = (_EVERY_BIT, wiring.moving_bits(source.markers.codes), _NO_BIT)[trust]
            if trust == 1 and not mask:
                continue
            usable = np.isin(source.markers.codes & mask, log.codes & mask)
            search = Search(
                log.masked(mask), stretches, source.markers[usable].masked(mask), recording.breaks_s
            )
            found = _attempt(search, log.codes, source, recording, mask)
            repeats |= search.repeats and trust == 0
            if found:
                score = found.matched.sum() + 0.01 * (found.arrived == log.codes[found.matched]).sum()
                if score > best_score * (1.05 if trust else 1):
                    best, best_score = found, score
        if best and _clashes(best.markers, len(best.source.markers)) <= 0.05 * best.matched.sum():
            break
    if best is None:
        raise BadInput(_refusal(log, recording, repeats))
    back = np.argsort(order)
    return Match(best.source, best.markers[back], best.segments[back], best.times_s[back])


def _one_clock(times_s: Floats, stretches: Ints) -> Floats:
    """Start at zero, and put each stretch a long while after the one before."""
    steps_s = np.where(np.diff(stretches) == 0, np.diff(times_s), 1000.0)
    return np.append(0.0, np.cumsum(steps_s))


def _clashes(markers: Ints, total: int) -> int:
    """Count the clashes over the whole of log and recording, before the first pair and after the last too."""
    events = np.flatnonzero(markers >= 0)
    return int(Run(np.r_[-1, events, len(markers)], np.r_[-1, markers[events], total]).clashes().sum())


def _attempt(search: Search, sent: Ints, source: Source, recording: Recording, mask: int) -> Match | None:
    runs = search.runs(telling_only=mask == _NO_BIT)
    if not runs or _another_person(search, runs):
        return None
    # Two people can keep the same time for a trial or two, so timing alone has to hold for longer.
    if mask == _NO_BIT and max(map(len, runs)) < BEYOND_DOUBT:
        return None
    placing = place(search, runs, recording, sent, source.markers, mask)
    if placing is None:
        return None
    times_s = np.where(placing.markers >= 0, source.markers.times[placing.markers], placing.expected_s)
    inside = (times_s >= recording.start_s) & (times_s <= recording.end_s)
    markers, segments = np.where(inside, placing.markers, -1), np.where(inside, placing.runs, -1)
    found = Match(source, markers, segments, np.where(inside, times_s, np.nan))
    pairs = len(found.arrived)
    if pairs < FEWEST_PAIRS or wiring.erratic(sent[found.matched], found.arrived) > 0.2 * pairs:
        return None
    # In a short run with fixed durations, the codes are all that tells two people apart.
    if pairs < BEYOND_DOUBT and np.count_nonzero((sent[found.matched] ^ found.arrived) & mask) > pairs // 10:
        return None
    return None if _other_responses(found, sent) else found


def _another_person(search: Search, runs: list[Run]) -> bool:
    """Tell whether the runs are mere islands, with log and recording at odds all around them."""
    whole = sum(runs[1:], runs[0])
    markers = np.full(len(search.log), -1)
    markers[whole.events] = whole.markers
    if max(map(len, runs)) >= BEYOND_DOUBT:
        return bool(whole.clashes().sum() > 0.5 * len(whole))
    return _clashes(markers, len(search.seen)) > 0.25 * len(whole)


def _other_responses(found: Match, sent: Ints) -> bool:
    """Tell whether a code is on both sides, but mostly at other times: one schedule, and two people."""
    seen, paired = found.source.markers, found.markers[found.matched]
    spare = seen[np.setdiff1d(np.arange(paired.min(), paired.max()), paired)]
    lost = ~found.matched & ~np.isnan(found.times_s)
    for code in np.unique(sent[lost]):
        these = lost & (sent == code)
        moved = (spare.find(found.times_s[these], sent[these], 1.0) >= 0).sum()
        if moved >= 4 and moved > 0.5 * (found.matched & (sent == code)).sum():
            return True
    return False


def _refusal(log: Markers, recording: Recording, repeats: bool) -> str:
    if repeats:
        return (
            f"The log fits {recording.path} in more than one place, as its codes and timing repeat, "
            "so any pairing could be off by whole trials. Align a recording that holds the whole run once."
        )
    seen = max((source.markers for source in recording.sources), key=len)
    return (
        f"{recording.path} does not match the log: its {len(seen)} markers ({_listed(seen)}) do not keep "
        f"time with the log's {len(log)} ({_listed(log)}), or too few do to be sure. "
        "Check that both are of the same participant and task, with times in seconds."
    )


def _listed(markers: Markers) -> str:
    codes = np.unique(markers.codes).tolist()
    return "codes " + ", ".join(map(str, codes[:8])) + (", ..." if len(codes) > 8 else "")
