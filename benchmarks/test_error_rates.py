"""How often simulated studies find present and absent effects: pytest benchmarks/test_error_rates.py"""

import pytest
from scipy.stats import ttest_1samp

import cuelock
from tests.analysis.studies import simulate

STUDIES = 12


@pytest.fixture
def study(tmp_path):
    return lambda protocol, player=None, count=24: cuelock.analyse(
        simulate(tmp_path, protocol, count, player=player)
    )


def summed_aic(results):
    """Return a row for each study, and a column for each model."""
    aic = results.fits.pivot(index="participant", columns="model", values="aic")
    return aic.groupby(aic.index.astype(int) % STUDIES).sum()


@pytest.mark.parametrize("protocol", ["casino", "casino-reversed"])
def test_studies_of_hierarchical_players_find_the_present_effects_and_not_the_absent_ones(study, protocol):
    results, found, size = study(protocol, count=24 * STUDIES), {}, {}
    for table, own in results.stays.groupby("table"):
        for factor, (more, less) in {
            "slot_result": ("good", "bad"),
            "casino_result": ("win", "loss"),
        }.items():
            means = own.pivot_table("p_stay", "participant", factor)
            effect = means[more] - means[less]
            tests = [ttest_1samp(some, 0) for _, some in effect.groupby(effect.index.astype(int) % STUDIES)]
            found[table, factor], size[table, factor] = (
                sum(test.pvalue < 0.05 for test in tests),
                effect.mean(),
            )
    # At a power of 0.95, and a false alarm rate of 0.05, each limit is passed in 1 of 450 samples.
    for present in (("casino", "casino_result"), ("machine_5_points", "slot_result")):
        assert found[present] >= 9 and size[present] > 0.06
    for absent in (("casino", "slot_result"), ("machine_5_points", "casino_result")):
        assert found[absent] <= 3 and abs(size[absent]) < 0.015
    assert [*summed_aic(results).idxmin(axis=1)] == ["hierarchical"] * STUDIES
    assert results.casino_measures.better_machine.mean() > 0.55


def test_studies_of_m1_players_seldom_prefer_a_model_with_a_bias(study):
    assert [*summed_aic(study("gonogo-monetary", "M1", 24 * STUDIES)).idxmin(axis=1)].count("M1") >= 9
