"""`cuelock end`"""

from typing import Annotated

from typer import Argument

from cuelock.cli.options import DataPath, SessionLabel
from cuelock.errors import BadInput


def end(
    participant: Annotated[str, Argument(metavar="ID")], session: SessionLabel = None, data: DataPath = None
) -> None:
    """End a stopped session for good, and print its payment and debrief. Nothing is deleted."""
    from cuelock.data.folder import DEFAULT_FOLDERS, REAL, DataFolder
    from cuelock.data.journal import read_header
    from cuelock.data.migration import finish_migration
    from cuelock.data.names import in_session
    from cuelock.data.participants import clean_id, clean_session
    from cuelock.launcher.sessions import find_sessions
    from cuelock.running.ending import end_here
    from cuelock.running.session import print_payment

    who, label, root = (
        clean_id(participant),
        session and clean_session(session),
        data or DEFAULT_FOLDERS[REAL],
    )
    finish_migration(root)
    own = [one for one in find_sessions(DataFolder(root)) if one.participant == who]
    stopped = [one for one in own if not one.finished and label in (None, one.label)]
    if not stopped:
        raise BadInput(
            f"{root} has no stopped run of {in_session(who, label)}.", "Check the ID, --session and --data."
        )
    if len(labels := sorted({one.label or "" for one in stopped})) > 1:
        raise BadInput(f"{who} has stopped runs in the sessions {', '.join(labels)}.", "Add --session.")
    for one in stopped:
        for problem in end_here(one.paths):
            print(problem)
    begun = [path for one in stopped for path in one.begun]
    print(
        f"The session of {stopped[0].title} has ended. If they also withdraw their data: cuelock exclude "
        f"{who}"
    )
    print_payment(begun)
    for header in map(read_header, begun):
        if header["debrief"]:
            print(f"Debrief of {header['label']}:", *header["debrief"], sep="\n  ")
