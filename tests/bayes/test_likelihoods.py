"""The sampler's likelihoods are those of the model's own code, and so are their gradients."""

import math
from dataclasses import replace

import numpy as np
import pytest

import cuelock as cl
from cuelock.analysis.bayes import jax
from cuelock.analysis.bayes.hierarchy import link
from cuelock.analysis.bayes.posterior import hierarchy_of
from cuelock.analysis.bayes.tabulated import Tabulated
from cuelock.analysis.bayes.traced import Symbolic
from cuelock.analysis.models.fitting import fit
from cuelock.analysis.models.likelihood import negative_log_likelihood
from cuelock.analysis.runs import Run
from tasks.casino.models import Flat, Hierarchical
from tasks.errors import TaskError
from tasks.gonogo.models import M1, M4c
from tests.analysis.studies import SHORT_CASINO, gonogo_run, simulate
from tests.bayes import players


def assert_same_as_the_model(likelihood, model, runs, tolerance):
    def plain(unlinked):
        return np.array(
            [
                -negative_log_likelihood(
                    model(
                        {
                            name: link(model.priors[name], value)
                            for name, value in zip(model.parameters, own, strict=True)
                        }
                    ),
                    run.model_trials,
                )
                for own, run in zip(unlinked, runs, strict=True)
            ]
        )

    both = jax.jit(lambda unlinked: (likelihood(unlinked), jax.grad(lambda u: likelihood(u).sum())(unlinked)))
    random, count = np.random.default_rng(0), len(model.parameters)
    for _ in range(5):
        unlinked = random.normal(
            [model.priors[name].mean for name in model.parameters], 1, (len(runs), count)
        )
        values, gradients = both(unlinked)
        slopes = [(plain(unlinked + step) - plain(unlinked - step)) / 2e-6 for step in 1e-6 * np.eye(count)]
        assert np.array(values) == pytest.approx(plain(unlinked), rel=tolerance)
        assert np.array(gradients) == pytest.approx(
            np.transpose(slopes), rel=100 * tolerance, abs=100 * tolerance
        )


@pytest.mark.parametrize("model", [Flat, Hierarchical])
def test_the_casino_with_timeouts_and_so_runs_of_unequal_length(model, tmp_path):
    runs = cl.analyse(simulate(tmp_path, "casino", 3, *SHORT_CASINO, miss_rate=0.08)).runs
    assert len({run.tables["fits"][0]["choices"] for run in runs}) > 1
    likelihood = hierarchy_of(model, runs).likelihood
    assert type(likelihood) is Tabulated
    assert_same_as_the_model(likelihood, model, runs, 1e-4)


def test_a_model_with_single_trial_power_in_both_ways(tmp_path):
    players.study(0, players.M4A_GROUP, 2, 10)[0].to_csv(tmp_path / "trials.csv", index=False)
    runs = cl.analyse(tmp_path / "trials.csv").runs
    trials = [run.model_trials for run in runs]
    assert_same_as_the_model(Tabulated.of(M4c, trials), M4c, runs, 1e-4)
    assert_same_as_the_model(Symbolic.of(M4c, trials), M4c, runs, 1e-7)


def test_a_lapse_counts_in_a_model_that_declares_regressions():
    class Lapsing(M1):
        def trial(self, trial):
            for step in super().trial(trial):
                yield replace(step, lapse=0.3) if type(step) is cl.Choice else step

    run = gonogo_run(*[("go_to_win", int(n % 8 < 7), int(n % 8 < 7)) for n in range(32)])
    assert_same_as_the_model(hierarchy_of(Lapsing, [run]).likelihood, Lapsing, [run], 1e-7)
    # After the first trial, the best that the model can do is P(go) = 0.85.
    best = -(math.log(0.5) + 27 * math.log(0.85) + 4 * math.log(0.15))
    assert fit(Lapsing, run.model_trials)["nll"] == pytest.approx(best, abs=0.01)


def own_model(update, lapse=lambda self: 0):
    class Own(cl.Model):
        parameters = {name: cl.Parameter(0, 1) for name in ("gain", "loss", "beta")}
        priors = {"gain": cl.Prior("logistic"), "loss": cl.Prior("logistic", -1), "beta": cl.Prior("exp")}

        def start(self):
            self.value = [0.5, 0.5, 0.5]

        def trial(self, trial):
            yield cl.Choice(
                "arm", {arm: self.beta * value for arm, value in enumerate(self.value)}, lapse(self)
            )
            self.value[trial["arm"]] += update(self, trial["points"] - self.value[trial["arm"]])

    return Own


def bandit_runs(points):
    random = np.random.default_rng(1)

    def trial(number):
        arm, won = int(random.integers(3)), float(random.choice(points))
        return {"trial": number, "status": "complete", "arm": arm, "points": won}

    return [Run(who, "bandit", [*map(trial, range(1, 41))]) for who in "ab"]


def by_sign(self, error):
    return (self.gain if error > 0 else self.loss) * error


@pytest.mark.parametrize(
    ("points", "update", "lapse"),
    [
        ((0, 1), by_sign, lambda self: 0.05),
        ((0, 0.4, 1), lambda self, error: np.where(error > 0, self.gain, self.loss) * error, lambda self: 0),
        (
            (0, 0.4, 1),
            lambda self, error: self.gain * np.clip(error, -0.3, 1) / (1 + abs(error)),
            lambda self: self.loss / 2,
        ),
        (
            (0, 0.4, 1),
            lambda self, error: np.float64(0.5) * self.gain**2 * np.tanh(error) * np.exp(-self.loss),
            lambda self: 0,
        ),
        (
            (0, 0.4, 1),
            lambda self, error: (
                np.where(5, self.gain, self.loss) * np.clip(np.clip(error, None, 0.3), a_min=-0.2, a_max=None)
            ),
            lambda self: 0,
        ),
    ],
)
def test_a_labs_own_model_is_differentiated_from_its_own_code(points, update, lapse):
    model, runs = own_model(update, lapse), bandit_runs(points)
    assert_same_as_the_model(hierarchy_of(model, runs).likelihood, model, runs, 1e-7)


@pytest.mark.parametrize(
    ("update", "remedy"),
    [
        (by_sign, "np.where"),
        (lambda self, error: max(self.gain, self.loss) * error, "np.maximum"),
        (lambda self, error: math.exp(-self.gain) * error, "np.exp"),
        (lambda self, error: (np.ones(2) * self.gain)[0] * error, "a dict or a list"),
        (lambda self, error: np.arctan(self.gain) * error, "Use these"),
        (lambda self, error: np.mean([self.gain, self.loss]) * round(error), "np.exp"),
        (lambda self, error: np.log(self.gain - 2) * error, "links"),
    ],
)
def test_code_that_cannot_be_differentiated_is_refused_before_any_sampling(update, remedy):
    with pytest.raises(TaskError, match=remedy):
        hierarchy_of(own_model(update), bandit_runs((0, 0.4, 1)))
