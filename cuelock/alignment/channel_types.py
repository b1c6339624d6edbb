"""Which channels are EEG, and what the others are, in the types of BIDS."""

import re

# LSL streams and MNE use these words, beside the names of the BIDS types themselves.
_STATED = {
    "STIM": "TRIG",
    "TRIGGER": "TRIG",
    "MARKER": "TRIG",
    "MARKERS": "TRIG",
    "EKG": "ECG",
    "EDA": "GSR",
    "RESPIRATION": "RESP",
    "TEMPERATURE": "TEMP",
    "REF": "EEG",
    "EXG": "EEG",
    "": "EEG",
}
TRIGGER_NAME = r"trig|status|^sti(m|\b|\d)|marker"
# The first that fits counts. BioSemi's EXG inputs may be anywhere on the body, or unused.
_USUAL_NAMES = {
    "HEOG": r"h[-_ ]?eog|eog[-_ ]?h|^heo[lr]?$",
    "VEOG": r"v[-_ ]?eog|eog[-_ ]?v|^veo[ul]?$",
    "EOG": r"eog|^[ils]o[12]$",
    "ECG": r"e[ck]g",
    "EMG": r"emg",
    "GSR": r"gsr|^eda(?![a-z])",
    "RESP": r"^resp(?!onse)",
    "TEMP": r"^temp(erature)?(?![a-z])",
    "TRIG": TRIGGER_NAME,
    "MISC": r"photo|diode|audio|pulse|ppg|s[ap]o2|counter|battery|^(acc|gyro|aux|erg|plet|bip|exg|[xyz]_dir)",
    "EEG": r"",
}
ELECTRODES = ("EEG", "EOG", "HEOG", "VEOG", "ECG", "EMG")


def channel_type(name: str, stated: str, *, other_unit: bool = False) -> str:
    """Go by the file, unless it says only EEG or MISC: recorders say that of any channel.

    `other_unit` is True if the file gives a unit that is no voltage.
    """
    stated = _STATED.get(stated.upper(), stated.upper())
    if stated in _USUAL_NAMES and stated not in ("EEG", "MISC"):
        return stated
    named = next(kind for kind, usual in _USUAL_NAMES.items() if re.search(usual, name, re.IGNORECASE))
    if named == "EEG" and (stated != "EEG" or other_unit):
        return "MISC"
    return named
