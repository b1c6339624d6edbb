"""Reads a Go/No-Go table that another program wrote."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from cuelock import BadInput, Row, Run, importing
from experiments.analysis.gonogo.hbayesdm import name_cues
from tasks.gonogo.settings import CONDITIONS, OUTCOMES
from tasks.settings import LONGEST_S

LARGEST_MB = 100
# Each layout says which of its columns holds what: ours, hBayesDM's and RobotFactory's.
LAYOUTS = (
    {"participant": "participant", "condition": "condition", "go": "go", "outcome": "outcome"},
    {"participant": "subjID", "shape": "cue", "go": "keyPressed", "outcome": "outcome"},
    {"participant": "subject", "condition": "robot", "go": "choice", "outcome": "outcome"},
)
# The usual names of the other columns, in the order of preference.
OPTIONAL = {
    "rt": ("rt", "reactiontime", "responsetime"),
    "task": ("task",),
    "eeg": ("eeg",),
    "shape": ("shape", "stimulus"),
    **{
        role: tuple(role + ending for ending in ("", "num", "number", "no", "nr", "n", "index", "idx", "id"))
        for role in ("session", "block", "trial")
    },
}
ROLES = ("participant", "condition", "go", "outcome", *OPTIONAL)
GO = {"true": 1, "yes": 1, "go": 1, "false": 0, "no": 0, "nogo": 0}


def _plain(name: str) -> str:
    return re.sub(r"[\s_.-]", "", name.lower())


CONDITION_NAMES = {
    _plain(name + ending): condition
    for condition, short in zip(
        CONDITIONS, ("gw g2w", "ngw ng2w", "gal gl ga g2a", "ngal ngl nga ng2a"), strict=True
    )
    for name in (condition, condition.replace("_to_", "_"), *short.split())
    for ending in (("", "losing") if name.endswith("avoid") else ("",))
}


def _go(text: str) -> int | None:
    number = importing.parse_number(text)
    return int(number) if number is not None and number in (0, 1) else GO.get(_plain(text))


def _outcome(text: str) -> float | None:
    return {name: value for value, name in OUTCOMES.items()}.get(text.lower(), importing.parse_number(text))


@dataclass(frozen=True)
class _Line:
    path: Path
    number: int
    cells: Mapping[str, str]

    def empty(self, role: str) -> bool:
        return self.cells.get(role, "").lower() in {*importing.MISSING_WORDS, "-", "."}

    def read(self, role: str, parse: Callable[[str], Any], wanted: str) -> Any:
        if (value := parse(self.cells[role])) is None:
            found = repr(self.cells[role][:40]) if self.cells[role] else "empty"
            raise BadInput(f"{self.path}, line {self.number}: {role} is {found}.", f"Give {wanted}.")
        return value


def import_table(path: Path, columns: Mapping[str, str]) -> tuple[list[Run], list[str]]:
    """Return the table's runs, and a note on each thing that had to be interpreted.

    `columns` gives the user's own column name for any of ROLES.
    """
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".jsonl"):
        raise BadInput(f"{path} is not a CSV or TSV table.", "Save it as CSV, or give a whole data folder.")
    if path.stat().st_size > LARGEST_MB * 1e6:
        raise BadInput(f"{path} is over the limit of {LARGEST_MB} MB.", "Split it by participant.")
    names, table = importing.read_table(path)
    places = _find_columns(path, names, columns)
    lines = [_Line(path, number, {role: cells[n] for role, n in places.items()}) for number, cells in table]
    played = [line for line in lines if not (line.empty("go") and line.empty("outcome"))]
    if not played:
        raise BadInput(f"{path} has no trials.", "Give a row for each, below the column names.")
    notes = []
    if skipped := len(lines) - len(played):
        notes.append(f"{skipped} of {len(lines)} rows have neither a response nor an outcome: left out.")
    rows = [_parse(line) for line in played]
    notes += _to_seconds(path, rows)
    grouped = _group(path, rows)
    if unordered := [who for (who, *_), own in grouped.items() if not _put_in_order(own)]:
        cause = "Trial numbers repeat" if "trial" in places else "No column has the trial numbers"
        notes.append(
            f"{cause}, so for {len(unordered)} of {len(grouped)} runs the rows' order was taken as the order "
            "played. If that is wrong, name the columns with --column trial=NAME, block=NAME or session=NAME."
        )
    if (cues := max(len({row["shape"] for row in own}) for own in grouped.values())) > len(CONDITIONS):
        notes.append(f"A participant has up to {cues} different cues, and the models learn each by itself.")
    if "condition" not in places:
        notes += name_cues(path, grouped)
    notes += _to_unit_outcomes(path, rows)
    for row in rows:
        row["correct"] = int(row["go"] == row["condition"].startswith("go"))
    # A table does not say how many trials were planned, so the task's longest run stands for that.
    planned = {task: len(own) for (_, task, _), own in sorted(grouped.items(), key=lambda item: len(item[1]))}
    return [
        Run(who, task, own, planned[task], session=session or None)
        for (who, task, session), own in grouped.items()
    ], notes


def _find_columns(path: Path, names: list[str], named: Mapping[str, str]) -> dict[str, int]:
    plain, given = [_plain(name) for name in names], {role.lower(): name for role, name in named.items()}
    if unknown := given.keys() - {*ROLES}:
        raise BadInput(f"--column {min(unknown)}: there is no such role.", f"Use one of: {', '.join(ROLES)}.")
    layouts = [layout | given for layout in LAYOUTS]
    layout = next((each for each in layouts if {*map(_plain, each.values())} <= {*plain}), layouts[0])
    if absent := {role: name for role, name in layout.items() if _plain(name) not in plain}:
        raise BadInput(
            f"{path} has no column {', '.join(absent.values())}. Its columns are: {', '.join(names[:20])}.",
            f"Say which is which with {' '.join(f'--column {role}=NAME' for role in absent)}.",
        )
    free = {*plain} - {*map(_plain, given.values())}
    found = {role: name for role, options in OPTIONAL.items() for name in options[::-1] if name in free}
    found |= {role: _plain(name) for role, name in layout.items()}
    if twice := [name for name in found.values() if plain.count(name) > 1]:
        raise BadInput(f"{path} has two columns named {twice[0]}.", "Remove or rename one.")
    return {role: plain.index(name) for role, name in found.items()}


def _parse(line: _Line) -> Row:
    def text(role: str) -> Any:
        return line.read(role, lambda cell: cell or None, "one on every row")

    row: Row = {"line": line.number, "status": "complete", "participant": text("participant")}
    row["task"] = text("task") if "task" in line.cells else "gonogo"
    if "condition" in line.cells:
        wanted = f"one of {', '.join(CONDITIONS)}"
        row["condition"] = line.read("condition", lambda cell: CONDITION_NAMES.get(_plain(cell)), wanted)
    shape = text("shape") if "shape" in line.cells else row["condition"]
    row["shape"] = shape.lower() if (number := importing.parse_number(shape)) is None else f"{number:.15g}"
    row["go"] = line.read("go", _go, "1 for a press, or 0")
    row["outcome"] = line.read("outcome", _outcome, "1 for a reward, 0 for neutral or -1 for a punishment")
    rt = (
        line.read("rt", importing.parse_number, "seconds, or nothing")
        if row["go"] and not line.empty("rt")
        else 0
    )
    row["rt"] = rt if rt > 0 else None
    if not line.empty("eeg"):
        row["eeg"] = line.read("eeg", importing.parse_number, "the trial's band power, or nothing")
    row["session"] = text("session") if "session" in line.cells else ""
    row["block"] = line.cells.get("block", "")
    row["trial"] = line.read("trial", _number_in, "the trial's number") if "trial" in line.cells else None
    return row


def _number_in(text: str) -> float | None:
    """Read 3, and also "Block 3"."""
    digits = re.fullmatch(r"\D+(\d+)", text)
    number = importing.parse_number(text)
    return float(digits[1]) if number is None and digits else number


def _group(path: Path, rows: list[Row]) -> dict[tuple[str, str, str], list[Row]]:
    """Split the rows into runs, by participant, task and session."""
    spellings: dict[tuple[str, str], str] = {}
    for row in rows:
        for role in ("participant", "task", "session"):
            if (first := spellings.setdefault((role, importing.look_alike(row[role])), row[role])) != row[
                role
            ]:
                raise BadInput(
                    f"{path}, line {row['line']}: {role} {row[role]!r} is {first!r} higher up.",
                    "Spell it one way.",
                )
    grouped: dict[tuple[str, str, str], list[Row]] = {}
    for row in rows:
        grouped.setdefault((row["participant"], row["task"], row["session"]), []).append(row)
    return grouped


def _put_in_order(rows: list[Row]) -> bool:
    """Restore the order played, which a spreadsheet's sorting may have lost. Return whether it is known."""
    trials, blocks = [row["trial"] for row in rows], [_number_in(row["block"]) for row in rows]
    keys = list(zip(blocks, trials, strict=True)) if None not in blocks else [(0, trial) for trial in trials]
    if known := None not in trials and len(set(keys)) == len(rows):
        rows[:] = [rows[place] for place in sorted(range(len(rows)), key=keys.__getitem__)]
    # The table's own numbers are kept where they can serve as a key, so that results join to it.
    usable = known and len(set(trials)) == len(rows) and all(n.is_integer() and abs(n) < 1e9 for n in trials)
    for number, row in enumerate(rows, 1):
        row["trial"] = int(row["trial"]) if usable else number
    return known


def _to_seconds(path: Path, rows: list[Row]) -> list[str]:
    timed = [row for row in rows if row["rt"]]
    in_ms = bool(timed) and median(row["rt"] for row in timed) > LONGEST_S
    unit = "milliseconds" if in_ms else "seconds"
    for row in timed:
        # In milliseconds, a small fraction is a thousands separator or a single value in seconds.
        if (row["rt"] < 10 and not row["rt"].is_integer()) if in_ms else row["rt"] > LONGEST_S:
            raise BadInput(
                f"{path}, line {row['line']}: rt is {row['rt']:g}, but most are in {unit}.",
                "Give them all in seconds.",
            )
        row["rt"] /= 1000 if in_ms else 1
    return ["Reaction times were read as milliseconds."] if in_ms else []


def _to_unit_outcomes(path: Path, rows: list[Row]) -> list[str]:
    """Recode points or cents, such as 10 and 1 on win cues, as the better and the worse outcome."""
    notes = []
    for valence, sign in (("win", 1), ("avoid", -1)):
        own = [row for row in rows if row["condition"].endswith(valence)]
        sizes: set[float] = set()
        for row in own:
            sizes.add(row["outcome"] * sign)
            if min(sizes) < 0 or len(sizes) > 2:
                raise BadInput(
                    f"{path}, line {row['line']}: outcome is {row['outcome']:g} on a {row['condition']} "
                    "trial.",
                    "Give 1 or 0 on win cues, and 0 or -1 on avoid cues.",
                )
        largest = max(sizes, default=0)
        if sizes - {0, 1}:
            read = (f"{size * sign + 0:g} as {sign * (size == largest)}" for size in sorted(sizes))
            notes.append(f"Outcomes on {valence} cues were read: {' and '.join(read)}.")
        for row in own:
            row["outcome"] = sign * (0 < row["outcome"] * sign == largest)
    return notes
