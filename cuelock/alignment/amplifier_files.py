"""The amplifiers' own files, as MNE reads them."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import mne
import numpy as np
from mne.io.constants import FIFF

from cuelock.alignment import brainvision, edf, eeglab
from cuelock.alignment.channel_types import channel_type
from cuelock.alignment.marker_texts import is_pause
from cuelock.alignment.markers import Floats, Markers, Recording, code_of, level_changes
from cuelock.alignment.neuroscan import read_neuroscan
from cuelock.alignment.signals import Channel, Signal
from cuelock.alignment.wiring_faults import with_joined_bits
from cuelock.data.files import MISSING
from cuelock.errors import BadInput

_CURRY = (".cdt", ".dpa", ".dpo", ".cef", ".ceo", ".dap", ".rs3")
_UNITS_PER_VOLT = {"V": 1.0, "mV": 1e3, "µV": 1e6, "nV": 1e9}
_FIF_UNITS = {FIFF.FIFF_UNIT_S: "S", FIFF.FIFF_UNIT_CEL: "°C"}
# Net Station names a digital input in four characters: DIN1, DI12, D123.
_EGI_INPUT = re.compile(r"^(?:DIN(?=\d$)|DI(?=\d\d$)|D(?=\d\d\d$))")


@dataclass
class _Opened:
    """`block` is the number of samples that the file stores together, and that must be read together."""

    raw: Any
    manufacturer: str | None = None
    marker_file: Path | None = None
    block: int = 1
    pauses_s: Floats = field(default_factory=lambda: np.empty(0))
    notes: tuple[str, ...] = ()


def read_amplifier_file(path: Path) -> Recording:
    opened = _open(path)
    raw, signal = opened.raw, _signal(path, opened)
    rate_hz, texts = signal.rate_hz, [str(text) for text in raw.annotations.description]
    onsets_s = raw.annotations.onset - raw.first_time
    markers = Markers.of(onsets_s, map(code_of, texts))
    pauses_s = [opened.pauses_s, onsets_s[np.array([is_pause(text) for text in texts], bool)]]
    if path.suffix.lower() in (".edf", ".bdf") and edf.is_discontinuous(path):
        markers, record_pauses_s = edf.markers_and_pauses(path, rate_hz)
        pauses_s = [record_pauses_s]
    sources = with_joined_bits("its markers", markers)
    for name, kind in zip(raw.ch_names, raw.get_channel_types(), strict=True):
        if kind == "stim":
            levels = signal.channel(name)
            sources += level_changes(levels, rate_hz, name)
            if opened.manufacturer == "BioSemi" and name == "Status":
                pauses_s.append(edf.biosemi_pauses_s(levels, rate_hz))
    # Annotations are kept to the microsecond, so one on the last sample may lie just after it.
    end_s, breaks_s = (signal.length - 1) / rate_hz + 1e-6, np.unique(np.concatenate(pauses_s))
    return Recording(
        path, sources, end_s, breaks_s, channels=signal.names, signal=lambda: signal, notes=opened.notes
    )


def read_signal(path: Path) -> Signal:
    return _signal(path, _open(path))


def _open(path: Path) -> _Opened:
    suffix = path.suffix.lower()
    if suffix == ".vhdr":
        return _open_brainvision(path)
    if suffix == ".cnt":
        raw, block, pauses_s = read_neuroscan(path)
        return _Opened(raw, "Neuroscan", block=block, pauses_s=pauses_s)
    if suffix == ".mff":
        raw = mne.io.read_raw_egi(path, verbose="error")
        raw.annotations.rename({text: _EGI_INPUT.sub("", text) for text in raw.annotations.description})
        # MNE adds a channel for each kind of event, which says nothing that the markers do not.
        return _Opened(
            raw.pick([n for n, kind in enumerate(raw.get_channel_types()) if kind != "stim"]), "EGI"
        )
    if suffix in _CURRY or (suffix == ".dat" and path.with_suffix(".dap").exists()):
        return _Opened(_open_curry(path), "Neuroscan")
    raw = mne.io.read_raw(path, verbose="error")
    # Other makers write BDF too, but without this channel.
    return _Opened(raw, "BioSemi" if suffix == ".bdf" and "Status" in raw.ch_names else None)


def _open_curry(path: Path) -> Any:
    """Curry's library loads the whole signal, of which MNE needs only the shape. So it gets a memory map."""

    def mapped(name: str, dtype: Any, count: int, sep: str = "") -> Any:
        return np.fromfile(name, dtype, count, sep) if sep else np.memmap(name, dtype, "r", shape=count)

    with patch("curryreader.np", SimpleNamespace(**vars(np) | {"fromfile": mapped})):
        return mne.io.read_raw_curry(path, verbose="error")


def _open_brainvision(header: Path) -> _Opened:
    parts = [brainvision.linked_file(header, setting) for setting in ("DataFile", "MarkerFile")]
    (data_file, _), (marker_file, _) = parts
    for path, _ in parts:
        if not path.is_file():
            raise BadInput(f"{header} needs {path.name}, which is missing.", "Copy it into the same folder.")
    files = {"data_fname": str(data_file.absolute()), "marker_fname": str(marker_file.absolute())}
    raw = mne.io.read_raw_brainvision(header, eog=(), overrides=files, verbose="error")
    renamed = " and ".join(path.name for path, was_renamed in parts if was_renamed)
    notes = (f"Renamed    {header.name} names other files. Used instead: {renamed}",) if renamed else ()
    return _Opened(raw, brainvision.manufacturer(header), marker_file, notes=notes)


def _signal(path: Path, opened: _Opened) -> Signal:
    raw, block = opened.raw, opened.block
    length = int(raw.n_times - raw.n_times % block)

    def read(start: int, stop: int) -> Floats:
        first, last = start - start % block, stop + -stop % block
        return np.asarray(
            raw.get_data(start=first, stop=last, verbose="error")[:, start - first : stop - first]
        )

    channels = [_channel(raw, row, kind) for row, kind in enumerate(raw.get_channel_types())]
    own_reader = None
    if path.suffix.lower() == ".set" and not raw.preload:
        own_reader = eeglab.block_reader(path, len(channels), length)
    facts = (opened.manufacturer, raw, opened.marker_file, raw.annotations.onset)
    return Signal(path, float(raw.info["sfreq"]), length, channels, own_reader or read, *facts)


def _channel(raw: Any, row: int, kind: str) -> Channel:
    name, fif_unit = raw.ch_names[row], raw.info["chs"][row]["unit"]
    # MNE has no public name for the units that the file states.
    unit = (raw._orig_units or {}).get(name, MISSING)
    if kind == "stim":
        return Channel(name, "TRIG", MISSING, 1)
    if unit in _UNITS_PER_VOLT:
        return Channel(name, channel_type(name, kind), unit, _UNITS_PER_VOLT[unit])
    if unit == MISSING and fif_unit == FIFF.FIFF_UNIT_V and not raw._orig_units:
        return Channel(name, channel_type(name, kind))
    unit = _FIF_UNITS.get(fif_unit, MISSING) if unit == MISSING else unit
    # MNE turns microsiemens into siemens.
    scale = 1e6 if unit in ("µS", "uS") else 1
    return Channel(name, channel_type(name, kind, other_unit=unit != MISSING), unit, scale)
