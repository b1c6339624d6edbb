"""Reading the text files that people save, and writing files atomically."""

import csv
import io
import itertools
import json
import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from cuelock.errors import BadInput

MISSING = "n/a"
# What people and programs write for a missing value, in lower case.
MISSING_WORDS = frozenset({"", MISSING, "#n/a", "na", "nan", "none", "null"})
# A sign alone, or before a plain number, is harmless in a spreadsheet.
_FORMULA = re.compile(r"\s*(?![+-][\d.,]+([eE][+-]?\d+)?\Z)[=+@-].", re.DOTALL)


def parse_number(text: str) -> float | None:
    """Return a finite number, which may have a typographic minus or a decimal comma, or else None."""
    try:
        number = float(text.replace("−", "-").replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text.", "Save it again with the encoding UTF-8.") from None
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.", "Check the path.") from None


def read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(read_text(path)))
    except (ValueError, TypeError, RecursionError) as error:
        raise BadInput(f"{path} is not valid JSON: {error}.", "Correct it, and try again.") from None


def read_table(path: Path) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """Read a CSV or TSV file: its column names, and each row's line number and cells, all as text."""
    # Excel's "sep=;" line is emptied, so that the other lines keep their numbers.
    text = re.sub(r'\A"?sep=.*', "", read_text(path), flags=re.IGNORECASE)
    heading = next((line for line in text.splitlines() if re.search("[\t,;]", line)), "")
    separator = "\t" if "\t" in heading else max(",;", key=heading.count)
    rows = _split_rows(path, text, separator)
    if not rows:
        raise BadInput(f"{path} is empty.", "It needs a row of column names, and the data below.")
    # Rows with one cell above the column names are a title.
    first = next((n for n, (_, cells) in enumerate(rows) if sum(map(bool, cells)) > 1), 0)
    (names_line, names), rows = rows[first], rows[first + 1 :]
    while not names[-1]:
        names.pop()
    for line, cells in rows:
        if any(cells[len(names) :]):
            raise BadInput(
                f"{path}, line {names_line} has {len(names)} column names, but line {line} has more cells.",
                "Delete any title above the column names, and give every column a name.",
            )
        cells[:] = (cells + [""] * len(names))[: len(names)]
    return names, rows


def _split_rows(path: Path, text: str, separator: str) -> list[tuple[int, list[str]]]:
    """Return each row that is not empty, with the number of its first line."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, strict=True)
    rows, line = [], 1
    try:
        for row in reader:
            # An opening quote runs on to the next quote, and takes the rows between into one cell.
            if any("\n" in cell and cell.count(separator) >= max(1, len(row) - 1) for cell in row):
                raise csv.Error
            if "".join(row).strip():
                rows.append((line, [cell.strip() for cell in row]))
            line = reader.line_num + 1
    except csv.Error:
        raise BadInput(
            f"{path}, line {line} cannot be split into cells.",
            'Remove any unpaired quote mark ("), or save the file again as CSV or TSV.',
        ) from None
    return rows


def table_text(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> str:
    """Return rows as BIDS wants them: tab-separated, with n/a for what is missing."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerow(map(escape_formula, columns))
    writer.writerows([_table_cell(row.get(name)) for name in columns] for row in rows)
    return text.getvalue()


def _table_cell(value: Any) -> Any:
    if isinstance(value, str):
        return escape_formula(value)
    return MISSING if value is None or value != value else value


def escape_formula(text: str) -> str:
    """Keep a spreadsheet from running text that starts like a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def back_up(path: Path, folder: Path) -> None:
    """Copy a file into `folder`, under its name and the first free number."""
    folder.mkdir(exist_ok=True)
    names = (folder / f"{path.name}.{number}" for number in itertools.count(1))
    next(name for name in names if not name.exists()).write_bytes(path.read_bytes())


def write_whole(path: Path, text: str | bytes, *, sync: bool = False) -> None:
    """Write a file so that a crash leaves either all of it or what was there before."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("wb") as file:
            file.write(text if isinstance(text, bytes) else text.encode(errors="backslashreplace"))
            if sync:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
