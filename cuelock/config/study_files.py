"""Finding a study's data folder and analysis settings, also from another working folder."""

from pathlib import Path

from cuelock.data.folder import DEFAULT_FOLDERS, REAL
from cuelock.errors import BadInput

SETTINGS_NAME = "analysis.toml"


def find_data(given: Path) -> Path:
    """A study's folder stands for the data folder in it."""
    if not given.exists():
        raise BadInput(
            f"{given.absolute()} does not exist.",
            "Type the command in the study's folder, or name a data folder or a table of trials.",
        )
    inner = given / DEFAULT_FOLDERS[REAL]
    return inner if not (given / "sourcedata").is_dir() and (inner / "sourcedata").is_dir() else given


def find_settings(data: Path) -> Path | None:
    """Return the analysis.toml of the working folder, or else the one beside the data folder, or in it."""
    for folder in [Path(), *([data.resolve().parent, data] if data.is_dir() else [])]:
        if (path := folder / SETTINGS_NAME).exists():
            return path
        # Notepad adds this ending, and Windows hides it.
        if (misnamed := folder / f"{SETTINGS_NAME}.txt").exists():
            raise BadInput(
                f"{misnamed} ends in .txt, which Windows may hide.", f"Rename it to {SETTINGS_NAME}."
            )
    return None
