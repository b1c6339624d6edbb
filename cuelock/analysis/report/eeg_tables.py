"""A run's EEG quality, as a row of the report's table and as lines of text."""

from collections.abc import Iterator, Mapping

from cuelock.analysis.eeg.filed import UNUSABLE
from cuelock.analysis.eeg.run_eeg import RunEeg
from cuelock.data.tables import Row

QUALITY_NOTE = (
    "The numbers are epochs: with a blink; unusable (late, interrupted, at a pause or not recorded); "
    "rejected for amplitude or for a step; kept; and kept in the rarest condition."
)


def _blinks(quality: dict[str, float]) -> str | None:
    if not quality.get("blink_epochs"):
        return None
    return f"{quality['blink_before_uv']:.1f} → {quality['blink_after_uv']:.1f} µV at {quality['blink_site']}"


def quality_cells(participant: str, run: RunEeg) -> Row:
    row = run.quality_row()
    return {
        "ID": participant + (" (left out)" if run.left_out else ""),
        "Bad channels": row["bad_channels"],
        "Blinks": row.get("blink_epochs"),
        "Blink, before → after": _blinks(row),
        "Unusable": sum(row[reason] for reason in UNUSABLE) if "kept" in row else None,
        "Amplitude": row.get("rejected_amplitude"),
        "Step": row.get("rejected_step"),
        "Kept": row.get("kept"),
        "Fewest": min(map(run.trial_count, run.job.markers.values())) if "kept" in row else None,
    }


def quality_lines(run: RunEeg, remarks: Mapping[str, str]) -> Iterator[str]:
    """Yield what `align` prints, in its two columns. `remarks` end the lines of the conditions."""
    yield from (f"Problem    {problem}" for problem in run.problems())
    if run.result.failure:
        return
    row = run.quality_row()
    yield f"Bad        {row['bad_channels'] or 'no channel'}" + (
        f"; interpolated: {row['interpolated']}" if row["interpolated"] else ""
    )
    if row["blink_epochs"] is not None:
        size = f"; before and after correction {_blinks(row)}" if row["blink_epochs"] else ""
        yield f"Blinks     in {row['blink_epochs']} of {row['epochs']} epochs{size}"
    if "ica_components" in row:
        yield f"ICA        {row['ica_removed']} of {row['ica_components']} components removed"
    if unusable := [f"{row[reason]} {words}" for reason, words in UNUSABLE.items() if row[reason]]:
        yield f"Unusable   {', '.join(unusable)}"
    yield (
        f"Rejected   {row['rejected_share']:.0%} of {row['epochs']} epochs: {row['rejected_amplitude']} for "
        f"amplitude, {row['rejected_step']} for a step"
        + (f"; most at {row['rejected_at']}" if row["rejected_at"] else "")
    )
    names = [*run.job.markers.values()]
    for n, name in enumerate(names):
        own = f"{name:{max(map(len, names))}} {run.trial_count(name):4}{remarks.get(name, '')}"
        yield f"{'' if n else 'Kept':11}{own}"
