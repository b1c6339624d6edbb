import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import cuelock
from cuelock.analysis.stats import correlation, power, t_test
from experiments.analysis.casino import measures as casino
from experiments.analysis.gonogo import measures as gonogo
from tests.analysis.plain import MACHINES
from tests.analysis.studies import casino_row, gonogo_run, simulate

TL, TR, BL, BR = MACHINES


def test_stays_count_each_pull_skip_time_outs_and_follow_the_next_visit():
    rows = [
        casino_row(1, "left", TL, "good", TR, "bad", 1),
        casino_row(2, "left", TR, "bad"),
        casino_row(3, "right", TL, "bad", TR, "bad", 0),
        casino_row(4, "right", TR, "good", BL, "good", 1),
        casino_row(5, "left", BR, "good", TL, "bad", 0),
    ]
    found = {
        (row["table"], row["slot_result"], row["casino_result"]): (row["observations"], row["p_stay"])
        for row in casino.stays(cuelock.Run("01", "casino", rows))
        if row["observations"]
    }
    assert found == {
        ("casino", "good", "win"): (3, 0),
        ("casino", "bad", "win"): (1, 0),
        ("casino", "bad", "loss"): (2, 1),
        ("machine", "good", "win"): (1, 1),
        ("machine", "bad", "win"): (1, 0),
        ("machine", "bad", "loss"): (2, 0.5),
        ("machine_5_points", "good", "win"): (1, 1),
        ("machine_5_points", "bad", "win"): (1, 0),
    }


def test_a_bias_without_its_responses_is_missing_not_zero():
    measures = gonogo.summary(
        gonogo_run(("go_to_win", 0, 0), ("go_to_avoid", 0, -1), ("nogo_to_avoid", 0, 0))
    )
    assert math.isnan(measures["ri"]) and math.isnan(measures["ppb"])
    assert measures["ps"] == pytest.approx(2 / 3)


def test_p_go_is_a_centred_moving_average_of_five():
    run = gonogo_run(*(("go_to_win", go, 0) for go in (0, 0, 1, 1, 1, 1, 0)))
    assert [row["p_go"] for row in gonogo.curves(run)] == pytest.approx(
        [1 / 3, 0.5, 0.6, 0.8, 0.8, 0.75, 2 / 3]
    )


def test_the_t_test_leaves_out_what_is_missing_and_needs_a_spread():
    test = t_test(pd.Series([1, 2, None, 3]))
    assert [test[name] for name in ("n", "estimate", "dz", "t", "low")] == pytest.approx(
        [3, 2, 2, 12**0.5, -0.4841], abs=1e-4
    )
    assert all(math.isnan(t_test(pd.Series(values))["p"]) for values in ([], [1], [0.1 + 0.2, 0.3]))


def test_a_correlation_pairs_people_by_their_id():
    x, y = pd.Series([1, 2, 3, 4, 9], [*"abcde"]), pd.Series([16, 9, 4, 1, 0], [*"dcbaz"])
    found = correlation(x, y)
    assert (found["n"], found["rho"], found["r"]) == pytest.approx((4, 1, 25 / (5 * 129) ** 0.5))
    assert math.isnan(correlation(x[:3], y)["r"])


def test_the_papers_behavioural_results_follow_from_the_tables(tmp_path):
    results = cuelock.analyse(
        simulate(simulate(tmp_path, "casino", 5, "blocks=1"), "gonogo", 5, "trials_per_condition=15")
    )
    effect = results.effects.set_index(["task", "effect"]).estimate
    r = results.correlations.set_index(["task", "correlation"]).r
    times, fits = (
        results.casino_measures,
        results.fits.set_index(["task", "model", "participant"]).sort_index(),
    )
    assert effect["casino", "rt/first_second"] == pytest.approx((times.slot1_rt - times.slot2_rt).mean())
    gain = (fits.nll["casino", "flat"] - fits.nll["casino", "hierarchical"]) / results.casino_trials.groupby(
        "participant"
    ).casino.count()
    assert effect["casino", "fit_per_trial/hierarchical"] == pytest.approx(gain.mean())

    trials = results.gonogo_trials.query("task == 'gonogosocial'")
    accuracy = trials.groupby(trials.condition.isin(["nogo_to_win", "go_to_avoid"])).correct.mean()
    assert effect["gonogosocial", "accuracy/conflict"] == pytest.approx(accuracy[False] - accuracy[True])
    measures, pi = results.gonogo_measures.set_index(["task", "participant"]), fits.pi["gonogosocial", "M3"]
    for name in ("ri", "ps", "ppb"):
        across = measures[name]["gonogosocial"].corr(measures[name]["gonogomonetary"])
        assert r["gonogosocial - gonogomonetary", name] == pytest.approx(across)
    assert r["gonogosocial", "pi/ppb"] == pytest.approx(pi.corr(measures.ppb["gonogosocial"]))
    row = results.parameters.set_index(["task", "model", "parameter"]).loc["gonogosocial", "M3", "pi"]
    assert [*row[["n", "mean", "sd", "median"]]] == pytest.approx([5, pi.mean(), pi.std(), pi.median()])


def test_power_is_close_to_that_of_the_noncentral_t():
    values = pd.Series(stats.norm.ppf(np.linspace(0.002, 0.998, 250)))
    for row in power(values / values.std() + 0.5, 30):
        n = row["n"]
        assert row["found"] == pytest.approx(
            stats.nct.sf(stats.t.ppf(0.975, n - 1), n - 1, 0.5 * n**0.5), abs=0.04
        )
        assert row["low"] < row["found"] <= row["high"]
