"""How well the general search fits any model: pytest benchmarks/test_fits.py"""

import pytest

import cuelock
from cuelock.analysis.models import fitting
from cuelock.analysis.models.likelihood import negative_log_likelihood
from cuelock.analysis.study import analyse
from tasks.models import TrialValues
from tests.analysis.studies import simulate
from tests.analysis.test_own_analysis import simulate as simulate_reversal
from tests.conftest import command  # noqa: F401


def test_the_general_search_finds_the_optimum_of_the_speed_up(tmp_path):
    gaps = []
    for run in analyse(simulate(simulate(tmp_path, "casino", 2, "blocks=2"), "gonogo", 2)).runs:
        trials = [*map(TrialValues, run.rows)]
        for fit in run.tables["fits"]:
            model = run.analysis.models[fit["model"]]
            gaps.append(negative_log_likelihood(model(fitting.search(model, trials)), trials) - fit["nll"])
    assert len(gaps) == 16 and min(gaps) > -0.02 and max(gaps) < 0.02


def test_a_long_run_gives_back_two_rates_and_a_lapse(command):  # noqa: F811
    lapse = [
        ("for side in SIDES})", "for side in SIDES}, getattr(self, 'lapse', 0))"),
        (
            '"beta": OneRate.parameters["beta"],',
            '"beta": OneRate.parameters["beta"], "lapse": cl.Parameter(0, 0.5),',
        ),
    ]
    true = {"alpha_win": 0.6, "alpha_loss": 0.2, "beta": 10, "lapse": 0.2}
    simulate_reversal(
        command,
        "--set=blocks=80",
        *(f"--parameter={name}={value}" for name, value in true.items()),
        edits=lapse,
    )
    results = cuelock.analyse("data")
    assert [*results.recovery.fitted] == pytest.approx([*true.values()], rel=0.35)
    assert [*results.fits.best] == [0, 1]
