"""What MNE does not do for BrainVision files: following a renamed set, and removing identity.

The text is handled as bytes, so it keeps whichever encoding it has.
"""

import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from cuelock.alignment.marker_texts import REMOVED, without_identity
from cuelock.alignment.markers import code_of

# By section, the settings that a reader needs. Other sections and settings are free for any text.
_SETTINGS = {
    b"[common infos]": rb"Codepage|Data(File|Format|Orientation|Type|Points)|MarkerFile|NumberOfChannels"
    rb"|SamplingInterval|Averaged(Segments)?|Segment(DataPoints|ationType)",
    b"[binary infos]": rb"BinaryFormat|UseBigEndianOrder|(Channel|Data)Offset|SegmentHeaderSize|TrailerSize",
    b"[ascii infos]": rb"DecimalSymbol|SkipLines|SkipColumns",
    b"[channel infos]": rb"Ch\d+",
    b"[coordinates]": rb"Ch\d+",
    b"[marker infos]": rb"Mk\d+",
}
_COMMENT = b"[comment]"
# Recorder describes the amplifier, the filters and the impedances in the comment, with these lines.
_AMPLIFIER_SETUP = re.compile(
    rb"A m p l i f i e r +S e t u p|S o f t w a r e +F i l t e r s|[=-]*|Channels|Disabled"
    rb"|(Number of channels|Sampling (Rate|Interval) \[\S+\]): [\d.]+"
    rb"|(Reference Phys\. Chn\.|(Good|Bad) Level \[kOhms?\]) *= *\d+|Reference Channel Name *= *\S+"
    rb"|Impedance \[\w+\] at [\d:]+ :|[\w/]+ Electrodes? Selected Impedance Measurement Range: [\d -]+k?Ohm"
)
_TABLE_HEADING = re.compile(rb"#\s+(Name|Low Cutoff)")
_IMPEDANCE = re.compile(rb"(.+?)[+-]?:\s+([\d.]+|\?+|Out of Range!|Disconnected!)")
_MARKER_TYPES = "stimulus|response|optic|event|comment|new segment|syncstatus|time 0|dc correction"


def linked_file(header: Path, setting: str) -> tuple[Path, bool]:
    """Return the header's DataFile or MarkerFile, and whether it was renamed together with the header."""
    content = header.read_bytes()
    text = content.decode("utf-8" if b"codepage=utf-8" in content.lower() else "cp1252", errors="replace")
    found = re.search(rf"^{setting} *=(.+)", text, re.MULTILINE | re.IGNORECASE)
    stated = found[1].strip() if found else header.with_suffix(".vmrk").name
    same_name = header.with_suffix(PureWindowsPath(stated).suffix)
    if same_name.exists():
        return same_name, same_name.name != stated
    return header.parent / stated, False


def manufacturer(header: Path) -> str | None:
    """Many programs export this format, so only the recorder's own header tells the amplifier's maker."""
    by_recorder = re.search(rb"Vision Recorder|A m p l i f i e r", header.read_bytes())
    return "Brain Products" if by_recorder else None


def cleaned(path: Path, stem: str) -> Iterator[bytes]:
    """Yield a header or marker file without comments or typed text, for a set of files named `stem`."""
    first, *lines = path.read_bytes().splitlines()
    yield first + b"\r\n"
    section, electrodes = b"", {b"Ref", b"Gnd"}
    for number, line in enumerate(lines):
        setting, _, value = line.strip().partition(b"=")
        if setting.startswith(b"["):
            section = setting.lower()
            if section in _SETTINGS or section == _COMMENT:
                yield b"\r\n" + setting + b"\r\n"
            if section == _COMMENT:
                yield from (kept + b"\r\n" for kept in _amplifier_setup(lines[number + 1 :], electrodes))
                return
        elif section in _SETTINGS and re.fullmatch(_SETTINGS[section], setting.strip(), re.IGNORECASE):
            if section == b"[channel infos]":
                electrodes.add(value.split(b",")[0])
            yield setting + b"=" + _value(setting.strip().lower(), value, stem) + b"\r\n"


def _value(setting: bytes, value: bytes, stem: str) -> bytes:
    if setting == b"datafile":
        return f"{stem}.eeg".encode()
    if setting == b"markerfile":
        return f"{stem}.vmrk".encode()
    if not setting.startswith(b"mk"):
        return value
    kind, text, *numbers = value.decode("latin-1").split(",")
    # A number in a comment was typed, and is no code.
    text = REMOVED if kind.lower() == "comment" and code_of(text) else without_identity(text)
    if not re.fullmatch(_MARKER_TYPES, kind.lower()):
        kind = "Bad Interval" if kind.lower().startswith("bad") else "Event"
    return ",".join([kind, text, *numbers]).encode("latin-1")


def _amplifier_setup(comment: list[bytes], electrodes: set[bytes]) -> Iterator[bytes]:
    next_row = 0
    for line in comment:
        text = line.strip()
        impedance = _IMPEDANCE.fullmatch(text)
        if _TABLE_HEADING.match(text):
            next_row = 1
            yield line
        elif next_row and text.split()[:1] == [b"%d" % next_row]:
            next_row += 1
            yield line
        else:
            next_row = 0
            if _AMPLIFIER_SETUP.fullmatch(text) or (impedance and impedance[1] in electrodes):
                yield line
