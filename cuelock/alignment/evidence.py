"""How sure a run is. Trials resemble each other, so the number of pairs says little by itself."""

import numpy as np

from cuelock.alignment.markers import Floats, Markers
from cuelock.alignment.runs import Run

CLASH_BITS = 4.0
# These many are enough to judge by, and keep the work in proportion to the length of the log.
_STEPS, _PEERS, _SAMPLE, _ANCHORS = 400, 256, 48, 5


def surprise_bits(run: Run, log: Markers, seen: Markers) -> Floats:
    """Return how unlikely each pair would be on a wrong line, given the pair before it.

    That is the share of the other markers with the earlier code that the later code follows as soon.
    A fixed duration is worth nothing; a reaction time, a jitter or a random outcome is worth a few bits.
    """
    whole, own = (seen, seen[run.markers]) if len(seen) > len(log) else (log, log[run.events])
    bits = np.zeros(len(run))
    steps = np.unique(np.linspace(0, len(run) - 2, min(_STEPS, len(run) - 1)).round().astype(int))
    for code in np.unique(own.codes[steps]):
        these = steps[own.codes[steps] == code]
        peers_s = whole.times[whole.codes == code]
        peers_s = peers_s[:: len(peers_s) // _PEERS + 1]
        others = peers_s != own.times[these, None]
        waits_s = own.times[these + 1] - own.times[these]
        alike = whole.find(peers_s + waits_s[:, None], own.codes[these + 1, None]) >= 0
        bits[these + 1] = -np.log2(((alike & others).sum(1) + 0.5) / (others.sum(1) + 1))
    return bits * max(1.0, (len(run) - 1) / _STEPS)


def rival_share(pattern: Markers, bits: Floats, whole: Markers) -> float:
    """Return how much of a pattern's evidence is found again at the best other place in `whole`."""
    weights = np.cumsum(bits + 0.05)
    picks = np.searchsorted(weights, (np.arange(_SAMPLE) + 0.5) / _SAMPLE * weights[-1])
    # The two ends are all that tells a complete periodic run from itself one trial later.
    picks = np.append(picks, [0, len(pattern) - 1])
    sample, earlier = pattern[picks], pattern[(picks - 1).clip(0)]
    timing_only = (pattern.codes == pattern.codes[0]).all()
    best = 0.0
    for anchor in np.unique(np.linspace(0, len(pattern) - 1, _ANCHORS).astype(int)):
        shifts_s = whole.times[whole.codes == pattern.codes[anchor]] - pattern.times[anchor]
        # A doubled marker is no other place.
        shifts_s = shifts_s[np.abs(shifts_s) > 0.05]
        again = whole.find(sample.times + shifts_s[:, None], sample.codes) >= 0
        if timing_only:
            # Without codes, any marker can stand in for any other, so it is the intervals that must recur.
            again &= whole.find(earlier.times + shifts_s[:, None], earlier.codes) >= 0
        best = max(best, again.mean(1).max(initial=0) ** (0.5 if timing_only else 1))
    return best
