"""What the pattern of wrong codes says about the cable."""

from collections import Counter

import numpy as np

from cuelock.alignment.markers import RESPONSE, Ints, Markers, Source

_BITS = 1 << np.arange(8)


def with_responses(name: str, markers: Markers) -> list[Source]:
    """Add the reading in which BrainVision Recorder has given the high four bits to `R` markers."""
    high = markers.codes // RESPONSE == 1
    if not high.any():
        return [Source(name, markers)]
    parts = Markers(markers.times, np.where(high, (markers.codes - RESPONSE) << 4, markers.codes))
    parts = parts[markers.codes < 2 * RESPONSE]
    # The two halves come on the same sample, or on neighbouring ones at a high rate.
    starts = np.flatnonzero(np.diff(parts.times, prepend=-np.inf) > 0.0021)
    fault = (
        "The high four bits arrived as R markers, and were joined to the S markers again. "
        "In BrainVision Recorder's digital port settings, give all 8 bits the type Stimulus."
    )
    joined = Markers(parts.times[starts], np.bitwise_or.reduceat(parts.codes, starts))
    return [Source(name, markers), Source(f"{name}, S and R joined", joined, fault)]


def changing_bits(codes: Ints) -> int:
    """Return a mask of the lines that change. A few stray markers do not bring a line to life."""
    share = (codes[:, None] & _BITS > 0).mean(0)
    return int(_BITS[(share > 0.04) & (share < 0.96)].sum())


def count_unexplained_codes(sent: Ints, arrived: Ints) -> int:
    """Count the wrong codes that no wiring explains, for a cable turns a code into the same one each time."""
    counts = Counter(zip(sent.tolist(), arrived.tolist(), strict=True))
    usual = {code: became for (code, became), _ in reversed(counts.most_common())}
    return sum(n for (code, became), n in counts.items() if became not in (code, usual[code]))


def diagnose(sent: Ints, arrived: Ints) -> list[str]:
    """Name each faulty line, from the codes of the pairs."""
    faults, explained = [], 0
    for bit, value in enumerate(_BITS.tolist()):
        asked, high = sent & value > 0, arrived & value > 0
        for level, state in ((False, "dead: it stayed low"), (True, "stuck: it stayed high")):
            failed = int((high[asked != level] == level).sum())
            if failed >= 2 and (high != level).sum() <= 0.05 * failed:
                explained |= value
                faults.append(
                    f"Bit {bit} (value {value}, pin {bit + 2} of a parallel port) is {state} in {failed} "
                    "markers. Check the cable, and that the recorder has this bit switched on."
                )
    other = (sent ^ arrived) & ~explained != 0
    if other.any():
        swaps = Counter(zip(sent[other].tolist(), arrived[other].tolist(), strict=True))
        listed = ", ".join(f"{code} as {became} ({n}×)" for (code, became), n in swaps.most_common())
        faults.append(f"Codes arrived changed: {listed}. Check the cable for loose or crossed wires.")
    return faults
