"""A lab's task gets its own analysis through the public interface, or a generic one without it."""

import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import cuelock
from cuelock.analysis import study
from tests.folders import RESULTS, cut, journal, report
from tests.lab import ROOT

REVERSAL = (ROOT / "docs/examples/reversal.py").read_text("utf-8")
SHORT = ["--seed=1", "--data=data", "--set=blocks=1"]


def simulate(command, *arguments, edits=()):
    source = REVERSAL
    for old, new in edits:
        assert source.count(old) == 1
        source = source.replace(old, new)
    Path("reversal.py").write_text(source, "utf-8")
    return command("simulate", "reversal.py", *SHORT, *arguments)


def test_the_tutorials_analysis_is_under_60_lines_and_imports_only_cuelock():
    assert (
        len(REVERSAL[REVERSAL.index("class OneRate") : REVERSAL.index("experiment = ")].strip().splitlines())
        < 60
    )
    assert re.findall(r"(?m)^(?:import|from) (\w+)", REVERSAL) == ["cuelock"]


def test_the_tutorial_gets_measures_fits_regressors_recovery_and_its_figure(command):
    simulate(command, "-n3")
    cut(journal("03", "reversal"), 1)
    text, results = report(command), cuelock.analyse("data")
    assert "Accuracy after each reversal" in text and "Win-stay − lose-shift" in text
    assert {path.name for path in RESULTS.glob("figures/*learning*")} == {
        "reversal_learning.svg",
        "reversal_learning.png",
    }
    trials = pd.read_csv("data/sub-01/beh/sub-01_task-reversal_beh.tsv", sep="\t").dropna()
    pairs = list(zip(trials.choice, trials.win, trials.choice[1:], strict=False))
    stays = [before == after for before, win, after in pairs if win]
    assert results.reversal_measures.win_stay[0] == pytest.approx(sum(stays) / len(stays))
    assert [*results.model_comparison.model] == ["one_rate", "two_rates"]
    assert [*results.recovery_summary.parameter] == ["alpha_win", "alpha_loss", "beta"]

    fit, value, errors = results.fits.iloc[1], {"left": 0.5, "right": 0.5}, []
    for choice, win in zip(trials.choice, trials.win, strict=True):
        errors.append(win - value[choice])
        value[choice] += (fit.alpha_win if win else fit.alpha_loss) * errors[-1]
    values = results.reversal_values.query("participant == '01' and model == 'two_rates'")
    assert [*values.prediction_error] == pytest.approx(errors)


def test_several_processes_give_the_same_results(command, monkeypatch):
    simulate(command, "-n4")
    monkeypatch.setattr(study, "PARALLEL_FROM_S", 0)
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    alone, shared = (study.analyse("data", parallel=parallel).tables for parallel in (False, True))
    assert {name: frame.to_csv() for name, frame in alone.items()} == {
        name: frame.to_csv() for name, frame in shared.items()
    }


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('error = trial["win"]', 'error = trial["won"]', "reads the column 'won'"),
        ("for side in SIDES})", "for side in ['left']})", "has no option 'right'"),
        ("mean=0.4, sd=0.15", "mean=0.4, sd=3", "a smaller sd"),
        ("analysis=Analysis", "analysis=Look", "subclass of cuelock.Analysis"),
    ],
)
def test_a_mistake_in_a_model_is_named(command, old, new, words):
    made = simulate(command, "--player=random", edits=[(old, new)])
    status, output = made if made[0] else command("analyse")
    assert status == 2 and words in output


def test_a_task_without_an_analysis_gets_its_trials_and_means_by_condition(command):
    shutil.copy(ROOT / "docs/examples/doors.py", ".")
    command("simulate", "doors.py", "-n2", *SHORT)
    results, trials = (
        cuelock.analyse("data"),
        pd.read_csv("data/sub-02/beh/sub-02_task-doors_beh.tsv", sep="\t"),
    )
    assert [*results.doors_trials.query("participant == '02'").door] == [*trials.door]
    means = results.doors_conditions.query("participant == '02' and column == 'door'")
    assert [*means.response_time, *means.win] == pytest.approx(
        [*trials.groupby("door").rt.mean(), *trials.groupby("door").win.mean()]
    )
    assert "By condition" in report(command)


def test_without_its_script_a_task_gets_the_generic_analysis_and_a_note(command):
    simulate(command)
    Path("reversal.py").unlink()
    assert "reversal.py was not found" in report(command) and (RESULTS / "reversal_conditions.tsv").exists()


def test_models_that_predict_different_choices_get_a_note(command):
    choice = '        yield cl.Choice("choice",'
    skip = '        if trial["trial"] <= 10 and hasattr(self, "alpha"):\n            return\n'
    simulate(command, "--player=random", "--set=trials_per_block=20", edits=[(choice, skip + choice)])
    (note,) = cuelock.analyse("data").notes
    assert "do not compare the models by AIC" in note and "one_rate 10, two_rates 20" in note
