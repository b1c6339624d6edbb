"""Filing a recording in the data folder, with an events table that carries each trial's columns."""

import hashlib
import itertools
import json
import tempfile
from pathlib import Path
from typing import Any

import mne
import mne_bids
import numpy as np
from mne.io.constants import FIFF

from cuelock.analysis.alignment.aligned import Aligned
from cuelock.analysis.alignment.markers import Floats, Recording
from cuelock.data.bids import describe_events, describe_trials, json_text, replace_keeping_old
from cuelock.data.files import read_text, table_text
from cuelock.data.journal import Journal
from cuelock.data.tables import trial_columns, trial_rows
from cuelock.errors import BadInput

_FINGERPRINT = "SourceFingerprint"
_BIDS_SIGNALS = (".eeg", ".dat", ".edf", ".bdf", ".set", ".fdt")
_COLUMNS = {
    "sample": {"Description": "The sample nearest to the onset, from 0"},
    "matched": {
        "Description": "Whether the event's own marker is in the recording",
        "Levels": {"0": "No: the onset comes from the fit of the two clocks", "1": "Yes"},
    },
    "log_onset": {"Description": "The event's onset in the table under beh/", "Units": "s"},
    "light_delay": {"Description": "From the marker to the photodiode's flash", "Units": "s"},
}


def file_recording(aligned: Aligned, root: Path, photodiode: str | None) -> Path:
    """Return the events table. A recording that is there already keeps its files, and gets new events."""
    journal, recording = aligned.log.journal, aligned.recording
    assert journal and recording.signal
    raw = recording.signal()
    who, label = journal.header["participant"], journal.header["label"]
    folder, fingerprint = root / f"sub-{who}" / "eeg", _fingerprint(raw)
    try:
        for run in itertools.count(1):
            stem = f"sub-{who}_task-{label}_run-{run}"
            sidecar = folder / f"{stem}_eeg.json"
            own = recording.path.resolve().with_suffix(".json") == sidecar.resolve()
            if own or (sidecar.exists() and fingerprint in read_text(sidecar)):
                break
            if not any(folder.glob(f"{stem}_eeg.*")):
                entries = _described(raw, recording, journal, photodiode) | {_FINGERPRINT: fingerprint}
                where = mne_bids.BIDSPath(who, task=label, run=str(run), root=root)
                _add(recording, raw, where.update(datatype="eeg"), entries)
                break
        for ending, text in _events(aligned, journal, raw.info["sfreq"]).items():
            replace_keeping_old(folder / f"{stem}{ending}", text, journal.path.parent / "replaced-eeg")
    except OSError as error:
        raise BadInput(
            f"The recording cannot be filed in {folder}: {error.strerror or error}. "
            "Close any file that is open there, check the free space, and align again."
        ) from None
    return folder / f"{stem}_events.tsv"


def _excerpts(raw: Any) -> Floats:
    """Return the first, middle and last second of the signal."""
    second = round(raw.info["sfreq"])
    starts = (0, raw.n_times // 2, max(0, raw.n_times - second))
    return np.hstack([raw.get_data(start=start, stop=start + second, verbose="error") for start in starts])


def _fingerprint(raw: Any) -> str:
    """Tell recordings apart by what they hold, whatever their names."""
    parts = (np.int64(raw.n_times), _excerpts(raw), raw.annotations.onset)
    return hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()


def _add(recording: Recording, raw: Any, where: mne_bids.BIDSPath, entries: dict[str, Any]) -> None:
    """mne-bids rewrites a dataset's own files, so it gets an empty dataset, and only eeg/ is taken over."""
    folder = where.directory
    with tempfile.TemporaryDirectory(prefix=".filing-", dir=where.root) as draft:
        written = _copied(raw, where.copy().update(root=Path(draft, "copy")))
        written = written or _converted(recording, raw, where.copy().update(root=Path(draft, "converted")))
        sidecar = written.fpath.with_suffix(".json")
        sidecar.write_text(json_text(json.loads(read_text(sidecar)) | entries), encoding="utf-8")
        folder.mkdir(parents=True, exist_ok=True)
        # The sidecar goes last: it is what says that the recording is filed.
        for path in sorted(written.directory.iterdir(), key=lambda path: path == sidecar):
            if "_events." not in path.name and not (folder / path.name).exists():
                path.replace(folder / path.name)


def _copied(raw: Any, where: mne_bids.BIDSPath) -> mne_bids.BIDSPath | None:
    """Copy a format that BIDS takes, and read it back.

    mne-bids renames by replacing text, which spoils a header such as eeg.vhdr, or finds another one.
    """
    if raw.preload or raw.filenames[0].suffix.lower() not in _BIDS_SIGNALS:
        return None
    try:
        written = mne_bids.write_raw_bids(raw, where, verbose="error")
        back = mne.io.read_raw(written.fpath, verbose="error")
    # Whatever went wrong, the conversion does not depend on it.
    except Exception:
        return None
    return written if back.ch_names == raw.ch_names and _fingerprint(back) == _fingerprint(raw) else None


def _converted(recording: Recording, raw: Any, where: mne_bids.BIDSPath) -> mne_bids.BIDSPath:
    try:
        return mne_bids.write_raw_bids(raw, where, format="BrainVision", allow_preload=True, verbose="error")
    except (ValueError, RuntimeError) as error:
        raise BadInput(
            f"{recording.path} is aligned, but cannot be filed: {error}\n"
            "Export it as BrainVision, and align that."
        ) from None


def _described(raw: Any, recording: Recording, journal: Journal, photodiode: str | None) -> dict[str, Any]:
    """Tell `raw` what the rig file knows, and return what it has no place for."""
    eeg = journal.header["rig"].get("eeg") or {}
    raw.info["line_freq"] = eeg.get("mains_hz") or raw.info["line_freq"]
    # BIDS wants measured positions only. Those in amplifiers' files are templates, or a screen layout.
    landmarks = sum(point["kind"] == FIFF.FIFFV_POINT_CARDINAL for point in raw.info["dig"] or ())
    if landmarks < 3 or ".fif" not in recording.path.suffixes:
        raw.set_montage(None, verbose="error")
    if photodiode:
        raw.set_channel_types({photodiode: "misc"}, on_unit_change="ignore", verbose="error")
    return {
        "EEGReference": eeg.get("reference") or "n/a",
        "EEGGround": eeg.get("ground") or "n/a",
        "RecordingType": "discontinuous" if len(recording.breaks_s) else "continuous",
    }


def _events(aligned: Aligned, journal: Journal, rate_hz: float) -> dict[str, str]:
    columns, rows = aligned.table()
    trials = {row["trial"]: row for row in trial_rows(journal)}
    rows = [
        trials.get(row["trial"], {}) | row | {"sample": round(row["onset"] * rate_hz)}
        for row in rows
        if row["onset"] is not None and row["onset"] >= 0
    ]
    rows.sort(key=lambda row: row["onset"])
    columns = list(dict.fromkeys([*columns, "sample", *trial_columns(journal)]))
    described = describe_trials(journal) | describe_events(journal, set())
    described |= {name: entry for name, entry in _COLUMNS.items() if name in columns}
    screen = "light, by the photodiode" if aligned.at_light else "flip"
    described["onset"] = {
        "Description": f"The screen's {screen} or the key's press, from the first sample",
        "Units": "s",
    }
    return {"_events.tsv": table_text(columns, rows), "_events.json": json_text(described)}
