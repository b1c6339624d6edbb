"""The text of a marker that is no code: whether it marks a pause, and what of it may be shared."""

import re

from cuelock.alignment.markers import code_of

REMOVED = "X"
# BrainVision's, EEGLAB's and MNE's words for a place where the signal is not continuous.
_PAUSE = "new segment|boundary|edge boundary|bad boundary|bad_acq_skip|bad_disconnection"
# MNE leaves out of its epochs whatever starts with "bad", so that much is kept.
_MEANINGFUL_START = re.compile(f"{_PAUSE}|bad", re.IGNORECASE)
_WRITTEN_BY_A_RECORDER = re.compile(
    r"((stimulus|response|optic|event)/)?[SRO]?\s*[0-9]{1,9}|key(pad|board) response [0-9]+"
    r"|sync o(n|ff)|impedance( check)?|",
    re.IGNORECASE,
)


def is_pause(text: str) -> bool:
    return bool(re.match(_PAUSE, text, re.IGNORECASE))


def without_identity(text: str) -> str:
    """Keep codes and the recorders' own words. Anything else may have been typed, and may hold a name.

    The result is never longer than the text.
    """
    if _WRITTEN_BY_A_RECORDER.fullmatch(text.strip()):
        return text
    if code_of(text):
        return text.rpartition("/")[2]
    start = _MEANINGFUL_START.match(text)
    return start[0] if start else REMOVED
