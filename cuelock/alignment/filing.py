"""Filing a recording in the data folder, with an events table that carries each trial's columns."""

import filecmp
import itertools
from pathlib import Path

from cuelock.alignment.aligned import Aligned
from cuelock.alignment.drafts import draft_folder
from cuelock.alignment.sidecars import Corrections, correct_sidecars, filed_types, write_sidecars
from cuelock.alignment.signal_files import HEADERS, SIGNAL_FILES, holds, write_signal
from cuelock.alignment.signals import Signal
from cuelock.data.bids import TIMING_TESTS, describe_events, describe_trials, json_text, replace_keeping_old
from cuelock.data.files import read_text, table_text
from cuelock.data.journal import Journal
from cuelock.data.tables import trial_columns, trial_rows
from cuelock.errors import BadInput
from hardware.rig import Eeg

_COLUMNS = {
    "sample": {"Description": "The sample nearest to the onset, from 0"},
    "matched": {
        "Description": "Whether the event's own marker is in the recording",
        "Levels": {"0": "No: the onset comes from the fit of the two clocks", "1": "Yes"},
    },
    "log_onset": {"Description": "The event's onset in the table under beh/", "Units": "s"},
    "recorded_value": {"Description": "The code that the marker has in the recording"},
    "screen_delay": {
        "Description": "The part of the onset that is the screen's measured delay",
        "Units": "s",
    },
    "light_delay": {"Description": "From the marker to the photodiode's flash", "Units": "s"},
}


def file_recording(aligned: Aligned, root: Path, eeg: Eeg, photodiode: str | None) -> list[str]:
    """Return the lines to print. A recording that is there already keeps its signal, and gets new events.

    `eeg` is from the present rig file, which overrides the one that the run had.
    """
    journal, recording = aligned.log.journal, aligned.recording
    assert journal and recording.signal
    signal, lines = recording.signal(), []
    folder, replaced = root / journal.name.folder / "eeg", journal.path.parent / "replaced-eeg"
    corrections = Corrections.of(eeg.model_dump(), signal.names)
    if photodiode:
        corrections = corrections.over(Corrections(None, {photodiode: "MISC"}))
    try:
        with draft_folder(root) as drafts:
            stem, known = _place(signal, folder, journal.name.stem)
            intact = known and _is_intact(signal, stem)
            if not (intact and _file(stem, "_eeg.json").exists() and _file(stem, "_channels.tsv").exists()):
                _write_draft(aligned, signal, corrections, drafts / stem.name, with_signal=not intact)
                stem.parent.mkdir(parents=True, exist_ok=True)
                if not intact:
                    _set_aside(drafts, stem, replaced, keep_sidecars=known)
                _move_in(drafts, stem.parent)
                if known:
                    lines.append("Restored   files of the filed recording were missing or damaged")
            changed = correct_sidecars(recording, signal, corrections, stem, replaced)
            lines += [f"Corrected  {path}" for path in changed]
            for ending, text in _events(aligned, journal, signal.rate_hz).items():
                replace_keeping_old(_file(stem, ending), text, replaced)
            lines += _channel_lines(filed_types(stem), eeg, signal)
    except OSError as error:
        raise BadInput(
            f"The recording cannot be filed in {folder}: {error.strerror or error}.",
            "Close any file that is open there, check the free space, and align again.",
        ) from None
    return [*lines, f"Filed      {_file(stem, '_events.tsv')}"]


def _file(stem: Path, ending: str) -> Path:
    return stem.with_name(stem.name + ending)


def _is_filed_copy(signal: Signal, stem: Path) -> bool:
    return signal.path.resolve().with_suffix("") == _file(stem, "_eeg").resolve()


def _place(signal: Signal, folder: Path, task: str) -> tuple[Path, bool]:
    """Return the start of the recording's file names, and whether it was filed there before."""
    fingerprint = signal.fingerprint()
    for sidecar in sorted(folder.glob(f"{task}_run-*_eeg.json")):
        stem = folder / sidecar.name.removesuffix("_eeg.json")
        if _is_filed_copy(signal, stem) or fingerprint in read_text(sidecar):
            return stem, True
    for run in itertools.count(1):
        stem = folder / f"{task}_run-{run}"
        if not any(folder.glob(f"{stem.name}_eeg.*")):
            return stem, False
        # Without its sidecar, a filed recording is known by its signal.
        if not _file(stem, "_eeg.json").exists() and _is_intact(signal, stem):
            break
    return stem, True


def _is_intact(signal: Signal, stem: Path) -> bool:
    headers = [_file(stem, f"_eeg{suffix}") for suffix in HEADERS]
    return _is_filed_copy(signal, stem) or any(holds(path, signal) for path in headers if path.exists())


def _write_draft(
    aligned: Aligned, signal: Signal, corrections: Corrections, stem: Path, *, with_signal: bool
) -> None:
    assert aligned.log.journal
    recording, eeg = aligned.recording, aligned.log.journal.header["rig"].get("eeg") or {}
    markers = aligned.match.source.markers
    corrections = corrections.over(Corrections.of(eeg, signal.names))
    try:
        channels = signal.channels
        if with_signal:
            channels = write_signal(signal, markers, recording.breaks_s, stem.parent, f"{stem.name}_eeg")
        write_sidecars(recording, signal, channels, eeg, corrections, stem)
    except (ValueError, RuntimeError, TypeError) as error:
        raise BadInput(
            f"{recording.path} is aligned, but cannot be filed: {str(error).rstrip('.')}.",
            "Export it as BrainVision, and align that.",
        ) from None


def _set_aside(drafts: Path, stem: Path, replaced: Path, *, keep_sidecars: bool) -> None:
    """Keep what is left of a damaged signal, or of another recording that had this run number."""
    for path in list(stem.parent.glob(f"{stem.name}_*")):
        draft = drafts / path.name
        if draft.exists() and filecmp.cmp(path, draft, shallow=False):
            continue
        if (path.suffix in SIGNAL_FILES and "_eeg." in path.name) or (draft.exists() and not keep_sidecars):
            places = (replaced / str(number) / path.name for number in itertools.count(1))
            place = next(place for place in places if not place.exists())
            place.parent.mkdir(parents=True, exist_ok=True)
            path.replace(place)


def _move_in(drafts: Path, folder: Path) -> None:
    """The sidecar goes first. It reserves the place, so the next align completes a filing that was killed."""
    for draft in sorted(drafts.iterdir(), key=lambda path: not path.name.endswith("_eeg.json")):
        if not (folder / draft.name).exists():
            draft.replace(folder / draft.name)


def _channel_lines(types: dict[str, str], eeg: Eeg, signal: Signal) -> list[str]:
    lines = []
    if types:
        others = [f"{name} as {kind}" for name, kind in types.items() if kind != "EEG"]
        lines.append(f"Channels   {', '.join([f'{len(types) - len(others)} as EEG', *others])}")
    names = {name.lower() for name in signal.names}
    if absent := [name for name in eeg.channel_types if name.lower() not in names]:
        lines.append(f"Rig file   gives a type for {', '.join(absent)}, which this recording does not have")
    return lines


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
    if (aligned.match.arrived == aligned.log.codes[aligned.match.matched]).all():
        columns.remove("recorded_value")
    described = describe_trials(journal) | describe_events(journal, set())
    described |= {name: entry for name, entry in _COLUMNS.items() if name in columns}
    screen = "light, by the photodiode" if aligned.at_light else "flip"
    if aligned.timing_tests:
        screen = "light, by the rig's timing test,"
        tests = dict.fromkeys(aligned.timing_tests.values())
        described["screen_delay"] = described["screen_delay"] | {
            TIMING_TESTS: [one.model_dump() for one in tests]
        }
    described["onset"] = {
        "Description": f"The screen's {screen} or the response, from the first sample",
        "Units": "s",
    }
    return {"_events.tsv": table_text(columns, rows), "_events.json": json_text(described)}
