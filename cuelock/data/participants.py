"""Participant IDs, and participants.tsv, which the lab may edit too."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from cuelock.data.files import MISSING, inert, read_table, read_text, table_text, write_whole
from tasks.errors import BadInput

ID, EXCLUDED = "participant_id", "exclusion_reason"
LONGEST_ID = 40
SEXES, HANDS = ("female", "male", "other"), ("right", "left", "ambidextrous")
_DESCRIPTIONS = {
    "age": {"Description": "Age at the first run", "Units": "year"},
    "sex": {"Description": "As the participant gave it"},
    "handedness": {"Description": "As the participant gave it"},
    "better_casino": {"Description": "Counterbalanced: the side of the better casino"},
    "gonogo_order": {"Description": "Counterbalanced: the Go/No-Go version that came first"},
    EXCLUDED: {"Description": "Why the participant is left out of the analysis; n/a if they are not"},
}


def clean_id(text: str) -> str:
    """Return an ID as text, without spaces around it or `sub-` before it."""
    participant = re.sub("^sub-", "", text.strip(), flags=re.IGNORECASE)
    if not re.fullmatch(f"[A-Za-z0-9]{{1,{LONGEST_ID}}}", participant):
        raise BadInput(
            f"{text[:60]!r} cannot be a participant's ID. Use up to {LONGEST_ID} letters (A to Z) and "
            "digits, like 007 or P12."
        )
    return participant


def look_alike(participant: str) -> str:
    """Return what IDs have in common that differ only in case or in zeros before a number."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", participant.lower())


def refuse_look_alike(participant: str, known: Iterable[str]) -> None:
    twins = [other for other in known if look_alike(other) == look_alike(participant)]
    if twins and participant not in twins:
        raise BadInput(
            f"{participant} is too like {twins[0]}, who is in this data folder already. "
            f"Write {twins[0]} for the same person, or choose another ID."
        )


class Participants:
    """The table as it is on disk. Its other rows and columns are kept as they are."""

    def __init__(self, root: Path) -> None:
        self.path = root / "participants.tsv"
        self.columns = [ID]
        self.rows: dict[str, dict[str, str | None]] = {}
        if self.path.exists():
            self._read()

    def _read(self) -> None:
        names, lines = read_table(self.path)
        names = [name.lower() if name.lower() in (ID, *_DESCRIPTIONS) else name for name in names]
        if ID not in names or "" in names or len(set(names)) < len(names):
            raise BadInput(f"{self.path}: the first row must name each column once, and one {ID}. Mend it.")
        self.columns += [name for name in names if name != ID]
        for line, cells in lines:
            row = {
                name: None if c.lower() in ("", MISSING) else c for name, c in zip(names, cells, strict=True)
            }
            try:
                participant = clean_id(row[ID] or "")
            except BadInput as error:
                raise BadInput(f"{self.path}, line {line}: {error}") from None
            if participant in self.rows:
                raise BadInput(f"{self.path}, line {line}: sub-{participant} is there twice. Keep one row.")
            self.rows[participant] = row | {ID: f"sub-{participant}"}

    @property
    def excluded(self) -> dict[str, str]:
        """The reason for each excluded participant."""
        return {who: reason for who, row in self.rows.items() if (reason := row.get(EXCLUDED))}

    def fill(self, participant: str, values: Mapping[str, Any]) -> None:
        """Add a participant, and set those of `values` that are still blank."""
        row = self.rows.setdefault(participant, {ID: f"sub-{participant}"})
        for name, value in values.items():
            if value is not None and row.get(name) is None:
                row[name] = str(value)
                self.columns += [name] * (name not in self.columns)

    def set_exclusion(self, participant: str, reason: str | None) -> None:
        """Exclude someone for a reason, or with None take them back in."""
        if participant not in self.rows:
            raise BadInput(f"There is no participant {participant} in {self.path}. Check the ID.")
        self.rows[participant][EXCLUDED] = None
        if reason is not None:
            words = " ".join(reason.replace('"', "'").split())
            if words.lower() in ("", MISSING):
                raise BadInput("An exclusion needs a reason. Say in a few words what happened.")
            self.fill(participant, {EXCLUDED: inert(words)})

    def save(self) -> None:
        write_whole(self.path, table_text(self.columns, self.rows.values()))
        sidecar = self.path.with_suffix(".json")
        try:
            described = json.loads(read_text(sidecar)) if sidecar.exists() else {}
        except json.JSONDecodeError:
            return  # The lab's own edit: leave it for the validator to point out.
        plain = {name: _DESCRIPTIONS.get(name, {"Description": name}) for name in self.columns[1:]}
        write_whole(sidecar, json.dumps(plain | described, indent=1, ensure_ascii=False) + "\n")
