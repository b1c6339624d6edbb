"""Ending a session before its last trial, as when the participant withdraws."""

from collections.abc import Sequence
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

from cuelock.data.journal import ENDED_HERE, read_journal
from cuelock.data.journal_writer import JournalWriter
from cuelock.data.locks import lock_journal
from cuelock.errors import BadInput
from cuelock.running.replay import rebuild_tables


def end_here(paths: Sequence[Path]) -> list[str]:
    """Record in the last journal that this session is over. Return what could not be written, if anything.

    `paths` are the session's journals, with those of the runs that have not begun.
    """
    with ExitStack() as locks:
        for path in paths:
            locks.enter_context(lock_journal(path, wait_s=0.5))
        journals = [read_journal(path) for path in paths if path.exists()]
        last = journals[-1]
        if not last.ended_here:
            event = {
                "event": "quit",
                "t": last.events[-1]["t"] if last.events else 0,
                "reason": "the operator ended the session here",
                "wall": datetime.now().astimezone().isoformat(),
                "events_before": len(last.events),
                ENDED_HERE: True,
            }
            writer = JournalWriter(last.path)
            writer.append(event)
            if writer.close():
                raise BadInput(f"{last.path} cannot be written.", "Free some disk space, and try again.")
        # After a crash, the tables are missing.
        return [problem for journal in journals for problem in rebuild_tables(journal, confirmed=True)[1]]
