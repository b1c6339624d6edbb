"""The single-trial EEG power that models M4a to M4c take."""

import math
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, stdev

from cuelock import BadInput, Run
from experiments.analysis.gonogo.measures import version, with_outcome
from tasks.gonogo.settings import CONFLICT

# The regressors of the paper's winning models.
WINNERS = {
    "social": {"band": "alpha", "region": "frontocentral", "window": "early"},
    "monetary": {"band": "theta", "region": "frontocentral", "window": "late"},
}
# A z-score needs an SD, and one of fewer trials than this would be mostly noise.
FEWEST_TRIALS = 5


def covariates(run: Run) -> dict[str, dict[int, float]]:
    """Return `eeg` for M4a to M4c, and the other version's band, with which the paper also fitted M4a."""
    if not run.header:
        powers = {"eeg": {row["trial"]: row["eeg"] for row in run.rows if "eeg" in row}}
    elif run.tables.get("band_power_trials"):
        other = next(each for name, each in WINNERS.items() if name != version(run))
        _require_measured(run)
        powers = {"eeg": _power(run, _regressor(run)), other["band"]: _power(run, other)}
    else:
        return {}
    return {name: scores for name, power in powers.items() if (scores := _z_scores(run, power))}


def _regressor(run: Run) -> dict[str, str]:
    return WINNERS[run.settings["version"]] | dict(run.eeg_regressor)


def _require_measured(run: Run) -> None:
    """Check only the lab's own choice. If the paper's band or window is not measured, a note says so."""
    for key, name in run.eeg_regressor.items():
        if name not in (known := dict.fromkeys(row[key] for row in run.tables["band_power_trials"])):
            raise BadInput(
                f"eeg_regressor.{run.task}.{key}: there is no {name!r}.", f"Use one of: {', '.join(known)}."
            )


def _power(run: Run, wanted: Mapping[str, str]) -> dict[int, float]:
    return {
        row["trial"]: row["percent_change"]
        for row in run.tables["band_power_trials"]
        if row["included"] and wanted.items() <= row.items()
    }


def _z_scores(run: Run, power: Mapping[int, float]) -> dict[int, float]:
    """Only the usable conflict trials get a value. A model takes 0 for the others."""
    trials = [row["trial"] for row in with_outcome(run) if row["condition"] in CONFLICT]
    usable = {trial: power[trial] for trial in trials if math.isfinite(power.get(trial, math.nan))}
    if len(usable) < FEWEST_TRIALS or not (sd := stdev(usable.values())):
        return {}
    mean = fmean(usable.values())
    return {trial: (value - mean) / sd for trial, value in usable.items()}


def methods(runs: Sequence[Run]) -> Iterator[str]:
    if with_eeg := [run for run in runs if "eeg" in run.covariates]:
        yield (
            "Models M4a to M4c took each conflict trial's {region} {band} power in the {window} window, "
            "z-scored within the run, and 0 on other trials and where the epoch was rejected."
        ).format(**_regressor(with_eeg[0]))
