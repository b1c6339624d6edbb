"""Where recordings are written before they take their place, by one command at a time."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cuelock.data.locks import changing_recordings

_FOLDER = "incomplete-copy"
# Earlier versions of cuelock kept their drafts in hidden folders with such names.
_HIDDEN_DRAFTS = ".filing-*"


@contextmanager
def draft_folder(root: Path) -> Iterator[Path]:
    """Wait until no other command changes this data folder's recordings, and give an empty folder.

    With the lock held, any draft that exists was left by a command that was killed, and is deleted.
    """
    folder = root / "sourcedata" / _FOLDER
    with changing_recordings(root):
        for left_over in (*folder.parent.glob(_FOLDER), *root.glob(_HIDDEN_DRAFTS)):
            shutil.rmtree(left_over)
        folder.mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
