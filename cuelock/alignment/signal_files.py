"""Writing the signal that is filed: a copy without identity, or else a conversion to BrainVision."""

import shutil
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pybv

from cuelock.alignment import brainvision, edf, eeglab
from cuelock.alignment.amplifier_files import read_signal
from cuelock.alignment.marker_texts import is_pause, without_identity
from cuelock.alignment.markers import Floats, Markers, code_of
from cuelock.alignment.signals import MICROVOLTS, Channel, Signal

Content = Iterable[bytes | memoryview]
CLEANERS: dict[str, Callable[[Path, str], Content]] = {
    ".edf": edf.cleaned,
    ".bdf": edf.cleaned,
    ".set": eeglab.cleaned,
    ".vhdr": brainvision.cleaned,
    ".vmrk": brainvision.cleaned,
}
"""For each file that can hold identity, what gives its content without it, under a new stem."""
HEADERS = (".vhdr", ".edf", ".bdf", ".set")
SIGNAL_FILES = (*CLEANERS, ".eeg", ".fdt")
# A conversion rounds to 32 bits, which keep seven digits.
_ROUNDING = 1e-5


def write_signal(
    signal: Signal, markers: Markers, pauses_s: Floats, folder: Path, stem: str
) -> list[Channel]:
    """Write the signal's files into the empty `folder`, and return its channels as they are written."""
    if _copied(signal, folder, stem):
        return signal.channels
    for path in list(folder.iterdir()):
        path.unlink()
    channels = [_in_microvolts(channel) for channel in signal.channels]
    _convert(signal, channels, folder, stem)
    with (folder / f"{stem}.vmrk").open("a", encoding="utf-8") as file:
        file.writelines(_marker_lines(signal, markers, pauses_s))
    # This drops pybv's comments, which `cuelock anonymise` would report as something that it had to remove.
    for path in (folder / f"{stem}.vhdr", folder / f"{stem}.vmrk"):
        write(path, list(brainvision.cleaned(path, stem)))
    return channels


def holds(header: Path, signal: Signal) -> bool:
    """Return True if the file opens, and has this signal from its start to its end."""
    try:
        other = read_signal(header)
        if (other.length, len(other.channels)) != (signal.length, len(signal.channels)):
            return False
        eeg = [channel.type == "EEG" for channel in signal.channels]
        return np.allclose(other.excerpts()[eeg], signal.excerpts()[eeg], _ROUNDING, 0, equal_nan=True)
    # A damaged file makes the readers raise errors of every kind.
    except Exception:
        return False


def write(path: Path, content: Content) -> None:
    with path.open("wb") as file:
        file.writelines(content)


def _copied(signal: Signal, folder: Path, stem: str) -> bool:
    suffix = signal.path.suffix.lower()
    if suffix not in HEADERS or signal.raw.preload:
        return False
    header, samples = folder / f"{stem}{suffix}", Path(signal.raw.filenames[0])
    try:
        write(header, CLEANERS[suffix](signal.path, stem))
    # SciPy does not read MATLAB's version 7.3.
    except NotImplementedError:
        return False
    if signal.marker_file:
        write(folder / f"{stem}.vmrk", brainvision.cleaned(signal.marker_file, stem))
    if not samples.samefile(signal.path):
        shutil.copyfile(samples, folder / f"{stem}{'.fdt' if suffix == '.set' else '.eeg'}")
    return holds(header, signal)


def _in_microvolts(channel: Channel) -> Channel:
    if channel.unit in ("V", "mV", "nV"):
        return replace(channel, unit=MICROVOLTS, scale=1e6)
    return channel


def _convert(signal: Signal, channels: list[Channel], folder: Path, stem: str) -> None:
    """pybv wants the whole signal in memory, so it writes the header, and the samples follow in blocks."""
    pybv.write_brainvision(
        data=np.zeros((len(channels), 1)),
        sfreq=signal.rate_hz,
        ch_names=list(signal.names),
        fname_base=stem,
        folder_out=folder,
        resolution=1,
        unit=[channel.unit for channel in channels],
        fmt="binary_float32",
    )
    scales = np.array([channel.scale for channel in channels])
    write(folder / f"{stem}.eeg", ((block.T * scales).astype("<f4").tobytes() for block in signal.blocks()))


def _marker_lines(signal: Signal, markers: Markers, pauses_s: Floats) -> list[str]:
    """Keep the codes as they were recorded, the pauses, and the recorder's other events."""
    entries = [(0.0, 0.0, "New Segment,"), *((at_s, 0.0, "New Segment,") for at_s in pauses_s)]
    entries += [
        (at_s, 0.0, f"Stimulus,S{code:3}") for at_s, code in zip(markers.times, markers.codes, strict=True)
    ]
    for annotation in signal.raw.annotations if signal.raw else ():
        text, at_s = annotation["description"], annotation["onset"] - signal.raw.first_time
        if code_of(text):
            entries.append((at_s, 0.0, f"Stimulus,S{code_of(text):3}"))
        elif text.lower().startswith("bad"):
            entries.append((at_s, annotation["duration"], "Bad Interval,"))
        elif not is_pause(text):
            entries.append((at_s, 0.0, f"Comment,{without_identity(text)}"))
    placed = {
        (round(at_s * signal.rate_hz), what, max(1, round(np.nan_to_num(length_s) * signal.rate_hz)))
        for at_s, length_s, what in entries
    }
    inside = [entry for entry in placed if 0 <= entry[0] < signal.length]
    inside.sort(key=lambda entry: (entry[0], entry[1] != "New Segment,", entry[1]))
    return [f"Mk{n}={what},{at + 1},{length},0\n" for n, (at, what, length) in enumerate(inside, 1)]
