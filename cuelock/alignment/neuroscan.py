"""Neuroscan .cnt files, whose headers do not say how wide a sample is, and often miscount them."""

import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mne
import numpy as np

from cuelock.alignment.markers import Floats, Ints
from cuelock.errors import BadInput

_HEADER_BYTES, _CHANNEL_BYTES = 900, 75
_CHANNEL_COUNT_AT, _SAMPLE_COUNT_AT, _EVENT_TABLE_AT, _BLOCK_BYTES_AT = 370, 864, 886, 894
# By the table's type, the bytes of an event. Type 3 places events by sample, and the others by byte.
_EVENT_BYTES = {1: 8, 2: 19, 3: 19}
# The upper half of an event's fourth byte has these values at a restart of saving and at a DC reset.
_DISCONTINUITIES = (0xE, 0xB)
# From this size on, MNE finds the event table by the header's sample count alone.
_LARGE_FILE_BYTES = 2e9
_EXCERPTS, _EXCERPT_SAMPLES = 8, 2000
# With 32 bits, few steps from sample to sample exceed 16 bits. Two 16-bit channels read as one mostly do.
_FEW_LARGE_STEPS, _MOST_STEPS = 0.2, 0.5
_CONVERTER_BITS = 24
_REMEDY = "Open it in the Neuroscan or Curry software, export it as EDF, and align that."


@dataclass(frozen=True)
class _Layout:
    """`block_bytes` is how much of one channel the header says is stored before the next channel."""

    channels: int
    stated_samples: int
    start: int
    data_bytes: int
    block_bytes: int
    events_by_sample: bool
    event_places: Ints
    event_flags: Ints

    def samples(self, width: int) -> int:
        return self.data_bytes // (width * self.channels)

    def event_samples(self, width: int) -> Ints:
        if self.events_by_sample:
            return self.event_places
        return (self.event_places - self.start) // (width * self.channels)


def read_neuroscan(path: Path) -> tuple[Any, int, Floats]:
    """Return the recording, the samples in each of its blocks, and its pauses."""
    layout = _layout(path)
    width = _sample_width(path, layout)
    last_event = layout.event_samples(width).max(initial=0)
    # Other data may lie between the samples and the events, so a count that could be right is trusted.
    counted = max(1, last_event) <= layout.stated_samples <= layout.samples(width)
    if path.stat().st_size >= _LARGE_FILE_BYTES and layout.stated_samples != layout.samples(width):
        raise BadInput(f"{path} is over 2 GB, and its header has a wrong number of samples.", _REMEDY)
    raw = mne.io.read_raw_cnt(
        path, data_format=f"int{8 * width}", recompute_n_samples=not counted, verbose="error"
    )
    block = _block_samples(path, layout, width)
    # MNE takes the header's block size on trust, and has no option for it.
    raw._raw_extras[0]["channel_offset"] = block
    pauses = layout.event_samples(width)[np.isin(layout.event_flags >> 4, _DISCONTINUITIES)]
    return raw, block, pauses[(pauses > 1) & (pauses < raw.n_times - 1)] / raw.info["sfreq"]


def _layout(path: Path) -> _Layout:
    with path.open("rb") as file:
        header = file.read(_HEADER_BYTES)
        (channels,) = struct.unpack_from("<H", header, _CHANNEL_COUNT_AT)
        (samples,) = struct.unpack_from("<i", header, _SAMPLE_COUNT_AT)
        (table_at,) = struct.unpack_from("<I", header, _EVENT_TABLE_AT)
        (block_bytes,) = struct.unpack_from("<i", header, _BLOCK_BYTES_AT)
        start = _HEADER_BYTES + _CHANNEL_BYTES * channels
        file.seek(table_at)
        kind, size, _ = struct.unpack("<BII", file.read(9).ljust(9, b"\0"))
        if not channels or table_at <= start or kind not in _EVENT_BYTES or size > path.stat().st_size:
            raise BadInput(
                f"{path} has no event table where its header says. It is incomplete, over 4 GB, or not a "
                "Neuroscan file.",
                f"Copy it again from the recording PC. If that does not help: {_REMEDY}",
            )
        table = file.read(size)
    events = [struct.unpack_from("<3xBI", table, at) for at in range(0, len(table) - 7, _EVENT_BYTES[kind])]
    flags, places = np.array(events, np.int64).reshape(-1, 2).T
    return _Layout(channels, samples, start, table_at - start, block_bytes, kind == 3, places, flags)


def _sample_width(path: Path, layout: _Layout) -> int:
    """Return 2 or 4 bytes. With the wrong one, MNE gives numbers without meaning, and no error."""
    for width in (2, 4):
        if layout.stated_samples * layout.channels * width == layout.data_bytes:
            return width
    between_samples = (layout.event_places - layout.start) % (4 * layout.channels)
    if between_samples.any() and not layout.events_by_sample:
        return 2
    values = _excerpts(path, layout, 4, 1)
    steps = np.abs(np.diff(values))
    if steps.any():
        large = np.mean(steps[steps > 0] >= 2**15)
        # A noisy 32-bit signal has large steps too, but then random lower bits and an unused top byte.
        random_low_bits = np.abs(np.diff(values.astype(np.int16).astype(np.int64))).mean() > 2**14
        if large < _FEW_LARGE_STEPS or (random_low_bits and np.abs(values).max() <= 2**_CONVERTER_BITS):
            return 4
        if large > _MOST_STEPS:
            return 2
    raise BadInput(
        f"{path} does not show whether its samples have 16 or 32 bits: its header has a wrong number of "
        "samples, and its signal is flat or fits both.",
        _REMEDY,
    )


def _block_samples(path: Path, layout: _Layout, width: int) -> int:
    """Some files state a block size, but store the channels sample by sample. The true order is smoother."""
    stated = layout.block_bytes // width
    if not 1 < stated <= layout.samples(width):
        return 1
    return min((stated, 1), key=lambda block: np.abs(np.diff(_excerpts(path, layout, width, block))).mean())


def _excerpts(path: Path, layout: _Layout, width: int, block: int) -> Ints:
    """Return parts from all over the file, as excerpt × channel × sample."""
    blocks = layout.samples(width) // block
    taken = min(blocks, max(1, _EXCERPT_SAMPLES // block))
    values = block * layout.channels
    parts = [
        np.fromfile(path, f"<i{width}", taken * values, offset=layout.start + first * values * width)
        for first in np.linspace(0, blocks - taken, _EXCERPTS).astype(np.int64).tolist()
    ]
    stored = np.array(parts, np.int64).reshape(_EXCERPTS, taken, layout.channels, block)
    return stored.transpose(0, 2, 1, 3).reshape(_EXCERPTS, layout.channels, -1)
