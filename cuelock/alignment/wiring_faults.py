"""Wiring faults: finding them from the codes that arrived wrong."""

from collections import Counter

import numpy as np

from cuelock.alignment.markers import RESPONSE, Ints, Markers, Source

_BITS = 1 << np.arange(8)
_SAME_CODE_S = 0.0021  # The two halves of a code come on one sample, or one sample apart from 500 Hz up.
# Extra markers may have any code, so a bit counts as changing, or as working, only above these shares.
_CHANGING_SHARE, _WORKING_SHARE = 0.04, 0.05


def with_joined_bits(name: str, markers: Markers) -> list[Source]:
    """Return the markers as they are, and with `R` markers read as the high four bits of the codes."""
    high = markers.codes // RESPONSE == 1
    if not high.any():
        return [Source(name, markers)]
    parts = Markers(markers.times, np.where(high, (markers.codes - RESPONSE) << 4, markers.codes))
    parts = parts[markers.codes < 2 * RESPONSE]
    starts = np.flatnonzero(np.diff(parts.times, prepend=-np.inf) > _SAME_CODE_S)
    fault = (
        "The high four bits arrived as R markers, and were joined to the S markers again. "
        "In BrainVision Recorder's digital port settings, give all 8 bits the type Stimulus."
    )
    joined = Markers(parts.times[starts], np.bitwise_or.reduceat(parts.codes, starts))
    return [Source(name, markers), Source(f"{name}, S and R joined", joined, (fault,))]


def changing_bits(codes: Ints) -> int:
    """Return a mask of the bits that change from marker to marker."""
    share = (codes[:, None] & _BITS > 0).mean(0)
    return int(_BITS[(share > _CHANGING_SHARE) & (share < 1 - _CHANGING_SHARE)].sum())


def count_unexplained_codes(sent: Ints, arrived: Ints) -> int:
    """Count the wrong codes that no wiring fault explains. A fault changes a code the same way each time."""
    counts = Counter(zip(sent.tolist(), arrived.tolist(), strict=True))
    usual = {code: became for (code, became), _ in reversed(counts.most_common())}
    return sum(n for (code, became), n in counts.items() if became not in (code, usual[code]))


def diagnose(sent: Ints, arrived: Ints) -> list[str]:
    """Name each faulty bit, from the codes of the pairs."""
    faults, explained = [], 0
    for bit, value in enumerate(_BITS.tolist()):
        asked, high = sent & value > 0, arrived & value > 0
        for level, state in ((False, "dead: it stayed low"), (True, "stuck: it stayed high")):
            failed = int((high[asked != level] == level).sum())
            if failed >= 2 and (high != level).sum() <= _WORKING_SHARE * failed:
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
