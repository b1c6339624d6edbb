"""The rows that one run adds to each table."""

from collections.abc import Iterable, Iterator, Mapping

from cuelock.analysis.fitting import casino as casino_fits
from cuelock.analysis.fitting import gonogo as gonogo_fits
from cuelock.analysis.fitting.search import Fit
from cuelock.analysis.measures import casino, gonogo
from cuelock.analysis.measures.quality import quality
from cuelock.analysis.runs import Row, Run

GONOGO_TRIAL = ("trial", "condition", "shape", "go", "rt", "correct", "outcome")


def run_tables(run: Run) -> dict[str, list[Row]]:
    tables: dict[str, Iterable[Row]] = {"quality": [quality(run)]}
    if run.kind != "other":
        models = casino_fits if run.kind == "casino" else gonogo_fits
        fits = models.fit(run.all_rows)
        traces = {name: list(models.trace(run.all_rows, name, fit.parameters)) for name, fit in fits.items()}
        tables["fits"], tables["recovery"] = _fit_rows(fits), _recovery_rows(run, fits)
        tables[f"{run.kind}_values"] = ({"model": name} | row for name in traces for row in traces[name])
    if run.kind == "casino":
        tables["casino_measures"] = [casino.summary(run)]
        tables["casino_curves"], tables["stays"] = casino.curves(run, traces), casino.stays(run, traces)
    elif run.kind == "gonogo":
        tables["gonogo_measures"] = [gonogo.summary(run)]
        tables["gonogo_curves"] = gonogo.curves(run, traces)
        tables["gonogo_conditions"] = gonogo.by_condition(run)
        trials = gonogo_fits.answered(run.rows)
        tables["gonogo_trials"] = ({name: row[name] for name in GONOGO_TRIAL} for row in trials)
    key = run.key | {"included": int(not run.left_out)}
    return {name: [key | row for row in rows] for name, rows in tables.items()}


def _fit_rows(fits: Mapping[str, Fit]) -> Iterator[Row]:
    for name, fit in fits.items():
        yield {
            "model": name,
            "nll": fit.nll,
            "aic": fit.aic,
            "k": fit.k,
            "best": int(name == min(fits, key=lambda other: fits[other].aic)),
            "choices": fit.choices,
            "chance_nll": fit.chance_nll,
            "over_chance": fit.chance_nll - fit.nll,
            "at_bound": ", ".join(fit.at_bound) or None,
            **fit.parameters,
        }


def _recovery_rows(run: Run, fits: Mapping[str, Fit]) -> Iterator[Row]:
    """Set a simulated player's true parameters beside the fit of its own model."""
    player = run.header.get("player")
    if player and (fit := fits.get(player["name"])):
        for name, value in fit.parameters.items():
            yield {
                "model": player["name"],
                "parameter": name,
                "true": player["parameters"][name],
                "fitted": value,
                "at_bound": int(name in fit.at_bound),
            }
