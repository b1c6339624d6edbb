"""Reading the text files that people save, and writing ours in one piece."""

import csv
import io
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tasks.errors import BadInput

MISSING = "n/a"


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from None
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}. Check the path.") from None


def read_table(path: Path) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """Read a CSV or TSV file: its column names, and each row's line number and cells, all as text."""
    text = read_text(path)
    heading = next((line for line in text.splitlines() if line.strip()), "")
    separator = "\t" if "\t" in heading else max(",;", key=heading.count)
    reader = csv.reader(io.StringIO(text), delimiter=separator, strict=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader if "".join(row).strip()]
    except csv.Error as error:
        raise BadInput(f"{path}, line {reader.line_num}: {error}. Save it again as CSV or TSV.") from None
    if not rows:
        raise BadInput(f"{path} is empty. It needs a row of column names, and the data below.")
    names = rows[0][1]
    while not names[-1]:
        names.pop()
    for line, cells in rows[1:]:
        if any(cells[len(names) :]):
            raise BadInput(
                f"{path}, line {line} has more cells than line {rows[0][0]} has column names. "
                "The first row must name every column."
            )
        cells[:] = (cells + [""] * len(names))[: len(names)]
    return names, rows[1:]


def table_text(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> str:
    """Return rows as BIDS wants them: tab-separated, with n/a for what is missing."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([MISSING if cell is None else cell for cell in map(row.get, columns)] for row in rows)
    return text.getvalue()


def inert(text: str) -> str:
    """Keep a spreadsheet from running text that starts like a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


def write_whole(path: Path, text: str, *, sync: bool = False) -> None:
    """Write a file so that a crash leaves either all of it or what was there before."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("wb") as file:
            file.write(text.encode())
            if sync:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
