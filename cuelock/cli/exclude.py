"""`cuelock exclude`"""

from typing import Annotated

from typer import Argument, Option

from cuelock.cli.options import DataPath, SessionLabel


def exclude(
    participant: Annotated[str, Argument(metavar="ID")],
    reason: Annotated[str, Option(help="What happened, without names.")] = "",
    undo: Annotated[bool, Option("--undo", help="Include the participant again.")] = False,
    session: SessionLabel = None,
    data: DataPath = None,
) -> None:
    """Exclude a participant, or only one of their sessions, from the analysis. Nothing is deleted."""
    from cuelock.data.folder import DEFAULT_FOLDERS, REAL, DataFolder
    from cuelock.data.migration import finish_migration
    from cuelock.data.participants import clean_id, clean_session

    participant, session = clean_id(participant), None if session is None else clean_session(session)
    folder = DataFolder(data or DEFAULT_FOLDERS[REAL])
    finish_migration(folder.root)
    if undo:
        folder.include(participant, session)
    else:
        folder.exclude(participant, reason, session)
    whom = f"Session {session} of {participant}" if session else participant
    print(f"{whom} is {'included again' if undo else 'excluded'}.")
    if (
        not session
        and (still := [own for who, own in folder.excluded_sessions if who == participant])
        and undo
    ):
        print(f"Session {still[0]} stays excluded. To undo that, add --session {still[0]}.")
