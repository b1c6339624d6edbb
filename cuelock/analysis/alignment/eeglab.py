"""Removing identity from an EEGLAB .set file, which is a MATLAB file of nested structures."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io

from cuelock.analysis.alignment.marker_texts import without_identity

# These keep their numbers. Every other field is emptied: subject, comments, history, etc, and a lab's own.
_SIGNAL = ("nbchan", "trials", "pnts", "srate", "xmin", "xmax", "times", "data", "ref", "saved", "reject")
_ICA = ("icawinv", "icasphere", "icaweights", "icachansind")
_CHANNELS = ("chanlocs", "urchanlocs", "chaninfo")
_EVENTS = ("event", "urevent")
# The only fields whose text is kept, apart from the events' types.
_TEXTS = ("labels", "type", "ref", "nosedir", "saved")
# A MATLAB file starts with 116 bytes of free text, where SciPy would put the time of writing.
_HEADING = b"MATLAB 5.0 MAT-file".ljust(116)


def cleaned(path: Path, stem: str) -> Iterator[bytes | memoryview]:
    """Yield the file without names, notes or paths, for a set of files named `stem`."""
    stored = scipy.io.loadmat(path, mat_dtype=True, appendmat=False)
    if "EEG" in stored:
        old = {name: stored["EEG"][name].item() for name in stored["EEG"].dtype.names}
    else:
        old = {name: value for name, value in stored.items() if not name.startswith("__")}
    new = {name: _field(name, value) for name, value in old.items()}
    new["filename"] = f"{stem}.set"
    if _is_text(old["data"]):
        new["data"] = new["datfile"] = f"{stem}.fdt"
    file = io.BytesIO()
    scipy.io.savemat(file, {"EEG": new} if "EEG" in stored else new, long_field_names=True)
    yield _HEADING
    yield file.getbuffer()[len(_HEADING) :]


def _is_text(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind == "U"


def _field(name: str, value: Any) -> Any:
    if name in _SIGNAL + _ICA + _CHANNELS + _EVENTS:
        return _without_text(name, value, in_event=name in _EVENTS)
    return "" if _is_text(value) else np.empty((0, 0))


def _without_text(name: str, value: Any, *, in_event: bool) -> Any:
    # MATLAB's objects and functions come as subclasses, and may hold anything.
    if type(value) is not np.ndarray:
        return np.empty((0, 0))
    if _is_text(value):
        if name not in _TEXTS:
            return ""
        return without_identity("".join(value.flat)) if in_event else value
    if value.dtype.names:
        for inner in value.dtype.names:
            _without_text(inner, value[inner], in_event=in_event)
    elif value.dtype == object:
        for index in np.ndindex(value.shape):
            value[index] = _without_text(name, value[index], in_event=in_event)
    return value
