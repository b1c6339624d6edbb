"""EEGLAB's .set files, which are MATLAB files: removing identity, and reading a signal that is inside."""

import io
import struct
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io

from cuelock.alignment.marker_texts import without_identity
from cuelock.alignment.markers import Floats

# These keep their numbers. Every other field is emptied: subject, comments, history, etc, and a lab's own.
_SIGNAL = ("nbchan", "trials", "pnts", "srate", "xmin", "xmax", "times", "data", "ref", "saved", "reject")
_ICA = ("icawinv", "icasphere", "icaweights", "icachansind")
_CHANNELS = ("chanlocs", "urchanlocs", "chaninfo")
_EVENTS = ("event", "urevent")
# The only fields whose text is kept, apart from the events' types.
_TEXTS = ("labels", "type", "ref", "nosedir", "saved")
# A MATLAB file starts with 116 bytes of free text, where SciPy would put the time of writing.
_HEADING = b"MATLAB 5.0 MAT-file".ljust(116)
_HEADER_BYTES, _VERSION_5_LITTLE_ENDIAN = 128, b"\x00\x01IM"
# Each variable, and each part of one, starts with its type and size, and is padded to this many bytes.
_TAG = struct.Struct("<II")
_SINGLE_PRECISION = 7
_COPIED_BYTES = 2**24


def cleaned(path: Path, stem: str) -> Iterator[bytes | memoryview]:
    """Yield the file without names, notes or paths, for a set of files named `stem`."""
    samples = _samples_variable(path)
    others = (
        [name for name, _, _ in scipy.io.whosmat(path, appendmat=False) if name != "data"]
        if samples
        else None
    )
    stored = scipy.io.loadmat(path, mat_dtype=True, appendmat=False, variable_names=others)
    if "EEG" in stored:
        old = {name: stored["EEG"][name].item() for name in stored["EEG"].dtype.names}
    else:
        old = {name: value for name, value in stored.items() if not name.startswith("__")}
    new = {name: _field(name, value) for name, value in old.items()}
    new["filename"] = f"{stem}.set"
    if _is_text(old.get("data")):
        new["data"] = new["datfile"] = f"{stem}.fdt"
    file = io.BytesIO()
    scipy.io.savemat(file, {"EEG": new} if "EEG" in stored else new, long_field_names=True)
    yield _HEADING
    yield file.getbuffer()[len(_HEADING) :]
    if samples:
        with path.open("rb") as original:
            original.seek(samples.start)
            for at in samples[::_COPIED_BYTES]:
                yield original.read(min(_COPIED_BYTES, samples.stop - at))


def block_reader(path: Path, channels: int, length: int) -> Callable[[int, int], Floats] | None:
    """MNE loads all of a signal that is inside the file. Return a reader for it, unless it is compressed."""
    samples, size = _samples_variable(path), 4 * channels * length
    if not samples or len(samples) <= size:
        return None
    first = samples.stop - size - -size % _TAG.size
    if np.fromfile(path, "<u4", 2, offset=first - _TAG.size).tolist() != [_SINGLE_PRECISION, size]:
        return None

    def read(start: int, stop: int) -> Floats:
        microvolts = np.fromfile(path, "<f4", (stop - start) * channels, offset=first + 4 * start * channels)
        return np.asarray(microvolts.reshape(-1, channels).T.astype(float) * 1e-6)

    return read


def _samples_variable(path: Path) -> range | None:
    """Return the bytes of the variable `data`, unless there is none or it holds a file's name."""
    with path.open("rb") as file:
        if not file.read(_HEADER_BYTES).endswith(_VERSION_5_LITTLE_ENDIAN):
            return None
        for name, _, kind in scipy.io.whosmat(path, appendmat=False):
            start = file.tell()
            _, size = _TAG.unpack(file.read(_TAG.size))
            stop = file.seek(size, io.SEEK_CUR)
            if name == "data" and kind in ("single", "double"):
                return range(start, stop)
    return None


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
