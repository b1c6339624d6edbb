"""Each step towards band power by itself, against a library's version or a known answer."""

import sys
from dataclasses import replace

import mne
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal

from cuelock.analysis.eeg import ica, spectral
from cuelock.analysis.eeg.channels import template_positions
from cuelock.analysis.eeg.continuous import Continuous, Segment
from cuelock.analysis.eeg.epochs import Epochs, cut
from cuelock.analysis.eeg.infomax import extended_infomax
from cuelock.analysis.eeg.rejection import reject
from cuelock.analysis.settings import IcaSettings, ListedComponents, ParticipantSettings
from cuelock.eeg_simulation.background import CAP
from cuelock.errors import BadInput

POSITIONS = template_positions("colin27_1005")


def epoch_of(course, rate_hz, onset_s, margin_s):
    continuous = Continuous(["Cz"], rate_hz, [Segment(0, course[None].astype(np.float32))])
    return cut(continuous, pd.DataFrame({"onset": [onset_s], "problem": ""}), (-1, 1.5), margin_s)[0]


def drifting_noise(seed, rate_hz):
    random, count = np.random.default_rng(seed), 40 * rate_hz
    return 10 * random.standard_normal(count) + random.standard_normal(count).cumsum()


@settings(max_examples=20)
@given(st.integers(0, 99), st.sampled_from([128, 250]), st.sampled_from([(4, 7), (8, 14), (15, 30), (1, 3)]))
def test_band_power_is_that_of_the_continuous_signal_from_the_baseline_on(seed, rate_hz, band_hz):
    course = drifting_noise(seed, rate_hz)
    filtered = signal.sosfiltfilt(signal.butter(4, band_hz, "bandpass", fs=rate_hz, output="sos"), course)
    expected = np.abs(signal.hilbert(filtered))[round(19.5 * rate_hz) : 21 * rate_hz + 1] ** 2
    epochs = epoch_of(course, rate_hz, 20, margin_s := spectral.margin_s([band_hz], 4, 5))
    transform = spectral.Transform(len(epochs.times_s), rate_hz, margin_s)
    power = transform.power(transform.spectra(epochs.data[0, 0]), transform.band(band_hz, 4))
    assert power[np.flatnonzero(epochs.within((-0.5, 1)))] == pytest.approx(
        expected, abs=0.03 * expected.mean()
    )


@settings(max_examples=20)
@given(
    st.integers(0, 99), st.sampled_from([128, 250]), st.sampled_from([4, 9.5, 30]), st.sampled_from([5, 7])
)
def test_wavelet_power_is_proportional_to_that_of_mne(seed, rate_hz, frequency_hz, cycles):
    epochs = epoch_of(
        drifting_noise(seed, rate_hz), rate_hz, 20, margin_s := spectral.margin_s([(4, 7)], 4, cycles)
    )
    step = spectral.wavelet_step(rate_hz, 30, cycles)
    expected = mne.time_frequency.tfr_array_morlet(
        epochs.data.astype(float), rate_hz, [frequency_hz], cycles, zero_mean=True, decim=step, output="power"
    ).ravel()
    transform = spectral.Transform(len(epochs.times_s), rate_hz, margin_s, step)
    power = transform.power(transform.spectra(epochs.data[0, 0]), transform.wavelet(frequency_hz, cycles))
    inner = np.flatnonzero(epochs.within((-1, 1.5))[::step])
    assert power[inner] / power[inner].mean() == pytest.approx(
        expected[inner] / expected[inner].mean(), abs=0.03
    )


def test_an_epoch_needs_its_own_signal_but_not_that_of_its_margin():
    course = np.arange(1000.0)
    (first,) = epoch_of(course, 100, 1.2, 1).data[:, 0]
    assert [*first[[0, 80, 100, -1]]] == [80, 0, 20, 370] and not len(epoch_of(course, 100, 0.9, 1).data)


def test_only_a_gross_artifact_in_the_margin_rejects_an_epoch():
    data = np.zeros((3, 1, 100), np.float32)
    data[[0, 1, 2], 0, [50, 5, 5]] = 200, 200, 900
    assert [*reject(Epochs(data, pd.DataFrame(), ["Cz"], [], 100, -50), 150, 1e4, (-0.2, 0.2)).kept] == [
        False,
        True,
        False,
    ]


def sources_of(random, count, samples):
    """All have heavy tails but the first, which is like the mains."""
    sources = random.laplace(size=(count, samples))
    sources[0] = 2 * np.sin(0.9 * np.arange(samples))
    return sources


def matches(found, true):
    return np.abs(np.corrcoef(found, true)[: len(found), len(found) :]).max(axis=0)


@settings(max_examples=3)
@given(st.integers(0, 99))
def test_infomax_finds_sources_of_both_kinds_as_mne_does(seed):
    random = np.random.default_rng(seed)
    sources = sources_of(random, 5, 4000)
    mixed = random.standard_normal((5, 5)) @ sources
    white = np.linalg.solve(np.linalg.cholesky(np.cov(mixed)), mixed - mixed.mean(axis=1, keepdims=True))
    found = extended_infomax(white.T.astype(np.float32)) @ white
    assert matches(found, sources).min() > 0.99
    assert matches(found, mne.preprocessing.infomax(white.T, rng=seed, verbose="error") @ white).min() > 0.995


def windows_of(data, names, rate_hz=100):
    pieces = data.reshape(len(data), -1, 2 * rate_hz).swapaxes(0, 1).astype(np.float32)
    scalp = [name for name in names if name != "VEOG"]
    return Epochs(pieces, pd.DataFrame(index=range(len(pieces))), scalp, names[len(scalp) :], rate_hz, 0)


@pytest.fixture(scope="module")
def mixture():
    """18 placed channels, whose rank the reference, an interpolation and a bridge lower by one each."""
    random = np.random.default_rng(0)
    sources = sources_of(random, 18, 8000)
    mixing = 3 * random.standard_normal((20, 18))
    mixing[:, 15:] = 0
    mixing[:, 1] *= 10
    mixing[:18] -= mixing[:18].mean(axis=0)
    windows = windows_of(mixing @ sources[:18], [*CAP[:18], "EXG7", "VEOG"])
    return sources, mixing, windows, ica.decompose(windows, POSITIONS, None)


def test_ica_has_the_datas_rank_and_removes_a_source_from_channels_without_a_position_too(mixture):
    sources, mixing, windows, found = mixture
    assert found.rank == len(found.unmixing) == 15 and found.eye_correlations["VEOG"].argmax() == 0
    cleaned = windows_of(mixing @ sources, [*windows.scalp, "VEOG"])
    found.remove([0], cleaned)
    left = np.hstack(cleaned.scalp_data) - np.delete(mixing, 1, axis=1)[:19] @ np.delete(sources, 1, axis=0)
    assert (left.std(axis=1) < 0.08 * np.abs(mixing[:19, 1]).max()).all() and left[18].std() < 0.1 * abs(
        mixing[18, 1]
    )
    assert (cleaned.data[:, -1] == windows.data[:, -1]).all()
    assert len(ica.decompose(windows, POSITIONS, 6).unmixing) == 6


def test_the_components_are_the_same_for_any_reference(mixture):
    *_, windows, found = mixture
    other = ica.decompose(replace(windows, data=windows.data - windows.data[:, :1]), POSITIONS, None)
    data = np.hstack(windows.data[:, :18])
    assert matches(other.unmixing @ data, found.unmixing @ data).min() > 0.99 and other.rank == 15


def test_a_saved_fit_is_used_again_for_the_same_data_only(mixture, tmp_path, monkeypatch):
    *_, windows, found = mixture
    found.save(path := tmp_path / "unmixing.json")
    fits, fit = [], ica.extended_infomax
    monkeypatch.setattr(ica, "extended_infomax", lambda white: fits.append(white.shape[1]) or fit(white))
    again = ica.decompose(replace(windows, data=windows.data * np.float32(1 + 1e-6)), POSITIONS, None, path)
    assert again.maps == pytest.approx(found.maps, abs=1e-3) and not fits
    ica.decompose(windows, POSITIONS, 6, path)
    ica.decompose(replace(windows, data=windows.data[1:]), POSITIONS, None, path)
    path.write_text("damaged")
    ica.decompose(windows, POSITIONS, None, path)
    assert fits == [6, 15, 15]


def test_mne_removes_the_same_with_the_saved_components(mixture, tmp_path):
    *_, windows, found = mixture
    ica.to_mne(found, windows, POSITIONS).save(tmp_path / "own_ica.fif", verbose="error")
    saved = mne.preprocessing.read_ica(tmp_path / "own_ica.fif", verbose="error")
    epochs = mne.EpochsArray(windows.data[:3, :18] * 1e-6, saved.info, verbose="error")
    own = windows.subset(np.arange(len(windows.data)) < 3)
    found.remove([0, 4], own)
    assert 1e6 * saved.apply(epochs, exclude=[0, 4], verbose="error").get_data() == pytest.approx(
        own.data[:, :18], abs=0.01
    )


@pytest.mark.parametrize(
    ("channels", "seconds", "words"),
    [(12, 80, "16 channels"), (20, 40, "60 s"), (30, 80, "29 components need 84 s.*components = 28")],
)
def test_ica_refuses_too_few_channels_and_too_little_data(channels, seconds, words):
    data = np.random.default_rng(0).normal(0, 10, (channels, 100 * seconds))
    with pytest.raises(ica.TooLittleData, match=words):
        ica.decompose(windows_of(data, [*CAP[:channels]]), POSITIONS, None)


def test_a_component_goes_by_its_label_by_the_eye_channel_or_by_the_labs_list(mixture):
    by_class = np.zeros((15, len(ica.CLASSES)))
    by_class[:, 0] = 1
    by_class[1:5, :3] = (0.1, 0.9, 0), (0.3, 0, 0.7), (0.1, 0.4, 0.5), (0, 0, 1)

    def removed(eyes, listed, **changes):
        rows = ica.judge(mixture[-1], by_class, eyes, IcaSettings(**changes), ListedComponents(**listed))
        return {row["component"]: row["reason"] for row in rows if row["removed"]}

    assert 0 not in removed(["VEOG"], {})
    by_class[0] = np.eye(len(ica.CLASSES))[-1]
    assert removed([], {}) == dict.fromkeys([1, 3, 4], "ICLabel")
    assert removed(["VEOG"], {"keep": [1, 3], "remove": [9]}) == {0: "eye channel", 4: "ICLabel", 9: "listed"}
    assert removed(["VEOG"], {}, remove=["muscle"]) == {1: "ICLabel"}


def test_a_pc_on_which_iclabel_cannot_load_is_told_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(BadInput, match="Redistributable"):
        ica.probabilities(None, None, None)


def test_listed_components_belong_to_one_run_and_leave_the_listed_channels_alone():
    own = ParticipantSettings.model_validate(
        {
            "bad_channels": ["T7"],
            "ica": {"a": {"keep": [1]}},
            "sessions": {"2": {"ica": {"a": {"keep": [2]}}}},
        }
    )
    runs = (("a", None, True), ("a", "2", False), ("a", "3", False), ("b", None, True))
    assert [own.components_of(task, session, first=first).keep for task, session, first in runs] == [
        [1],
        [2],
        [],
        [],
    ]
    assert own.in_session("2").bad_channels == ["T7"]
