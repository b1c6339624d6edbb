"""Planted effects come back. `benchmarks/erp_accuracy.py` does this with whole runs."""

import pytest

from tests.eeg.studies import SAMPLES, VARIANTS, recovered


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_planted_effect_comes_back_within_a_tenth(variant, tmp_path):
    if variant == "real background" and not SAMPLES.exists():
        pytest.skip("needs the sample data")
    # The blinks' factors from so short a run are too uncertain for a tenth, unless the background is weak.
    noise = 0.2 if variant == "blinks after bad outcomes" else 1
    # Without an eye channel, it takes blinks in ten epochs to correct any.
    trials = 50 if variant == "no eye channel" else 24
    shares, results = recovered(variant, tmp_path, 1, trials, noise)
    assert [*shares] == pytest.approx([1, 1], abs=0.1)
    quality = results.eeg_quality.iloc[0]
    assert quality.bad_channels is None and quality.not_recorded == 0
    assert (quality.recordings, quality.interrupted) == ((2, 1) if variant == "resumed" else (1, 0))
    assert any("estimated from Fp1 and Fp2" in note for note in results.notes) == (
        variant == "no eye channel"
    )
