"""The papers' results, from players simulated through the real scheduler and journal."""

from functools import cache

import numpy as np
import pytest

import cuelock
from tests.analysis.studies import simulate


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    @cache
    def analysed(protocol, player=None, count=24):
        return cuelock.analyse(simulate(tmp_path_factory.mktemp("study"), protocol, count, player=player))

    return analysed


def order(results):
    return [*results.model_comparison.sort_values("aic").model]


def test_the_stay_anova_equals_the_one_from_sums_of_squares(study):
    results = study("casino")
    cells = results.stays.query("table == 'machine'").p_stay.to_numpy().reshape(24, 2, 2)
    anova = results.stay_anova.query("table == 'machine'").set_index("effect").F
    cells = cells - cells.mean(axis=(1, 2), keepdims=True)
    slot, bar = cells.mean(axis=2, keepdims=True), cells.mean(axis=1, keepdims=True)
    for name, part in {"slot_result": slot, "casino_result": bar, "interaction": cells - slot - bar}.items():
        effect = part.mean(axis=0)
        assert anova[name] == pytest.approx(24 * (effect**2).sum() / (((part - effect) ** 2).sum() / 23))


def test_the_true_model_predicts_the_stays(study):
    means = study("casino").stays.groupby(["table", "slot_result"])[["p_stay", "p_stay_hierarchical"]].mean()
    assert np.allclose(means.p_stay, means.p_stay_hierarchical, atol=0.03)


@pytest.mark.parametrize("protocol", ["casino", "casino-reversed"])
def test_hierarchical_players_prefer_their_model_and_the_better_machines(study, protocol):
    results = study(protocol)
    assert order(results) == ["hierarchical", "flat"] and results.casino_measures.better_machine.mean() > 0.55


def test_flat_players_prefer_the_flat_model(study):
    assert order(study("casino", "flat", 12)) == ["flat", "hierarchical"]


def test_m3_players_give_the_papers_order_and_the_bias_of_real_people(study):
    results = study("gonogo-monetary", count=96)
    aic = results.fits.pivot(index="participant", columns="model", values="aic")
    for some in np.split(aic.to_numpy(), 4):
        m1, m2, m3 = some.sum(axis=0)
        assert m3 < m2 < m1
    assert results.gonogo_measures.ppb.mean() == pytest.approx(0.60, abs=0.03)
    accuracy = results.gonogo_conditions.groupby("condition").accuracy.mean()
    people = {"go_to_win": 0.94, "go_to_avoid": 0.81, "nogo_to_win": 0.62, "nogo_to_avoid": 0.85}
    assert accuracy.to_dict() == pytest.approx(people, abs=0.07)
    assert [*results.gonogo_measures[["win_rt", "avoid_rt"]].mean()] == pytest.approx([0.53, 0.6], abs=0.04)
    assert results.power.query("effect == 'ppb' and n == 24").found.item() > 0.8


@pytest.mark.parametrize(
    ("protocol", "player", "change", "parameters"),
    [
        ("gonogo-social", "M3", "trials_per_condition=600", {"alpha": 0.3, "beta": 3, "b": 0.2, "pi": 0.5}),
        ("casino-reversed", "flat", "blocks=30", {"alpha": 0.3, "beta_over_tau": 0.15}),
    ],
)
def test_a_long_run_gives_its_true_parameters_back(tmp_path, protocol, player, change, parameters):
    recovery = cuelock.analyse(simulate(tmp_path, protocol, 1, change, player=player, **parameters)).recovery
    assert dict(zip(recovery.parameter, recovery.true, strict=True)) == parameters
    assert [*recovery.fitted] == pytest.approx([*recovery.true], rel=0.35)
