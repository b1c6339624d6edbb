"""A run's tables and their sidecars, as BIDS lays them out."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from cuelock import __version__
from cuelock.data.files import back_up, read_json, table_text, write_whole
from cuelock.data.journal import Journal
from cuelock.data.names import SESSION, SESSION_COLUMN, sourcedata_of
from cuelock.data.tables import (
    ALL_EVENT_COLUMNS,
    FAST_RESPONSE,
    FASTEST_RT_S,
    FOCUS_LOST,
    KEYBOARD_LOST,
    event_rows,
    trial_columns,
    trial_rows,
)
from cuelock.errors import BadInput
from hardware.rig import Display

BIDS_VERSION = "1.11.1"
TIMING_TESTS = "TimingTests"
README = """\
Reinforcement-learning tasks, run with cuelock.

sourcedata/ holds a journal for each run: every screen, key press and marker, as it happened.
The tables in the beh folders are made from the journals. `cuelock replay JOURNAL` makes them again.
"""
_TRIAL = {"Description": "The trial's number, from 1"}
_SHARED_COLUMNS: dict[str, dict[str, Any]] = {
    "trial": _TRIAL,
    "block": {"Description": "The block's number, from 1. A rest lies between two blocks"},
    "cents": {"Description": "The money that the trial won or lost, in hundredths of the currency"},
    "balance_cents": {"Description": "The balance after the trial, in hundredths of the currency"},
    "late_frames": {"Description": "By how many frames the trial's screens came late, in all"},
    FAST_RESPONSE: {
        "Description": f"Whether a response came under {FASTEST_RT_S:g} s after its screen",
        "Levels": {"0": "No", "1": "Yes: too fast to be a reaction to it"},
    },
}
_STATUSES = {
    "complete": "Played to its end",
    "interrupted": "Cut by a quit or a crash, and not repeated",
    KEYBOARD_LOST: "A keyboard was unplugged, so a press may be missing",
    FOCUS_LOST: "A key was pressed while another program had the keyboard: it may be the operator's",
}
_PHASES = {
    "ready": "Waiting for the operator to start",
    "instructions": "The instructions",
    "practice": "A practice trial",
    "practice_repeats": "The notice between two rounds of practice",
    "practice_failed": "Waiting for the operator, since the practice was not passed",
    "questions": "The questions on the instructions",
    "block": "The fixation that starts a block",
    "trial": "A real trial",
    "rest": "The rest between two blocks",
    "pause": "A pause",
    "settle": "The fixation after a pause or a resume",
    "goodbye": "The last screen",
}


def table_stem(root: Path | None, journal: Journal) -> Path:
    """Return how the paths of a run's tables begin. Outside a data folder, they lie beside the journal."""
    return (root / journal.name.folder / "beh" if root else journal.path.parent) / journal.name.stem


def tables_have_more(root: Path | None, journal: Journal) -> bool:
    """Return True if the tables on disk were made from a longer journal than this one."""
    for ending, make_rows in (("_beh.tsv", trial_rows), ("_events.tsv", event_rows)):
        table = Path(f"{table_stem(root, journal)}{ending}")
        if table.is_file() and len(table.read_bytes().strip().splitlines()) - 1 > len(make_rows(journal)):
            return True
    return False


def write_tables(
    root: Path | None, journal: Journal, *, only_missing: bool = False
) -> tuple[list[Path], list[Path]]:
    """Write a run's tables. Return those written, and those that could not be, as when Excel holds one."""
    stem = table_stem(root, journal)
    columns, events, task = trial_columns(journal), event_rows(journal), {"TaskName": journal.header["label"]}
    session = {SESSION: journal.name.session} if journal.name.session and SESSION not in columns else {}
    columns += session
    texts = {
        "_beh.tsv": table_text(columns, (row | session for row in trial_rows(journal))),
        "_beh.json": json_text(task | describe_trials(journal) | dict.fromkeys(session, SESSION_COLUMN)),
        "_events.tsv": table_text(ALL_EVENT_COLUMNS, events),
        "_events.json": json_text(task | describe_events(journal, {e["trial_type"] for e in events})),
    }
    if practice := trial_rows(journal, "practice"):
        texts |= {"_acq-practice_beh.tsv": table_text(columns, (row | session for row in practice))}
    written, refused = [], []
    for ending, text in texts.items():
        path = stem.with_name(stem.name + ending)
        if only_missing and path.exists():
            continue
        try:
            if replace_keeping_old(path, text, journal.path.parent / "replaced"):
                written.append(path)
        except OSError:
            refused.append(path)
    return written, refused


def replace_keeping_old(path: Path, text: str, backup_folder: Path) -> bool:
    """Write a file if it differs, and return True if so. The old one, perhaps edited, is backed up."""
    if path.exists():
        if path.read_bytes() == text.encode(errors="backslashreplace"):
            return False
        back_up(path, backup_folder)
    write_whole(path, text)
    return True


def describe_dataset(root: Path) -> None:
    """Write the two files that BIDS requires, unless they exist: the lab may have edited them."""
    description = {
        "Name": root.resolve().name or "cuelock",
        "BIDSVersion": BIDS_VERSION,
        "DatasetType": "raw",
        "GeneratedBy": [{"Name": "cuelock", "Version": __version__}],
    }
    for name, text in {"dataset_description.json": json_text(description), "README": README}.items():
        if not (root / name).exists():
            write_whole(root / name, text)


def describe_trials(journal: Journal) -> dict[str, Any]:
    """Return the sidecar's entry for each column of the trial table."""
    own = {
        name: {"Description": column["description"], "Units": column["units"], "Levels": column["levels"]}
        for name, column in journal.header["columns"].items()
    }
    status = {"Description": "How the trial ended", "Levels": _STATUSES | journal.header["statuses"]}
    columns, in_table = _SHARED_COLUMNS | {"status": status} | own, trial_columns(journal)
    return {
        name: {key: value for key, value in entry.items() if value}
        for name, entry in columns.items()
        if name in in_table
    }


def describe_events(journal: Journal, trial_types: set[str]) -> dict[str, Any]:
    """Return the sidecar's entry for each column of the event table, and the screen's."""
    markers, display = journal.header["markers"], Display(**journal.header["rig"]["display"])
    unmarked = {name: f"No marker: {name.replace('_', ' ')}" for name in sorted(trial_types - markers.keys())}
    return {
        "onset": {"Description": "A software time: the screen's flip or the key's press", "Units": "s"},
        "duration": {
            "Description": "A software time, from this screen's flip to the next; 0 for a press. "
            "The light on the monitor was not measured",
            "Units": "s",
        },
        "trial": _TRIAL,
        "trial_type": {
            "Description": "What happened",
            "Levels": {name: marker["meaning"] for name, marker in markers.items()} | unmarked,
        },
        "value": {
            "Description": "The marker's code",
            "Levels": {str(marker["code"]): name for name, marker in markers.items()},
        },
        "response_time": {"Description": "From the flip that opened the window to the press", "Units": "s"},
        "phase": {"Description": "The part of the run", "Levels": _PHASES},
        "source": {"Description": "The kind of event", "Levels": {"screen": "An onset", "press": "A key"}},
        "stretch": {"Description": "1, and one more after each resume. Onsets are exact within one"},
        "marker_delay": {"Description": "From the event to the start of its pulse", "Units": "s"},
        "marker_lost": {
            "Description": "Whether an output missed the marker",
            "Levels": {"0": "No", "1": "Yes"},
        },
        "StimulusPresentation": {
            "SoftwareName": "cuelock",
            "SoftwareVersion": journal.header["software"]["cuelock"],
            "OperatingSystem": journal.header["software"]["system"],
            "ScreenDistance": display.distance_cm / 100,
            "ScreenSize": [round(side / 100, 4) for side in display.size_cm],
            "ScreenResolution": display.resolution,
            "ScreenRefreshRate": next(
                (events[0]["refresh_hz"] for events in journal.segments()), display.refresh_hz
            ),
        },
    }


def filed_with(journal: Path, ending: str) -> list[Path]:
    """Return the file with this ending, such as "_eeg.json", of each recording that is filed for a run."""
    sourcedata = sourcedata_of(journal)
    folder = sourcedata.parent / journal.parent.relative_to(sourcedata) / "eeg"
    return sorted(folder.glob(f"{journal.stem}_run-*{ending}"))


def applied_timing_tests(journal: Path) -> list[dict[str, Any]]:
    """Return the timing tests whose delay `align` has added to the screen onsets of a run's recordings."""
    tests = []
    for sidecar in filed_with(journal, "_events.json"):
        # A faulty sidecar must not keep the run's behaviour from being analysed.
        with suppress(BadInput):
            tests += read_json(sidecar).get("screen_delay", {}).get(TIMING_TESTS, [])
    return tests


def json_text(values: Mapping[str, Any]) -> str:
    return json.dumps(values, indent=1, ensure_ascii=False) + "\n"
