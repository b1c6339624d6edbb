"""Reads the runs of a data folder from its journals."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from cuelock.analysis.runs import Run
from cuelock.data.folder import DataFolder
from cuelock.data.journal import Journal, read_journal
from cuelock.data.progress import Progress
from cuelock.data.tables import KEYBOARD_LOST, event_rows, trial_rows
from tasks.errors import BadInput

KINDS = ("casino", "gonogo")


def find_journals(root: Path) -> tuple[list[Path], dict[str, str]]:
    """Return the journals to analyse, and why each excluded participant's are not among them."""
    folder = DataFolder(root)
    owners = {path: path.parent.name.removeprefix("sub-") for path in folder.journals()}
    if not owners:
        raise BadInput(
            f"{root} holds no runs. Give the data folder, the one with sourcedata in it, or a Go/No-Go table."
        )
    excluded = {who: reason for who, reason in folder.excluded.items() if who in owners.values()}
    if not (paths := [path for path, who in owners.items() if who not in excluded]):
        raise BadInput(f"Everyone in {root} is excluded. Clear a reason in participants.tsv to include them.")
    return paths, excluded


def read_runs(root: Path, paths: Sequence[Path]) -> Iterator[Run]:
    for path in paths:
        journal = read_journal(path)
        header = journal.header
        participant, label = header["participant"], header["label"]
        # A copy would count someone twice, and a renamed journal would slip past their exclusion.
        if path != (home := DataFolder(root).journal_path(participant, label)):
            raise BadInput(f"{path} is a renamed or copied {home.name}. Move it out of sourcedata.")
        # Of the plans only what all trials share is needed, and the rest is most of a header's size.
        header = header | {"plans": None, "given": header["plans"]["trial"]["given"]}
        kind = header["task"] if header["task"] in KINDS else "other"
        # No press might mean no keyboard.
        rows = [row for row in trial_rows(journal) if row["status"] != KEYBOARD_LOST]
        yield Run(participant, label, kind, rows, header, _counts(journal))


def _counts(journal: Journal) -> dict[str, float | None]:
    progress = Progress.of(journal)
    starts = [event for event in journal.events if event["event"] == "start"]
    delays_s = [
        row["marker_delay"]
        for row in event_rows(journal)
        if row["source"] == "screen" and row["marker_delay"] is not None
    ]
    return {
        "planned": journal.header["trials"],
        "finished": int(progress.finished),
        "attended": int(any(start["attended"] for start in starts)),
        "resumes": max(0, len(starts) - 1),
        "minutes": round(progress.seconds / 60, 1),
        "late_frames": progress.late_frames,
        "markers": progress.markers_sent,
        "markers_delayed": progress.markers_delayed,
        "markers_lost": progress.markers_lost,
        "longest_marker_delay_ms": round(1000 * max(delays_s), 2) if delays_s else None,
        "smallest_cell": min(progress.cells.values(), default=None),
        "wrong_answers": progress.wrong_answers.total(),
    }
