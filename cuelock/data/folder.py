"""The data folder: where each file lies, and who has done what."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from cuelock.data.bids import describe_dataset
from cuelock.data.counterbalance import Cells, levels_of
from cuelock.data.files import write_whole
from cuelock.data.journal import read_header
from cuelock.data.participants import Participants, look_alike
from tasks.errors import BadInput

REAL, DRY_RUN, SIMULATED = "real", "dry-run", "simulated"
DEFAULT_FOLDERS = {REAL: Path("data"), DRY_RUN: Path("dry-run"), SIMULATED: Path("simulated")}
_BRIEF_KEYS = ("participant", "label", "mode", "task", "kept", "details")


class DataFolder:
    """The folder as it was when first asked. Make a new one to see later runs."""

    def __init__(self, root: Path) -> None:
        self.root = root

    @classmethod
    def holding(cls, journal: Path) -> "DataFolder | None":
        """Return the folder that a journal lies in, if it lies in one."""
        above = journal.resolve().parents
        return cls(above[2]) if len(above) > 2 and above[1].name == "sourcedata" else None

    def journal_path(self, participant: str, label: str) -> Path:
        return self.root / "sourcedata" / f"sub-{participant}" / f"sub-{participant}_task-{label}.jsonl"

    def journals(self) -> list[Path]:
        return sorted(self.root.glob("sourcedata/sub-*/sub-*_task-*.jsonl"))

    @cached_property
    def runs(self) -> dict[Path, dict[str, Any]]:
        """Each journal's header, in brief."""
        return {path: brief(read_header(path)) for path in self.journals()}

    @cached_property
    def kept(self) -> dict[str, dict[str, Any]]:
        """What stays with each participant from run to run."""
        kept: dict[str, dict[str, Any]] = {}
        for run in self.runs.values():
            kept.setdefault(run["participant"], {}).update(run["kept"])
        return kept

    @cached_property
    def excluded(self) -> dict[str, str]:
        return Participants(self.root).excluded

    def who_did(self, labels: Collection[str]) -> set[str]:
        return {run["participant"] for run in self.runs.values() if run["label"] in labels}

    def cells(self, factors: Mapping[str, Sequence[str]], labels: Collection[str]) -> Cells:
        return Cells(factors, self.kept, self.excluded, self.who_did(labels))

    def lists(self, participant: str) -> bool:
        return participant in Participants(self.root).rows

    def known_ids(self) -> list[str]:
        return sorted(self.kept.keys() | Participants(self.root).rows.keys())

    def next_free_id(self) -> str:
        """Count on from the highest number, in its style: P07 is followed by P08."""
        numbered = [(who.rstrip("0123456789"), who) for who in self.kept if who[-1].isdigit()]
        prefix, last = max(numbered, key=lambda pair: int(pair[1][len(pair[0]) :]), default=("", "00"))
        digits = last[len(prefix) :]
        free = f"{prefix}{int(digits) + 1:0{len(digits)}}"
        return next((who for who in self.known_ids() if look_alike(who) == look_alike(free)), free)

    def require_fit_for(self, mode: str) -> None:
        """Refuse a folder that cannot be written, or that would mix real participants with others."""
        if any((run["mode"] == REAL) != (mode == REAL) for run in self.runs.values()):
            held = "dry runs or simulations" if mode == REAL else "real participants"
            raise BadInput(
                f"{self.root} holds {held}, and the two never mix. Name another folder with --data."
            )
        self.require_writable()

    def require_writable(self) -> Path:
        """Try it without making anything. Return the nearest folder that exists."""
        nearest = next(path for path in (self.root / "sourcedata" / "_").resolve().parents if path.exists())
        try:
            # Not with tempfile, which on Windows goes on trying names when it is denied.
            write_whole(probe := nearest / f".probe-{os.getpid()}", "")
            probe.unlink()
        except OSError as error:
            raise BadInput(
                f"The data folder {self.root} cannot be written: {error.strerror}. Use another folder."
            ) from None
        return nearest

    def register(self, runs: Iterable[Mapping[str, Any]]) -> bool:
        """Bring the dataset's own files up to date. Return False if they cannot be written just now."""
        participants = Participants(self.root)
        for run in runs:
            participants.fill(run["participant"], run["details"] | levels_of(run["kept"]))
        try:
            describe_dataset(self.root)
            participants.save()
        except OSError:
            return False
        return True

    def catch_up(self) -> bool:
        """Register every run in the folder. A file that someone is editing right now stops nothing."""
        try:
            return self.register(self.runs.values())
        except BadInput:
            return False

    def set_exclusion(self, participant: str, reason: str | None) -> None:
        if participant in self.kept:
            self.catch_up()
        participants = Participants(self.root)
        participants.set_exclusion(participant, reason)
        try:
            participants.save()
        except OSError as error:
            raise BadInput(f"{participants.path} cannot be written: {error.strerror}. Close it.") from None


def brief(header: Mapping[str, Any]) -> dict[str, Any]:
    return {name: header[name] for name in _BRIEF_KEYS}
