"""The conditions of an EEG analysis: a marker's name, or some of the parts between its slashes, as in MNE."""

from collections.abc import Iterable, Mapping, Sequence

from cuelock.errors import BadInput

Pools = Mapping[str, Sequence[str]]
"""Further conditions, each of which pools the epochs of a list of conditions."""


def select_markers(condition: str, pools: Pools, markers: Iterable[str], attribute: str) -> list[str]:
    """Return those of a task's markers that belong to a condition. `attribute` is where it is declared."""
    wanted = [{*name.split("/")} for name in pools.get(condition, [condition])]
    selected = [name for name in markers if any(parts <= {*name.split("/")} for parts in wanted)]
    if not selected:
        raise BadInput(f"The condition {condition} selects no marker.", f"Correct the task's `{attribute}`.")
    return selected


def pool_markers(
    conditions: Iterable[str], pools: Pools, markers: Sequence[str], attribute: str
) -> dict[str, list[str]]:
    """Return the markers of each condition, and then each of those as its own condition."""
    pooled = {name: select_markers(name, pools, markers, attribute) for name in conditions}
    used = [marker for marker in markers if any(marker in own for own in pooled.values())]
    return {name: own for name, own in pooled.items() if name not in used} | {m: [m] for m in used}
