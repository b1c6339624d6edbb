"""Finding the runs: seed, grow, judge, and search again in what is left on either side."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from math import log2

import numpy as np

from cuelock.alignment.evidence import CLASH_BITS, rival_share, surprise_bits
from cuelock.alignment.markers import SEARCH_S, Floats, Ints, Markers
from cuelock.alignment.runs import Run, grow, part

FEWEST_PAIRS = 3
# A run must be this much less likely than the best that chance offers among all the places tried.
MARGIN_BITS = 10.0
RIVAL_SHARE = 0.6
# Pairs in one run, far beyond what two people share by chance or by having the same seed.
BEYOND_DOUBT = 60
_LOOKUPS, _NEIGHBOURS, _MOST_DRIFT = 3_000_000, 6, 1e-3


@dataclass(frozen=True)
class Gap:
    """The events and markers that lie between two runs."""

    events: range
    markers: range

    def holds(self, run: Run) -> Run:
        events, markers = self.events, self.markers
        inside = (run.events >= events.start) & (run.events < events.stop)
        return run[inside & (run.markers >= markers.start) & (run.markers < markers.stop)]

    def around(self, run: Run) -> tuple["Gap", "Gap"]:
        return (
            Gap(range(self.events.start, run.events[0]), range(self.markers.start, run.markers.min())),
            Gap(range(run.events[-1] + 1, self.events.stop), range(run.markers.max() + 1, self.markers.stop)),
        )


@dataclass
class Search:
    """`stretches` numbers each event's clock. `repeats` is set once a run fitted in more than one place."""

    log: Markers
    stretches: Ints
    seen: Markers
    breaks_s: Floats
    repeats: bool = False
    _grown: dict[tuple[int, int], Run] = field(default_factory=dict)

    def runs(self, *, telling_only: bool) -> list[Run]:
        found: list[Run] = []
        gaps = [Gap(range(len(self.log)), range(len(self.seen)))]
        while gaps:
            gap = gaps.pop()
            if min(len(gap.events), len(gap.markers)) < FEWEST_PAIRS:
                continue
            run = self._telling(gap)
            if not run and not telling_only:
                proven = max(map(len, found), default=0) >= BEYOND_DOUBT
                run = self._filling(gap) or (self._remnant(gap) if proven else None)
            if run:
                found.append(run)
                gaps += gap.around(gap.holds(run))
        found.sort(key=lambda run: float(np.median(run.events)))
        return self._joined(self._parted(found))

    def stretch(self, event: int) -> range:
        own = self.stretches[event]
        return range(np.searchsorted(self.stretches, own), np.searchsorted(self.stretches, own, "right"))

    def _seeded(self, events: Ints, gap: Gap, each: int) -> Iterator[Run]:
        """Grow each event from the markers at which most of its neighbours fit too."""
        codes = self.seen.codes[gap.markers.start : gap.markers.stop]
        tried: set[Run] = set()
        lookups = 0
        for event in events.tolist():
            places = np.flatnonzero(codes == self.log.codes[event]) + gap.markers.start
            near = self.log[max(0, event - _NEIGHBOURS) : event + _NEIGHBOURS + 1]
            expected_s = self.seen.times[places, None] + (near.times - self.log.times[event])
            fits = (self.seen.find(expected_s, near.codes) >= 0).sum(1)
            best = np.argsort(-fits, kind="stable")[:each]
            for marker in places[best[fits[best] >= FEWEST_PAIRS]].tolist():
                if not (run := self._grown.get((event, marker))):
                    run = grow(self.log, self.seen, event, marker, self.stretch(event))
                    pairs = zip(run.events.tolist(), run.markers.tolist(), strict=True)
                    self._grown.update(dict.fromkeys(pairs, run))
                    lookups += 200 * len(run)
                if run not in tried and len(gap.holds(run)) >= FEWEST_PAIRS:
                    tried.add(run)
                    yield run
            lookups += expected_s.size
            if lookups > max(_LOOKUPS, 500 * len(self.log)):
                return

    def _bits(self, run: Run) -> tuple[Floats, float]:
        bits = surprise_bits(run, self.log, self.seen)
        return bits, float(bits.sum() - CLASH_BITS * run.clashes().sum())

    def _rival(self, run: Run, bits: Floats, gap: Gap) -> float:
        sides = ((self.log, run.events, gap.events), (self.seen, run.markers, gap.markers))
        return max(rival_share(all_[own], bits, all_[free.start : free.stop]) for all_, own, free in sides)

    def _telling(self, gap: Gap) -> Run | None:
        """Return a run that chance cannot explain, and that fits nowhere else."""
        chance_bits = log2(len(gap.events) * len(gap.markers))
        # Steps of the golden ratio spread any number of tries evenly over the gap.
        spread = np.argsort(np.arange(len(gap.events)) * 0.6180339887 % 1)[:400]
        for run in self._seeded(spread + gap.events.start, gap, 1):
            new = gap.holds(run)
            # A run that leaves most of both sides unexplained is what another person's data would give.
            doubt = 1 if 2 * len(new) >= min(len(gap.events), len(gap.markers)) else 2
            needed = doubt * (chance_bits + MARGIN_BITS)
            if (len(new) - 1) * 9 < needed:
                continue
            bits, total = self._bits(new)
            if total >= needed:
                share = self._rival(new, bits, gap)
                if share < RIVAL_SHARE and total * (1 - share) >= MARGIN_BITS:
                    return run
                self.repeats = True
        return None

    def _remnant(self, gap: Gap) -> Run | None:
        """Return the few trials left beyond a cut, in a recording that is known to be the right one.

        They need less evidence, if they account for nearly all that is left on one side.
        """
        fewer, more = sorted((len(gap.events), len(gap.markers)))
        if fewer > 30:
            return None
        runs = self._seeded(np.array(gap.events), gap, 1)
        best = max(runs, key=lambda run: len(gap.holds(run)), default=None)
        if best is None or len(new := gap.holds(best)) < max(6, 0.7 * fewer):
            return None
        bits, total = self._bits(new)
        return best if total >= log2(more) + 7 and self._rival(new, bits, gap) <= 0.75 else None

    def _filling(self, gap: Gap) -> Run | None:
        """Return a run too short or too regular to be telling, if it accounts for a whole stretch."""
        for start in np.unique(self.stretches, return_index=True)[1]:
            stretch = self.stretch(start)
            if stretch[0] not in gap.events or stretch[-1] not in gap.events:
                continue
            seeds = np.unique(np.linspace(stretch[0], stretch[-1], 6).astype(int))
            run = max(map(gap.holds, self._seeded(seeds, gap, 8)), key=len, default=None)
            if run and self._fills(run, stretch, gap):
                return run
        return None

    def _fills(self, run: Run, stretch: range, gap: Gap) -> bool:
        ends_s = run.line(self.log, self.seen)(self.log.times[[stretch[0], stretch[-1]]])
        first, last = np.searchsorted(self.seen.times, ends_s + np.array([-SEARCH_S, SEARCH_S]))
        complete = len(run) == len(stretch)
        clashes = min(len(stretch), last - first) - len(run)
        if not complete and (len(run) < max(5, 0.5 * len(stretch)) or clashes > len(run) // 10):
            return False
        bits, total = self._bits(run)
        if total < 2 * log2(len(gap.markers) / len(run)):
            return False
        alone = self._rival(run, bits, gap) < (1 if complete else RIVAL_SHARE)
        self.repeats |= not alone
        return alone

    def _parted(self, runs: list[Run]) -> list[Run]:
        kept: list[Run] = []
        for run in map(self._within_breaks, runs):
            if kept and run:
                kept[-1], run = part(kept[-1], run)
            kept = [each for each in (*kept, run) if each]
        return kept

    def _within_breaks(self, run: Run) -> Run:
        """Drop a pair or two that lie beyond a pause: there they fit by chance."""
        piece = np.searchsorted(self.breaks_s, self.seen.times[run.markers], "right")
        solid = np.flatnonzero(np.bincount(piece) >= FEWEST_PAIRS)
        return run[(piece >= solid[0]) & (piece <= solid[-1])] if len(solid) else run

    def _joined(self, runs: list[Run]) -> list[Run]:
        """Join neighbours on one line: between them markers were lost, but no time."""
        joined = runs[:1]
        for before, run in pairwise(runs):
            both = joined[-1] + run
            line = both.line(self.log, self.seen)
            off_s = self.seen.times[both.markers] - line(self.log.times[both.events])
            seam = len(joined[-1])
            step_s = max(abs(np.median(off_s[:seam][-10:])), abs(np.median(off_s[seam:][:10])))
            same_clock = self.stretches[before.events[0]] == self.stretches[run.events[0]]
            if same_clock and step_s < 0.004 and abs(line.drift) < _MOST_DRIFT:
                joined[-1] = both
            else:
                joined.append(run)
        return joined
