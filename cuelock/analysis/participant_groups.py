"""Comparing the groups of participants that a column of participants.tsv names, such as patients."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from itertools import combinations

import pandas as pd

from cuelock.analysis import stats
from cuelock.analysis.sessions import Scores
from cuelock.data.files import MISSING_WORDS, parse_number
from cuelock.data.folder import DataFolder
from cuelock.data.names import natural_order
from cuelock.data.participants import plain_name
from cuelock.data.tables import Row
from cuelock.errors import BadInput

# A column with more values than this is a measurement, such as age.
MOST_GROUPS = 6
# "none" may well name a group, as in a column of treatments.
_NO_GROUP = MISSING_WORDS - {"none"} | {"-", "?"}


def read_groups(folder: DataFolder, column: str, people: Collection[str]) -> tuple[dict[str, str], list[str]]:
    """Return the group of each of `people` who has one, and notes."""
    table = folder.participants()
    found = [name for name in table.columns if name == column] or [
        name for name in table.columns if plain_name(name) == plain_name(column)
    ]
    if not found:
        raise BadInput(
            f"{table.path} has no column {column}. Its columns are: {', '.join(table.columns)}.",
            "Add the column, or correct `column` under [groups] in the analysis settings.",
        )
    cells = {who: " ".join((table.rows.get(who, {}).get(found[0]) or "").split()) for who in sorted(people)}
    groups = {who: cell for who, cell in cells.items() if cell.lower() not in _NO_GROUP}
    spellings: dict[str, str] = {}
    for who, name in groups.items():
        if (other := spellings.setdefault(_plain_group(name), name)) != name:
            raise BadInput(
                f"{table.path}: {column} is {name!r} for {who}, and {other!r} for others.",
                "Spell it one way.",
            )
    if len(spellings) > MOST_GROUPS:
        raise BadInput(
            f"{table.path}: {column} has {len(spellings)} different values.",
            f"Name a column with up to {MOST_GROUPS} groups.",
        )
    notes = []
    if without := [who for who in cells if who not in groups]:
        notes.append(
            f"participants.tsv gives no {column} for {', '.join(without)}, so they are in no comparison of "
            "groups."
        )
    if len(spellings) < 2:
        notes.append(f"The column {column} does not name two groups yet, so no groups are compared.")
    return groups, notes


def _plain_group(name: str) -> str:
    """Return what two spellings of one group have in common. A sign counts, as in APOE+ and APOE-."""
    number = parse_number(name)
    plain = re.sub(r"[\s_.,;]|(?<=\w)-(?=\w)", "", unicodedata.normalize("NFKC", name).casefold())
    return plain if number is None else str(number)


def group_names(groups: Mapping[str, str]) -> list[str]:
    return sorted({*groups.values()}, key=natural_order)


def group_rows(scores: Scores, groups: Mapping[str, str]) -> Iterator[Row]:
    """Yield a row for each pair of groups and each score. The difference is the second minus the first."""
    member = pd.Series(groups, dtype=object)
    for first, second in combinations(group_names(groups), 2):
        for score in scores.values():
            values = pd.Series(score.values, dtype=float).dropna()
            x, y = (values[member.reindex(values.index) == name] for name in (first, second))
            if len(x) and len(y):
                names = {
                    "first_group": first,
                    "second_group": second,
                    "measure": score.name,
                    "meaning": score.meaning,
                }
                yield names | stats.welch_test(x, y)
