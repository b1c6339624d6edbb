"""A recording's signal, read a block at a time so that a long one needs little memory."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

MICROVOLTS = "µV"
# 16 MB of samples. MNE's readers hold up to four copies of what they are asked for.
_BLOCK_VALUES = 2**21


@dataclass(frozen=True)
class Channel:
    """`type` is a BIDS type. A value that is read, times `scale`, is in `unit`."""

    name: str
    type: str
    unit: str = MICROVOLTS
    scale: float = 1e6


@dataclass(frozen=True, eq=False)
class Signal:
    """`read(start, stop)` gives those samples, a row per channel. `raw` is MNE's view, if it read the file.

    `path` is the file to open it by, and `marker_file` the one with a BrainVision recording's markers.
    """

    path: Path
    rate_hz: float
    length: int
    channels: list[Channel]
    read: Callable[[int, int], NDArray[np.float64]]
    manufacturer: str | None = None
    raw: Any = None
    marker_file: Path | None = None
    annotation_onsets_s: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(channel.name for channel in self.channels)

    def blocks(self) -> Iterator[NDArray[np.float64]]:
        step = max(1, _BLOCK_VALUES // len(self.channels))
        for start in range(0, self.length, step):
            yield self.read(start, min(start + step, self.length))

    def channel(self, name: str) -> NDArray[np.float64]:
        row = self.names.index(name)
        return np.concatenate([block[row].copy() for block in self.blocks()])

    def excerpts(self) -> NDArray[np.float64]:
        """Return the first, middle and last second."""
        second = round(self.rate_hz)
        starts = (0, self.length // 2, max(0, self.length - second))
        return np.hstack([self.read(start, min(start + second, self.length)) for start in starts])

    def fingerprint(self) -> str:
        """Tell recordings apart by what they hold. Data folders store this, so it must never change."""
        parts = (np.int64(self.length), self.excerpts(), self.annotation_onsets_s)
        return hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()
