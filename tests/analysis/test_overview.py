"""The top of the report says whose data are usable, and sets each effect beside the paper's."""

import re

import pandas as pd
import pytest

import cuelock
from tests.folders import cut, journal, report, result, simulate

pytestmark = pytest.mark.usefixtures("without_pictures")


def test_it_counts_the_usable_runs_and_names_the_others(command):
    simulate(command, "gonogo-monetary", 7, "--set=trials_per_condition=20", "--parameter=pi=1")
    cut(journal("02"), 5)
    cut(journal("03"), 70)
    command("exclude", "04", "--reason=asleep", "--data=data")
    text = report(command)
    top = text[: text.index("Flagged and left out")]
    assert (
        re.search(r"Monetary Go/No-Go51 \(ID 02\)\d \(ID (\d\d, )*03", top)
        and "Left out of every task: 1 (ID 04)." in top
    )

    ppb = cuelock.analyse("data").groups[0].measures.ppb
    row = next(row for row in result("findings") if "(ppb)" in row["meaning"])
    test = cuelock.stats.t_test(ppb)
    assert [*map(float, re.findall(r"[\d.]+", row["estimate"]))] == pytest.approx(
        [ppb.mean(), test["low"], test["high"]], abs=0.005
    )
    assert f"{row['estimate']}0.57 to 0.76✓ Found" in top


def test_a_pavlovian_bias_of_the_other_sign_is_opposite(command):
    simulate(command, "gonogo-monetary", 5, "--set=trials_per_condition=20", "--parameter=pi=-1")
    assert "0.57 to 0.76✗ Opposite" in report(command)


def test_the_reversed_casino_has_the_predictions_without_the_first_experiments_numbers(command):
    simulate(command, "casino", 3)
    simulate(command, "casino-reversed", 3)
    tasks = dict([*cuelock.analyse("data").findings.groupby("task")])
    assert [*tasks["casino"].expected_sign] == [*tasks["casinoreversed"].expected_sign] == [1, 1, 0, 1, 0]
    assert "Too few participants" in report(command) and "✓ Not found" not in report(command)
    assert "888 AIC in 24 people, 37 each" in {*tasks["casino"].paper} and {
        *tasks["casinoreversed"].paper
    } == {""}


@pytest.mark.parametrize(
    ("p", "sign", "words"), [(0.049, -1, "Negative, about 200–500 ms"), (0.05, 0, "p = 0.050")]
)
def test_a_cluster_test_is_judged_by_its_largest_cluster_in_that_band(p, sign, words):
    clusters = pd.DataFrame(
        [
            ("theta", "ppb", 0.0, 0.1, 20, 0.9),
            ("theta", "ppb", 0.2, 0.5, -300, p),
            ("beta", "ppb", 0, 0.6, 900, 0.001),
        ],
        columns=["band", "test", "start_s", "end_s", "mass", "p"],
    )
    measured = {"correlations": pd.DataFrame([{"correlation": "band_power/ppb/theta/frontal/late", "n": 4}])}
    (found,) = cuelock.findings.cluster(measured | {"clusters": clusters}, "ppb", "theta", "", "", -1)
    assert found.sign == sign and words in found.estimate
    (none,) = cuelock.findings.cluster(measured, "ppb", "theta", "", "", -1)
    assert (none.estimate, none.sign) == ("No cluster", 0)
    assert not [*cuelock.findings.cluster(measured | {"clusters": clusters}, "ppb", "alpha", "", "", -1)]


@pytest.mark.parametrize(("gain", "sign"), [(21, 1), (19, 0), (-21, -1)])
def test_waic_decides_between_two_models_at_twice_its_standard_error(gain, sign):
    pairs = pd.DataFrame([{"model": "M3", "against": "M2", "n": 20, "waic_gain": gain, "waic_gain_se": 10}])
    (found,) = cuelock.findings.better_model({"bayes_model_pairs": pairs}, "M3", "M2", "", "")
    assert found.sign == sign
