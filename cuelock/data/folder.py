"""The data folder: the path of each file, its runs, and its exclusions."""

import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from cuelock.data.bids import describe_dataset
from cuelock.data.counterbalance import Counterbalancer, levels_of
from cuelock.data.files import write_whole
from cuelock.data.journal import read_header
from cuelock.data.participants import EXCLUDED, Participants, is_reason, look_alike
from cuelock.errors import BadInput

REAL, DRY_RUN, SIMULATED = "real", "dry-run", "simulated"
DEFAULT_FOLDERS = {REAL: Path("data"), DRY_RUN: Path("dry-run"), SIMULATED: Path("simulated")}
_SUMMARY_KEYS = ("participant", "label", "mode", "task", "kept", "details")


class DataFolder:
    """A data folder, whose contents are read once. Make a new one to see later runs."""

    def __init__(self, root: Path) -> None:
        self.root = root

    @classmethod
    def holding(cls, journal: Path) -> "DataFolder | None":
        """Return the folder that a journal lies in, if it lies in one."""
        above = journal.resolve().parents
        return cls(above[2]) if len(above) > 2 and above[1].name == "sourcedata" else None

    @property
    def report_folder(self) -> Path:
        return self.root / "derivatives" / "report"

    def journal_path(self, participant: str, label: str) -> Path:
        return self.root / "sourcedata" / f"sub-{participant}" / f"sub-{participant}_task-{label}.jsonl"

    def journals(self) -> list[Path]:
        return sorted(self.root.glob("sourcedata/sub-*/sub-*_task-*.jsonl"))

    @cached_property
    def runs(self) -> dict[Path, dict[str, Any]]:
        """A summary of each journal's header. Damaged, renamed and copied journals are left out."""
        runs = {}
        for path in self.journals():
            with suppress(BadInput):
                header = read_header(path)
                if path == self.journal_path(header["participant"], header["label"]):
                    runs[path] = summarise_header(header)
        return runs

    @cached_property
    def ids(self) -> set[str]:
        """Everyone with a folder of journals or of tables, whether or not these can be read."""
        folders = (*self.root.glob("sourcedata/sub-*"), *self.root.glob("sub-*"))
        return {path.name[4:] for path in folders if re.fullmatch("sub-[A-Za-z0-9]+", path.name)}

    @cached_property
    def kept(self) -> dict[str, dict[str, Any]]:
        """Each participant's counterbalancing levels, and the draws that all their runs share."""
        return _kept(self.runs.values())

    def participants(self) -> Participants:
        return Participants(self.root, self.ids, {})

    def exclusion_path(self, participant: str) -> Path:
        """A file for each person survives when two data folders are copied into one."""
        return self.root / "sourcedata" / f"sub-{participant}" / f"sub-{participant}_excluded.txt"

    @cached_property
    def excluded(self) -> dict[str, str]:
        """The reason for each exclusion: those beside the journals, and those typed in participants.tsv."""
        excluded = self.participants().excluded
        for who in sorted(self.ids):
            if (path := self.exclusion_path(who)).exists():
                reason = " ".join(path.read_text("utf-8-sig", "replace").split())
                excluded[who] = reason if is_reason(reason) else "no reason given"
        return excluded

    def record_exclusions(self) -> None:
        """Give each exclusion that is only in participants.tsv its file."""
        for who, reason in self.excluded.items():
            if who in self.ids and not self.exclusion_path(who).exists():
                write_whole(self.exclusion_path(who), f"{reason}\n", sync=True)

    def who_did(self, labels: Collection[str]) -> set[str]:
        return {who for who in self.ids for label in labels if self.journal_path(who, label).exists()}

    def counterbalancer(
        self,
        factors: Mapping[str, Sequence[str]],
        labels: Collection[str],
        starting: Collection[Mapping[str, Any]] = (),
    ) -> Counterbalancer:
        """`starting` are the runs of other processes, which may have no journal yet."""
        peers = self.who_did(labels) | {run["participant"] for run in starting if run["label"] in labels}
        return Counterbalancer(factors, _kept([*starting, *self.runs.values()]), self.excluded, peers)

    def known_ids(self) -> list[str]:
        return sorted(self.ids | self.participants().rows.keys())

    def next_free_id(self) -> str:
        """Count on from the highest number, in its style: P07 is followed by P08."""
        numbered = [(who.rstrip("0123456789"), who) for who in sorted(self.ids) if who[-1].isdigit()]
        prefix, last = max(numbered, key=lambda pair: int(pair[1][len(pair[0]) :]), default=("", "00"))
        digits = last[len(prefix) :]
        free = f"{prefix}{int(digits) + 1:0{len(digits)}}"
        return next((who for who in self.known_ids() if look_alike(who) == look_alike(free)), free)

    def require_usable_for(self, mode: str) -> None:
        """Refuse a folder that cannot be written, or that would mix real participants with others."""
        if others := [path for path, run in self.runs.items() if (run["mode"] == REAL) != (mode == REAL)]:
            held = "dry runs or simulations" if mode == REAL else "real participants"
            raise BadInput(
                f"{self.root} holds {held}, such as {others[0].name}, and the two never mix.",
                "Name another folder with --data.",
            )
        self.require_writable()

    def require_writable(self) -> Path:
        """Test that files can be written, without creating the folder. Return the nearest existing one."""
        nearest = next(path for path in (self.root / "sourcedata" / "_").resolve().parents if path.exists())
        try:
            # Not with tempfile, which on Windows goes on trying names when it is denied.
            write_whole(probe := nearest / f".probe-{os.getpid()}", "")
            probe.unlink()
        except OSError as error:
            cause = f"The data folder {self.root} cannot be written: {error.strerror}."
            raise BadInput(cause, "Use another folder.") from None
        return nearest

    def register(self, runs: Collection[Mapping[str, Any]]) -> bool:
        """Bring the dataset's own files up to date. Return False if they cannot be written just now."""
        factors = {name: name for run in runs for name in levels_of(run["kept"])}
        factors |= {name: f"Counterbalanced: {text}" for run in runs for name, text in run["factors"].items()}
        participants = Participants(self.root, self.ids, factors)
        for run in runs:
            participants.fill(run["participant"], run["details"] | levels_of(run["kept"]))
        for who, reason in self.excluded.items():
            participants.fill(who, {EXCLUDED: reason})
        try:
            self.record_exclusions()
            describe_dataset(self.root)
            participants.save()
        except OSError:
            return False
        return True

    def register_all(self) -> bool:
        """Register every run in the folder. A file that someone is editing right now stops nothing."""
        try:
            return self.register(self.runs.values())
        except BadInput:
            return False

    def exclude(self, participant: str, reason: str) -> None:
        """The file comes first, so that nothing wrong with participants.tsv can stop an exclusion."""
        if not is_reason(reason):
            raise BadInput("An exclusion needs a reason.", "Say in a few words what happened, without names.")
        self._require_known(participant)
        path = self.exclusion_path(participant)
        try:
            write_whole(path, " ".join(reason.replace('"', "'").split()) + "\n", sync=True)
        except OSError as error:
            raise BadInput(f"{path} cannot be written: {error.strerror}.", "Check the disk.") from None
        with suppress(BadInput, OSError):
            self._clear_reason(participant)
        DataFolder(self.root).register_all()

    def include(self, participant: str) -> None:
        """Undo an exclusion."""
        self._require_known(participant)
        try:
            self._clear_reason(participant)
            self.exclusion_path(participant).unlink(missing_ok=True)
        except OSError as error:
            file = error.filename2 or error.filename
            raise BadInput(f"{file}: {error.strerror}.", "Close that file.") from None

    def _require_known(self, participant: str) -> None:
        if participant not in self.ids and participant not in self.participants().rows:
            raise BadInput(f"There is no participant {participant} in {self.root}.", "Check the ID.")

    def _clear_reason(self, participant: str) -> None:
        participants = self.participants()
        if participants.rows.get(participant, {}).pop(EXCLUDED, None):
            self.record_exclusions()
            participants.save()


def _kept(runs: Iterable[Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    kept: dict[str, dict[str, Any]] = {}
    for run in runs:
        kept.setdefault(run["participant"], {}).update(run["kept"])
    return kept


def summarise_header(header: Mapping[str, Any]) -> dict[str, Any]:
    return {name: header[name] for name in _SUMMARY_KEYS} | {"factors": header.get("factors", {})}
