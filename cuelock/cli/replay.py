"""`cuelock replay`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, echo

from cuelock.errors import BadInput


def replay(
    path: Annotated[Path, Argument(metavar="JOURNAL", help="A .jsonl file under sourcedata.")],
    watch: Annotated[bool, Option("--watch", help="Show the run in a window. Escape ends it.")] = False,
    speed: Annotated[float, Option(help="How many times as fast to watch.")] = 1,
) -> None:
    """Check a journal against the task's rules, and rebuild its missing tables."""
    from cuelock.data.journal import read_journal
    from cuelock.data.migration import present_path
    from cuelock.data.payment import Payment
    from cuelock.data.progress import Progress
    from cuelock.running import replay as replaying

    if not 0.01 <= speed <= 1000:
        raise BadInput(f"--speed is {speed}.", "Choose from 0.01 to 1000.")
    journal, replayed = read_journal(path := present_path(path)), None
    try:
        replayed = replaying.replay(journal)
    except replaying.Difference as difference:
        echo(f"{path} differs. {difference}", err=True)
        raise Exit(1) from None
    finally:
        # Tables come from the events alone, so a missing one is made even if the rules have changed.
        written, problems = replaying.rebuild_tables(journal, confirmed=replayed is not None)
        for table in written:
            print(f"Rebuilt {table}")
        for problem in problems:
            echo(problem, err=True)
    screens, progress = sum(map(len, replayed.segments)), Progress.of(journal)
    print(f"All {screens} screens, and their markers, outcomes and balances, follow from the rules.")
    print(*progress.summary(), Payment([progress]), sep="\n")
    if watch:
        from cuelock.running import playback

        playback.watch(journal, replayed, speed)
    raise Exit(1 if problems else 0)
