from math import exp, log, nan

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cuelock.analysis.models import fitting, regression
from cuelock.analysis.models.likelihood import regressors
from cuelock.analysis.models.optimiser import lowest_point
from cuelock.analysis.study import analyse
from tasks.casino import models as casino
from tasks.gonogo import models as gonogo
from tasks.gonogo.settings import CONDITIONS
from tasks.models import Choice, TrialValues
from tests.analysis import plain
from tests.analysis.studies import casino_row, gonogo_run, simulate

TL, TR, BL, BR = plain.MACHINES


def trace(models, rows, model, parameters):
    return regressors(models.MODELS[model](parameters), [*map(TrialValues, rows)])


def traced_nll(models, rows, model, parameters):
    traced = trace(models, rows, model, parameters)
    return -sum(log(p) for row in traced for name, p in row.items() if name.endswith("p_choice"))


def fit_all(models, rows):
    return {name: fitting.fit(model, [*map(TrialValues, rows)]) for name, model in models.MODELS.items()}


@pytest.mark.parametrize(("model", "b", "pi"), [("M1", 0, 0), ("M2", 0.3, 0), ("M3", 0.3, 0.4)])
def test_gonogo_likelihood_equals_a_worked_case(model, b, pi):
    win, avoid = "go_to_win", "nogo_to_avoid"
    rows = gonogo_run(
        (win, 1, 1), (avoid, 1, -1), (win, 0, 0), (avoid, 0, -1), (win, 1, 1), (avoid, 0, 0)
    ).rows
    # Q(go) − Q(no-go) and V before each trial at α = 0.5, and +1 for a go.
    worked = [(0, 0, 1), (0, 0, 1), (0.5, 0.5, -1), (-0.5, -0.5, -1), (0.5, 0.25, 1), (0, -0.75, -1)]
    expected = sum(log(1 + exp(-sign * 2 * (q + b + pi * v))) for q, v, sign in worked)
    parameters = {"alpha": 0.5, "beta": 2, "b": 0.3, "pi": 0.4}
    assert traced_nll(gonogo, rows, model, parameters) == pytest.approx(expected)
    traced = trace(gonogo, rows, model, parameters)
    assert [row["q_error"] for row in traced] == [1, -1, 0, -1, 0.5, 0.5]
    assert [row["v_error"] for row in traced] == [1, -1, -0.5, -0.5, 0.75, 0.75]


def test_flat_likelihood_equals_a_worked_case():
    rows = [casino_row(n, "left", TL, "good", TR, "good", 1) for n in range(1, 6)]
    # At α = 0.5 the win creeps back one state a trial. h before trials 3, 4 and 5:
    second, first, door = (0.5, 1.0, 1.375), (0, 0.25, 0.625), (0, 0, 0.125)
    expected = 2 * log(24) + sum(
        log(1 + rivals * exp(-2 * h)) for rivals, hs in ((2, second), (3, first), (1, door)) for h in hs
    )
    assert traced_nll(casino, rows, "flat", {"alpha": 0.5, "beta_over_tau": 2}) == pytest.approx(expected)


def test_hierarchical_likelihood_equals_a_worked_case_with_time_outs():
    rows = [
        casino_row(1, "left", TL, "good", TR, "bad", 1),  # h: TL 1, TR −0.5; V 0.25. Doors: h left 1, V 0.2
        casino_row(2),
        casino_row(3, "left", TR, "good"),  # h: TR 0.25; V 0.625. No money, so the doors learn nothing
        casino_row(4, "right", BL, "bad", BR, "bad", 0),  # Doors: h right −1.2
        casino_row(5, "left", TL, "good", BL, "good", 1),
    ]
    expected = (
        log(24)
        + log(1 + exp(-3)) + log(exp(2) + exp(-1) + 2) + 1
        + log(1 + exp(3)) + log(12)
        + log(1 + exp(-3 * 2.2)) + log(exp(2) + exp(0.5) + 2) - 2 + log(exp(0.5) + 2)
    )  # fmt: skip
    parameters = {"alpha_slots": 0.5, "beta_over_tau_slots": 2, "alpha_doors": 0.2, "beta_over_tau_doors": 3}
    assert traced_nll(casino, rows, "hierarchical", parameters) == pytest.approx(expected)
    last = trace(casino, rows, "hierarchical", parameters)[-1]
    assert (last["slot1_value"], last["slot1_error"]) == (0.625, 0.375)
    assert (last["outcome_value"], last["outcome_error"]) == pytest.approx((-0.04, 1.04))


def check_fits(models, rows, starts):
    fits = fit_all(models, rows)
    for model, fit in fits.items():
        parameters = models.MODELS[model].parameters
        assert regression.applies(models.MODELS[model])
        assert all(each.low <= fit[name] <= each.high for name, each in parameters.items())
        assert fit["nll"] == pytest.approx(
            plain.nll(model, rows, [fit[name] for name in parameters]), abs=1e-5
        )
        assert fit["nll"] == pytest.approx(traced_nll(models, rows, model, fit), abs=1e-5)
        assert fit["nll"] <= min(fit["chance_nll"] + 1e-9, plain.fit(model, rows, starts) + 0.02)
    assert fits == fit_all(models, rows)
    return fits


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(st.sampled_from(CONDITIONS), st.integers(0, 1), st.booleans()), min_size=1, max_size=40
    )
)
def test_any_gonogo_run_is_fitted_as_well_as_scipy_does_it(trials):
    rows = gonogo_run(*((name, go, good - name.endswith("avoid")) for name, go, good in trials)).rows
    fits = check_fits(gonogo, rows, 3)
    assert fits["M3"]["nll"] <= fits["M2"]["nll"] + 0.02 <= fits["M1"]["nll"] + 0.04


RESULT = st.sampled_from(["good", "bad"])
CASINO_TRIAL = st.tuples(
    st.sampled_from(plain.DOORS),
    st.permutations(plain.MACHINES),
    RESULT,
    RESULT,
    st.integers(0, 1),
    st.integers(1, 12),
)


@settings(max_examples=25)
@given(st.lists(CASINO_TRIAL, min_size=1, max_size=20))
def test_any_casino_run_cut_anywhere_is_fitted_as_well_as_scipy_does_it(trials):
    rows = [
        casino_row(n, *(door, slots[0], first, slots[1], second, win)[:reached])
        for n, (door, slots, first, second, win, reached) in enumerate(trials)
    ]
    check_fits(casino, rows, 2)


def test_full_runs_are_fitted_as_well_as_scipy_does_it_and_charged_the_papers_k(tmp_path):
    results = analyse(simulate(simulate(tmp_path, "casino", 1), "gonogo", 1))
    for run in results.runs:
        check_fits(casino if run.task == "casino" else gonogo, run.rows, 2)
    fits = results.fits
    k = fits.model.map({"flat": 3, "hierarchical": 6, "M1": 2, "M2": 3, "M3": 4})
    assert [*fits.aic] == pytest.approx([*(2 * k + 2 * fits.nll)])


def test_the_general_search_finds_the_better_of_a_slow_and_a_fast_learning_rate(tmp_path):
    # In this run, the flat model has minima at α = 0.12 and at α = 0.43, which is lower by 3.3.
    run = analyse(simulate(tmp_path, "casino", 2, seed=2)).runs[1]
    found = fitting.search(casino.Flat, run.model_trials)
    assert found["alpha"] == pytest.approx(0.433, abs=0.01)
    assert plain.nll("flat", run.rows, found.values()) == pytest.approx(
        run.tables["fits"][0]["nll"], abs=0.02
    )


def test_the_general_search_follows_a_narrow_valley_to_a_lower_minimum_and_avoids_missing_values():
    def nll(point):
        rate, gain = point
        valley = 4000 * (gain - 0.1 - 0.3 * rate) ** 2
        return nan if gain > 0.8 else 100 + valley + min(9 * (rate - 0.2) ** 2, 200 * (rate - 0.9) ** 2 - 1)

    best = lowest_point(nll, 2)
    assert [*best.values, best.nll] == pytest.approx([0.9, 0.37, 99], abs=0.001)
    assert lowest_point(lambda _: nan, 2) is None


def test_choices_that_are_certain_or_senseless_are_flagged_at_a_bound():
    never = fit_all(gonogo, gonogo_run(*[("go_to_win", 0, 0)] * 30).rows)["M2"]
    assert never["beta"] == 50 and "beta" in never["at_bound"]
    contrary = fit_all(gonogo, gonogo_run(("go_to_win", 1, 1), *[("go_to_win", 0, 0)] * 30).rows)["M1"]
    assert contrary["beta"] == 0 and "beta" in contrary["at_bound"]


@given(st.lists(st.floats(-5000, 5000), min_size=2, max_size=4), st.floats(0, 1))
def test_a_choices_probabilities_sum_to_1_and_a_lapse_is_their_floor(log_odds, lapse):
    probabilities = Choice("choice", dict(enumerate(log_odds)), round(lapse, 3)).probabilities().values()
    assert sum(probabilities) == pytest.approx(1)
    assert min(probabilities) >= round(lapse, 3) / len(log_odds) - 1e-12
