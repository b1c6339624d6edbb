"""`cuelock analyse --bayes`, from a table or a data folder to the report."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import cuelock
from cuelock.analysis.bayes import arviz, sampling
from cuelock.analysis.run_tables import add_own_tables
from experiments.analysis.gonogo import GoNoGoAnalysis, bayes
from tasks.gonogo.models import M1, M4a
from tests.bayes import players
from tests.folders import RESULTS, report, result, simulate
from tests.lab import ROOT

pytestmark = pytest.mark.usefixtures("without_pictures")


@pytest.fixture(autouse=True)
def one_process(monkeypatch):
    """Each further process would import and compile everything again."""
    monkeypatch.setattr("cuelock.processes.MOST_PROCESSES", 1)


def m4a_log_likelihood(trials, draws):
    """Return an array of chains, draws and choices."""
    terms = []
    for who, own in trials.groupby("participant"):
        alpha, beta, b, pi, rho = (
            draws[f"{name}_participant"].sel(participant=who).values for name in M4a.parameters
        )
        q, v = np.zeros((4, 2, *alpha.shape)), np.zeros((4, *alpha.shape))
        for row in own.itertuples():
            cue, eeg = players.CONDITIONS.index(row.condition), (row.eeg - 40) / 25
            p_go = expit(beta * (q[cue, 1] - q[cue, 0] + b + (pi + rho * eeg) * v[cue]))
            terms.append(np.log(p_go if row.go else 1 - p_go))
            q[cue, row.go] += alpha * (row.outcome - q[cue, row.go])
            v[cue] += alpha * (row.outcome - v[cue])
    return np.stack(terms, axis=-1)


@pytest.mark.filterwarnings("ignore:.*(WAIC|Pareto)")
def test_a_table_with_eeg_gives_posteriors_criteria_predictions_statistics_and_draws(command, monkeypatch):
    monkeypatch.setattr(GoNoGoAnalysis, "models", {"M1": M1, "M4a": M4a})
    wanted = ("accuracy/conflict", "log_rt/valence", "ppb")
    tests = staticmethod(lambda group: [test for test in bayes.tests(group) if test.name in wanted])
    monkeypatch.setattr(GoNoGoAnalysis, "bayes_tests", tests)
    monkeypatch.setattr(GoNoGoAnalysis, "tests", lambda *_: ())
    monkeypatch.setattr(GoNoGoAnalysis, "figures", lambda *_: ())
    trials, _ = players.study(0, players.M4A_GROUP | {"rho": (-0.5, 0.1)}, 8, 25)
    trials.to_csv("data", index=False)
    status, output = command("analyse", "data", "--bayes", "--out", "out")
    assert status == 0, output
    text = Path("out/report.html").read_text("utf-8")
    assert "Go/No-Go: Bayesian" in text and "sampled by NUTS" in text and "posterior means" in text

    def table(name, key):
        return pd.read_csv(f"out/{name}.tsv", sep="\t").set_index(key)

    rho, draws = (
        table("posterior", ["model", "parameter"]).loc["M4a", "rho"],
        arviz.from_netcdf("out/draws/gonogo_m4a.nc"),
    )
    assert rho.hdi_low < -0.5 < rho.hdi_high < 0 and rho.r_hat <= 1.01 and rho.ess_bulk >= 400
    assert rho["mean"] == pytest.approx(float(draws.posterior.rho.mean()))
    assert len(table("participant_posterior", "participant")) == 8 * (2 + 5)

    terms = m4a_log_likelihood(trials, draws.posterior)
    draws.add_groups(log_likelihood={"go": terms})
    compared, waic = table("bayes_comparison", "model"), arviz.waic(draws, scale="deviance")
    assert [compared.waic.M4a, compared.waic_se.M4a] == pytest.approx([waic.elpd_waic, waic.se])
    assert compared.loo.M4a == pytest.approx(arviz.loo(draws, scale="deviance").elpd_loo, abs=0.2)
    assert (
        compared.waic_difference.M4a == 0
        and compared.waic_difference.M1 > 2 * compared.waic_difference_se.M1 > 0
    )
    assert [*table("bayes_values", "model").p_choice.M4a] == pytest.approx([*np.exp(terms).mean(axis=(0, 1))])

    assert table("bayes_model_pairs", "model").waic_gain.M4a == pytest.approx(compared.waic_difference.M1)

    means = table("bayes_means", "measure")
    assert means.hdi_low["log_rt/valence"] < 0.12 < means.hdi_high["log_rt/valence"]
    assert means["mean"].ppb == pytest.approx(table("gonogo_measures", "participant").ppb.mean(), abs=0.003)


def test_a_labs_model_is_fitted_from_its_priors_and_one_without_them_is_named(command):
    source = (ROOT / "docs/examples/reversal.py").read_text("utf-8")
    assert source.count("    priors = OneRate.priors |") == 1
    Path("reversal.py").write_text(source.replace("    priors = OneRate.priors |", "    #"), "utf-8")
    command(
        "simulate", "reversal.py", "-n5", "--seed=1", "--data=data", "--set=blocks=1", "--player=one_rate"
    )
    text = report(command, "--bayes")
    assert "the model two_rates has no Bayesian fit, since it has no prior for alpha_win, alpha_loss" in text
    assert [(row["model"], row["parameter"]) for row in result("posterior")] == [
        ("one_rate", "alpha"),
        ("one_rate", "beta"),
    ]
    assert "True parameters against their posterior means" in text

    # A later analysis without --bayes leaves no draws beside its tables.
    assert [path.name for path in RESULTS.glob("draws/*")] == ["reversal_one_rate.nc"]
    report(command)
    assert not [*RESULTS.glob("draws/*")] and not (RESULTS / "posterior.tsv").exists()


def test_a_fit_that_does_not_converge_is_tried_again_and_then_withheld(command, monkeypatch):
    monkeypatch.setattr(GoNoGoAnalysis, "models", {"M1": M1})
    monkeypatch.setattr(GoNoGoAnalysis, "tests", lambda *_: ())
    monkeypatch.setattr(GoNoGoAnalysis, "figures", lambda *_: ())
    monkeypatch.setattr(GoNoGoAnalysis, "bayes_tests", lambda *_: ())
    # With one step for each draw, the chains move too slowly.
    monkeypatch.setattr(sampling, "MOST_TREE_DEPTH", 1)
    simulate(command, "gonogo-monetary", 5)
    text = report(command, "--bayes")
    (checks,) = result("bayes_diagnostics")
    assert (checks["converged"], checks["attempts"], checks["draws"]) == ("0", "3", "8000")
    assert "the Bayesian result for M1 is withheld" in text and checks["problem"] in text
    assert not [*RESULTS.glob("*posterior*"), *RESULTS.glob("bayes_comparison*"), *RESULTS.glob("draws/*")]


def test_too_few_participants_get_a_message_and_the_other_results(command):
    simulate(command, "gonogo", 4)
    results = cuelock.analyse("data", bayes=True)
    assert len(results.fits) and results.posterior.empty and results.bayes_correlations.empty
    assert ["needs at least 5 participants, and this task has 4" in note for note in results.notes] == [
        True,
        True,
    ]


def test_the_casinos_predictions_are_drawn_without_a_model_that_was_withheld(command):
    simulate(command, "casino", 2)
    (group,) = cuelock.analyse("data").groups
    for run in group.runs:
        del run.predictions["flat"]
        add_own_tables(run)
    for figure in group.analysis.prediction_figures(group):
        labels = figure.axes.get_legend_handles_labels()[1]
        assert [label for label in labels if "model" in label] == ["Hierarchical model"]


@pytest.mark.parametrize(
    ("people", "words"), [(4, "needs at least 5 participants"), (5, "Group means had a normal likelihood")]
)
def test_a_task_with_a_bayesian_mean_and_no_model_gets_its_methods_or_a_message(command, people, words):
    source = (ROOT / "docs/examples/reversal.py").read_text("utf-8")
    own = """
class Means(cl.Analysis):
    def bayes_tests(self, group):
        yield cl.Mean("correct", "Accuracy", group.measures.correct, null=0.5)

experiment = cl.Experiment(Reversal, Look, analysis=Means)
"""
    Path("reversal.py").write_text(source + own, "utf-8")
    command("simulate", "reversal.py", f"-n{people}", "--seed=1", "--data=data", "--set=blocks=1")
    text = report(command, "--bayes")
    assert words in text and "WAIC" not in text
