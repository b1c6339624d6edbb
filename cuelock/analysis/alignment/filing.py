"""Filing a recording in the data folder, with an events table that carries each trial's columns."""

import hashlib
import itertools
import json
import tempfile
from pathlib import Path
from typing import Any

import mne_bids

from cuelock.analysis.alignment.aligned import Aligned
from cuelock.data.bids import _json, _replace, describe_events, describe_trials
from cuelock.data.files import read_text, table_text
from cuelock.data.journal import Journal
from cuelock.data.tables import trial_columns, trial_rows
from tasks.errors import BadInput

_FINGERPRINT = "SourceFingerprint"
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
            if not any(folder.glob(f"{stem}_*")):
                _copy(aligned, journal, run, folder, photodiode, fingerprint)
                break
        for ending, text in _events(aligned, journal, raw.info["sfreq"]).items():
            _replace(folder / f"{stem}{ending}", text, journal.path.parent / "replaced" / "eeg")
    except OSError as error:
        raise BadInput(
            f"The recording cannot be filed in {folder}: {error.strerror or error}. "
            "Close any file that is open there, check the free space, and align again."
        ) from None
    return folder / f"{stem}_events.tsv"


def _fingerprint(raw: Any) -> str:
    """Tell recordings apart by their length and three seconds of signal, whatever their names."""
    digest, second = hashlib.sha256(str(raw.n_times).encode()), round(raw.info["sfreq"])
    for start in (0, raw.n_times // 2, max(0, raw.n_times - second)):
        digest.update(raw.get_data(start=start, stop=start + second, verbose="error").tobytes())
    digest.update(raw.annotations.onset.tobytes())
    return digest.hexdigest()


def _copy(
    aligned: Aligned, journal: Journal, run: int, folder: Path, photodiode: str | None, fingerprint: str
) -> None:
    """mne-bids rewrites a dataset's own files, so it gets an empty dataset, and only eeg/ is taken over."""
    assert aligned.recording.signal
    raw, header = aligned.recording.signal(), journal.header
    eeg = header["rig"].get("eeg") or {}
    raw.info["line_freq"] = eeg.get("mains_hz") or raw.info["line_freq"]
    if photodiode:
        raw.set_channel_types({photodiode: "misc"}, on_unit_change="ignore", verbose="error")
    options = (
        {}
        if _copies_as_it_is(aligned.recording.path, raw)
        else {"format": "BrainVision", "allow_preload": True}
    )
    with tempfile.TemporaryDirectory(prefix=".filing-", dir=folder.parents[1]) as draft:
        where = mne_bids.BIDSPath(
            header["participant"], task=header["label"], run=str(run), datatype="eeg", root=draft
        )
        try:
            written = mne_bids.write_raw_bids(raw, where, verbose="error", **options)
        except (ValueError, RuntimeError) as error:
            raise BadInput(
                f"{aligned.recording.path} is aligned, but cannot be filed: {error}\n"
                "Export it as BrainVision and align that, or write the table alone with --out."
            ) from None
        sidecar = written.copy().update(extension=".json").fpath
        described = json.loads(read_text(sidecar)) | {_FINGERPRINT: fingerprint}
        described |= {"EEGReference": eeg.get("reference") or "n/a", "EEGGround": eeg.get("ground") or "n/a"}
        if len(aligned.recording.breaks_s):
            described["RecordingType"] = "discontinuous"
        sidecar.write_text(_json(described), encoding="utf-8")
        folder.mkdir(parents=True, exist_ok=True)
        # The sidecar goes last: it is what says that the recording is filed.
        for path in sorted(written.directory.iterdir(), key=lambda path: path == sidecar):
            if "_events." not in path.name and not (folder / path.name).exists():
                # A copy keeps its original's permissions, and Windows cannot remove a read-only file.
                path.chmod(path.stat().st_mode | 0o200)
                path.replace(folder / path.name)


def _copies_as_it_is(path: Path, raw: Any) -> bool:
    """BIDS takes four formats. mne-bids guesses the header from the signal's path, and can be wrong."""
    if raw.preload or path.suffix not in (".vhdr", ".edf", ".bdf", ".EDF", ".BDF", ".set"):
        return False
    guess = str(raw.filenames[0]).replace(".eeg", ".vhdr").replace(".fdt", ".set").replace(".dat", ".lay")
    return Path(guess).resolve() == path.resolve()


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
    return {"_events.tsv": table_text(columns, rows), "_events.json": _json(described)}
