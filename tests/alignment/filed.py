"""Looking into the data folder of the `lab` fixture, which is the working folder."""

import json
from pathlib import Path

import mne

from cuelock.alignment.logs import read_log
from cuelock.alignment.markers import Markers
from tests.alignment.damage import copy
from tests.alignment.formats import RATE_HZ
from tests.lab import read_tsv

JOURNAL = "data/sourcedata/sub-01/sub-01_task-casino.jsonl"


def pulses(journal):
    log = read_log(journal)
    sent = Markers.of(log.numbers("onset", 0) + log.numbers("marker_delay", 0), log.codes)
    return copy(sent, rate_hz=RATE_HZ).markers


def edit_journal(change):
    """Call `change` with the header, and with each event."""
    lines = [json.loads(line) for line in Path(JOURNAL).read_text("utf-8").splitlines()]
    for line in lines:
        change(line)
    Path(JOURNAL).write_text("".join(json.dumps(line) + "\n" for line in lines), "utf-8")


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file() and path.parent.name != ".locks")
    return {path: path.read_bytes() for path in files}


def filed(ending, run=1):
    return Path(f"data/sub-01/eeg/sub-01_task-casino_run-{run}_{ending}")


def filed_raw(run=1):
    (header,) = [path for end in ("vhdr", "edf", "bdf", "set") if (path := filed(f"eeg.{end}", run)).exists()]
    return mne.io.read_raw(header, verbose="error")


def sidecar():
    return json.loads(filed("eeg.json").read_text("utf-8"))


def channel_column(column):
    return [row[column] for row in read_tsv(filed("channels.tsv"))]
