"""The group's ERP results: contrasts, slopes on prediction errors, reliability and grand averages."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from cuelock.analysis import stats
from cuelock.analysis.eeg.erp_run import Floats, RunErp
from cuelock.analysis.erp_interface import Slope
from cuelock.analysis.interface import Effect
from cuelock.analysis.runs import Group, Run
from cuelock.data.tables import Row

# How the names of its tests begin, in the tables `effects` and `power`.
PREFIX = "erp/"
FEWEST_FOR_SLOPE = 10
# With a learning rate of 0, the errors within a condition differ only in their last digits.
SMALLEST_ERROR_SD = 1e-9


def included(group: Group) -> list[Run]:
    return [run for run in group.runs if run.erp and not run.erp.left_out]


def contrast_values(group: Group, name: str, epochs: slice = slice(None)) -> pd.Series:
    return pd.Series(
        {run.participant: run.erp.contrast(name, epochs) for run in included(group)}, dtype=float
    )


def contrast_effects(group: Group) -> Iterator[Effect]:
    for name, contrast in group.analysis.erp.contrasts.items() if included(group) else ():
        meaning = f"{group.analysis.erp.components[contrast.component].title} (µV): {contrast.meaning}"
        yield Effect(PREFIX + name, meaning, contrast_values(group, name), contrast.expected)


def slope_effects(group: Group, component: str | None = None) -> Iterator[Effect]:
    """A prediction error mostly tells good from bad, so each slope is also taken within the markers."""
    runs = included(group)
    for name, slope in group.analysis.erp.slopes.items() if runs else ():
        if component not in (None, slope.component):
            continue
        title = group.analysis.erp.components[slope.component].title
        for model, declared in group.analysis.models.items():
            for ending, words in (("", ""), ("/within", ", within conditions")):
                values = {run.participant: _slope(run, slope, model, within=bool(ending)) for run in runs}
                meaning = f"{title} on error: {slope.meaning}, {(declared.title or model).lower()}{words}"
                yield Effect(f"{PREFIX}{name}/{model}{ending}", meaning, pd.Series(values, dtype=float), None)


def _slope(run: Run, slope: Slope, model: str, *, within: bool) -> float:
    """Return µV for each SD of the error. In the error's own unit, those who hardly learn would decide."""
    own: RunErp = run.erp
    if slope.component not in own.result.amplitudes_uv:
        return math.nan
    errors = own.errors(run, slope.errors, model)
    known = ~np.isnan(errors)
    errors, amplitudes = errors[known], np.array(own.result.amplitudes_uv[slope.component])[known]
    if len(errors) < FEWEST_FOR_SLOPE:
        return math.nan
    levels = np.array(own.result.markers)[known] if within else np.zeros(len(errors))
    for level in np.unique(levels):
        errors[levels == level] -= errors[levels == level].mean()
    return (
        float(errors @ amplitudes / len(errors) / errors.std())
        if errors.std() > SMALLEST_ERROR_SD
        else math.nan
    )


def reliability(group: Group) -> Iterator[Row]:
    """Correlate each contrast from the odd epochs of its conditions with that from the even ones."""
    for name in group.analysis.erp.contrasts if included(group) else ():
        halves = (contrast_values(group, name, slice(start, None, 2)) for start in (0, 1))
        test = stats.correlation(*halves)
        # The Spearman-Brown formula, for twice as many trials. Below 0 it has no meaning.
        whole = {key: 2 * max(test[key], 0) / (1 + max(test[key], 0)) for key in ("r", "low", "high")}
        yield {
            "effect": PREFIX + name,
            "n": test["n"],
            "r_halves": test["r"],
            "reliability": whole.pop("r"),
        } | whole


def grand_averages(
    runs: Sequence[RunErp], component: str, conditions: Sequence[str]
) -> tuple[Floats, dict[str, Floats], dict[str, pd.DataFrame]]:
    """Return the times, and each condition's waves and maps with a row for each run.

    Runs may differ in rate and cap. The times are the finest run's, and a map has every channel of any run.
    """
    times_s = np.array(max((run.result.times_s for run in runs), key=len))
    waves, maps = {}, {}
    for condition in conditions:
        waves[condition] = np.array(
            [
                np.interp(times_s, run.result.times_s, run.average(run.result.waves_uv[component], condition))
                for run in runs
            ]
        )
        maps[condition] = pd.DataFrame(
            dict(zip(run.result.scalp, run.average(run.result.maps_uv[component], condition), strict=True))
            for run in runs
        )
    return times_s, waves, maps
