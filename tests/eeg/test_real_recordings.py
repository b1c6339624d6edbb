"""Real people's EEG, against the values of an independent script, and real caps' channel lists."""

import mne
import numpy as np
import pandas as pd
import pytest

import cuelock
from cuelock.analysis.eeg.channels import resolve_channels
from cuelock.analysis.settings import ChannelSettings
from tests.eeg.studies import SAMPLES, doors_at, file

pytestmark = pytest.mark.skipif(not SAMPLES.exists(), reason="needs the sample data")
AT_PZ = '[erp]\nreference = "recorded"\n{}\n[erp.components.rewp]\nsites = "Pz"\nwindow_s = [0.34, 0.44]\n'


def filed(root, raw, onsets_s):
    journal, events = doors_at(root, onsets_s)
    file(journal, dict(zip(raw.ch_names, 1e6 * raw.get_data(), strict=True)), raw.info["sfreq"], events)


def analysed(root, settings):
    (root / "analysis.toml").write_text(settings)
    return cuelock.analyse(root, settings=root / "analysis.toml")


def test_the_eeglab_sample_gives_the_reference_values(tmp_path):
    raw = mne.io.read_raw(SAMPLES / "eeglab-sample/eeglab_data.set", verbose="error")
    filed(tmp_path, raw, (128 * raw.annotations.onset[raw.annotations.description == "square"]).round() / 128)
    for setting, amplitude_uv, epochs, sme_uv in (
        ("ocular_correction = false", 18.78, 66, 2.08),
        ("", 17.48, 68, 1.92),
    ):
        results = analysed(tmp_path, AT_PZ.format(setting) + '[channels]\nveog = ["FPz", "EOG1"]')
        row = results.erp_amplitudes.set_index("condition").loc["feedback/win"]
        assert (row.amplitude_uv, row.trials) == (pytest.approx(amplitude_uv, abs=0.1), epochs)
        assert row.sme_uv == pytest.approx(sme_uv, abs=0.01) and results.eeg_quality.bad_channels.isna().all()


def test_a_transient_of_volts_costs_only_its_own_epochs_and_the_ground_is_interpolated(tmp_path):
    raw = mne.io.read_raw(SAMPLES / "bi2012/bi2012_s01.vhdr", verbose="error")
    filed(root := tmp_path / "data", raw, np.arange(2.0, 200, 2))
    # F7 and P7 stand in for eye channels, so that the transient could also reach the regression.
    results = analysed(root, AT_PZ.format("") + '[channels]\nground = "Fz"\nveog = ["F7", "P7"]')
    quality, trials = results.eeg_quality.iloc[0], results.erp_trials
    assert "Fz (the ground)" in quality.bad_channels and "Fz" in quality.interpolated
    assert trials.trial.min() > 3 and quality.kept > 80 and trials.amplitude_uv.abs().max() < 50


@pytest.mark.parametrize(
    ("study", "reference", "mastoids", "eyes", "count"),
    [
        ("ds004147", "Fz", ["TP9", "TP10"], {}, 32),
        ("ds003474", "between Cz and CPz", ["M1", "M2"], {"VEOG": ["VEOG"], "HEOG": ["HEOG"]}, 64),
    ],
)
def test_a_real_cap_resolves_without_settings(study, reference, mastoids, eyes, count):
    table = pd.read_csv(SAMPLES / f"channel-lists/{study}_channels.tsv", sep="\t", keep_default_na=False)
    channels = resolve_channels(dict(zip(table.name, table.type, strict=True)), ChannelSettings(), reference)
    assert (channels.mastoids, channels.eyes, len(channels.scalp)) == (mastoids, eyes, count)
    assert {"Fz", "FCz", "Pz", "Fp1", "Fp2"} <= channels.positions.keys()
    assert {*channels.scalp} - channels.positions.keys() <= {"CB1", "CB2"}


def test_an_exports_decorated_names_resolve():
    raw = mne.io.read_raw(next(SAMPLES.parent.glob("recordings/asalab/*.edf")), verbose="error")
    channels = resolve_channels(dict.fromkeys(raw.ch_names, "n/a"), ChannelSettings(), None)
    assert channels.recorded["Pz"] == "EEG Pz-M1Ref" and channels.mastoids == ["M1", "M2"]
    assert channels.eyes.keys() == {"VEOG", "HEOG"}
