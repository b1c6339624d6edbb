"""What MNE does not do for EDF and BDF files: finding their pauses, and removing identity."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cuelock.alignment.marker_texts import without_identity
from cuelock.alignment.markers import Floats, Markers, code_of

# The header has this many bytes, and as many again for each signal.
_HEADER_BYTES = 256
_PATIENT, _RECORDING, _VARIANT = slice(8, 88), slice(88, 168), slice(192, 197)
_RECORD_DURATION, _SIGNAL_COUNT = slice(244, 252), slice(252, 256)
_LABEL_BYTES, _BYTES_BEFORE_SAMPLE_COUNTS, _NUMBER_BYTES = 16, 216, 8
# An annotation is an onset, perhaps a duration, and texts that each end with byte 20.
_ANNOTATION = re.compile(rb"([+-][0-9.]+)(?:\x15[0-9.]*)?\x14([^\x00]*)")
_TEXT = re.compile(rb"(?<=\x14)[^\x14\x00]+")
_START_DATE = re.compile(rb"Startdate (\d\d-[A-Za-z]{3}-\d{4})")
# BioSemi raises this bit of Status each time that saving starts.
_NEW_EPOCH = 1 << 16


@dataclass(frozen=True)
class _Layout:
    """`annotations` are the parts of each data record that hold text."""

    header: bytes
    record_bytes: int
    annotations: list[slice]


def _layout(path: Path) -> _Layout:
    with path.open("rb") as file:
        header = file.read(_HEADER_BYTES)
        count = int(header[_SIGNAL_COUNT].strip(b" \0"))
        signals = file.read(_HEADER_BYTES * count)
    sample_bytes = 3 if header.startswith(b"\xff") else 2
    annotations, start = [], 0
    for n in range(count):
        at = count * _BYTES_BEFORE_SAMPLE_COUNTS + n * _NUMBER_BYTES
        stop = start + sample_bytes * int(signals[at : at + _NUMBER_BYTES].strip(b" \0"))
        if signals[n * _LABEL_BYTES :].startswith((b"EDF Annotations", b"BDF Annotations")):
            annotations.append(slice(start, stop))
        start = stop
    return _Layout(header + signals, start, annotations)


def _records(path: Path, layout: _Layout) -> Iterator[bytearray]:
    with path.open("rb") as file:
        file.seek(len(layout.header))
        while record := file.read(layout.record_bytes):
            yield bytearray(record)


def cleaned(path: Path, _stem: str) -> Iterator[bytes]:
    """Yield the file with X, the format's word for unknown, for the patient, the staff and typed text."""
    layout = _layout(path)
    header = bytearray(layout.header)
    date = _START_DATE.match(header[_RECORDING])
    header[_PATIENT] = b"X X X X".ljust(80)
    header[_RECORDING] = (b"Startdate %b X X X" % (date[1].upper() if date else b"X")).ljust(80)
    yield bytes(header)
    for record in _records(path, layout):
        for part in layout.annotations:
            old = bytes(record[part])
            new = _TEXT.sub(lambda text: without_identity(text[0].decode("latin-1")).encode("latin-1"), old)
            record[part] = new.ljust(len(old), b"\0")
        yield bytes(record)


def biosemi_pauses_s(status: Floats, rate_hz: float) -> Floats:
    new_epoch = status.astype(np.int64) & _NEW_EPOCH > 0
    return np.asarray((np.flatnonzero(new_epoch[1:] & ~new_epoch[:-1]) + 1) / rate_hz)


def is_discontinuous(path: Path) -> bool:
    return _layout(path).header[_VARIANT] in (b"EDF+D", b"BDF+D")


def markers_and_pauses(path: Path, rate_hz: float) -> tuple[Markers, Floats]:
    """Read a discontinuous file, whose annotations count the pauses as time although no samples do."""
    layout = _layout(path)
    record_s, record_starts, onsets, codes = float(layout.header[_RECORD_DURATION]), [], [], []
    for record in _records(path, layout):
        annotations = [found for part in layout.annotations for found in _ANNOTATION.findall(record[part])]
        # A record's first annotation gives the time at which it starts.
        record_starts += [float(onset) for onset, _ in annotations[:1]]
        for onset, texts in annotations:
            for text in texts.decode("latin-1").split("\x14"):
                onsets.append(float(onset))
                codes.append(code_of(text))
    starts_s, onsets_s = np.array(record_starts), np.array(onsets)
    numbers = (np.searchsorted(starts_s, onsets_s, side="right") - 1).clip(0)
    within_s, longest_s = onsets_s - starts_s[numbers], record_s + 0.5 / rate_hz
    times_s = np.where(within_s < longest_s, numbers * record_s + within_s, np.nan)
    return Markers.of(times_s, codes), np.asarray(
        (np.flatnonzero(np.diff(starts_s) > longest_s) + 1) * record_s, float
    )
