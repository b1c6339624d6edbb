"""The draws are those of the stated posterior, or else are not passed as converged."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import logit

import cuelock as cl
from cuelock.analysis.bayes import arviz, jax, sampling, scores
from cuelock.analysis.bayes.hierarchy import Hierarchy
from cuelock.analysis.bayes.posterior import Posterior
from cuelock.analysis.settings import BayesSettings

# Each participant's likelihood has two narrow modes, far enough apart that NUTS alone would stay in one.
LOW, HIGH = np.array([-2.5, -2.0, -3.0, -1.5, -2.2, -2.6]), np.array([1.5, 2.0, 1.0, 2.5, 1.8, 1.2])
WIDTH, LOW_SHARE = 0.2, np.array([0.5, 0.9, 0.2, 0.99, 0.6, 0.05])


def two_modes(unlinked):
    low, high = (-(((unlinked[:, 0] - mode) / WIDTH) ** 2) / 2 for mode in (LOW, HIGH))
    return jax.numpy.logaddexp(low + np.log(LOW_SHARE), high + np.log(1 - LOW_SHARE))


def assert_mean(draws, expected):
    assert abs(draws.mean() - expected) < 4 * arviz.mcse(draws).item()


def test_a_hierarchy_with_two_modes_for_each_participant_agrees_with_its_integral():
    prior = cl.Prior("logistic", -1, 1.5)
    density = Hierarchy(jax.tree_util.Partial(two_modes), len(LOW), ("rate",), (prior,))
    result = sampling.sample(sampling.Job(density, BayesSettings(), 0))
    assert result.checks["problem"] is None

    mu, sigma = np.meshgrid(np.linspace(-7, 5, 300), np.linspace(0.005, 6, 300))
    low, high = (
        stats.norm.pdf(mode, mu[..., None], np.hypot(sigma, WIDTH)[..., None]) for mode in (LOW, HIGH)
    )
    each = LOW_SHARE * low + (1 - LOW_SHARE) * high
    weights = stats.norm.pdf(mu, -1, 1.5) * stats.halfnorm.pdf(sigma) * each.prod(axis=-1)
    draws = result.draws.posterior
    assert_mean(logit(draws.rate.values), np.average(mu, weights=weights))
    assert_mean(draws.rate_sigma.values, np.average(sigma, weights=weights))
    for person in (0, 1, 2, 4):
        in_low_mode = (draws.rate_participant.values[..., person] < 0.5).astype(float)
        assert_mean(in_low_mode, np.average((LOW_SHARE * low / each)[..., person], weights=weights))


def test_a_group_means_interval_is_about_that_of_the_t_test_and_the_seed_repeats_it():
    values = pd.Series(np.random.default_rng(0).normal(700, 80, 30))
    job = sampling.Job(
        scores.density_of(*scores.usable_scores(cl.Mean("rt", "", values))), BayesSettings(), 0, 2
    )
    row, test = sampling.sample(job).summary("mean"), cl.stats.t_test(values)
    assert [row["hdi_low"], row["hdi_high"]] == pytest.approx(
        [test["low"], test["high"]], abs=0.4 * values.sem()
    )
    assert sampling.sample(job).summary("mean") == row


@pytest.mark.parametrize("freedom", [1.5, 4, 30, 200])
def test_the_correlations_likelihood_is_students_t_also_for_an_outlier(freedom):
    values = np.random.default_rng(0).normal(size=(12, 2))
    values[0] = 4, -4
    point = np.array([0.1, -0.2, -0.3, 0.2, 0.7, np.log(freedom - 1)])
    log_density = jax.jit(lambda own: scores.RobustCorrelation(own, 0 * own).log_density(point))
    (sd_x, sd_y), r = np.exp(point[2:4]), np.tanh(point[4])
    shape = [[sd_x**2, r * sd_x * sd_y], [r * sd_x * sd_y, sd_y**2]]
    expected = stats.multivariate_t(point[:2], shape, freedom).logpdf
    difference = float(log_density(values) - log_density(values / 3))
    assert difference == pytest.approx(expected(values).sum() - expected(values / 3).sum(), abs=0.02)


def test_a_correlation_allows_for_measurement_error():
    random = np.random.default_rng(0)
    true = random.multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], 200)
    x, y = (pd.Series(each) for each in (true + random.normal(0, 0.8, true.shape)).T)
    test = cl.Correlation("r", "", x, y, 0 * x + 0.8, 0 * y + 0.8)
    log_density = jax.jit(scores.density_of(*scores.usable_scores(test)).log_density)
    log_sd, grid = -np.log(1.64) / 2, np.linspace(0, 0.99, 100)
    best = max(grid, key=lambda r: float(log_density(np.array([0, 0, log_sd, log_sd, np.arctanh(r), 4]))))
    assert x.corr(y) < 0.6 and best == pytest.approx(1.64 * x.corr(y), abs=0.05)


def test_scores_undo_the_pull_towards_the_group():
    random = np.random.default_rng(0)
    errors = random.uniform(0.4, 1.2, 1000)
    measured, reliability = random.normal(0, np.hypot(1, errors)), 1 / (1 + errors**2)
    draws = random.normal(5 + reliability * measured, errors * np.sqrt(reliability), (2, 1000, 1000))
    posterior = Posterior(
        arviz.from_dict({"pi_participant": draws}, dims={"pi_participant": ["participant"]}), [], None
    )
    estimates, their_errors = posterior.scores("pi")
    assert np.polyfit(measured, estimates, 1) == pytest.approx([1, 5], abs=0.1)
    assert np.median(their_errors / errors) == pytest.approx(1, abs=0.05)


GOOD = {"draws": 2000, "r_hat": 1.01, "ess_bulk": 400, "ess_tail": 200, "divergences": 2}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"r_hat": 1.011}, "chains disagree"),
        ({"r_hat": np.nan}, "chains disagree"),
        ({"ess_bulk": 399}, "bulk effective sample size is 399"),
        ({"ess_tail": np.nan}, "tail effective sample size"),
        ({"divergences": 3}, "3 of 2000 draws diverged"),
    ],
)
def test_each_check_of_convergence_can_fail(change, words):
    (problem,) = sampling.problems(GOOD | change)
    assert words in problem and not [*sampling.problems(GOOD)]
