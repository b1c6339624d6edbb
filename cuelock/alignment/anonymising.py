"""Removing identity from the recordings that are already filed in a data folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from cuelock.alignment.drafts import draft_folder
from cuelock.alignment.recordings import RECORDING_FILES
from cuelock.alignment.signal_files import CLEANERS, Content, write
from cuelock.data.folder import DataFolder
from cuelock.errors import BadInput

_FILED = ("sub-*/**/eeg/sub-*_eeg.*", "sourcedata/sub-*/**/replaced-eeg/*/sub-*_eeg.*")
# These hold samples and nothing else.
_SAMPLES_ONLY = (".eeg", ".fdt")


def anonymise_folder(root: Path) -> Iterator[str]:
    """Yield the lines to print as they come. A file that cannot be cleaned does not stop the others."""
    if not (root / "sourcedata").is_dir():
        raise BadInput(f"{root} is not a data folder: it has no sourcedata.", "Give the folder that has.")
    cleaned, failures = 0, []
    try:
        with draft_folder(root) as drafts:
            filed = sorted(path for place in _FILED for path in root.glob(place) if path.suffix in CLEANERS)
            for path in filed:
                try:
                    if _clean(path, drafts / path.name):
                        cleaned += 1
                        yield f"Cleaned    {path}"
                # A damaged file makes the readers raise errors of every kind.
                except Exception as error:
                    cause = error.strerror if isinstance(error, OSError) else None
                    failures.append(f"\n  {path}: {cause or 'it is damaged, or of an unknown version'}")
    except OSError as error:
        raise BadInput(f"{root} cannot be changed: {error.strerror}.", "Check its permissions.") from None
    # The analysis builds its epochs and averages from the samples and the channels' names alone.
    derived = DataFolder(root).eeg_folder.rglob("sub-*_desc-*.fif")
    for path in sorted(set(root.rglob("*")) - {*filed, *derived}):
        if path.suffix.lower() in RECORDING_FILES and path.suffix.lower() not in _SAMPLES_ONLY:
            yield f"Original   {path} is not changed, and may hold names. Do not share it"
    yield f"Checked    {len(filed)} files of recordings; {cleaned} changed"
    if failures:
        raise BadInput(
            f"These files could not be cleaned, and may still hold names:{';'.join(failures)}.",
            "Close any that is open, and try again. Delete a damaged one, and align its original again.",
        )


def _clean(path: Path, draft: Path) -> bool:
    """Replace the file in one step, so that a crash leaves the old or the new one."""
    clean = CLEANERS[path.suffix]
    if _has_content(path, clean(path, path.stem)):
        return False
    write(draft, clean(path, path.stem))
    with draft.open("r+b") as file:
        os.fsync(file.fileno())
    draft.replace(path)
    return True


def _has_content(path: Path, content: Content) -> bool:
    with path.open("rb") as file:
        return all(file.read(len(part)) == part for part in content) and not file.read(1)
