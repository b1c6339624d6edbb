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
from cuelock.data.names import FIRST_SESSION, SESSION, RunName, natural_order, sourcedata_of, subject_folder
from cuelock.data.participants import (
    EXCLUDED,
    Participants,
    clean_session,
    is_reason,
    look_alike,
    other_spelling,
)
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
        above = sourcedata_of(journal.resolve())
        return cls(above.parent) if above.name == "sourcedata" else None

    @property
    def eeg_folder(self) -> Path:
        return self.root / "derivatives" / "eeg"

    @property
    def report_folder(self) -> Path:
        return self.root / "derivatives" / "report"

    def journal_path(self, participant: str, label: str, session: str | None = None) -> Path:
        name = RunName(participant, label, session)
        return self.root / "sourcedata" / name.folder / f"{name.stem}.jsonl"

    def journals(self) -> list[Path]:
        places = ("sourcedata/sub-*", "sourcedata/sub-*/ses-*")
        return sorted(path for place in places for path in self.root.glob(f"{place}/sub-*_task-*.jsonl"))

    @cached_property
    def runs(self) -> dict[Path, dict[str, Any]]:
        """A summary of each journal's header. Damaged, renamed and copied journals are left out."""
        runs = {}
        for path in self.journals():
            with suppress(BadInput):
                header = read_header(path)
                name = RunName.of(path, header)
                # An older backup that was copied in has the first session's journals in their old place.
                moved = not name.session and self.journal_path(*name[:2], FIRST_SESSION).exists()
                if path == self.journal_path(*name) and not moved:
                    runs[path] = summarise_header(header) | {SESSION: self.session_of(name)}
        return runs

    @cached_property
    def _names(self) -> list[RunName]:
        """The name of each journal, whether or not it can be read."""
        return [name for path in self.journals() if (name := RunName.parse(path.name))]

    @cached_property
    def sessions(self) -> list[str]:
        """The labels of the session folders."""
        return sorted({name.session for name in self._names if name.session}, key=natural_order)

    def session_of(self, name: RunName) -> str | None:
        """A run without a session that was copied into a folder with sessions belongs to the first."""
        return name.session or (FIRST_SESSION if self.sessions else None)

    def sessions_of(self, participant: str) -> list[str]:
        """Return the sessions that a participant has begun. Runs without a session count as the first."""
        own = {name.session or FIRST_SESSION for name in self._names if name.participant == participant}
        return sorted(own, key=natural_order)

    def headers_of(self, participant: str, label: str) -> list[dict[str, Any]]:
        """Return the headers of a participant's runs of one task, from their first session to their last."""
        names = (name for name in self._names if name[:2] == (participant, label))
        headers = (read_header(self.journal_path(*name)) for name in names)
        return sorted(headers, key=lambda header: header.get("session_number", 1))

    @property
    def needs_migration(self) -> bool:
        """Whether there are runs without a session, which must move before a session is added."""
        return any(not name.session for name in self._names)

    def choose_session(self, participant: str, typed: str | None) -> str | None:
        """Return the session of a participant's next run, or None if the folder stays without sessions."""
        if typed is None:
            only_first = FIRST_SESSION in self.sessions and {*self.sessions_of(participant)} <= {
                FIRST_SESSION
            }
            if self.sessions and not only_first:
                raise BadInput(
                    f"{self.root} has the sessions {', '.join(self.sessions)}, and none is given for "
                    f"{participant}.",
                    "Fill in the session, or give it with --session.",
                )
            return FIRST_SESSION if self.sessions else None
        session = clean_session(typed)
        if other := other_spelling(
            session, [*self.sessions, *([FIRST_SESSION] if self.needs_migration else [])]
        ):
            raise BadInput(
                f"Session {session} is too similar to session {other}, which {self.root} has already.",
                f"Write {other} for the same session, or choose another label.",
            )
        return None if session == FIRST_SESSION and self.needs_migration and not self.sessions else session

    def session_number(self, participant: str, session: str | None) -> int:
        """Return which of the participant's sessions this is, from 1, in the order in which they began."""
        numbers = {
            run[SESSION] or FIRST_SESSION: int(run["session_number"])
            for run in self.runs.values()
            if run["participant"] == participant
        }
        session = session or FIRST_SESSION
        # A session counts also if its journals are damaged, or if a still earlier one was removed.
        others = len({*self.sessions_of(participant)} - {session})
        return numbers.get(session) or 1 + max([others, *numbers.values()])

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

    def exclusion_path(self, participant: str, session: str | None = None) -> Path:
        """A file for each person or session survives when two data folders are copied into one."""
        folder = subject_folder(participant, session)
        return self.root / "sourcedata" / folder / f"{'_'.join(folder.parts)}_excluded.txt"

    @cached_property
    def excluded(self) -> dict[str, str]:
        """The reason for each exclusion: those beside the journals, and those typed in participants.tsv."""
        excluded = self.participants().excluded
        for who in sorted(self.ids):
            if (path := self.exclusion_path(who)).exists():
                excluded[who] = _read_reason(path)
        return excluded

    @cached_property
    def excluded_sessions(self) -> dict[tuple[str, str | None], str]:
        """The reason for each exclusion of a single session, by participant and session."""
        paths = {
            (name.participant, session := self.session_of(name)): self.exclusion_path(
                name.participant, session
            )
            for name in self._names
            if self.sessions
        }
        return {key: _read_reason(path) for key, path in paths.items() if path.exists()}

    def exclusion(self, participant: str, session: str | None) -> str | None:
        """Return the reason, if the participant or this session of theirs is excluded."""
        return self.excluded.get(participant) or self.excluded_sessions.get((participant, session))

    def record_exclusions(self) -> None:
        """Give each exclusion that is only in participants.tsv its file."""
        for who, reason in self.excluded.items():
            if who in self.ids and not self.exclusion_path(who).exists():
                write_whole(self.exclusion_path(who), f"{reason}\n", sync=True)

    def who_did(self, labels: Collection[str], session: str | None = None) -> set[str]:
        """Return those with a run of any of these labels: in this session, or else in any."""
        names = (name for name in self._names if session in (None, name.session or FIRST_SESSION))
        return {name.participant for name in names if name.label in labels}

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

    def exclude(self, participant: str, reason: str, session: str | None = None) -> None:
        """The file comes first, so that nothing wrong with participants.tsv can stop an exclusion."""
        if not is_reason(reason):
            raise BadInput("An exclusion needs a reason.", "Say in a few words what happened, without names.")
        self._require_known(participant, session)
        path = self.exclusion_path(participant, session)
        try:
            write_whole(path, " ".join(reason.replace('"', "'").split()) + "\n", sync=True)
        except OSError as error:
            raise BadInput(f"{path} cannot be written: {error.strerror}.", "Check the disk.") from None
        if session:
            return
        with suppress(BadInput, OSError):
            self._clear_reason(participant)
        DataFolder(self.root).register_all()

    def include(self, participant: str, session: str | None = None) -> None:
        """Undo the exclusion of a participant, or of one of their sessions."""
        self._require_known(participant, session)
        if session and participant in self.excluded:
            raise BadInput(f"All sessions of {participant} are excluded.", "Undo that without --session.")
        try:
            if not session:
                self._clear_reason(participant)
            self.exclusion_path(participant, session).unlink(missing_ok=True)
        except OSError as error:
            file = error.filename2 or error.filename
            raise BadInput(f"{file}: {error.strerror}.", "Close that file.") from None

    def _require_known(self, participant: str, session: str | None) -> None:
        if participant not in self.ids and participant not in self.participants().rows:
            remedy = "Check the ID." if self.ids else "Type the command in the study's folder, or add --data."
            raise BadInput(f"There is no participant {participant} in {self.root}.", remedy)
        own = self.sessions_of(participant) if self.sessions else []
        if session and session not in own:
            remedy = f"Choose one of: {', '.join(own)}." if own else "Leave out --session."
            raise BadInput(f"{participant} has no session {session} in {self.root}.", remedy)

    def _clear_reason(self, participant: str) -> None:
        participants = self.participants()
        if participants.rows.get(participant, {}).pop(EXCLUDED, None):
            self.record_exclusions()
            participants.save()


def _read_reason(path: Path) -> str:
    reason = " ".join(path.read_text("utf-8-sig", "replace").split())
    return reason if is_reason(reason) else "no reason given"


def _kept(runs: Iterable[Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    kept: dict[str, dict[str, Any]] = {}
    for run in runs:
        kept.setdefault(run["participant"], {}).update(run["kept"])
    return kept


def summarise_header(header: Mapping[str, Any]) -> dict[str, Any]:
    optional: dict[str, Any] = {"factors": {}, SESSION: None, "session_number": 1}
    return {name: header[name] for name in _SUMMARY_KEYS} | {
        name: header.get(name, optional[name]) for name in optional
    }
