import json
from pathlib import Path

import numpy as np
import pytest

from tests.alignment import formats
from tests.alignment.filed import (
    JOURNAL,
    channel_column,
    contents,
    edit_journal,
    filed,
    filed_raw,
    sidecar,
)
from tests.alignment.formats import WRITERS, command, noise

USUAL = {
    "EEG": ["FP1", "M1", "CB2", "E12", "EEG Pz-M1Ref", "Iz", "O1", "A1", "ECoG1", "Temporal"],
    "HEOG": ["HEOG", "hEOG_L", "HEO", "EEG HEOG-M1Ref"],
    "VEOG": ["VEOG", "VEOGb", "VEO", "EOGv"],
    "EOG": ["EOG left", "LO1"],
    "ECG": ["ECG", "EKG2"],
    "EMG": ["EMG1"],
    "GSR": ["GSR1", "EDA"],
    "RESP": ["Resp"],
    "TEMP": ["Temp"],
    "TRIG": ["Trigger"],
    "MISC": ["Erg1", "EXG7", "ACC_X", "x_dir", "Aux1", "Photo"],
}


def recording(seen, names):
    return formats.brainvision(
        Path("p01.vhdr"), seen, np.resize(noise(seen), (len(names), noise(seen).shape[1])), names
    )


def rig(path, text):
    display = "[display]\ndiagonal_inch = 17\ndistance_cm = 70"
    Path(path).write_text(f"triggers = []\n{display}\n[eeg]\n{text}\n")


def replace_in(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def test_channels_are_typed_by_their_usual_names(seen):
    types = {name: kind for kind, names in USUAL.items() for name in names}
    assert command("align", JOURNAL, recording(seen, list(types))) == 0
    assert channel_column("type") == list(types.values())
    assert [sidecar()[f"{kind}ChannelCount"] for kind in ("EEG", "EOG", "ECG")] == [10, 10, 2]


def test_a_channel_that_is_not_in_volts_is_not_eeg(seen):
    replace_in(recording(seen, ["Cz", "Hand"]), "Hand,,0.1,µV", "Hand,,0.1,µS")
    assert command("align", JOURNAL, "p01.vhdr") == 0
    assert (channel_column("type"), channel_column("units")) == (["EEG", "MISC"], ["µV", "µS"])


def test_an_xdf_stream_gives_its_types_and_units(lab, seen):
    stated = [
        ("Cz", "EEG", "microvolts"),
        ("Up", "EOG", "mV"),
        ("X", "ACC", "g"),
        ("Hand", "GSR", "microsiemens"),
    ]
    path = formats.xdf(lab / "a.xdf", seen, np.full((4, noise(seen).shape[1]), 2e-6), channels=stated)
    assert command("align", JOURNAL, path) == 0
    assert channel_column("type") == ["EEG", "EOG", "MISC", "GSR"]
    assert channel_column("units") == ["µV", "µV", "g", "µS"]
    # The stream stores 2 everywhere. MNE gives volts and siemens.
    assert filed_raw().get_data()[:, 0] == pytest.approx([2e-6, 2e-3, 2, 2e-6])


@pytest.mark.parametrize(
    ("name", "maker"),
    [
        ("p01.cnt", "Neuroscan"),
        ("p01.bdf", "BioSemi"),
        ("p01.xdf", "n/a"),
        ("p01.fif", "n/a"),
        ("p01.vhdr", "n/a"),
    ],
)
def test_the_manufacturer_is_named_only_if_the_original_shows_it(name, maker, lab, seen):
    assert command("align", JOURNAL, WRITERS[name](lab / name, seen, noise(seen))) == 0
    assert sidecar()["Manufacturer"] == maker


def test_the_present_rig_file_counts_over_the_runs_and_that_over_the_names(seen, capsys):
    then = {"manufacturer": "Acme", "channel_types": {"A": "EOG", "B": "EOG"}}
    edit_journal(lambda line: "rig" in line and line["rig"]["eeg"].update(then))
    rig("rig.toml", 'channel_types = {b = "ecg", EXG1 = "EEG", Typo = "EMG"}')
    assert command("align", JOURNAL, recording(seen, ["A", "B", "EXG1"])) == 0
    assert (channel_column("type"), sidecar()["Manufacturer"]) == (["EOG", "ECG", "EEG"], "Acme")
    assert "gives a type for Typo" in capsys.readouterr().out


def test_aligning_again_applies_a_changed_rig_file_and_keeps_the_labs_edits(seen):
    path, table = recording(seen, ["Cz", "A", "B"]), filed("channels.tsv")
    assert command("align", JOURNAL, path) == 0
    replace_in(table, "good", "bad")
    replace_in(table, "B\tEEG", "B\tEMG")
    edited = table.read_bytes()
    rig("other.toml", 'manufacturer = "Acme"\nchannel_types = {A = "VEOG"}')
    assert command("align", JOURNAL, path, "--rig", "other.toml") == 0
    assert (channel_column("type"), channel_column("status")) == (["EEG", "VEOG", "EMG"], ["bad"] * 3)
    assert (sidecar()["Manufacturer"], sidecar()["EOGChannelCount"]) == ("Acme", 1)
    assert edited in contents("data/sourcedata").values()

    replace_in(table, "A\tVEOG", "A\tHEOG")
    before = contents("data")
    assert command("align", JOURNAL, path, "--rig", "other.toml") == command("align", JOURNAL, path) == 0
    assert contents("data") == before


def test_aligning_again_corrects_what_an_earlier_version_guessed(lab, seen):
    path = formats.xdf(
        lab / "a.xdf", seen, noise(seen), channels=[("Cz", "", ""), ("HEOG", "", "")], pause=(500, 9)
    )
    assert command("align", JOURNAL, path) == 0
    guessed = sidecar() | {"Manufacturer": "Brain Products", "RecordingType": "continuous"}
    guessed.pop("RigFileCorrections", None)
    filed("eeg.json").write_text(json.dumps(guessed))
    filed("channels.tsv").write_text("name\ttype\nCz\tEEG\nHEOG\tEEG\n")
    assert command("align", JOURNAL, path) == 0
    assert channel_column("type") == ["EEG", "HEOG"]
    assert (sidecar()["Manufacturer"], sidecar()["RecordingType"]) == ("n/a", "discontinuous")
