"""`cuelock anonymise`: remove identity from the recordings in a data folder."""

import warnings
from pathlib import Path
from typing import Annotated

import typer


def anonymise(
    data: Annotated[Path | None, typer.Argument(metavar="[DATA]", help="The data folder.")] = None,
) -> None:
    """Remove names, birth dates and typed text from filed recordings. Their signal stays as it is."""
    from cuelock.alignment.anonymising import anonymise_folder
    from cuelock.data.folder import DEFAULT_FOLDERS, REAL

    with warnings.catch_warnings(action="ignore"):
        for line in anonymise_folder(data or DEFAULT_FOLDERS[REAL]):
            typer.echo(line)
