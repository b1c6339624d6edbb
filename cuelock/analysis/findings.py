"""Main results for the top of the report, as `cuelock.findings`.

Each function reads one result off a task's tables, and yields nothing if the study does not have it. A result
that also has a Bayesian estimate is given as that.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from cuelock.analysis.eeg.power_group import PREFIX
from cuelock.analysis.interface import Finding
from cuelock.analysis.report.phrases import p_value
from cuelock.analysis.report.tables import Tables
from cuelock.analysis.stats import FEWEST_TO_CORRELATE, LEVEL

SIGNS = {"positive": 1, "negative": -1, "absent": 0}
# A difference in WAIC decides between two models if it is this many standard errors.
DECISIVE_ERRORS = 2


def _rows(tables: Tables, table: str, **values: str) -> list[Any]:
    rows = tables[table].to_dict("records") if table in tables else []
    return [row for row in rows if values.items() <= row.items()]


def _interval(estimate: float, low: float, high: float) -> str:
    """Give two digits of the interval's width."""
    places = max(0, 1 - int(np.floor(np.log10(high - low))))
    return "{:z.{n}f} [{:z.{n}f}, {:z.{n}f}]".format(estimate, low, high, n=places).replace("-", "−")


def _side(low: float, high: float, null: float = 0) -> int:
    return int(low > null) - int(high < null)


def effect(
    tables: Tables,
    name: str,
    meaning: str,
    paper: str,
    expected_sign: int,
    *,
    null: float = 0,
) -> Iterator[Finding]:
    """Yield the mean `name`. A row of `effects` is a distance from `null`, which is added again."""
    for row in _rows(tables, "bayes_means", measure=name):
        ends = row["hdi_low"], row["hdi_high"]
        yield Finding(meaning, _interval(row["mean"], *ends), _side(*ends, row["null"]), paper, expected_sign)
        return
    for row in _rows(tables, "effects", effect=name):
        if pd.notna(row["p"]):
            estimate = _interval(*(null + row[key] for key in ("estimate", "low", "high")))
            yield Finding(meaning, estimate, _side(row["low"], row["high"]), paper, expected_sign)


def expected_effects(tables: Tables) -> Iterator[Finding]:
    """Yield each effect that has an expected direction, apart from the comparisons of models by AIC."""
    for row in _rows(tables, "effects"):
        if row["expected"] in SIGNS and not row["effect"].startswith("aic/"):
            own = {"effects": tables["effects"]}
            yield from effect(own, row["effect"], row["meaning"], "", SIGNS[row["expected"]])


def correlation(tables: Tables, name: str, meaning: str, paper: str, expected_sign: int) -> Iterator[Finding]:
    """Yield the robust correlation `name`, or else Spearman's."""
    for row in _rows(tables, "bayes_correlations", correlation=name):
        ends = row["hdi_low"], row["hdi_high"]
        yield Finding(meaning, f"r = {_interval(row['mean'], *ends)}", _side(*ends), paper, expected_sign)
        return
    for row in _rows(tables, "correlations", correlation=name):
        if pd.notna(row["rho_p"]):
            estimate = f"Spearman's ρ = {row['rho']:z.2f}, {p_value(row['rho_p'])}".replace("-", "−")
            yield Finding(
                meaning, estimate, int(np.sign(row["rho"]) * (row["rho_p"] < LEVEL)), paper, expected_sign
            )


def better_model(tables: Tables, rich: str, simple: str, meaning: str, paper: str) -> Iterator[Finding]:
    """Yield how much better `rich` is than `simple`, which must be the model that it is tested against."""
    for row in _rows(tables, "bayes_model_pairs", model=rich, against=simple):
        gain, error = row["waic_gain"], row["waic_gain_se"]
        estimate = f"{gain:z.0f} WAIC (SE {error:.0f}) in {row['n']} people".replace("-", "−")
        yield Finding(meaning, estimate, int(np.sign(gain) * (abs(gain) > DECISIVE_ERRORS * error)), paper, 1)
        return
    for row in _rows(tables, "effects", effect=f"aic/{rich}"):
        if pd.notna(row["p"]):
            estimate = f"{_interval(row['estimate'], row['low'], row['high'])} AIC a person"
            yield Finding(meaning, estimate, _side(row["low"], row["high"]), paper, 1)


def parameter(
    tables: Tables, model: str, name: str, meaning: str, paper: str, expected_sign: int
) -> Iterator[Finding]:
    """Yield a group parameter of a Bayesian fit."""
    for row in _rows(tables, "posterior", model=model, parameter=name):
        ends = row["hdi_low"], row["hdi_high"]
        yield Finding(meaning, _interval(row["mean"], *ends), _side(*ends), paper, expected_sign)


def cluster(
    tables: Tables, test: str, band: str, meaning: str, paper: str, expected_sign: int
) -> Iterator[Finding]:
    """Yield a test's largest cluster, or its largest significant one of the expected sign."""
    # A test may find no cluster at all. The tests in the regions show whether it had the band and the people.
    regions = [(row["effect"], row["n"]) for row in _rows(tables, "effects")]
    regions += [(row["correlation"], row["n"]) for row in _rows(tables, "correlations")]
    if not any(
        name.startswith(f"{PREFIX}{test}/{band}/") and n >= FEWEST_TO_CORRELATE for name, n in regions
    ):
        return
    best = max(
        _rows(tables, "clusters", test=test, band=band),
        key=lambda row: (row["p"] < LEVEL and row["mass"] * expected_sign > 0, abs(row["mass"])),
        default=None,
    )
    if best and best["p"] < LEVEL:
        sign, span = int(np.sign(best["mass"])), f"{1e3 * best['start_s']:.0f}–{1e3 * best['end_s']:.0f} ms"
        estimate = f"{'Positive' if sign > 0 else 'Negative'}, about {span}, {p_value(best['p'])}"
        yield Finding(meaning, estimate, sign, paper, expected_sign)
    else:
        yield Finding(
            meaning,
            f"Largest cluster: {p_value(best['p'])}" if best else "No cluster",
            0,
            paper,
            expected_sign,
        )
