"""Each step of the pipeline by itself, against a plain version or a known answer."""

from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import mne
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal

from cuelock.alignment.signals import Channel, Signal
from cuelock.analysis.eeg import bad_channels, continuous, ocular
from cuelock.analysis.eeg.channels import mne_info, resolve_channels, template_positions
from cuelock.analysis.eeg.epochs import Epochs
from cuelock.analysis.eeg.rejection import reject
from cuelock.analysis.settings import ChannelSettings
from cuelock.eeg_simulation.background import CAP, add_blinks, background
from cuelock.errors import BadInput


def read(microvolts, rate_hz, pauses_s=()):
    names = [f"E{n}" for n in range(len(microvolts))]
    channels, raw = [Channel(name, "EEG") for name in names], SimpleNamespace(annotations=[])
    source = Signal(
        Path(), rate_hz, microvolts.shape[1], channels, lambda a, b: microvolts[:, a:b] / 1e6, raw=raw
    )
    return continuous.read_continuous(source, {name: name for name in names}, pauses_s, (0, 1e6), 250)


def epochs_of(data, markers=None, eyes=()):
    events = pd.DataFrame({"trial_type": ["a"] * len(data) if markers is None else markers})
    scalp = [f"E{n}" for n in range(data.shape[1] - len(eyes))]
    return Epochs(data.astype(np.float32), events, scalp, [*eyes], 250, -50)


@settings(max_examples=25)
@given(st.sampled_from([256, 500, 512, 1000, 2048]), st.integers(2, 9000), st.integers(6, 14))
def test_resampling_in_blocks_equals_scipys_in_one_piece(rate_hz, length, block_bits):
    data = np.random.default_rng(length).normal(20_000, 20, (2, length))
    up, down = Fraction(250, rate_hz).as_integer_ratio()
    taps = signal.firwin(2 * continuous.REACH * down + 1, 1 / down, window=("kaiser", continuous.KAISER_BETA))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(continuous, "BLOCK_VALUES", 2**block_bits)
        (segment,) = read(data, rate_hz).segments
    plain = signal.resample_poly(data - data[:, :1], up, down, axis=1, window=taps, padtype="edge")
    assert np.abs(segment.data - plain).max() < 1e-3


@pytest.mark.parametrize("rate_hz", [128, 500, 512, 1000, 16384])
def test_resampling_moves_no_wave_and_lets_nothing_alias_into_the_eeg(rate_hz):
    times_s = np.arange(2 * rate_hz) / rate_hz
    result = read(100 * np.sin(2 * np.pi * np.array([[10], [230]]) * times_s), rate_hz)
    slow, fast = result.segments[0].data[:, 20:-20]
    assert result.rate_hz == min(rate_hz, 250)
    assert (
        np.abs(slow - 100 * np.sin(2 * np.pi * 10 * np.arange(20, 20 + len(slow)) / result.rate_hz)).max()
        < 0.1
    )
    assert rate_hz < 250 or np.abs(fast).max() < 0.1


def test_a_jump_at_a_pause_does_not_reach_the_other_segment():
    data = np.random.default_rng(0).normal(0, 1, (1, 5000)) + 5000 * (np.arange(5000) >= 2500)
    continuous.band_pass(result := read(data, 250, [10.0]), (0.1, 1), (30, 2))
    assert [segment.start_s for segment in result.segments] == [0, 10]
    assert max(np.abs(segment.data).max() for segment in result.segments) < 5


def test_samples_that_are_no_numbers_are_marked_and_spread_no_further():
    data = np.ones((3, 2500))
    data[0, 500:750] = data[2] = np.nan
    result = read(data, 250)
    assert result.bad_spans_s == [(2, 3)] and np.isfinite(result.segments[0].data).all()


def resolved(names, rig_reference=None, **given):
    return resolve_channels(dict.fromkeys(names.split(","), "n/a"), ChannelSettings(**given), rig_reference)


@given(
    st.sampled_from(["{}", "EEG {}", "EEG {}-M1Ref", "{}-REF", "{}..", " {} "]),
    st.sampled_from([str.upper, str.lower, str]),
)
def test_names_match_whatever_their_case_and_decoration(form, case):
    channels = resolved(",".join(case(form.format(name)) for name in ("FCz", "Pz", "LM", "RM", "VEO")))
    assert (channels.scalp, channels.mastoids) == (["FCz", "Pz", "M1", "M2"], ["M1", "M2"])
    assert [*channels.eyes] == ["VEOG"]


def test_biosemis_names_are_not_guessed_but_can_be_given():
    names = "A1,A2,A3,C1,EXG1,EXG2,EXG3,EXG4"
    assert (resolved(names).mastoids, resolved(names).positions, resolved(names).eyes) == ([], {}, {})
    given = resolved(names, mastoids=["exg1", "EXG2"], veog=["EXG3", "EXG4"], montage="biosemi128")
    assert given.scalp == ["A1", "A2", "A3", "C1", "EXG1", "EXG2"] and len(given.positions) == 4
    assert resolved(names, montage="biosemi128").mastoids == []
    with pytest.raises(BadInput, match=r"no channel EXG9.*`veog`"):
        resolved(names, veog=["EXG9"])


def test_no_other_pair_takes_the_place_of_a_missing_mastoid():
    assert resolved("M2,TP9,TP10").mastoids == []
    assert resolved("M2,TP9,TP10", "M1").mastoids == ["M1", "M2"]


def test_only_an_electrode_is_added_as_the_online_reference():
    assert resolved("Cz,M2", "left mastoid").mastoids == ["M1", "M2"]
    assert resolved("Cz,M2", "CMS/DRL").scalp == ["Cz", "M2"]
    assert resolved("Cz,M2", "M1", online_reference="fcz").scalp == ["Cz", "M2", "FCz"]


@settings(max_examples=8)
@given(st.integers(0, 1000), st.permutations(range(len(CAP))))
def test_each_kind_of_bad_channel_is_found_and_a_frequent_blinker_has_no_other(seed, order):
    eeg = background(40, random := np.random.default_rng(seed))
    add_blinks(eeg, np.arange(0.5, 40, 1.5), random)
    flat, dying, noisy, loose = order[:4]
    eeg.data[flat], eeg.data[dying, 5000:] = 7, 0
    eeg.data[noisy] += random.normal(0, 60, eeg.data.shape[1])
    eeg.data[loose] = random.normal(0, 8, eeg.data.shape[1])
    windows = bad_channels.sample_windows(read(eeg.data, 250), (0, 40))
    found = bad_channels.find_bad_channels(windows, bad_channels.amplitudes_uv(windows), eeg.names, CAP)
    assert found == {CAP[flat]: "flat", CAP[dying]: "flat", CAP[noisy]: "noisy", CAP[loose]: "disconnected"}


def test_interpolation_equals_mnes_on_the_signal():
    positions, data = template_positions("colin27_1005"), np.random.default_rng(0).normal(size=(len(CAP), 5))
    raw = mne.io.RawArray(data.copy(), mne_info(CAP, positions, 250), verbose="error")
    raw.info["bads"] = ["Cz", "M1"]
    weights = bad_channels.interpolation(CAP, raw.info["bads"], positions)["M1"]
    own = sum(weight * data[CAP.index(name)] for name, weight in weights.items())
    assert (
        own == pytest.approx(raw.interpolate_bads(verbose="error").get_data("M1")[0]) and "Cz" not in weights
    )


def test_blinks_and_eye_movements_have_their_own_factors_and_the_erp_stays():
    random, times_s = np.random.default_rng(0), np.arange(-50, 151) / 250
    blinks = 250 * np.exp(-0.5 * ((times_s - random.uniform(0.1, 0.4, (200, 1))) / 0.04) ** 2)
    blinks[20:] = 0
    gaze = random.normal(0, 60, (200, 1)) * times_s
    gaze[:20] = 0
    # The ERP also reaches the eye channel, where it would bias the factors if its average stayed in.
    erp = np.exp(-0.5 * ((times_s - 0.3) / 0.1) ** 2) * np.tile([[10], [-10]], (100, 1))
    data = np.stack([0.2 * blinks + 0.5 * gaze + erp, blinks + gaze + 0.1 * erp], axis=1)
    left, blink_left = {}, {}
    for fewest in (20, 21):
        epochs = epochs_of(data, ["good", "bad"] * 100, ["VEOG"])
        found = ocular.find_blinks(epochs, 30)
        method = ocular.correct(epochs, found, fewest, veog_from_scalp=False)
        left[method] = np.ptp(epochs.data[20:, 0] - erp[20:], axis=1).mean()
        assert found.epochs == 20
        blink_left[method] = np.ptp(epochs.data[:20, 0] - erp[:20], axis=1).mean()
    # Uncorrected, a blink is 50 µV.
    assert blink_left[ocular.TWO_SETS] < min(5, blink_left[ocular.ONE_SET])
    assert left[ocular.TWO_SETS] < left[ocular.ONE_SET] / 2


def test_the_amplitude_limit_is_absolute_and_eye_channels_do_not_count():
    data = np.zeros((5, 3, 201))
    data[0, 0], data[1, 1], data[2, 0, 99:], data[3, 2, 5] = np.linspace(-99, 99, 201), -101, 36, 500
    rejection = reject(epochs_of(data, eyes=["VEOG"]), 100, 35)
    assert [*rejection.kept] == [True, False, False, True, True]
    assert (rejection.by_amplitude, rejection.by_step, rejection.channels) == (1, 1, {"E0": 1, "E1": 1})
