"""`cuelock replay`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, echo

from tasks.errors import BadInput


def replay(
    path: Annotated[Path, Argument(metavar="JOURNAL", help="A .jsonl file under sourcedata.")],
    watch: Annotated[bool, Option("--watch", help="Show the run in a window. Escape ends it.")] = False,
    speed: Annotated[float, Option(help="How many times as fast to watch.")] = 1,
) -> None:
    """Check a journal against the task's rules, and rebuild its missing tables."""
    from cuelock.data.bids import write_tables
    from cuelock.data.folder import DataFolder
    from cuelock.data.journal import read_journal
    from cuelock.data.progress import Progress
    from cuelock.running import replay as replaying

    if not 0.01 <= speed <= 1000:
        raise BadInput(f"--speed is {speed}. Choose from 0.01 to 1000.")
    journal, folder = read_journal(path), DataFolder.holding(path)
    # First, since the tables come from the events alone: they are right even if the rules have changed.
    with replaying.reading(journal):
        written, refused = write_tables(folder.root if folder else None, journal)
        summary = Progress.of(journal).summary()
    if folder and not folder.lists(journal.header["participant"]):
        folder.catch_up()
    for table in written:
        print(f"Rebuilt {table}")
    for table in refused:
        echo(f"{table} cannot be written. Close it, and run this again.", err=True)
    try:
        replayed = replaying.replay(journal)
    except replaying.Difference as difference:
        echo(f"{path} differs. {difference}", err=True)
        raise Exit(1) from None
    screens = sum(map(len, replayed.stretches))
    print(f"All {screens} screens, and their markers, outcomes and balances, follow from the rules.")
    print(*summary, sep="\n")
    if watch:
        from cuelock.running import watching

        watching.watch(journal, replayed, speed)
    raise Exit(1 if refused else 0)
