"""Analysing one run: its measures, model fits and quality checks."""

from collections import Counter
from collections.abc import Iterator

from cuelock.analysis.interface import Analysis, Flag
from cuelock.analysis.models.fitting import fit
from cuelock.analysis.models.likelihood import regressors
from cuelock.analysis.runs import Run
from cuelock.data.tables import FASTEST_RT_S, Row

# Rules of thumb, as shares of the trials.
MOST_WITH_DROPPED_FRAMES, MOST_TIMEOUTS, MOST_WITH_FAST_RESPONSES = 0.05, 0.1, 0.1


def analyse_run(run: Run) -> Run:
    """Fill in the run's `measures`, `quality`, `predictions`, `flags` and `tables`."""
    analysis: Analysis = run.analysis
    _fit_models(run)
    run.measures = dict(analysis.measures(run))
    run.quality = _quality(run)
    run.quality |= analysis.quality(run)
    run.flags = [*_flags(run), *analysis.flags(run)]
    problems = ", ".join(flag.name for flag in run.flags if flag.raised)
    run.tables |= {
        "quality": [{"problems": problems or None} | run.quality],
        f"{analysis.name}_measures": [run.measures],
        f"{analysis.name}_trials": run.rows,
    }
    add_own_tables(run)
    return run


def add_covariates(run: Run) -> None:
    """Fit the models that need the EEG's results, if the run has those."""
    run.covariates = run.analysis.covariates(run)
    if run.covariates:
        _fit_models(run)
        add_own_tables(run)


def add_own_tables(run: Run) -> None:
    run.tables |= {name: list(rows) for name, rows in run.analysis.tables(run).items()}


def _fit_models(run: Run) -> None:
    """Fit each model that the run has the covariates for, and no fit of yet."""
    analysis, trials, fits = run.analysis, run.model_trials, run.tables.get("fits", [])
    for name, model in analysis.models.items():
        wanted = name not in run.predictions and {*model.covariates} <= run.covariates.keys()
        if wanted and (row := fit(model, trials)):
            fits.append({"model": name} | row)
            run.predictions[name] = regressors(model(row), trials)
    best = min(fits, key=lambda row: row["aic"], default=None)
    run.tables |= {
        "fits": [row | {"best": int(row is best)} for row in fits],
        f"{analysis.name}_values": [
            {"model": model} | row for model, rows in run.predictions.items() for row in rows
        ],
        "recovery": list(_recovery(run, analysis, fits)),
    }


def _recovery(run: Run, analysis: Analysis, fits: list[Row]) -> Iterator[Row]:
    """Set a simulated player's true parameters beside the fit of its own model."""
    player = run.header.get("player") or {}
    for row in fits:
        if row["model"] == player.get("name"):
            for name, bounds in analysis.models[row["model"]].parameters.items():
                if name in player["parameters"]:
                    yield {
                        "model": row["model"],
                        "parameter": name,
                        "true": player["parameters"][name],
                        "fitted": row[name],
                        "at_bound": int(row[name] in (bounds.low, bounds.high)),
                    }


def _quality(run: Run) -> Row:
    statuses = Counter(row["status"] for row in run.rows)
    row = {
        "trials": len(run.rows),
        "complete": statuses["complete"],
        "missed": len(run.rows) - statuses["complete"] - statuses["interrupted"],
        "interrupted": statuses["interrupted"],
        **run.quality,
    }
    if run.header:
        row["late_trials"] = sum(trial["late_frames"] > 0 for trial in run.rows)
    return row


def _flags(run: Run) -> Iterator[Flag]:
    """An imported table has no journal, so none of these can be checked in it."""
    if not run.header:
        return
    row = run.quality
    yield Flag("unfinished", "the run has no end", not row["finished"])
    yield Flag(
        "late frames",
        f"over {MOST_WITH_DROPPED_FRAMES:.0%} of trials had a dropped frame",
        row["late_trials"] > MOST_WITH_DROPPED_FRAMES * row["trials"],
    )
    yield Flag(
        "fast responses",
        f"over {MOST_WITH_FAST_RESPONSES:.0%} of trials, and more than one, had a response under "
        f"{1e3 * FASTEST_RT_S:g} ms",
        row["fast_trials"] > max(1, MOST_WITH_FAST_RESPONSES * row["trials"]),
    )
    yield Flag("lost markers", "an output missed a marker", row["markers_lost"] > 0)
    yield Flag(
        "many misses",
        f"over {MOST_TIMEOUTS:.0%} of trials, and more than one, ended in a timeout",
        row["missed"] > max(1, MOST_TIMEOUTS * row["trials"]),
    )
