import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cuelock.analysis.measures import casino, gonogo
from cuelock.analysis.measures.effects import Effect
from cuelock.analysis.measures.statistics import t_test
from cuelock.analysis.runs import Run
from tests.analysis.plain import MACHINES
from tests.analysis.studies import casino_row, gonogo_run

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
        for row in casino.stays(Run("01", "casino", "casino", rows), {})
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
    assert [row["p_go"] for row in gonogo.curves(run, {})] == pytest.approx(
        [1 / 3, 0.5, 0.6, 0.8, 0.8, 0.75, 2 / 3]
    )


def test_the_t_test_equals_scipys():
    values = np.random.default_rng(1).normal(0.3, 1, 17)
    ours, theirs = t_test(values), stats.ttest_1samp(values, 0)
    expected = theirs.statistic, theirs.pvalue, *theirs.confidence_interval()
    assert (ours["t"], ours["p"], ours["low"], ours["high"]) == pytest.approx(expected)


def test_power_is_close_to_that_of_the_noncentral_t():
    values = pd.Series(stats.norm.ppf(np.linspace(0.002, 0.998, 250)))
    for row in Effect("task", "name", "", values / values.std() + 0.5).power(30):
        n = row["n"]
        assert row["found"] == pytest.approx(
            stats.nct.sf(stats.t.ppf(0.975, n - 1), n - 1, 0.5 * n**0.5), abs=0.04
        )
        assert row["low"] < row["found"] <= row["high"]
