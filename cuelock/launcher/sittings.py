"""Who has done what: the journals of a data folder, grouped as they were started."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from cuelock.built_in import BUILT_IN_PROTOCOLS
from cuelock.config.protocols import SessionProtocol, is_built_in, load_protocol
from cuelock.data.counterbalance import levels_of
from cuelock.data.folder import DataFolder
from cuelock.data.journal import Journal, read_header, read_journal
from cuelock.data.locations import locate
from cuelock.data.progress import Progress
from cuelock.errors import INPUT_ERRORS, BadInput

# Only a few seconds' presses can follow a run's last screen.
TAIL_BYTES = 32_000


@dataclass(frozen=True)
class Sitting:
    """One participant's protocol. `paths` also has the journal of a half that has not begun."""

    paths: tuple[Path, ...]
    headers: tuple[dict[str, Any], ...]

    @property
    def participant(self) -> str:
        return str(self.headers[0]["participant"])

    @property
    def protocol(self) -> str:
        return protocol_of(self.begun[0], self.headers[0])

    @property
    def begun(self) -> list[Path]:
        return [path for path in self.paths if path.exists()]

    @property
    def finished(self) -> bool:
        return all(path.exists() and has_ended(path) for path in self.paths)

    @property
    def last_written(self) -> datetime:
        return datetime.fromtimestamp(max(path.stat().st_mtime for path in self.begun))

    def state(self) -> str:
        if self.finished:
            return "Finished"
        for path in self.begun:
            if not has_ended(path):
                try:
                    progress = Progress.of(read_journal(path))
                except BadInput:
                    return "Damaged journal"
                half = f"Part {len(self.begun)}: stopped" if len(self.paths) > 1 else "Stopped"
                return f"{half} at {progress.trials_done} of {progress.header['trials']}"
        return f"Stopped after part {len(self.begun)} of {len(self.paths)}"


def protocol_of(journal: Path, header: dict[str, Any]) -> str:
    """Return the protocol that began a run, as `cuelock run` takes it."""
    name = str(header["protocol"])
    return name if is_built_in(name) or Path(name).parent.name else str(locate(journal, name))


def sittings(folder: DataFolder) -> list[Sitting]:
    """Return the newest first."""
    headers = {path: read_header(path) for path in folder.runs}
    load = cache(programme_or_none)

    def group() -> Iterator[Sitting]:
        left = dict(headers)
        while left:
            path, header = next(iter(left.items()))
            paths, programme = [path], load(protocol_of(path, header))
            if programme and programme.factor in header["kept"]:
                labels = [protocol.settings.label for protocol in programme.in_order(header["kept"])]
                parts = [folder.journal_path(header["participant"], label) for label in labels]
                if path in parts:
                    # A half that was run under another protocol has a row of its own.
                    paths = [p for p in parts if headers.get(p, header)["protocol"] == header["protocol"]]
            yield Sitting(tuple(paths), tuple(left.pop(one) for one in paths if one in left))

    return sorted(group(), key=lambda sitting: sitting.last_written, reverse=True)


def counts_line(folder: DataFolder, listed: Sequence[Sitting]) -> str:
    """Say how full the levels are. The journals know only the taken ones, and the protocols the rest."""
    unread = ", ".join(path.name for path in folder.journals() if path not in folder.runs)
    unread = unread and f"  Damaged, renamed or copied, and not listed: {unread}."
    if not listed:
        return f"Nobody has been run here yet.{unread}"
    included = [levels_of(kept) for who, kept in folder.kept.items() if who not in folder.excluded]
    filled = Counter(pair for levels in included for pair in levels.items())
    used = {factor for kept in folder.kept.values() for factor in levels_of(kept)}
    # A protocol that is run alone can also count towards the order of a built-in one.
    for programme in filter(
        None, map(programme_or_none, {*BUILT_IN_PROTOCOLS, *(one.protocol for one in listed)})
    ):
        for factor in used & programme.factors.keys():
            filled.update({(factor, level): 0 for level in programme.factors[factor]})
    factors: dict[str, list[str]] = {}
    for (factor, level), count in sorted(filled.items()):
        factors.setdefault(factor.capitalize(), []).append(f"{level} {count}")
    parts = [f"{len(included)} included, {len(folder.kept) - len(included)} excluded."]
    parts += [f"{factor}: {', '.join(counts)}." for factor, counts in factors.items()]
    return "  ".join(parts).replace("_", " ") + unread


def programme_or_none(name: str) -> SessionProtocol | None:
    """A lab's script has one part and is not loaded just to learn that."""
    with suppress(*INPUT_ERRORS):
        return None if name.lower().endswith(".py") else load_protocol(name)
    return None


def has_ended(path: Path) -> bool:
    """From the journal's end alone, so that a whole study is listed at once."""
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - TAIL_BYTES))
        lines = [line for line in file if b'"goodbye"' in line]
    events = []
    for line in lines:
        with suppress(ValueError):
            events.append({"event": ""} | json.loads(line))
    return Journal(path, {}, events).finished
