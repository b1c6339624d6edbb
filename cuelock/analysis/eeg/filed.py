"""Finding a run's filed recordings, and reading their events."""

import io
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from cuelock.data.bids import filed_with
from cuelock.data.files import MISSING, read_text
from cuelock.data.journal import Journal
from cuelock.data.tables import INTERRUPTED, KEY_FAULTS
from cuelock.errors import BadInput

ALIGN_AGAIN = "Align the original recording again."
# The `Manufacturer` in the sidecar of a simulated recording.
SIMULATOR = "cuelock simulation"
# These tell an event of the log from every other, also where two recordings overlap.
EVENT_KEY = ["stretch", "log_onset"]
# Why an event has no epoch, by its name in the quality table.
UNUSABLE = {
    "not_recorded": "not in a recording",
    "interrupted": "in an interrupted trial",
    "late": "screen came late",
    "pause": "at a pause or an end of the recording",
    "marked_bad": "marked bad in the recording",
}


@dataclass(frozen=True)
class Filed:
    """The files of one recording, whose paths start with `stem`."""

    stem: Path

    def path(self, ending: str) -> Path:
        return self.stem.with_name(self.stem.name + ending)

    @property
    def files(self) -> list[Path]:
        return sorted(self.stem.parent.glob(f"{self.stem.name}_*"))

    def events(self, markers: Collection[str], journal: Journal) -> pd.DataFrame:
        """Return the real trials' events that have these markers, and in `problem` why one is not usable."""
        path, needed = (
            self.path("_events.tsv"),
            ["onset", "trial", "trial_type", "phase", "status", *EVENT_KEY],
        )
        try:
            text = io.StringIO(read_text(path))
            rows = pd.read_csv(
                text, sep="\t", na_values=MISSING, keep_default_na=False, dtype={"trial_type": str}
            )
            rows = rows[rows[needed].notna().all(axis=1) & rows.trial_type.isin(markers)]
            rows = rows[rows.phase == "trial"].astype({"onset": float, "trial": int})
        except (ValueError, KeyError):
            raise BadInput(f"{path.name} is damaged.", ALIGN_AGAIN) from None
        late = {
            (event["trial"], event.get("marker"))
            for event in journal.events
            if event.get("late_frames") and event["phase"] == "trial"
        }
        problems = [
            "interrupted"
            if status in (INTERRUPTED, *KEY_FAULTS.values())
            else "late"
            if (trial, marker) in late
            else ""
            for trial, marker, status in zip(rows.trial, rows.trial_type, rows.status, strict=True)
        ]
        return rows.assign(problem=pd.Series(problems, rows.index, object)).reset_index(drop=True)


def filed_recordings(journal: Path) -> list[Filed]:
    files = (path for ending in ("_events.tsv", "_eeg.json") for path in filed_with(journal, ending))
    stems = {path.with_name(path.name.rpartition("_")[0]) for path in files}
    return [Filed(stem) for stem in sorted(stems, key=lambda stem: (len(stem.name), stem.name))]
