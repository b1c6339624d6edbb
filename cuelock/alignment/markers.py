"""Markers, each a time and a code, and the recording that holds them."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cuelock.alignment.signals import Signal

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

# How far a marker may be from its predicted time during the search: about a frame at 60 Hz.
SEARCH_S = 0.015
# BrainVision's response and optic markers get the numbers that MNE gives them.
RESPONSE = 1000
_KINDS = {"": 0, "S": 0, "R": RESPONSE, "O": 2000}
_CODE = re.compile(r"(?!comment/)(?:[^/]*/)?([SRO]?)\s*([0-9]{1,9})(?:[.,]0*)?", re.IGNORECASE)


def code_of(text: str) -> int:
    """Read `7`, `7.0`, `S  7` or `Stimulus/S  7` as 7. Other text gives 0, the code of idle lines."""
    found = _CODE.fullmatch(text.strip())
    return _KINDS[found[1].upper()] + int(found[2]) if found else 0


@dataclass(frozen=True, eq=False)
class Markers:
    """Times in seconds, in rising order, each with a code."""

    times: Floats
    codes: Ints

    @classmethod
    def of(cls, times: Iterable[float], codes: Iterable[int]) -> "Markers":
        """Sort by time, and leave out what has no code or no time."""
        every = cls(np.fromiter(times, float), np.fromiter(codes, np.int64))
        coded = every[(every.codes > 0) & ~np.isnan(every.times)]
        return coded[np.argsort(coded.times, kind="stable")]

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, which: slice | Ints | Flags) -> "Markers":
        return Markers(self.times[which], self.codes[which])

    def masked(self, mask: int) -> "Markers":
        return Markers(self.times, self.codes & mask)

    def find(self, times: Floats, codes: Ints, within_s: float | Floats = SEARCH_S) -> Ints:
        """Return the index of the nearest marker with each code, or -1 if none is that near (under 2 s)."""
        if not len(self):
            return np.full(times.shape, -1)
        kinds, keys, order = self._index
        rank = np.searchsorted(kinds, codes).clip(max=len(kinds) - 1)
        wanted = self._key(times, rank)
        after = np.searchsorted(keys, wanted).clip(1, len(keys) - 1)
        nearest = after - (wanted - keys[after - 1] < keys[after] - wanted)
        found = (np.abs(keys[nearest] - wanted) <= within_s) & (kinds[rank] == codes)
        return np.where(found, order[nearest], -1)

    def _key(self, times: Floats, rank: Ints) -> Floats:
        """Give each code its own range of numbers, 2 s or more apart, so that one binary search finds all."""
        span_s = self.times[-1] - self.times[0]
        return np.asarray(rank * (span_s + 6) + (times - self.times[0]).clip(-2, span_s + 2))

    @cached_property
    def _index(self) -> tuple[Ints, Floats, Ints]:
        kinds, rank = np.unique(self.codes, return_inverse=True)
        order = np.argsort(rank, kind="stable")
        return kinds, np.append(self._key(self.times, rank)[order], np.inf), np.append(order, -1)


@dataclass(frozen=True)
class MarkerStream:
    """An LSL marker stream in an XDF file. `first_s` is the time of its first marker."""

    number: int
    name: str
    source_id: str
    host: str
    first_s: float

    def __str__(self) -> str:
        origin = f"from the PC {self.host or '(unknown)'}, source ID {self.source_id or '(none)'}"
        return f"{self.number}: {self.name}, {origin}, first marker at {self.first_s:.3f} s"


@dataclass(frozen=True)
class Source:
    """One way to read a recording's markers. `faults` are reported if this one fits the log best."""

    name: str
    markers: Markers
    faults: tuple[str, ...] = ()
    streams: tuple[MarkerStream, ...] = ()


@dataclass(frozen=True, eq=False)
class Recording:
    """Times count from the first sample. `breaks_s` are the places where it says that it was paused.

    `signal` opens the samples, and is None for a file that holds only markers. `notes` are lines to print.
    """

    path: Path
    sources: list[Source]
    end_s: float
    breaks_s: Floats = field(default_factory=lambda: np.empty(0))
    start_s: float = 0.0
    channels: tuple[str, ...] = ()
    signal: Callable[[], Signal] | None = None
    notes: tuple[str, ...] = ()


def level_changes(levels: Floats, rate_hz: float, name: str) -> list[Source]:
    """Read a trigger channel twice: its low 8 bits, since unused inputs may be high, and its low 16."""
    sources: list[Source] = []
    whole = np.nan_to_num(levels).round().astype(np.int64)
    for bits in (8, 16):
        codes = whole & (2**bits - 1)
        changes = np.flatnonzero(np.diff(codes)) + 1
        markers = Markers.of(changes / rate_hz, codes[changes])
        if not sources or not np.array_equal(markers.codes, sources[0].markers.codes):
            sources.append(Source(f"channel {name}, {bits} bits", markers))
    return sources
