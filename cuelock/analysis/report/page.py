"""Puts the report together."""

import base64
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from cuelock.analysis.inclusion import describe_rules
from cuelock.analysis.interface import Comparison, Figure, Table
from cuelock.analysis.output import FIGURES, REPORT, unused_stem
from cuelock.analysis.participant_groups import group_names
from cuelock.analysis.report.charts import COLOURS
from cuelock.analysis.report.differences import group_figures, group_tables, retest_figures, retest_tables
from cuelock.analysis.report.eeg import eeg_paragraphs, eeg_sections, has_eeg, without_eeg
from cuelock.analysis.report.figures import recovery_figures, saved, styled
from cuelock.analysis.report.methods import comparison_methods, methods
from cuelock.analysis.report.overview import main_results, usable_data
from cuelock.analysis.report.phrases import count
from cuelock.analysis.report.tables import Tables, measures_table, of_session, result_tables
from cuelock.analysis.runs import Group, Run
from cuelock.analysis.sessions import session_pairs
from cuelock.analysis.settings import Inclusion
from cuelock.analysis.stats import FEWEST_CHOICES, FEWEST_FOR_POWER, LEVEL
from cuelock.data.names import file_label, in_session
from cuelock.data.tables import Row

CURVE_WIDTH, CURVE_HEIGHT, MOST_POINTS = 300, 80, 200


def render(
    source: Path,
    runs: Sequence[Run],
    groups: Sequence[Group],
    comparisons: Sequence[Comparison],
    tables: Tables,
    notes: Sequence[str],
    excluded: Mapping[str, str],
    inclusion: Inclusion,
    participant_groups: Mapping[str, str],
    bayes: Any,
) -> dict[str, bytes]:
    """Return the report and its figures, by file name."""
    titles, files, sections = _titles(runs), dict[str, bytes](), list[Row]()
    with styled():
        for group in groups:
            own = [*measures_table(group), *group.analysis.report_tables(group)]
            shown = {cell for table in own[1:] for cell in table.frame.iloc[:, 0]}
            sections.append(
                {
                    "title": in_session(titles[group.task], group.session),
                    "size": count(len(group.runs), "participant"),
                    "figures": _save(files, group.name, group.analysis.figures(group)),
                    "tables": [
                        *own,
                        *result_tables(
                            of_session(without_eeg(tables), group.session),
                            group.task,
                            _model_titles(group.runs[0]),
                            shown,
                        ),
                    ],
                    "recovery": _save(files, group.name, recovery_figures(group)),
                }
            )
        for part in eeg_sections(groups, tables, titles):
            figures = _save(files, part.stem, part.figures)
            sections.append(_section(part.title, figures, part.tables) | {"size": part.size})
        for each in comparisons:
            figures = _save(files, file_label(each.name, each.session), each.figures())
            own = [*result_tables(of_session(tables, each.session), each.name, {}, set())]
            sections.append(_section(in_session(each.title, each.session), figures, own))
        bayes_methods = list[str]()
        if bayes:
            from cuelock.analysis.report import bayes as bayes_report  # its libraries are optional

            for title, name, drawn, own in bayes_report.sections(bayes, groups, comparisons, tables, titles):
                sections.append(_section(title, _save(files, name, drawn), own))
            bayes_methods += bayes_report.methods(bayes, groups)
        for first, second in session_pairs(groups):
            if own := [*retest_tables(tables, first, second)]:
                figures = _save(files, f"{first.name}_{second.session}", retest_figures(first, second))
                title = f"{titles[first.task]}: session {second.session} against {first.session}"
                sections.append(_section(title, figures, own))
        for task, title in titles.items():
            if own := [*group_tables(tables, task)]:
                drawn = group_figures(
                    [group for group in groups if group.task == task],
                    participant_groups,
                    group_names(participant_groups),
                )
                sections.append(_section(f"{title}: groups", _save(files, task, drawn), own))
    checks: dict[str, dict[str, str]] = {}
    for run in runs:
        checks.setdefault(titles[run.task], {}).update({flag.name: flag.rule for flag in run.flags})
    pages = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"cell": _cell, "count_of": count, "in_session": in_session}
    page = pages.get_template("report.html").render(
        source=source.resolve().name,
        modes={run.header.get("mode") for run in runs},
        few_trials=max(len(run.rows) for run in runs) < FEWEST_CHOICES,
        usable=[*usable_data(runs, tables, titles)],
        findings=[*main_results(groups, tables, titles)],
        notes=notes,
        inclusion=describe_rules(inclusion),
        left_out=tables["left_out"].fillna("").to_dict("records") if "left_out" in tables else [],
        titles=titles,
        sections=sections,
        checks=checks,
        runs=[_run_box(run) for run in runs],
        methods=[
            *methods(runs, len(excluded), inclusion),
            *eeg_paragraphs(groups, titles),
            *bayes_methods,
            *comparison_methods(tables),
        ],
        has_eeg=has_eeg(groups),
        tables=list(tables),
        curve_size=(CURVE_WIDTH, CURVE_HEIGHT),
        level=LEVEL,
        fewest_for_power=FEWEST_FOR_POWER,
    )
    return files | {REPORT: page.encode(errors="backslashreplace")}


def _section(title: str, figures: Sequence[Row], tables: Sequence[Table]) -> Row:
    return {"title": title, "size": "", "figures": figures, "tables": tables, "recovery": []}


def _titles(runs: Sequence[Run]) -> dict[str, str]:
    """Return a title for each label. Where two would be the same, each includes its label."""
    titles = {run.task: run.analysis.title(run) for run in runs}
    uses = Counter(titles.values())
    return {label: title if uses[title] == 1 else f"{title} ({label})" for label, title in titles.items()}


def _model_titles(run: Run) -> dict[str, str]:
    return {name: model.title or name for name, model in run.analysis.models.items()}


def _save(files: dict[str, bytes], task: str, figures: Iterable[Figure]) -> list[Row]:
    """Add the figures to `files`, and return what the page shows of each."""
    shown = []
    for figure in figures:
        stem = unused_stem(files, FIGURES, task, figure.name, ".svg")
        files |= {f"{stem}.{kind}": content for kind, content in saved(figure).items()}
        shown.append(
            {"stem": stem, "svg": base64.b64encode(files[f"{stem}.svg"]).decode(), "caption": figure.caption}
        )
    return shown


def _cell(value: Any, name: str, column: Iterable[Any] = ()) -> str:
    """Write a value with as many decimals as suit the usual size in its column."""
    if np.ndim(value) == 0 and pd.isna(value):
        return "–"
    if not isinstance(value, float):
        return str(value)
    if name.split(" ")[0] == "p":
        return "< 0.001" if value < 0.001 else f"{value:.3f}"
    size = np.nanmedian([abs(each) for each in [*column] or [value] if isinstance(each, float)])
    places = 3 if size < 1 else 2 if size < 100 else 1
    return f"{value:z,.{places}f}".replace("-", "−")


def _run_box(run: Run) -> Row:
    """Gather what is shown of a run: its quality, its main measures, its best model and its curves."""
    summary = dict(run.analysis.run_summary(run))
    for fit in run.tables["fits"]:
        if fit["best"]:
            at_bound = f" (at a bound: {fit['at_bound']})" if fit["at_bound"] else ""
            summary["Best model"] = _model_titles(run)[fit["model"]] + at_bound
    curves = zip(run.analysis.run_curves(run).items(), COLOURS, strict=False)
    return run.tables["quality"][0] | {
        "participant": run.participant,
        "task": run.task,
        "session": run.session,
        "left_out": run.left_out,
        "journal": bool(run.header),
        "summary": summary,
        "curves": [(name, colour, _points(shares)) for (name, shares), colour in curves if len(shares)],
    }


def _points(shares: Sequence[float]) -> str:
    """Return the points of a small SVG curve. Drawing hundreds with matplotlib would take minutes."""
    heights = np.array(shares, float)[:: len(shares) // MOST_POINTS + 1]
    places = np.linspace(0, CURVE_WIDTH, len(heights))
    points = zip(places.tolist(), (CURVE_HEIGHT * (1 - heights)).tolist(), strict=True)
    return " ".join(f"{x:.0f},{y:.0f}" for x, y in points if not np.isnan(y))
