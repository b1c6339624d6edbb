"""Logs and recordings whose true pairing is known, with the damage that labs meet."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cuelock.alignment.markers import Markers, Recording, Source
from cuelock.alignment.matching import match


def gonogo(seed, trials=180, *, fixed=False, person=None):
    """Go/No-Go's markers. `seed` gives the schedule, and `person` the responses."""
    plan, own = np.random.default_rng(seed), np.random.default_rng([seed if person is None else person, 1])
    steps = [(0, 61)]
    for _ in range(trials):
        cue, wait, iti = plan.integers(4), plan.uniform(0.25, 2), plan.uniform(1, 2)
        wait, iti = (1, 1) if fixed else (round(wait * 60) / 60, round(iti * 60) / 60)
        steps += [(2 + iti, 71 + cue), (1 + wait, 75)]
        go = not fixed and own.random() < (0.85 if cue % 2 == 0 else 0.25)
        steps += [(own.normal(0.45, 0.08), 76)] * go
        steps += [(1 if go else 2, 81 + 2 * cue + (own.random() < 0.3))]
    return _timed([*steps, (3, 65)])


def casino(seed, trials=152, *, asleep=()):
    """The casino's markers, of a person with strong habits. Trials in `asleep` time out at the doors."""
    own = np.random.default_rng(seed)
    steps = [(0, 1)]
    for trial in range(trials):
        if trial in asleep:
            steps += [(2, 10), (3, 19)]
            continue
        rts, (first, second) = own.normal(0.5, 0.06, 3), own.integers(2, size=2)
        habit = own.random(3) < 0.1
        steps += [(2, 10), (rts[0], 11 + habit[0]), (1, 20), (rts[1], 21 + habit[1]), (1, 25 + first)]
        steps += [(1, 30), (rts[2], 33 + habit[2]), (1, 35 + 2 * second + first)]
        steps += [(2, 41 + 2 * first if first == second else 42 + 2 * own.integers(2))]
    return _timed([*steps, (1, 5)])


def _timed(steps):
    waits, codes = zip(*steps, strict=True)
    return Markers.of(np.cumsum(waits), codes)


@dataclass
class Copy:
    """Markers made from others. `origin` is each one's index among those, or -1 for an extra one."""

    markers: Markers
    origin: np.ndarray
    breaks_s: np.ndarray


def copy(truth, seed=0, *, lost=0.0, extra=0.0, cuts=(), holes=(), jitter_s=0.0, rate_hz=None, ppm=50):
    """`cuts` take out (from, to) in seconds and close the gap. `holes` take out the markers only."""
    rng = np.random.default_rng([seed, 2])
    added = round(extra * len(truth))
    times = np.append(truth.times, rng.uniform(truth.times[0], truth.times[-1], added))
    codes = np.append(truth.codes, rng.choice(truth.codes, added))
    origin = np.append(np.arange(len(truth)), np.full(added, -1))
    kept = (rng.random(len(times)) >= lost) | (origin < 0)
    for start, stop in (*cuts, *holes):
        kept &= (times < start) | (times >= stop)

    def clock(moments):
        removed = sum((stop - start) * (moments >= stop) for start, stop in cuts)
        return (moments - removed) * (1 + ppm * 1e-6) + 20.0

    times = clock(times) + rng.normal(0, jitter_s, len(times))
    times = np.ceil(times * rate_hz) / rate_hz if rate_hz else times
    order = np.flatnonzero(kept)[np.argsort(times[kept], kind="stable")]
    breaks_s = clock(np.sort([stop for _, stop in cuts]))
    return Copy(Markers(times[order], codes[order]), origin[order], breaks_s)


def recording(markers, breaks_s=(), end_s=None):
    end_s = end_s or markers.times[-1] + 2
    return Recording(Path("eeg.vhdr"), [Source("markers", markers)], end_s, np.array(breaks_s))


def matched(log, seen, breaks_s=(), end_s=None):
    return match(log.times, log.codes, np.ones(len(log), int), recording(seen, breaks_s, end_s))


def score(found, log_origin, seen_origin):
    """Return the number of events with another event's marker, and the share of possible pairs found."""
    mine, theirs = log_origin[found.matched], seen_origin[found.markers[found.matched]]
    wrong = (mine != theirs) & (mine >= 0) & (theirs >= 0)
    possible = np.intersect1d(log_origin[log_origin >= 0], seen_origin)
    return int(wrong.sum()), ((mine == theirs) & (mine >= 0)).sum() / len(possible)
