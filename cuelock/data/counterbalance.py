"""Giving each new participant the least-filled cell."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from tasks.errors import BadInput

Kept = Mapping[str, Any]


class Cells:
    """How full each cell is. `kept` has each participant's levels so far; the `excluded` fill none."""

    def __init__(
        self, factors: Mapping[str, Sequence[str]], kept: Mapping[str, Kept], excluded: Collection[str]
    ) -> None:
        self._factors, self._kept = factors, kept
        self._filled = Counter(_cell(levels) for who, levels in kept.items() if who not in excluded)

    def assign(self, participant: str, by_hand: Mapping[str, str] | None = None) -> dict[str, Any]:
        """Return what is kept for the participant, with a level for each factor.

        A level is chosen among those who share the participant's levels so far, and then among everyone,
        so that the crossed cells fill evenly even when the tasks are run on different days.
        """
        kept = dict(self._kept.get(participant, {}))
        self._filled -= Counter([_cell(kept)])
        for name, level in (by_hand or {}).items():
            if level not in self._factors.get(name, ()):
                cells = ", ".join(f"{factor}={one}" for factor, all_ in self._factors.items() for one in all_)
                raise BadInput(f"This protocol has no cell {name}={level}. It has: {cells or 'none'}.")
            if kept.setdefault(name, level) != level:
                raise BadInput(f"{participant} has {name}={kept[name]} already, and keeps it. Drop --cell.")
        for name, levels in self._factors.items():
            if name not in kept:
                counts = [(self._count(kept | {name: one}), self._count({name: one})) for one in levels]
                kept[name] = levels[counts.index(min(counts))]
        self._filled[_cell(kept)] += 1
        return kept

    def _count(self, kept: Kept) -> int:
        return sum(count for cell, count in self._filled.items() if cell >= _cell(kept))


def levels_of(kept: Kept) -> dict[str, str]:
    """Return the counterbalancing cell alone, without the draws that are kept beside it."""
    return {name: value for name, value in kept.items() if isinstance(value, str)}


def _cell(kept: Kept) -> frozenset[tuple[str, str]]:
    return frozenset(levels_of(kept).items())
