"""The files that describe a filed signal: its channels, its amplifier, and where its electrodes were."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mne
import mne_bids
import numpy as np
from mne.io.constants import FIFF

from cuelock.alignment.markers import Recording
from cuelock.alignment.signals import Channel, Signal
from cuelock.data.bids import json_text, replace_keeping_old
from cuelock.data.files import MISSING, read_json, read_table, table_text
from cuelock.data.tables import Row
from cuelock.errors import BadInput

FINGERPRINT = "SourceFingerprint"
# What the rig file said when it was last applied. A lab's later edit stands until the rig file changes.
_CORRECTIONS = "RigFileCorrections"
# A sidecar without that entry has all channels as EEG, and a maker guessed from the file's ending.
_GUESSED_MAKERS = ("Brain Products", "Biosemi", MISSING)
_COUNTS = {
    "EEGChannelCount": ("EEG",),
    "EOGChannelCount": ("EOG", "HEOG", "VEOG"),
    "ECGChannelCount": ("ECG",),
    "EMGChannelCount": ("EMG",),
    "MiscChannelCount": ("MISC",),
    "TriggerChannelCount": ("TRIG",),
}
_DESCRIPTIONS = {
    "EEG": "ElectroEncephaloGram",
    "EOG": "ElectroOculoGram",
    "HEOG": "Horizontal ElectroOculoGram",
    "VEOG": "Vertical ElectroOculoGram",
    "ECG": "ElectroCardioGram",
    "EMG": "ElectroMyoGram",
    "GSR": "Galvanic skin response",
    "RESP": "Respiration",
    "TEMP": "Temperature",
    "TRIG": "Trigger",
    "MISC": "Miscellaneous",
}
_LANDMARKS = 3


@dataclass(frozen=True)
class Corrections:
    """What the lab says about its amplifier. The channels are named as in the recording."""

    manufacturer: str | None
    channel_types: dict[str, str]

    @classmethod
    def of(cls, eeg: Mapping[str, Any], names: Iterable[str]) -> "Corrections":
        """Take a rig file's [eeg] table, in which upper and lower case do not matter."""
        types = {name.lower(): kind for name, kind in (eeg.get("channel_types") or {}).items()}
        return cls(
            eeg.get("manufacturer"), {name: types[name.lower()] for name in names if name.lower() in types}
        )

    def over(self, other: "Corrections") -> "Corrections":
        return Corrections(self.manufacturer or other.manufacturer, other.channel_types | self.channel_types)


def write_sidecars(
    recording: Recording,
    signal: Signal,
    channels: list[Channel],
    eeg: Mapping[str, Any],
    corrections: Corrections,
    stem: Path,
) -> None:
    """Write them beside `stem`, a path such as sub-01_task-doors_run-1. `eeg` is the run's [eeg] table."""
    types = {channel.name: channel.type for channel in channels} | corrections.channel_types
    if "EEG" not in types.values():
        raise BadInput(
            f"{recording.path} is aligned, but not filed: none of its channels is EEG.",
            "Give their types under [eeg.channel_types] in the rig file, and align again.",
        )
    # mne-bids rewrites a dataset's own files, so it gets an empty dataset, and only eeg/ is taken over.
    with tempfile.TemporaryDirectory() as root:
        where = mne_bids.get_bids_path_from_fname(f"{stem.name}_eeg.vhdr").update(root=root, datatype="eeg")
        raw = _without_samples(signal, types)
        mne_bids.write_raw_bids(raw, where, format="BrainVision", allow_preload=True, verbose="error")
        for path in where.directory.iterdir():
            if path.suffix in (".json", ".tsv"):
                shutil.copyfile(path, stem.with_name(path.name))
    table, sidecar = _paths(stem)
    columns, rows = _read_channels(table)
    info = (signal.raw or raw).info
    for row, channel in zip(rows, channels, strict=True):
        row |= {"units": channel.unit, "low_cutoff": info["highpass"], "high_cutoff": info["lowpass"]}
        _set_type(row, types[channel.name])
    table.write_bytes(table_text(columns, rows).encode())
    entries = read_json(sidecar) | _counts(rows)
    entries |= {
        "Manufacturer": corrections.manufacturer or signal.manufacturer or MISSING,
        "PowerLineFrequency": eeg.get("mains_hz") or info["line_freq"] or MISSING,
        "EEGReference": eeg.get("reference") or MISSING,
        "EEGGround": eeg.get("ground") or MISSING,
        "RecordingDuration": (signal.length - 1) / signal.rate_hz,
        "RecordingType": "discontinuous" if len(recording.breaks_s) else "continuous",
        FINGERPRINT: signal.fingerprint(),
        _CORRECTIONS: vars(corrections),
    }
    sidecar.write_bytes(json_text(entries).encode())


def correct_sidecars(
    recording: Recording, signal: Signal, corrections: Corrections, stem: Path, replaced: Path
) -> list[Path]:
    """Apply what is new in the rig file, and replace what was once guessed. Return the changed files."""
    table, sidecar = _paths(stem)
    old = read_json(sidecar)
    applied = Corrections(**old.get(_CORRECTIONS, {"manufacturer": None, "channel_types": {}}))
    types = dict(corrections.channel_types.items() - applied.channel_types.items())
    new, unless_edited, changed = dict(old), {}, []
    if _CORRECTIONS not in old and FINGERPRINT in old:
        unless_edited = {channel.name: channel.type for channel in signal.channels if channel.type != "EEG"}
        # The filed copy of a conversion no longer tells who made the amplifier.
        if (
            old.get("Manufacturer") in _GUESSED_MAKERS
            and recording.path.parent.resolve() != stem.parent.resolve()
        ):
            new["Manufacturer"] = signal.manufacturer or MISSING
        if len(recording.breaks_s):
            new["RecordingType"] = "discontinuous"
    if corrections.manufacturer not in (None, applied.manufacturer):
        new["Manufacturer"] = corrections.manufacturer
    if types or unless_edited:
        columns, rows = _read_channels(table)
        before = [row["type"] for row in rows]
        for row in rows:
            if row["name"] in types:
                _set_type(row, types[row["name"]])
            elif row["name"] in unless_edited and row["type"] == "EEG":
                _set_type(row, unless_edited[row["name"]])
        if before != [row["type"] for row in rows]:
            replace_keeping_old(table, table_text(columns, rows), replaced)
            changed.append(table)
        new |= _counts(rows)
    if new != old or types:
        new[_CORRECTIONS] = vars(corrections.over(applied))
        replace_keeping_old(sidecar, json_text(new), replaced)
        changed.append(sidecar)
    return changed


def filed_types(stem: Path) -> dict[str, str]:
    """Return each channel's type, or nothing if the lab has changed the table beyond that."""
    try:
        return {row["name"]: row["type"] for row in _read_channels(_paths(stem)[0])[1]}
    except BadInput:
        return {}


def _paths(stem: Path) -> tuple[Path, Path]:
    return stem.with_name(f"{stem.name}_channels.tsv"), stem.with_name(f"{stem.name}_eeg.json")


def _without_samples(signal: Signal, types: dict[str, str]) -> Any:
    """Return only what mne-bids needs, so that nothing about the participant can reach a sidecar."""
    kinds = ["eeg" if types[name] == "EEG" else "misc" for name in signal.names]
    info = mne.create_info(list(signal.names), signal.rate_hz, kinds, verbose="error")
    if signal.raw:
        info["bads"] = signal.raw.info["bads"]
        # BIDS wants measured positions only. Those in amplifiers' files are templates, or a screen layout.
        landmarks = sum(point["kind"] == FIFF.FIFFV_POINT_CARDINAL for point in signal.raw.info["dig"] or ())
        if landmarks >= _LANDMARKS and ".fif" in signal.path.suffixes:
            info.set_montage(signal.raw.get_montage(), on_missing="ignore", verbose="error")
    return mne.io.RawArray(np.zeros((len(kinds), 2)), info, verbose="error")


def _read_channels(table: Path) -> tuple[list[str], list[Row]]:
    columns, lines = read_table(table)
    if not {"name", "type"} <= set(columns):
        raise BadInput(f"{table} needs the columns `name` and `type`.", "Delete it, and align again.")
    return columns, [dict(zip(columns, cells, strict=True)) for _, cells in lines]


def _set_type(row: Row, kind: str) -> None:
    if row.get("description") in _DESCRIPTIONS.values():
        row["description"] = _DESCRIPTIONS[kind]
    row["type"] = kind


def _counts(rows: list[Row]) -> dict[str, int]:
    counts = Counter(row["type"] for row in rows)
    return {entry: sum(counts[kind] for kind in kinds) for entry, kinds in _COUNTS.items()}
