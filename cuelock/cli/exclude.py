"""`cuelock exclude`"""

from typing import Annotated

from typer import Argument, Option

from cuelock.cli.options import DataPath


def exclude(
    participant: Annotated[str, Argument(metavar="ID")],
    reason: Annotated[str, Option(help="What happened, without names.")] = "",
    undo: Annotated[bool, Option("--undo", help="Include the participant again.")] = False,
    data: DataPath = None,
) -> None:
    """Exclude a participant from the analysis and the counterbalancing. Nothing is deleted."""
    from cuelock.data.folder import DEFAULT_FOLDERS, REAL, DataFolder
    from cuelock.data.participants import clean_id

    participant = clean_id(participant)
    folder = DataFolder(data or DEFAULT_FOLDERS[REAL])
    if undo:
        folder.include(participant)
    else:
        folder.exclude(participant, reason)
    print(f"{participant} is {'included again' if undo else 'excluded'}.")
