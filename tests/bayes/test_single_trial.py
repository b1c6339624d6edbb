"""The single-trial power that models M4a to M4c take, and the errors of the bias indices."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cuelock
from cuelock.analysis.models import fitting
from cuelock.analysis.models.likelihood import negative_log_likelihood
from cuelock.analysis.run_tables import add_covariates
from experiments.analysis.gonogo.bayes import index_errors
from tasks.gonogo.models import EEG_MODELS
from tests.bayes import players
from tests.folders import simulate


def analysed(trials, folder):
    trials.to_csv(folder / "trials.csv", index=False)
    return cuelock.analyse(folder / "trials.csv")


def test_power_is_z_scored_over_the_usable_conflict_trials_and_every_choice_still_counts(tmp_path):
    trials = players.study(0, players.M4A_GROUP, 1, 20)[0]
    trials.loc[::7, "eeg"] = np.nan
    results = analysed(trials, tmp_path)
    usable = trials.eeg.where(trials.condition.isin(["go_to_avoid", "nogo_to_win"]))
    assert [*results.gonogo_trials.eeg] == pytest.approx(
        [*(usable - usable.mean()) / usable.std()], nan_ok=True
    )
    assert [*results.fits.model] == ["M1", "M2", "M3", "M4a", "M4b", "M4c"] and {*results.fits.choices} == {
        80
    }
    assert results.fits.best.sum() == 1 and results.fits.best.idxmax() == results.fits.aic.idxmin()
    run = results.runs[0]
    for fit in run.tables["fits"][3:]:
        model = EEG_MODELS[fit["model"]]
        searched = negative_log_likelihood(model(fitting.search(model, run.model_trials)), run.model_trials)
        assert fit["nll"] < searched + 0.02


def test_models_are_compared_in_those_who_have_both_fits(tmp_path):
    trials = players.study(0, players.M4A_GROUP | {"rho": (-0.6, 0.05)}, 4)[0]
    trials.loc[trials.participant == "p000", "eeg"] = np.nan
    results = analysed(trials, tmp_path)
    aic, compared = results.groups[0].fitted("aic").dropna(), results.model_comparison.set_index("model")
    assert (compared.n.M3, compared.n.M4a, compared.aic_over_best.M4a) == (4, 3, 0)
    assert pytest.approx((aic.M3 - aic.M4a).sum()) == compared.aic_over_best.M3
    meanings = results.effects.set_index("effect").meaning
    assert [meanings["aic/M4a"], meanings["aic/M4c"]] == ["AIC: M3 − M4a", "AIC: M3 − M4c"]
    assert results.write(tmp_path / "out").exists()


def test_each_version_takes_the_papers_regressor_unless_the_settings_name_another(command):
    simulate(command, "gonogo", 1)
    runs = {run.task: run for run in cuelock.analyse("data").runs}
    cells = [(band, window) for band in ("theta", "alpha") for window in ("early", "late")]
    power = dict(zip(cells, np.random.default_rng(0).normal(size=(4, 33)), strict=True))

    def taken(task, **chosen):
        run = runs[task]
        run.eeg_regressor = chosen
        run.tables["band_power_trials"] = [
            {
                "trial": n,
                "band": band,
                "region": "frontocentral",
                "window": window,
                "percent_change": values[n],
                "included": 1,
            }
            for (band, window), values in power.items()
            for n in range(1, 33)
        ]
        add_covariates(run)
        return {
            name: next(
                cell for cell in cells if np.corrcoef([*own.values()], power[cell][[*own]])[0, 1] > 0.9999
            )
            for name, own in run.covariates.items()
        }

    assert taken("gonogosocial") == {"eeg": ("alpha", "early"), "theta": ("theta", "late")}
    assert taken("gonogomonetary") == {"eeg": ("theta", "late"), "alpha": ("alpha", "early")}
    assert taken("gonogosocial", window="late")["eeg"] == ("alpha", "late")
    with pytest.raises(cuelock.BadInput, match="Use one of: theta, alpha"):
        taken("gonogosocial", band="gamma")
    # As with a low-pass filter below the alpha band: the models that need no alpha are still fitted.
    del power["alpha", "early"], power["alpha", "late"]
    cells = [*power]
    assert taken("gonogomonetary") == {"eeg": ("theta", "late")}

    Path("analysis.toml").write_text('[eeg_regressor.social]\nband = "theta"')
    status, output = command("analyse")
    assert status == 2 and "Use one of: gonogomonetary, gonogosocial" in output


def test_the_errors_of_the_indices_are_their_spread_between_identical_participants(tmp_path, monkeypatch):
    monkeypatch.setattr("cuelock.analysis.run_tables.fit", lambda *_: None)
    monkeypatch.setattr("cuelock.analysis.study._tests", lambda _: ())
    people, each = 200, 45
    trials = pd.DataFrame(
        {
            "participant": np.repeat(range(people), 4 * each),
            "condition": np.tile(players.CONDITIONS, people * each),
            "go": np.random.default_rng(0).binomial(1, np.tile([0.9, 0.4, 0.75, 0.15], people * each)),
            "outcome": 0,
        }
    )
    (group,) = analysed(trials, tmp_path).groups
    errors = index_errors(group)
    assert [*errors.mean()] == pytest.approx([*group.measures[errors.columns].std()], rel=0.15)
