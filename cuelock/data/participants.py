"""Participant IDs, and participants.tsv, which the lab may edit too."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from cuelock.data.files import MISSING, MISSING_WORDS, read_json, read_table, table_text, write_whole
from cuelock.errors import BadInput

ID, EXCLUDED = "participant_id", "exclusion_reason"
LONGEST_ID = 40
SEXES, HANDS = ("female", "male", "other"), ("right", "left", "ambidextrous")
_DESCRIPTIONS = {
    "age": {"Description": "Age at the first run", "Units": "year"},
    "sex": {"Description": "As the participant gave it"},
    "handedness": {"Description": "As the participant gave it"},
    EXCLUDED: {"Description": "Why the participant is excluded. The record of it is beside their journals"},
}
# So version 0.1.0 described the column, when that was the only record of an exclusion.
_ONLY_RECORD = {"Description": "Why the participant is left out of the analysis; n/a if they are not"}
# What people type to say that someone is not excluded.
_NO_REASON = rf"(?i)\W*({'|'.join(MISSING_WORDS)}|n\Wa|nil|no|0|false|included|not excluded)\W*"


def is_reason(text: str | None) -> bool:
    return not re.fullmatch(_NO_REASON, text or "")


def clean_id(text: str) -> str:
    """Return an ID as text, without spaces around it or `sub-` before it."""
    return _clean_label(text, "sub", "a participant's ID", "007 or P12")


def clean_session(text: str) -> str:
    """Return a session's label, without spaces around it or `ses-` before it."""
    return _clean_label(text, "ses", "a session's label", "2 or placebo")


def _clean_label(text: str, prefix: str, what: str, examples: str) -> str:
    label = re.sub(f"^{prefix}-", "", text.strip(), flags=re.IGNORECASE)
    if not re.fullmatch(f"[A-Za-z0-9]{{1,{LONGEST_ID}}}", label):
        raise BadInput(
            f"{text[:60]!r} cannot be {what}.",
            f"Use up to {LONGEST_ID} letters (A to Z) and digits, like {examples}.",
        )
    return label


def look_alike(participant: str) -> str:
    """Return what IDs have in common that differ only in case or in zeros before a number."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", participant.lower())


def other_spelling(label: str, known: Iterable[str]) -> str | None:
    """Return the known label that a new one is too similar to, if there is one."""
    similar = [other for other in known if look_alike(other) == look_alike(label)]
    return similar[0] if similar and label not in similar else None


def refuse_similar_id(participant: str, known: Iterable[str]) -> None:
    if other := other_spelling(participant, known):
        raise BadInput(
            f"{participant} is too similar to {other}, who is in this data folder already.",
            f"Write {other} for the same person, or choose another ID.",
        )


def plain_name(column: str) -> str:
    """Return what stays of a column's name, however a person retypes it."""
    return re.sub(r"[\W_]", "", column.lower())


class Participants:
    """The table as it is on disk. Its other rows and columns are kept as they are.

    `known` are the IDs that have journals: a spreadsheet's 2 is read as 02. `factors` describes the
    counterbalancing columns.
    """

    def __init__(self, root: Path, known: Collection[str], factors: Mapping[str, str]) -> None:
        self._descriptions = {name: {"Description": text} for name, text in factors.items()} | _DESCRIPTIONS
        self.path, self._sidecar = root / "participants.tsv", root / "participants.json"
        self.columns = [ID]
        self.rows: dict[str, dict[str, str | None]] = {}
        if self.path.exists():
            self._read(known)
        if EXCLUDED not in self.columns and (self._described() or {}).get(EXCLUDED) == _ONLY_RECORD:
            raise BadInput(
                f"{self.path} had a column {EXCLUDED}, which is gone, so excluded people would be analysed.",
                "Give the column that name again. If nobody is excluded, add it as an empty column.",
            )

    def _read(self, known: Collection[str]) -> None:
        names, lines = read_table(self.path)
        # Recognise our columns, however a person has retyped their names.
        ours = {plain_name(name): name for name in (ID, *self._descriptions)}
        ours |= dict.fromkeys(("exclusion", "exclusionreasons", "reasonforexclusion"), EXCLUDED)
        names = [ours.get(plain_name(name), name) for name in names]
        if ID not in names or "" in names or len(set(names)) < len(names):
            raise BadInput(f"{self.path} has a faulty first row.", f"Name each column once, and one {ID}.")
        self.columns += [name for name in names if name != ID]
        spellings, typed = {look_alike(who): who for who in known}, set()
        for line, cells in lines:
            row = {name: c for name, c in zip(names, cells, strict=True) if c.lower() not in ("", MISSING)}
            try:
                who = clean_id(row.get(ID, ""))
            except BadInput as error:
                remedy = f"{error.remedy} Delete a row that is no participant's, such as a total."
                raise BadInput(f"{self.path}, line {line}: {error.cause}", remedy) from None
            if who in typed:
                raise BadInput(f"{self.path}, line {line}: sub-{who} is there twice.", "Keep one row.")
            typed.add(who)
            if not is_reason(row.get(EXCLUDED)):
                row.pop(EXCLUDED, None)
            self.fill(who if who in known else spellings.get(look_alike(who), who), row)

    def _described(self) -> dict[str, Any] | None:
        """Return the sidecar's entries, or None if an edit has made it invalid."""
        try:
            return read_json(self._sidecar) if self._sidecar.exists() else {}
        except BadInput:
            return None

    @property
    def excluded(self) -> dict[str, str]:
        """The reason for each participant whom the table excludes."""
        return {who: reason for who, row in self.rows.items() if (reason := row.get(EXCLUDED))}

    def fill(self, participant: str, values: Mapping[str, Any]) -> None:
        """Add a participant, and set those of `values` that are still blank."""
        row = self.rows.setdefault(participant, {ID: f"sub-{participant}"})
        for name, value in values.items():
            if value is not None and row.get(name) is None:
                row[name] = str(value)
                if name not in self.columns:
                    self.columns.append(name)

    def save(self) -> None:
        write_whole(self.path, table_text(self.columns, self.rows.values()))
        # An invalid sidecar is left for the validator to point out.
        if (described := self._described()) is not None:
            plain = {name: self._descriptions.get(name, {"Description": name}) for name in self.columns[1:]}
            own = {name: entry for name, entry in described.items() if entry != _ONLY_RECORD}
            write_whole(self._sidecar, json.dumps(plain | own, indent=1, ensure_ascii=False) + "\n")
