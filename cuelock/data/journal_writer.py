"""Writing a journal without ever making the run wait for the disk."""

import os
import tempfile
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from cuelock.data.files import write_whole
from cuelock.data.journal import Event, encode
from cuelock.errors import BadInput, Quit

SYNC_EVERY_S = 0.25
RETRY_EVERY_S = 0.25
RESERVE_BYTES = 2_000_000


def create_journal(
    path: Path, header: Mapping[str, Any], events: Iterable[Event] = (), *, sync: bool
) -> None:
    if path.exists():
        raise BadInput(f"{path} exists already, and a journal is never overwritten.", "Use another ID.")
    write_whole(path, b"\n".join([encode(header), *map(encode, events), b""]).decode(), sync=sync)


class JournalWriter:
    """One thread writes each line at once, and another syncs, so that a slow disk delays neither.

    Lines that cannot be written stay in memory and are tried again. A reserve file is then emptied.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.problem = ""
        self._file = path.open("a+b", buffering=0)
        self._file.seek(-1, os.SEEK_END)
        self._unwritten = b"" if self._file.read(1) == b"\n" else b"\n"
        self._reserve = tempfile.TemporaryFile(dir=path.parent, buffering=0)  # noqa: SIM115
        self._hold_reserve()
        self._queue: SimpleQueue[Event | None] = SimpleQueue()
        self._closing = threading.Event()
        self._writer = threading.Thread(target=self._write_lines, name="journal", daemon=True)
        self._syncer = threading.Thread(target=self._sync_now_and_then, name="journal sync", daemon=True)
        self._writer.start()
        self._syncer.start()

    def append(self, event: Event) -> None:
        self._queue.put(event)

    def recover(self) -> None:
        """Forget the problem, if all is written and there is disk space again."""
        if self.problem and not self._unwritten:
            self.problem = ""
            self._hold_reserve()

    def close(self) -> Path | None:
        """If the last lines could not be written, return the path of a complete copy elsewhere."""
        self._queue.put(None)
        self._writer.join()
        self._closing.set()
        self._syncer.join()
        self._sync()
        self._reserve.close()
        self._file.close()
        if not self._unwritten:
            return None
        written = b""
        with suppress(OSError):
            written = self.path.read_bytes()
        try:
            rescued = Path(tempfile.mkdtemp(prefix="cuelock-rescued-"), self.path.name)
            rescued.write_bytes(written + self._unwritten)
        except OSError:
            lost = self._unwritten.decode(errors="replace")
            raise Quit(f"these last lines were not saved. Free disk space, and resume.\n{lost}") from None
        return rescued

    def _hold_reserve(self) -> None:
        try:
            self._reserve.seek(0)
            # Random, so that a compressing disk reserves the space too. The last byte fails if the rest did.
            self._reserve.write(os.urandom(RESERVE_BYTES))
            self._reserve.write(b"\0")
        except OSError as error:
            self._fail(error)

    def _fail(self, error: Exception) -> None:
        """No thread ends on an error: it becomes the `problem` for which the run pauses."""
        cause = error.strerror if isinstance(error, OSError) else repr(error)
        self.problem = f"The journal cannot be written: {cause}. Free some disk space."
        with suppress(OSError):
            self._reserve.truncate(0)

    def _write_lines(self) -> None:
        closing = False
        while not closing:
            with suppress(Empty):
                event = self._queue.get(timeout=RETRY_EVERY_S if self._unwritten else None)
                closing = event is None
                self._unwritten += b"" if event is None else self._line(event)
            try:
                while self._unwritten:
                    self._unwritten = self._unwritten[self._file.write(self._unwritten) :]
            except Exception as error:
                self._fail(error)

    def _line(self, event: Event) -> bytes:
        """Leave out a value that JSON cannot hold, and pause the run."""
        try:
            return encode(event) + b"\n"
        except Exception as error:
            self.problem = f"A value of the task cannot be saved ({error!r}). Quit, and correct the task."
            plain = {key: value for key, value in event.items() if isinstance(value, str | int | float)}
            return encode(plain) + b"\n"

    def _sync_now_and_then(self) -> None:
        while not self._closing.wait(SYNC_EVERY_S):
            self._sync()

    def _sync(self) -> None:
        try:
            os.fsync(self._file.fileno())
        except Exception as error:
            self._fail(error)
