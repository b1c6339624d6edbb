"""Puts the report together."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from cuelock.analysis.inclusion import describe_rules
from cuelock.analysis.measures import quality
from cuelock.analysis.measures.effects import FEWEST_FOR_POWER, STAY_CONTRASTS, STAY_TITLES
from cuelock.analysis.measures.statistics import LEVEL, STUDIES
from cuelock.analysis.names import CONDITION_TITLES, MODELS, task_titles
from cuelock.analysis.report import charts, figures
from cuelock.analysis.report.departures import count
from cuelock.analysis.report.methods import methods
from cuelock.analysis.results import Results, included
from cuelock.analysis.runs import KEYS, Row

CURVE_WIDTH, CURVE_HEIGHT, MOST_POINTS = 300, 80, 200
CASINO_LINES = {
    "better_casino": ("Better casino", charts.BLUE),
    "better_machine": ("Better machine", charts.ORANGE),
}
GONOGO_LINES = {name: (title, figures.COLOURS[name]) for name, title in CONDITION_TITLES.items()}


def render(results: Results) -> str:
    pages = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"number": _number, "p": _p, "count_of": count}
    titles = task_titles(results.runs)
    group = [run for run in results.runs if not run.left_out]
    kinds = {run.task: run for run in group}
    tasks = {task: _tables_of(results, task) for task in sorted(kinds)}
    with charts.styled():
        sections = [
            _section(results, task, tables) for task, tables in tasks.items() if kinds[task].kind != "other"
        ]
        comparisons = [
            {"title": f"{titles[social]} − {titles[monetary]}", "effects": _rows(effects)}
            | {"picture": figures.versions_figure(tasks[social], tasks[monetary])}
            for social, monetary in product(tasks, tasks)
            if len(effects := results.effects[results.effects.task == f"{social} - {monetary}"])
        ]
    return pages.get_template("report.html").render(
        source=results.source.resolve().name,
        modes={run.header.get("mode") for run in results.runs},
        notes=results.notes,
        left_out=_rows(results.left_out),
        inclusion=describe_rules(results.inclusion),
        kinds={run.kind for run in results.runs},
        titles=titles,
        models=MODELS,
        sections=sections,
        comparisons=comparisons,
        runs=list(_run_cards(results)),
        methods=methods(results.runs, len(results.excluded), results.inclusion),
        tables=list(results.tables),
        stay_titles=STAY_TITLES,
        stay_contrasts=STAY_CONTRASTS,
        lines={"casino": CASINO_LINES, "gonogo": GONOGO_LINES},
        curve_size=(CURVE_WIDTH, CURVE_HEIGHT),
        limits=quality,
        level=LEVEL,
        studies=STUDIES,
        fewest_for_power=FEWEST_FOR_POWER,
    )


def _number(value: Any, places: int = 2) -> str:
    if pd.isna(value):
        return "–"
    return f"{value:z,.{places}f}".replace("-", "−")


def _p(value: float) -> str:
    return "< 0.001" if value < 0.001 else _number(value, 3)


def _rows(frame: pd.DataFrame) -> list[Row]:
    return [*frame.astype(object).where(frame.notna(), None).to_dict("records")]


def _tables_of(results: Results, task: str) -> dict[str, pd.DataFrame]:
    tables = {name: frame for name, frame in included(results.tables).items() if not name.endswith("_values")}
    return {name: own for name, frame in tables.items() if len(own := frame[frame.task == task])}


def _section(results: Results, task: str, tables: Mapping[str, pd.DataFrame]) -> Row:
    """A task in which nobody got as far as a choice has no figures."""
    runs = [run for run in results.runs if run.task == task and not run.left_out]
    draw = figures.casino_figures if runs[0].kind == "casino" else figures.gonogo_figures
    # The stay effects are shown as ANOVAs.
    tables = {**tables, "effects": tables["effects"][~tables["effects"].effect.str.startswith("stay/")]}
    listed = ("model_comparison", "stay_anova", "effects", "recovery_summary", "power")
    return {
        "task": task,
        "n": len(runs),
        "simulated": all(run.header.get("player") for run in runs),
        "pictures": list(draw(tables)) if "fits" in tables else [],
        "recovery_pictures": list(figures.recovery_figures(tables["recovery"]))
        if "recovery" in tables
        else [],
        **{name: _rows(tables[name]) if name in tables else [] for name in listed},
    }


def _run_cards(results: Results) -> Iterator[Row]:
    """Gather what is shown of each run: its quality, its main measures, its best model and its curves."""
    facts: dict[tuple[str, str], Row] = defaultdict(dict)
    best = results.fits[results.fits.best == 1] if len(results.fits) else results.fits
    for frame in (results.casino_measures, results.gonogo_measures, best, results.quality):
        for row in _rows(frame):
            facts[row["participant"], row["task"]] |= row
    lines: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for key, own in results.casino_curves.groupby(KEYS):
        lines[key] = {name: _line(own[name]) for name in CASINO_LINES}
    if len(results.gonogo_curves):
        for (participant, task, condition), own in results.gonogo_curves.groupby([*KEYS, "condition"]).p_go:
            lines[participant, task][condition] = _line(own)
    for run in results.runs:
        key = run.participant, run.task
        yield defaultdict(
            type(None), facts[key] | {"kind": run.kind, "lines": lines[key], "left_out": run.left_out}
        )


def _line(shares: pd.Series) -> str:
    """Return the points of a small SVG curve. Drawing hundreds with matplotlib would take minutes."""
    heights = shares.to_numpy(float)[:: len(shares) // MOST_POINTS + 1]
    places = np.linspace(0, CURVE_WIDTH, len(heights))
    points = zip(places.tolist(), (CURVE_HEIGHT * (1 - heights)).tolist(), strict=True)
    return " ".join(f"{x:.0f},{y:.0f}" for x, y in points if not np.isnan(y))
