"""Which of the settings that are given for several runs apply to one of them."""

from collections.abc import Collection, Mapping
from typing import Any

from tasks.settings import nearest_name


def applicable(
    values: Mapping[str, Any], own: Collection[str], known: Collection[str], prefix: str = ""
) -> dict[str, Any]:
    """Leave out what is meant for other runs. `own` are this run's dotted names, and `known` all runs'.

    A name that no run has stays with the runs that have a similar one, whose validation then suggests that.
    """
    kept = {}
    beside = [name.removeprefix(prefix) for name in known if name.startswith(prefix)]
    for key, value in values.items():
        name = prefix + key
        if isinstance(value, dict) and any(other.startswith(f"{name}.") for other in own):
            kept[key] = applicable(value, own, known, f"{name}.")
        elif name in own:
            kept[key] = value
        elif name not in known:
            meant = nearest_name(key, [other for other in beside if "." not in other])
            if meant is None or prefix + meant in own:
                kept[key] = value
    return kept
