"""Assigning each new participant to the smallest counterbalancing group."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from cuelock.errors import BadInput

Kept = Mapping[str, Any]


class Counterbalancer:
    """The size of each group. `kept` has each participant's levels so far. The `excluded` do not count.

    `peers` have done the same protocol. They count first, since otherwise a lab that alternates two
    protocols would always pair each with one level.
    """

    def __init__(
        self,
        factors: Mapping[str, Sequence[str]],
        kept: Mapping[str, Kept],
        excluded: Collection[str] = (),
        peers: Collection[str] = (),
    ) -> None:
        self._factors, self._kept = factors, kept
        groups = {who: _group(levels) for who, levels in kept.items() if who not in excluded}
        self._tallies = (Counter(groups[who] for who in groups if who in peers), Counter(groups.values()))

    def assign(self, participant: str, by_hand: Mapping[str, str] | None = None) -> dict[str, Any]:
        """Return what is kept for the participant, with a level for each factor.

        A level is chosen among those who share the participant's levels so far, and then among all, so
        that the crossed groups fill evenly even when the tasks are run on different days.
        """
        kept = dict(self._kept.get(participant, {}))
        for name, level in (by_hand or {}).items():
            if level not in self._factors.get(name, ()):
                known = ", ".join(f"{key}={one}" for key, all_ in self._factors.items() for one in all_)
                raise BadInput(f"There is no group {name}={level}.", f"This protocol has: {known or 'none'}.")
            if kept.setdefault(name, level) != level:
                remedy = "Leave the counterbalancing automatic."
                raise BadInput(f"{participant} has {name}={kept[name]} already, and keeps it.", remedy)
        for name, levels in self._factors.items():
            if name not in kept:
                counts = [self._counts(kept, {name: level}) for level in levels]
                kept[name] = levels[counts.index(min(counts))]
        for tally in self._tallies:
            tally[_group(kept)] += 1
        return kept

    def _counts(self, kept: Kept, level: Kept) -> list[int]:
        return [
            sum(count for group, count in tally.items() if group >= wanted)
            for tally in self._tallies
            for wanted in (_group({**kept, **level}), _group(level))
        ]


def levels_of(kept: Kept) -> dict[str, str]:
    """Return the counterbalancing levels, without the random draws that are kept with them."""
    return {name: value for name, value in kept.items() if isinstance(value, str)}


def _group(kept: Kept) -> frozenset[tuple[str, str]]:
    return frozenset(levels_of(kept).items())
