from math import exp, log

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cuelock.analysis.behaviour import analyse
from cuelock.analysis.fitting import casino, gonogo
from tasks.gonogo.settings import CONDITIONS
from tests.analysis import plain
from tests.analysis.studies import casino_row, gonogo_run, simulate

TL, TR, BL, BR = plain.MACHINES


def traced_nll(models, rows, model, parameters):
    trace = models.trace(rows, model, parameters)
    return -sum(log(p) for row in trace for name, p in row.items() if name.endswith("p_choice"))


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
    trace = list(gonogo.trace(rows, model, parameters))
    assert [row["q_error"] for row in trace] == [1, -1, 0, -1, 0.5, 0.5]
    assert [row["v_error"] for row in trace] == [1, -1, -0.5, -0.5, 0.75, 0.75]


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
    last = list(casino.trace(rows, "hierarchical", parameters))[-1]
    assert (last["slot1_value"], last["slot1_error"]) == (0.625, 0.375)
    assert (last["outcome_value"], last["outcome_error"]) == pytest.approx((-0.04, 1.04))


def check_fits(models, rows, starts):
    fits = models.fit(rows)
    for model, fit in fits.items():
        assert all(fit.bounds[name][0] <= x <= fit.bounds[name][1] for name, x in fit.parameters.items())
        # A level that never chose has no parameters, and any will do.
        own = [fit.parameters.get(name, 0.5) for name in (fit.bounds if models is casino else fit.parameters)]
        assert fit.nll == pytest.approx(plain.nll(model, rows, own), abs=1e-5)
        assert fit.nll == pytest.approx(traced_nll(models, rows, model, fit.parameters), abs=1e-5)
        assert fit.nll <= min(fit.chance_nll + 1e-9, plain.fit(model, rows, starts) + 0.02)
    assert fits == models.fit(rows)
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
    assert fits["M3"].nll <= fits["M2"].nll + 0.02 <= fits["M1"].nll + 0.04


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
        check_fits(casino if run.kind == "casino" else gonogo, run.rows, 2)
    fits = results.fits
    k = fits.model.map({"flat": 3, "hierarchical": 6, "M1": 2, "M2": 3, "M3": 4})
    assert [*fits.aic] == pytest.approx([*(2 * k + 2 * fits.nll)])


def test_choices_that_are_certain_or_senseless_are_flagged_at_a_bound():
    never = gonogo.fit(gonogo_run(*[("go_to_win", 0, 0)] * 30).rows)["M2"]
    assert never.parameters["beta"] == 50 and "beta" in never.at_bound
    contrary = gonogo.fit(gonogo_run(("go_to_win", 1, 1), *[("go_to_win", 0, 0)] * 30).rows)["M1"]
    assert contrary.parameters["beta"] == 0 and "beta" in contrary.at_bound
