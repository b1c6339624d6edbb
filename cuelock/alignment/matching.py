"""Matching the events of a log to the markers of a recording.

A *pair* is an event with its marker. A *segment* is a series of pairs on one straight line from log time to
recording time; a pause, a cut or a resume starts a new one. A lost marker is common, and so is an extra one.
Both between the same two pairs are a *mismatch*, which is a sign of a wrong line.

1. Compare whole codes. If that fits badly, compare only the bits that change, and then only the times.
2. Grow candidate segments from single pairs.
3. Accept a candidate that chance cannot explain and that fits nowhere else. Search again on both sides of it.
4. Remove overlaps between segments, and join those that lie on one line.
5. Trim the ends of segments where the pairs could be wrong by whole trials.
6. Give each event the time that its segment's line predicts.
7. Pair the events with the markers at those times.
8. Refuse a result that looks like another participant's recording.

Each step starts with its thresholds. "Tuned" means that the value has no derivation: it was chosen because it
works on simulated damage. `seen` is always the recording's markers; a `side` is -1 for before, 1 for after.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from math import log2, sqrt

import numpy as np

from cuelock.alignment.markers import SEARCH_S, Flags, Floats, Ints, Markers, Recording, Source
from cuelock.alignment.wiring_faults import changing_bits, count_unexplained_codes
from cuelock.errors import BadInput

# Step 1. Choose the source of markers, and the bits of the codes to compare.

MOST_MARKERS = 200_000  # Limits time and memory. An hour of a task has a few thousand.
_ALL_BITS, _NO_BITS = -1, 0
_RIGHT_CODE_BONUS = 0.01  # Small, so that right codes only decide between similar numbers of pairs.
_FEWER_BITS_GAIN = 1.05  # Comparing fewer bits must give this many times the pairs. Tuned.
_GOOD_FIT_MISMATCHES = 0.05  # With no more mismatches per pair, fewer bits are not tried. Tuned.
_RESUME_GAP_S = 1000.0  # Put between the log's segments: far longer than any wait within a trial.
_LISTED_CODES = 8  # Keeps the message short.


def match(times_s: Floats, codes: Ints, log_segments: Ints, recording: Recording) -> Match:
    """Find events, given in any order, in a recording. Each of the log's segments has its own clock."""
    if max(len(codes), *(len(source.markers) for source in recording.sources)) > MOST_MARKERS:
        raise BadInput(
            f"{recording.path} or its log has over {MOST_MARKERS:,} markers.", "Align it in parts."
        )
    order = np.lexsort((times_s, log_segments))
    log_segments = log_segments[order]
    steps_s = np.where(np.diff(log_segments) == 0, np.diff(times_s[order]), _RESUME_GAP_S)
    log = Markers(np.append(0.0, np.cumsum(steps_s)), codes[order])
    best, best_score, ambiguous = None, 0.0, False
    for masks in (
        [(source, _ALL_BITS) for source in recording.sources],
        [(source, bits) for source in recording.sources if (bits := changing_bits(source.markers.codes))],
        [(source, _NO_BITS) for source in recording.sources],
    ):
        for source, mask in masks:
            seen = source.markers[np.isin(source.markers.codes & mask, log.codes & mask)]
            search = _Search(log.masked(mask), log_segments, seen.masked(mask), recording, mask)
            found = _match_source(search, log.codes, source)
            ambiguous |= search.ambiguous and mask == _ALL_BITS
            if found:
                right_codes = (found.arrived == log.codes[found.matched]).sum()
                score = found.matched.sum() + _RIGHT_CODE_BONUS * right_codes
                if score > best_score * (1 if mask == _ALL_BITS else _FEWER_BITS_GAIN):
                    best, best_score = found, score
        if best:
            pairs = _Pairs(np.flatnonzero(best.matched), best.markers[best.matched])
            if pairs.all_mismatches(log, best.source.markers) <= _GOOD_FIT_MISMATCHES * len(pairs):
                break
    if best is None:
        raise _refusal(log, recording, ambiguous=ambiguous)
    back = np.argsort(order)
    return Match(best.source, best.markers[back], best.segments[back], best.times_s[back])


def _match_source(search: _Search, sent: Ints, source: Source) -> Match | None:
    """Do steps 2 to 8. `sent` are the events' whole codes."""
    segments = _join(search, _remove_overlaps(search, _find_segments(search)))
    if not segments or _too_short_to_trust(search, segments):
        return None
    trimmed = [(kept, sides) for kept, sides in (_trim(search, segment) for segment in segments) if kept]
    if not trimmed:
        search.ambiguous = True
        return None
    numbers, expected_s, within_s = _predict_times(search, trimmed)
    markers = _pair_all(expected_s, within_s, sent, source.markers, search.mask)
    times_s = np.where(markers >= 0, source.markers.times[markers], expected_s)
    outside = ~((times_s >= search.recording.start_s) & (times_s <= search.recording.end_s))
    markers[outside], numbers[outside], times_s[outside] = -1, -1, np.nan
    found = Match(source, markers, numbers, times_s)
    return None if _codes_differ(found, sent, search.mask) or _responses_differ(found, sent) else found


def _refusal(log: Markers, recording: Recording, *, ambiguous: bool) -> BadInput:
    def listed(markers: Markers) -> str:
        codes = [str(code) for code in np.unique(markers.codes)]
        return ", ".join(codes if len(codes) <= _LISTED_CODES else [*codes[:_LISTED_CODES], "..."])

    if ambiguous:
        return BadInput(
            f"The log fits {recording.path} in more than one place, as its codes and timing repeat, "
            "so any pairing could be off by whole trials.",
            "Align a recording that holds the whole run once.",
        )
    seen = max((source.markers for source in recording.sources), key=len)
    return BadInput(
        f"{recording.path} does not match the log: its {len(seen)} markers (codes {listed(seen)}) do not "
        f"have the timing of the log's {len(log)} (codes {listed(log)}), or too few do to be sure.",
        "Check that both are of the same participant and task, with times in seconds.",
    )


@dataclass(frozen=True, eq=False)
class Match:
    """For each event: the index of its marker in the source, and its segment's number; -1 for none.

    `times_s` is the marker's time, or else the predicted one, or NaN for an event outside the recording.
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


@dataclass(frozen=True)
class ClockFit:
    """Recording time = log time + `offset_s` + `drift` × (log time − `centre_s`)."""

    centre_s: float
    offset_s: float
    drift: float

    @classmethod
    def through(cls, log_s: Floats, recording_s: Floats, ridge_s2: float) -> ClockFit:
        """Fit by least squares. `ridge_s2` pulls the drift towards 0 while the times span little."""
        centred, offsets = log_s - log_s.mean(), recording_s - log_s
        drift = centred @ (offsets - offsets.mean()) / (centred @ centred + ridge_s2)
        return cls(float(log_s.mean()), float(offsets.mean()), float(drift))

    def __call__(self, log_s: Floats) -> Floats:
        return log_s + self.offset_s + self.drift * (log_s - self.centre_s)


@dataclass(frozen=True, eq=False)
class _Pairs:
    """Indices into the log and into the recording's markers, in the order of the events."""

    events: Ints
    markers: Ints

    def __len__(self) -> int:
        return len(self.events)

    def __getitem__(self, which: slice | Flags) -> _Pairs:
        return _Pairs(self.events[which], self.markers[which])

    def __add__(self, other: _Pairs) -> _Pairs:
        return _Pairs(np.append(self.events, other.events), np.append(self.markers, other.markers))

    def within(self, gap: _Gap) -> _Pairs:
        inside = (self.events >= gap.events.start) & (self.events < gap.events.stop)
        return self[inside & (self.markers >= gap.markers.start) & (self.markers < gap.markers.stop)]

    def mismatches(self) -> Ints:
        """Count them between each pair and the next."""
        return np.asarray((np.minimum(np.diff(self.events), np.diff(self.markers)) - 1).clip(0))

    def all_mismatches(self, log: Markers, seen: Markers) -> int:
        """Count them before the first pair and after the last too."""
        padded = _Pairs(np.r_[-1, self.events, len(log)], np.r_[-1, self.markers, len(seen)])
        return int(padded.mismatches().sum())


@dataclass(frozen=True)
class _Gap:
    """The events and markers that lie between two accepted segments."""

    events: range
    markers: range


@dataclass
class _Search:
    """Codes have only the bits of `mask`. `ambiguous` is set once a segment fits in more than one place."""

    log: Markers
    log_segments: Ints
    seen: Markers
    recording: Recording
    mask: int
    ambiguous: bool = False
    grown: dict[tuple[int, int], _Pairs] = field(default_factory=dict)

    def same_clock(self, event: int) -> range:
        """Return the events of this event's segment of the log."""
        own = self.log_segments[event]
        return range(self.log_segments.searchsorted(own), self.log_segments.searchsorted(own, "right"))

    def line(self, pairs: _Pairs) -> ClockFit:
        return ClockFit.through(self.log.times[pairs.events], self.seen.times[pairs.markers], _RIDGE_S2)

    def residuals_s(self, pairs: _Pairs) -> Floats:
        return self.seen.times[pairs.markers] - self.line(pairs)(self.log.times[pairs.events])


# Step 2. Grow candidate segments.

_FEWEST_PAIRS = 3  # Two points always lie on a line.
_RIDGE_S2 = 100.0  # (2 ms of jitter / 200 ppm of drift)²: a few close markers say nothing about drift.
_NEIGHBOURS = 6  # Events on each side that help to choose a first pair: about a trial.
_LEAST_REACH = 12  # Events that each round of growth looks ahead, to get past lost markers. Tuned.
_MISMATCH_COST = 2  # In pairs. Growth stops where pairs less this cost are at their most. Tuned.
# Limits on the work in one gap, in look-ups of a marker, so that a wrong recording is refused soon. Tuned.
_MOST_LOOKUPS, _MOST_LOOKUPS_PER_EVENT, _LOOKUPS_PER_GROWN_PAIR = 3_000_000, 500, 200


def _candidates(search: _Search, events: Ints, gap: _Gap, per_event: int = 1) -> Iterator[_Pairs]:
    """Grow each event from the markers at which most of its neighbours fit too."""
    log, seen, lookups = search.log, search.seen, 0
    tried: set[_Pairs] = set()
    codes = seen.codes[gap.markers.start : gap.markers.stop]
    for event in events.tolist():
        places = np.flatnonzero(codes == log.codes[event]) + gap.markers.start
        near = log[max(0, event - _NEIGHBOURS) : event + _NEIGHBOURS + 1]
        expected_s = seen.times[places, None] + (near.times - log.times[event])
        fits = (seen.find(expected_s, near.codes) >= 0).sum(1)
        best = np.argsort(-fits, kind="stable")[:per_event]
        for marker in places[best[fits[best] >= _FEWEST_PAIRS]].tolist():
            if not (segment := search.grown.get((event, marker))):
                segment = _grow(search, event, marker)
                pairs = zip(segment.events.tolist(), segment.markers.tolist(), strict=True)
                search.grown.update(dict.fromkeys(pairs, segment))
                lookups += _LOOKUPS_PER_GROWN_PAIR * len(segment)
            if segment not in tried and len(segment.within(gap)) >= _FEWEST_PAIRS:
                tried.add(segment)
                yield segment
        lookups += expected_s.size
        if lookups > max(_MOST_LOOKUPS, _MOST_LOOKUPS_PER_EVENT * len(log)):
            return


def _grow(search: _Search, event: int, marker: int) -> _Pairs:
    """Extend the line through one pair in both directions, for as long as pairs outweigh mismatches."""
    segment, allowed = _Pairs(np.array([event]), np.array([marker])), search.same_clock(event)
    while True:
        reach = max(_LEAST_REACH, len(segment))
        start = max(allowed.start, segment.events[0] - reach)
        near = search.log[start : min(allowed.stop, segment.events[-1] + reach + 1)]
        wider = _pair_nearest(search.line(segment)(near.times), near.codes, search.seen, SEARCH_S)
        if len(wider) <= len(segment):
            return segment
        wider = _Pairs(wider.events + start, wider.markers)
        gain = np.append(0, np.cumsum(1 - _MISMATCH_COST * wider.mismatches()))
        first = min(int(np.searchsorted(wider.events, event)), len(wider) - 1)
        wider = wider[first - int(gain[first::-1].argmin()) : first + int(gain[first:].argmax()) + 1]
        if len(wider) <= len(segment):
            return segment
        segment = wider


def _pair_nearest(expected_s: Floats, codes: Ints, seen: Markers, within_s: float | Floats) -> _Pairs:
    """Pair each expected time with the nearest marker of its code. A marker goes to the nearest event."""
    found = seen.find(expected_s, codes, within_s)
    events = np.flatnonzero(found >= 0)
    events = events[np.argsort(np.abs(seen.times[found[events]] - expected_s[events]), kind="stable")]
    events = np.sort(events[np.unique(found[events], return_index=True)[1]])
    return _Pairs(events, found[events])


# Step 3. Accept candidates. Trials resemble each other, so evidence is counted in bits, and not in pairs.

_MARGIN_BITS = 10.0  # About 1000 times less likely than the best that chance gives in all the places tried.
_MISMATCH_BITS = 4.0  # The evidence that a mismatch takes away. Tuned.
_MOST_REPEATED = 0.6  # A segment is ambiguous if this share of its evidence fits elsewhere too. Tuned.
_CERTAIN_PAIRS = 60  # A segment of this length is more than two participants share by chance. Tuned.
_GOLDEN_RATIO = (sqrt(5) - 1) / 2  # Steps of this share spread any number of tries evenly over a gap.
_MOST_TRIES = 400  # First events tried in one gap. Limits the work.
# A whole segment of the log is grown from so many events, each at so many markers. Tuned.
_WHOLE_TRIES, _WHOLE_TRIES_PER_EVENT = 6, 8
# If incomplete, it needs so many pairs and this share of its events, with so many pairs per mismatch. Tuned.
_WHOLE_PAIRS, _WHOLE_SHARE, _PAIRS_PER_MISMATCH = 5, 0.5, 10
# A small gap has up to so many events or markers. Its segment needs so many pairs, and this share. Tuned.
_SMALL_GAP, _SMALL_GAP_PAIRS, _SMALL_GAP_SHARE = 30, 6, 0.7
_SMALL_GAP_MARGIN_BITS, _SMALL_GAP_MOST_REPEATED = 7, 0.75  # Milder, as the recording is right. Tuned.
# The sizes of samples, which keep the work in proportion to the length of the log.
_SAMPLED_INTERVALS, _SAMPLED_PEERS, _SAMPLED_PAIRS, _SAMPLED_ANCHORS = 400, 256, 48, 5
_MOST_BITS_PER_PAIR = log2(2 * _SAMPLED_PEERS)  # About what a pair gets if no peer is like it.
_LEAST_WEIGHT_BITS = 0.05  # Lets pairs without evidence be sampled too.
_DOUBLED_MARKER_S = 0.05  # A fit this near is a marker that came twice, and not another place.


def _find_segments(search: _Search) -> list[_Pairs]:
    found: list[_Pairs] = []
    gaps = [_Gap(range(len(search.log)), range(len(search.seen)))]
    while gaps:
        gap = gaps.pop()
        events, markers = gap.events, gap.markers
        if min(len(events), len(markers)) < _FEWEST_PAIRS:
            continue
        segment = _accept_by_evidence(search, gap)
        if not segment and search.mask != _NO_BITS:
            segment = _accept_whole_log_segment(search, gap)
            if not segment and max(map(len, found), default=0) >= _CERTAIN_PAIRS:
                segment = _accept_in_small_gap(search, gap)
        if segment:
            found.append(segment)
            new = segment.within(gap)
            gaps.append(_Gap(range(events.start, new.events[0]), range(markers.start, new.markers.min())))
            gaps.append(
                _Gap(range(new.events[-1] + 1, events.stop), range(new.markers.max() + 1, markers.stop))
            )
    return sorted(found, key=lambda segment: float(np.median(segment.events)))


def _accept_by_evidence(search: _Search, gap: _Gap) -> _Pairs | None:
    """Return a segment that chance cannot explain, and that fits nowhere else."""
    tries = np.argsort(np.arange(len(gap.events)) * _GOLDEN_RATIO % 1)[:_MOST_TRIES]
    for segment in _candidates(search, tries + gap.events.start, gap):
        new, needed_bits = segment.within(gap), log2(len(gap.events) * len(gap.markers)) + _MARGIN_BITS
        # Explaining under half of both the log and the recording is typical of another participant's data.
        if len(new) < min(len(gap.events), len(gap.markers)) / 2:
            needed_bits *= 2
        if (len(new) - 1) * _MOST_BITS_PER_PAIR < needed_bits:
            continue
        bits, total = _evidence_bits(search, new)
        if total >= needed_bits:
            repeated = _repeated_share(search, new, bits, gap)
            if repeated < _MOST_REPEATED and total * (1 - repeated) >= _MARGIN_BITS:
                return segment
            search.ambiguous = True
    return None


def _accept_whole_log_segment(search: _Search, gap: _Gap) -> _Pairs | None:
    """Return a segment too short or too regular to give much evidence, if it explains one of the log's."""
    for whole in map(search.same_clock, np.unique(search.log_segments, return_index=True)[1]):
        if whole[0] not in gap.events or whole[-1] not in gap.events:
            continue
        tries = np.unique(np.linspace(whole[0], whole[-1], _WHOLE_TRIES).astype(int))
        candidates = (one.within(gap) for one in _candidates(search, tries, gap, _WHOLE_TRIES_PER_EVENT))
        if not (segment := max(candidates, key=len, default=None)):
            continue
        ends_s = search.line(segment)(search.log.times[[whole[0], whole[-1]]])
        first, last = np.searchsorted(search.seen.times, ends_s + np.array([-SEARCH_S, SEARCH_S]))
        complete, mismatches = len(segment) == len(whole), min(len(whole), last - first) - len(segment)
        too_few = len(segment) < max(_WHOLE_PAIRS, _WHOLE_SHARE * len(whole))
        if not complete and (too_few or mismatches > len(segment) // _PAIRS_PER_MISMATCH):
            continue
        bits, total = _evidence_bits(search, segment)
        # Twice the bits that it takes to choose among the places where the segment has room.
        if total >= 2 * log2(len(gap.markers) / len(segment)):
            if _repeated_share(search, segment, bits, gap) < (1 if complete else _MOST_REPEATED):
                return segment
            search.ambiguous = True
    return None


def _accept_in_small_gap(search: _Search, gap: _Gap) -> _Pairs | None:
    """Return the few trials left beyond a cut, in a recording that is known to be the right one."""
    fewer, more = sorted((len(gap.events), len(gap.markers)))
    if fewer > _SMALL_GAP:
        return None
    candidates = _candidates(search, np.array(gap.events), gap)
    best = max(candidates, key=lambda segment: len(segment.within(gap)), default=None)
    if best is None or len(new := best.within(gap)) < max(_SMALL_GAP_PAIRS, _SMALL_GAP_SHARE * fewer):
        return None
    bits, total = _evidence_bits(search, new)
    enough = total >= log2(more) + _SMALL_GAP_MARGIN_BITS
    return best if enough and _repeated_share(search, new, bits, gap) <= _SMALL_GAP_MOST_REPEATED else None


def _evidence_bits(search: _Search, segment: _Pairs) -> tuple[Floats, float]:
    """Return how unlikely each pair would be on a wrong line, and the total less the mismatches.

    A pair's peers are the other markers with the previous pair's code. Its probability is the share of them
    that its code follows after the same interval. A fixed duration gives 0 bits; a reaction time gives a few.
    """
    log, seen = search.log, search.seen
    every, own = (seen, seen[segment.markers]) if len(seen) > len(log) else (log, log[segment.events])
    bits, intervals = np.zeros(len(segment)), len(segment) - 1
    sampled = np.unique(np.linspace(0, intervals - 1, min(_SAMPLED_INTERVALS, intervals)).round().astype(int))
    for code in np.unique(own.codes[sampled]):
        these = sampled[own.codes[sampled] == code]
        peers_s = every.times[every.codes == code]
        peers_s = peers_s[:: len(peers_s) // _SAMPLED_PEERS + 1]
        others = peers_s != own.times[these, None]
        waits_s = own.times[these + 1] - own.times[these]
        alike = every.find(peers_s + waits_s[:, None], own.codes[these + 1, None]) >= 0
        # Half a count is added, so that no probability is 0.
        bits[these + 1] = -np.log2(((alike & others).sum(1) + 0.5) / (others.sum(1) + 1))
    bits *= max(1.0, intervals / _SAMPLED_INTERVALS)
    return bits, float(bits.sum() - _MISMATCH_BITS * segment.mismatches().sum())


def _repeated_share(search: _Search, segment: _Pairs, bits: Floats, gap: _Gap) -> float:
    """Return the share of a segment's evidence that fits at the best other place, in log or recording."""
    weights = np.cumsum(bits + _LEAST_WEIGHT_BITS)
    picks = np.searchsorted(weights, (np.arange(_SAMPLED_PAIRS) + 0.5) / _SAMPLED_PAIRS * weights[-1])
    # Only its two ends tell a complete series of equal trials from itself one trial later.
    picks, best = np.append(picks, [0, len(segment) - 1]), 0.0
    for pattern, free in (
        (search.log[segment.events], search.log[gap.events.start : gap.events.stop]),
        (search.seen[segment.markers], search.seen[gap.markers.start : gap.markers.stop]),
    ):
        sample, earlier = pattern[picks], pattern[(picks - 1).clip(0)]
        timing_only = (pattern.codes == pattern.codes[0]).all()
        for anchor in np.unique(np.linspace(0, len(pattern) - 1, _SAMPLED_ANCHORS).astype(int)):
            shifts_s = free.times[free.codes == pattern.codes[anchor]] - pattern.times[anchor]
            shifts_s = shifts_s[np.abs(shifts_s) > _DOUBLED_MARKER_S, None]
            again = free.find(sample.times + shifts_s, sample.codes) >= 0
            if timing_only:
                # Without codes, intervals must repeat. Each takes two markers, hence the square root.
                again &= free.find(earlier.times + shifts_s, earlier.codes) >= 0
            share = again.mean(1).max(initial=0)
            best = max(best, sqrt(share) if timing_only else share)
    return best


# Step 4. Remove overlaps, and join segments.

_BORDER_DOUBT_PAIRS = 2  # A lost or extra marker or two can change which border keeps the most pairs.
_JOIN_PAIRS, _JOIN_STEP_S = 10, 0.004  # So many pairs at a join must fit within a sample at 250 Hz.
_MOST_DRIFT = 1e-3  # Five times the largest drift that is tested. A steeper line may hide a cut.


def _remove_overlaps(search: _Search, segments: list[_Pairs]) -> list[_Pairs]:
    kept: list[_Pairs] = []
    for segment in segments:
        # A pair or two beyond a pause of the recording fit by chance.
        parts = np.searchsorted(search.recording.breaks_s, search.seen.times[segment.markers], "right")
        if len(sure := np.flatnonzero(np.bincount(parts) >= _FEWEST_PAIRS)):
            segment = segment[(parts >= sure[0]) & (parts <= sure[-1])]
        if kept and segment:
            kept[-1], segment = _set_border(kept[-1], segment)
        kept = [each for each in (*kept, segment) if each]
    return kept


def _set_border(before: _Pairs, after: _Pairs) -> tuple[_Pairs, _Pairs]:
    """Decide where one segment ends and the next begins. What could belong to both goes to neither."""
    _, here, there = np.intersect1d(before.events, after.events, return_indices=True)
    if len(agreed := np.flatnonzero(before.markers[here] == after.markers[there])):
        middle = agreed[len(agreed) // 2]
        return before[: here[middle]], after[there[middle] :]
    # If `before` keeps its first n pairs, `after` loses its first lost[n].
    by_event = np.searchsorted(after.events, before.events, "right")
    by_marker = np.searchsorted(np.maximum.accumulate(after.markers), before.markers, "right")
    lost = np.append(0, np.maximum(by_event, by_marker))
    if not lost.any():
        return before, after
    kept = np.arange(len(lost)) - lost
    likely = np.flatnonzero(kept >= kept.max() - _BORDER_DOUBT_PAIRS)
    return before[: likely[0]], after[lost[likely[-1]] :]


def _join(search: _Search, segments: list[_Pairs]) -> list[_Pairs]:
    """Join neighbours on one line: between them markers were lost, but no time."""
    joined = segments[:1]
    for before, segment in pairwise(segments):
        both = joined[-1] + segment
        first_s, second_s = np.split(search.residuals_s(both), [len(joined[-1])])
        step_s = max(abs(np.median(first_s[-_JOIN_PAIRS:])), abs(np.median(second_s[:_JOIN_PAIRS])))
        same_clock = search.log_segments[before.events[0]] == search.log_segments[segment.events[0]]
        if same_clock and step_s < _JOIN_STEP_S and abs(search.line(both).drift) < _MOST_DRIFT:
            joined[-1] = both
        else:
            joined.append(segment)
    return joined


# Step 5. Trim the ends. A cut of a whole number of equal trials keeps the line, but makes the pairs wrong.

_TRIMMED_PAIRS = 12  # Chance seldom gets the codes of more markers right in a row. Tuned.
# Of so many markers beyond an end, these shares must be on time, and on time with a wrong code. Tuned.
_MARKERS_BEYOND, _ON_TIME_SHARE, _WRONG_CODE_SHARE = 8, 0.5, 0.25
_PERIODS_TRIED = 4  # A code can come several times in a trial, so its next few intervals are all tried.
_PATTERN_BREAK = 3  # So many markers in a row that do not repeat end a periodic part. Tuned.
# A periodic part has more than so many markers, repeats in this share of them, and lasts so long. Tuned.
_PERIODIC_MARKERS, _PERIODIC_SHARE, _FEWEST_PERIODS = 3, 0.75, 1.5


def _trim(search: _Search, segment: _Pairs) -> tuple[_Pairs, set[int]]:
    """Return the sure part of a segment, and the sides that were trimmed."""
    kept, sides, whole = segment, set(), search.same_clock(segment.events[0])
    for side, end in ((-1, 0), (1, -1)):
        if kept and abs(whole[end] - kept.events[end]) > 1:
            count = _count_periodic(search.log[kept.events], search.log, side)
            if _wrong_codes_on_time(search, segment, side):
                count = max(count, _TRIMMED_PAIRS)
            if count:
                kept = kept[count:] if side < 0 else kept[:-count]
                sides.add(side)
    return kept, sides


def _wrong_codes_on_time(search: _Search, segment: _Pairs, side: int) -> bool:
    """Return True if the markers beyond an end come when the line predicts, but with other codes."""
    seen, first, last = search.seen, segment.markers.min(), segment.markers.max()
    beyond = seen[:first][-_MARKERS_BEYOND:] if side < 0 else seen[last + 1 :][:_MARKERS_BEYOND]
    expected = Markers(search.line(segment)(search.log.times), search.log.codes)
    on_time = (expected.masked(_NO_BITS).find(beyond.times, beyond.codes & _NO_BITS) >= 0).sum()
    wrong = on_time - (expected.find(beyond.times, beyond.codes) >= 0).sum()
    return bool(on_time > _ON_TIME_SHARE * len(beyond) and wrong >= _WRONG_CODE_SHARE * len(beyond))


def _count_periodic(events: Markers, log: Markers, side: int) -> int:
    """Count the events at one end of a segment that only repeat, trial after trial."""
    inward, longest = events[::-side], 0
    depths_s = np.abs(inward.times - inward.times[0])
    for period_s in depths_s[inward.codes == inward.codes[0]][1 : 1 + _PERIODS_TRIED]:
        again = log.find(inward.times - side * period_s, inward.codes) >= 0
        breaks = np.flatnonzero(np.convolve(~again, np.ones(_PATTERN_BREAK))[: len(again)] == _PATTERN_BREAK)
        last = int(np.flatnonzero(again[: breaks.min(initial=len(again))]).max(initial=0))
        long_enough = last >= _PERIODIC_MARKERS and depths_s[last] >= _FEWEST_PERIODS * period_s
        if long_enough and again[: last + 1].mean() > _PERIODIC_SHARE:
            longest = max(longest, int((depths_s <= depths_s[last] + period_s + SEARCH_S).sum()))
    return longest


# Step 6. Predict each event's time.

_TOLERANCE_SDS = 5  # Normal jitter exceeds this in under one marker in a million.
_LEAST_TOLERANCE_S, _LATEST_S = 0.005, 0.05  # From just over a sample at 250 Hz to three frames at 60 Hz.
_PAIRS_FOR_JITTER = 30  # Fewer cannot show how wide the jitter is, so the tolerance stays at SEARCH_S.
_FEW_EVENTS = 10  # Among fewer events beyond an end, one unexplained marker may be an extra one. Tuned.


def _predict_times(search: _Search, trimmed: list[tuple[_Pairs, set[int]]]) -> tuple[Ints, Floats, Floats]:
    """Return for each event its segment or -1, its time or NaN, and how far off its marker may be."""
    segments, count = [segment for segment, _ in trimmed], len(search.log)
    numbers, expected_s, within_s = np.full(count, -1), np.full(count, np.nan), np.zeros(count)
    claims = np.zeros(count, int)
    for n, (segment, trimmed_sides) in enumerate(trimmed):
        outer = [_events_beyond(search, segments, n, side) for side in {-1, 1} - trimmed_sides]
        events = np.concatenate([np.arange(segment.events[0], segment.events[-1] + 1), *outer])
        numbers[events], expected_s[events] = n, search.line(segment)(search.log.times[events])
        least_s = SEARCH_S if len(segment) < _PAIRS_FOR_JITTER else _LEAST_TOLERANCE_S
        within_s[events] = np.clip(_TOLERANCE_SDS * search.residuals_s(segment).std(), least_s, _LATEST_S)
        claims[events] += 1
    numbers[claims > 1], expected_s[claims > 1] = -1, np.nan
    return numbers, expected_s, within_s


def _events_beyond(search: _Search, segments: list[_Pairs], n: int, side: int) -> Ints:
    """Return the events on one side of segment `n` for which its line still holds."""
    log, seen, clocks, recording = search.log, search.seen, search.log_segments, search.recording
    own, facing = (0, -1) if side < 0 else (-1, 0)
    line, end, end_s = search.line(segments[n]), segments[n].events[own], seen.times[segments[n].markers[own]]
    events = np.flatnonzero((clocks == clocks[end]) & (side * (np.arange(len(log)) - end) > 0))
    # Times are multiplied by `side`, so that further away is always larger.
    pauses_s = side * recording.breaks_s[(recording.breaks_s > end_s) == (side > 0)]
    limit_s = pauses_s.min(initial=-recording.start_s if side < 0 else recording.end_s)
    if 0 <= n + side < len(segments):
        other = segments[n + side]
        other_s = side * seen.times[other.markers[facing]]
        if clocks[other.events[0]] == clocks[end] and not (pauses_s <= other_s).any():
            # Time was cut somewhere between the two segments, and nothing says where.
            return events[:0]
        events, limit_s = events[side * (other.events[facing] - events) > 0], min(limit_s, other_s)
    events = events[side * line(log.times[events]) < limit_s]
    expected = Markers(line(log.times[events]), np.zeros_like(events))
    furthest_s = (side * expected.times).max(initial=-np.inf)
    there = seen[(side * seen.times > side * end_s) & (side * seen.times < furthest_s)].masked(_NO_BITS)
    # Markers that the line cannot explain are a sign of a cut.
    unexplained = (expected.find(there.times, there.codes, _LATEST_S) < 0).sum()
    return np.asarray(events if unexplained <= (1 if len(events) < _FEW_EVENTS else 0) else events[:0])


# Step 7. Pair all events: by code, then late markers, then markers with a wrong code.

_RISK = 0.005  # The last two kinds are taken only if chance would make one in under 1 of 200 recordings.
_REPEATED_WRONG_CODE = 3  # The same wrong code so many times is a wiring fault, and is always taken. Tuned.


def _pair_all(expected_s: Floats, within_s: Floats, sent: Ints, seen: Markers, mask: int) -> Ints:
    markers = np.full(len(sent), -1)
    first_s, last_s = np.nanmin(expected_s) - _LATEST_S, np.nanmax(expected_s) + _LATEST_S
    during = np.flatnonzero((seen.times >= first_s) & (seen.times <= last_s))

    def pair_rest(bits: int, least_s: float = 0.0) -> tuple[_Pairs, Ints, Ints]:
        """Return new pairs, and the events and the markers that would still be left."""
        events, free = np.flatnonzero((markers < 0) & ~np.isnan(expected_s)), np.setdiff1d(during, markers)
        reach_s = within_s[events].clip(least_s)
        new = _pair_nearest(expected_s[events], sent[events] & bits, seen[free].masked(bits), reach_s)
        left = np.delete(events, new.events), np.delete(free, new.markers)
        return _Pairs(events[new.events], free[new.markers]), *left

    for bits in (_ALL_BITS, mask) if mask != _NO_BITS else (_ALL_BITS,):
        on_time, _, _ = pair_rest(bits)
        markers[on_time.events] = on_time.markers
    late, lost, extra = pair_rest(_ALL_BITS, _LATEST_S)
    extra_codes = Counter(seen.codes[extra].tolist())
    if sum(extra_codes[code] for code in sent[lost].tolist()) * 2 * _LATEST_S < _RISK * (last_s - first_s):
        markers[late.events] = late.markers
    wrong, lost, extra = pair_rest(_NO_BITS)
    if len(lost) * len(extra) * 2 * within_s.max() >= _RISK * (last_s - first_s):
        changes = list(zip(sent[wrong.events].tolist(), seen.codes[wrong.markers].tolist(), strict=True))
        counts = Counter(changes)
        wrong = wrong[np.array([counts[change] >= _REPEATED_WRONG_CODE for change in changes], bool)]
    markers[wrong.events] = wrong.markers
    return markers


# Step 8. Refuse another participant's recording. The first test needs only segments, so it runs after step 4.

_MOST_MISMATCHES, _MOST_MISMATCHES_IF_SHORT = 0.5, 0.25  # Per pair, with and without _CERTAIN_PAIRS. Tuned.
_MOST_UNEXPLAINED_CODES = 0.2  # The share of pairs with a wrong code that no wiring fault explains. Tuned.
# A code belongs to other responses if so many of its markers, and this share of its pairs, are moved. Tuned.
_MOVED_MARKERS, _MOVED_SHARE = 4, 0.5
_MOVED_WITHIN_S = 1.0  # Two participants' reaction times seldom differ by more.


def _too_short_to_trust(search: _Search, segments: list[_Pairs]) -> bool:
    """Return True if the segments are short beside the mismatches around them."""
    pairs = sum(segments[1:], segments[0])
    if max(map(len, segments)) >= _CERTAIN_PAIRS:
        return bool(pairs.mismatches().sum() > _MOST_MISMATCHES * len(pairs))
    # Two participants can have the same timing for a trial or two, so timing alone needs a long segment.
    if search.mask == _NO_BITS:
        return True
    return pairs.all_mismatches(search.log, search.seen) > _MOST_MISMATCHES_IF_SHORT * len(pairs)


def _codes_differ(found: Match, sent: Ints, mask: int) -> bool:
    sent, pairs = sent[found.matched], len(found.arrived)
    if (
        pairs < _FEWEST_PAIRS
        or count_unexplained_codes(sent, found.arrived) > _MOST_UNEXPLAINED_CODES * pairs
    ):
        return True
    # In a short run with fixed durations, only the codes tell two participants apart.
    wrong = int(np.count_nonzero((sent ^ found.arrived) & mask))
    return pairs < _CERTAIN_PAIRS and wrong > pairs // _PAIRS_PER_MISMATCH


def _responses_differ(found: Match, sent: Ints) -> bool:
    """Return True if both have a code, but mostly at other times: the same screens, and two participants."""
    seen, paired = found.source.markers, found.markers[found.matched]
    extra = seen[np.setdiff1d(np.arange(paired.min(), paired.max()), paired)]
    lost = ~found.matched & ~np.isnan(found.times_s)
    for code in np.unique(sent[lost]):
        these = lost & (sent == code)
        moved = (extra.find(found.times_s[these], sent[these], _MOVED_WITHIN_S) >= 0).sum()
        if moved >= _MOVED_MARKERS and moved > _MOVED_SHARE * (found.matched & (sent == code)).sum():
            return True
    return False
