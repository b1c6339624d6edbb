import json
import re
import warnings

import mne
import mne_bids
import numpy as np
import pandas as pd
import pytest

from cuelock.alignment.logs import read_log
from cuelock.alignment.markers import Markers
from tests.alignment import formats
from tests.alignment.filed import JOURNAL, contents, pulses
from tests.alignment.formats import WRITERS, command, noise
from tests.conftest import ROOT
from tests.lab import PARALLEL, bench, bids_errors, quick, read_tsv

MANUAL = (ROOT / "docs" / "alignment.md").read_text(encoding="utf-8")


def test_every_format_is_filed_whole_in_a_valid_dataset_and_nothing_else_changes(lab):
    (lab / "amp").mkdir()
    seen = pulses(lab / JOURNAL)
    signals = [noise(seen, seed) for seed in range(len(WRITERS))]
    paths = [
        write(lab / "amp" / name, seen, signal)
        for (name, write), signal in zip(WRITERS.items(), signals, strict=True)
    ]
    before = contents(lab)
    for run, (path, signal) in enumerate(zip(paths, signals, strict=True), 1):
        assert command("align", JOURNAL, path) == 0
        filed = mne_bids.BIDSPath("01", task="casino", run=run, datatype="eeg", root="data")
        raw = mne_bids.read_raw_bids(filed, verbose="error")
        assert np.abs(raw.get_data(["FCz", "Cz"]) - signal).max() < 1e-8, path
        assert raw.annotations.onset == pytest.approx(seen.times, abs=0.025), path
        assert path.suffix not in (".edf", ".bdf", ".set") or raw.filenames[0].suffix == path.suffix
    after = contents(lab)
    assert before.items() <= after.items()
    assert {path.parent for path in after.keys() - before.keys()} == {lab / "data/sub-01/eeg"}

    assert bids_errors("data") == []


def test_aligning_again_files_nothing_twice_and_keeps_the_labs_edits(lab):
    seen = pulses(lab / JOURNAL)
    path, folder = formats.brainvision(lab / "a.vhdr", seen, noise(seen)), lab / "data/sub-01/eeg"
    assert command("align", JOURNAL, path) == 0
    (folder / "sub-01_task-casino_run-1_channels.tsv").write_text("edited")
    before = contents(folder)
    (folder / "sub-01_task-casino_run-1_events.tsv").write_text("edited too")
    assert (
        command("align", JOURNAL, path)
        == command("align", JOURNAL, folder / "sub-01_task-casino_run-1_eeg.vhdr")
        == 0
    )
    assert contents(folder) == before
    assert b"edited too" in contents(lab / "data/sourcedata").values()


def recipe():
    """Make epochs with mne-bids alone, by the manual's advice for a lab's own pipeline."""
    tables = mne_bids.BIDSPath(
        "01", task="casino", datatype="eeg", suffix="events", extension=".tsv", root="data"
    )
    parts = []
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always", RuntimeWarning)
        # True of a recording that was stopped during a screen.
        warnings.filterwarnings("ignore", "Limited 1 annotation")
        # MNE has no place for our columns of participants.tsv.
        warnings.filterwarnings("ignore", "Unable to map")
        for table in tables.match():
            raw = mne_bids.read_raw_bids(table.copy().update(suffix="eeg", extension=None))
            rows = pd.read_csv(table.fpath, sep="\t").query("phase == 'trial' and source == 'screen'")
            if len(rows):
                events = rows.assign(before=0)[["sample", "before", "value"]].to_numpy()
                parts.append(
                    mne.Epochs(raw, events, tmin=-0.2, tmax=0.6, metadata=rows).set_annotations(None)
                )
        epochs = mne.concatenate_epochs(parts)
        epochs.drop(epochs.metadata.duplicated(["stretch", "log_onset"]))
    assert [str(one.message) for one in warned if one.category is RuntimeWarning] == []
    return epochs


def test_the_manual_gets_each_epoch_once_from_a_run_in_several_recordings(lab):
    seen, logged = pulses(lab / JOURNAL), read_log(lab / JOURNAL).rows

    def file(name, part):
        part = Markers(part.times - part.times[0] + 0.21, part.codes)
        signal = noise(part)[:, : formats.samples(part)[-1] + 10]
        assert command("align", JOURNAL, formats.brainvision(lab / name, part, signal)) == 0

    file("a.vhdr", seen[:100])
    file("b.vhdr", seen[100:])
    tables = [lab / f"data/sub-01/eeg/sub-01_task-casino_run-{run}_events.tsv" for run in (1, 2)]
    assert [float(row["log_onset"]) for path in tables for row in read_tsv(path)] == [
        row["onset"] for row in logged
    ]
    wanted = [row["onset"] for row in logged if (row["phase"], row["source"]) == ("trial", "screen")]
    # An epoch that runs over the end of its recording cannot be had.
    assert set(wanted) - set(recipe().metadata.log_onset) <= {row["onset"] for row in logged[98:100]}
    file("overlapping.vhdr", seen[60:140])
    assert sorted(recipe().metadata.log_onset) == wanted


def test_the_wrong_log_is_answered_with_the_right_one(lab, capsys):
    path = formats.table(lab / "a.tsv", pulses(lab / JOURNAL))
    for swapped in (("a.vhdr", JOURNAL), (path, JOURNAL), ("a.BDF", path)):
        assert command("align", *swapped) == 2
        assert "The log comes first" in capsys.readouterr().err
    for table, status in (("beh", 2), ("events", 0)):
        assert command("align", f"data/sub-01/beh/sub-01_task-casino_{table}.tsv", path) == status
        assert str((lab / JOURNAL).resolve()) in "".join(capsys.readouterr())


def test_a_header_that_shares_a_signal_with_another_is_the_one_filed(lab):
    seen = pulses(lab / JOURNAL)
    other = formats.brainvision(lab / "a.vhdr", seen, noise(seen))
    (lab / "b.vhdr").write_text(other.read_text("utf-8").replace("FCz", "Pz"), "utf-8")
    assert command("align", JOURNAL, "b.vhdr") == 0
    filed = mne.io.read_raw(lab / "data/sub-01/eeg/sub-01_task-casino_run-1_eeg.vhdr", verbose="error")
    assert filed.ch_names == ["Pz", "Cz"]


@pytest.mark.parametrize("name", ["eeg.vhdr", "a.vhdr", "p01.eeg.2024.vhdr"])
def test_a_recording_can_have_any_name(name, lab):
    seen = pulses(lab / JOURNAL)
    assert command("align", JOURNAL, formats.brainvision(lab / name, seen, noise(seen))) == 0
    filed = mne.io.read_raw(lab / "data/sub-01/eeg/sub-01_task-casino_run-1_eeg.vhdr", verbose="error")
    assert np.abs(filed.get_data() - noise(seen)).max() < 1e-10


def test_another_participants_recording_is_not_filed(lab, capsys):
    seen = pulses(lab / JOURNAL.replace("01", "02"))
    assert command("align", JOURNAL, formats.brainvision(lab / "a.vhdr", seen, noise(seen))) == 2
    assert "same participant" in capsys.readouterr().err
    assert not (lab / "data/sub-01/eeg").exists()


def test_the_manual_goes_from_a_run_to_epochs_of_good_and_bad_feedback(lab):
    seen = pulses(lab / JOURNAL)
    signal = noise(seen) / 100
    for start in formats.samples(seen[seen.codes == 25]):
        signal[0, start + 60 : start + 86] += 5e-6
    formats.brainvision(lab / "recording.vhdr", seen, signal)
    assert command(*re.search(r"^cuelock (align data/.*)$", MANUAL, re.MULTILINE)[1].split()) == 0
    epochs = recipe()
    good, bad = (epochs[f"trial_type == 'slot1/{result}'"].average() for result in ("good", "bad"))
    difference = mne.combine_evoked([good, bad], weights=[1, -1])
    assert 1e6 * difference.get_data("FCz", tmin=0.25, tmax=0.33) == pytest.approx(5, abs=0.3)

    codes = {
        "First slot good": [25],
        "Second slot bad, after a good first": [37],
        "Unpredictable casino win": [42],
    }
    for contrast, query in re.findall(r"^\| ([^|]+) \| `(trial_type.*)` \|$", MANUAL, re.MULTILINE):
        if contrast in codes:
            wanted = seen.codes[np.isin(seen.codes, codes.pop(contrast))].tolist()
            assert epochs[query].events[:, 2].tolist() == wanted != []
    assert not codes
    trials = read_tsv(lab / "data/sub-01/beh/sub-01_task-casino_beh.tsv")
    for row in read_tsv(lab / "data/sub-01/eeg/sub-01_task-casino_run-1_events.tsv"):
        assert row["trial"] == "n/a" or trials[int(row["trial"]) - 1].items() <= row.items()


def test_a_press_is_timed_at_the_press_when_its_pulse_had_to_wait(lab):
    events = [json.loads(line) for line in (lab / JOURNAL).read_text("utf-8").splitlines()]
    for event in events[1:]:
        if event["event"] == "marker" and event["code"] in (11, 12):
            event["delay"] = 0.04
    (lab / JOURNAL).write_text("".join(json.dumps(event) + "\n" for event in events), "utf-8")
    assert (
        command("align", JOURNAL, formats.table(lab / "a.tsv", pulses(lab / JOURNAL)), "--out", "out.tsv")
        == 0
    )
    rows = read_tsv(lab / "out.tsv")
    assert {row["marker_delay"] for row in rows if row["value"] in ("11", "12")} == {"0.04"}
    assert [float(row["onset"]) for row in rows] == pytest.approx(
        [float(row["log_onset"]) * 1.00005 + 20.002 for row in rows], abs=0.0021
    )


@pytest.mark.bench
def test_a_bench_run_aligns_to_the_amplifiers_recording(tmp_path, capsys):
    display = (
        "diagonal_inch = 17\ndistance_cm = 70\nresolution = [1280, 1024]\nrefresh_hz = 60\nphotodiode = true"
    )
    eeg = 'reference = "Cz"\nground = "AFz"\nmains_hz = 50'
    (tmp_path / "rig.toml").write_text(f"[display]\n{display}\n[eeg]\n{eeg}\n{PARALLEL}")
    run = ["run", "gonogo-monetary", "--participant", "01", "--rig", "rig.toml", "--unattended"]
    timing = {"timing.delay": 0.2, "timing.outcome": 0.2, "timing.cue": 0.2}
    changes = quick("gonogo", trials_per_condition=2, **timing)
    done = bench(*run, *changes, cwd=tmp_path, options=["--press", "space"])
    (journal,) = tmp_path.glob("data/sourcedata/*/*.jsonl")
    assert command("align", journal, tmp_path / "bench/recording.vhdr") == 0
    said = capsys.readouterr().out
    assert f"Matched    {done['pulses']} of {done['pulses']} markers" in said
    assert float(re.search(r"at most (\S+) ms", said)[1]) <= 4
    drift, error = map(float, re.search(r"(\S+) ppm \(standard error (\S+)\)", said).groups())
    assert abs(drift - 50) < 5 * error
    assert abs(float(re.search(r"Light +(\S+) ms", said)[1])) < 4
    sidecar = json.loads(next(tmp_path.glob("data/sub-01/eeg/*_eeg.json")).read_text())
    assert [sidecar[key] for key in ("EEGReference", "EEGGround", "PowerLineFrequency")] == ["Cz", "AFz", 50]
