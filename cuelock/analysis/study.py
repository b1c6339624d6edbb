"""The analysis of a study: every run by itself, and then each task's group."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import pandas as pd

from cuelock.analysis import stats
from cuelock.analysis.eeg import erp_group, power_group
from cuelock.analysis.eeg.study import measure_eeg
from cuelock.analysis.findings import expected_effects
from cuelock.analysis.inclusion import mixed_screen_delays, separate_designs, unmet_rule
from cuelock.analysis.interface import Comparison, Correlation, Effect
from cuelock.analysis.journals import find_journals, read_run
from cuelock.analysis.loading import analysis_of, import_table
from cuelock.analysis.models.summaries import (
    model_comparison,
    parameter_summary,
    recovery_summary,
    unequal_choices,
)
from cuelock.analysis.participant_groups import group_rows, read_groups
from cuelock.analysis.results import Results
from cuelock.analysis.run_tables import add_covariates, analyse_run
from cuelock.analysis.runs import Group, LeftOut, Run, pool
from cuelock.analysis.sessions import (
    changes,
    form_groups,
    repeated_tasks,
    retest_rows,
    scores_of,
    session_order,
    session_pairs,
)
from cuelock.analysis.settings import AnalysisSettings, load_settings
from cuelock.data.folder import DataFolder
from cuelock.data.migration import finish_migration
from cuelock.data.names import SESSION
from cuelock.data.tables import Row
from cuelock.errors import BadInput
from cuelock.processes import OnProgress, process_map, usable_cores

# Further processes take about two seconds to start, so they are used only if more work than this is left.
PARALLEL_FROM_S = 6
_Job = tuple[Path, str, str | None]
"""A journal, its task and its session."""


def analyse(
    data: Path | str,
    *,
    settings: Path | None = None,
    columns: Mapping[str, str] | None = None,
    progress: OnProgress = lambda *_: None,
    parallel: bool = False,
    eeg: bool = True,
    eeg_folder: Path | None = None,
    eeg_progress: OnProgress = lambda *_: None,
    bayes: bool = False,
    bayes_progress: OnProgress = lambda *_: None,
) -> Results:
    """Analyse a data folder or a table. `progress` is told how many runs of how many are done."""
    if bayes:
        # First, since the import refuses if the sampler is not installed.
        from cuelock.analysis.bayes import study as bayes_study
    source, chosen = Path(data), load_settings(settings)
    rules, column, members = chosen.inclusion, chosen.groups.column, dict[str, str]()
    left_out, excluded = list[LeftOut](), dict[str, str]()
    pending: Iterable[Run | LeftOut]
    if source.is_dir():
        if columns:
            raise BadInput(f"--column is for a single table, and {source} is a folder.", "Leave it out.")
        finish_migration(source)
        paths, left_out, notes = find_journals(folder := DataFolder(source))
        excluded = {who: reason for who, reason in folder.excluded.items() if who in folder.ids}
        if column:
            members, more = read_groups(folder, column, {folder.runs[path]["participant"] for path in paths})
            notes += more
        jobs = [(path, folder.runs[path]["task"], folder.runs[path]["session"]) for path in paths]
        pending, count = _analyse_journals(jobs, parallel), len(paths)
    elif source.is_file():
        imported, notes = import_table(source, columns or {})
        if column:
            notes.append("A single table has no participants.tsv, so no groups are compared.")
        pending, count = map(analyse_run, imported), len(imported)
    else:
        raise BadInput(f"There is no {source}.", "Give a data folder, or one table of trials as CSV or TSV.")

    runs = []
    for done, run in enumerate(pending, 1):
        if isinstance(run, LeftOut):
            left_out.append(run)
        else:
            run.left_out = unmet_rule(run, rules)
            runs.append(run)
        progress(done, count)
    if not runs:
        reasons = " ".join(f"{each.participant}: {each.reason}." for each in left_out)
        raise BadInput(f"No run in {source} can be analysed.", reasons)
    if eeg:
        eeg_folder = eeg_folder or DataFolder(source).eeg_folder
        notes += measure_eeg(runs, chosen, eeg_folder, eeg_progress, parallel=parallel)
    _fit_with_covariates(runs, chosen)
    notes += separate_designs(runs)
    left_out += [
        LeftOut(run.participant, run.task, run.left_out, run.session) for run in runs if run.left_out
    ]

    groups, more = form_groups(runs)
    notes += [*more, *mixed_screen_delays(runs)]
    notes += [note for group in groups for note in unequal_choices(group)]
    comparisons = list(_comparisons(groups, runs))
    rows: dict[str, list[Row]] = defaultdict(list)
    rows["left_out"] = [
        {"participant": who, "task": task, SESSION: session, "reason": reason}
        for who, task, reason, session in sorted(left_out, key=lambda each: each.participant)
    ]
    sections = [(group.task, group.session, _group_rows(group)) for group in groups]
    sections += [(each.name, each.session, _test_rows(each.tests)) for each in comparisons]
    for task, session, own in sections:
        for name, row in own:
            rows[name].append({"task": task, SESSION: session} | row)
    for name, row in _differences(groups, members):
        rows[name].append(row)
    bayesian = None
    if bayes:
        bayesian = bayes_study.analyse(groups, comparisons, chosen.bayes, bayes_progress, parallel=parallel)
        notes += bayesian.notes
        for name, row in bayesian.rows:
            rows[name].append(row)
    rows["findings"] = [row for group in groups for row in _findings(group, rows)]
    tables = {name: pool(runs, name) for name in dict.fromkeys(name for run in runs for name in run.tables)}
    unused = [] if any(run.session for run in runs) else [SESSION]
    tables |= {name: pd.DataFrame(own).drop(columns=unused, errors="ignore") for name, own in rows.items()}
    tables = {name: frame for name, frame in tables.items() if len(frame)}
    return Results(source, runs, groups, comparisons, tables, notes, excluded, rules, members, bayesian)


def _fit_with_covariates(runs: Sequence[Run], settings: AnalysisSettings) -> None:
    tasks = sorted({run.task for run in runs})
    if unknown := settings.eeg_regressor.keys() - {*tasks}:
        raise BadInput(
            f"eeg_regressor.{min(unknown)}: there is no such task.", f"Use one of: {', '.join(tasks)}."
        )
    for run in runs:
        if run.task in settings.eeg_regressor:
            run.eeg_regressor = settings.eeg_regressor[run.task].model_dump(exclude_none=True)
        add_covariates(run)


def _analyse_journal(job: _Job) -> Run | LeftOut:
    run = read_run(*job)
    return analyse_run(run) if isinstance(run, Run) else run


def _analyse_journals(jobs: Sequence[_Job], parallel: bool) -> Iterator[Run | LeftOut]:
    # A run from another process can be unpacked only if its task's script is loaded here too.
    analyses = [analysis_of(path, task) for path, task, _ in jobs]
    started, processes = time.perf_counter(), usable_cores()
    for done, job in enumerate(jobs, 1):
        yield _analyse_journal(job)
        left_s = (time.perf_counter() - started) / done * (len(jobs) - done)
        if parallel and processes > 1 and done >= processes and left_s > PARALLEL_FROM_S:
            with process_map(processes) as shared_map:
                for run, analysis in zip(
                    shared_map(_analyse_journal, jobs[done:]), analyses[done:], strict=True
                ):
                    yield replace(run, analysis=analysis) if isinstance(run, Run) else run
            return


def _comparisons(groups: Sequence[Group], runs: Sequence[Run]) -> Iterator[Comparison]:
    """Compare the tasks that nobody repeated once, and the others within each session."""
    repeated = repeated_tasks(runs)
    for analysis in dict.fromkeys(group.analysis for group in groups):
        own = [group for group in groups if group.analysis is analysis]
        once = [group for group in own if group.task not in repeated]
        sessions = {group.session for group in once}
        done = [*analysis.comparisons(once)] if once else []
        yield from (replace(each, session=once[0].session if len(sessions) == 1 else None) for each in done)
        for session in session_order(runs):
            if present := [group for group in own if group.task in repeated and group.session == session]:
                for each in analysis.comparisons(
                    [group for group in own if group in once or group in present]
                ):
                    if each.name not in [other.name for other in done]:
                        yield replace(each, session=session)


def _differences(groups: Sequence[Group], members: Mapping[str, str]) -> Iterator[tuple[str, Row]]:
    """Yield the rows that compare sessions, and groups of participants."""
    pairs = list(session_pairs(groups))
    scores = {
        group: scores_of(
            group,
            [
                test
                for test in (
                    *group.analysis.tests(group),
                    *erp_group.contrast_effects(group),
                    *power_group.region_tests(group),
                )
                if isinstance(test, Effect)
            ],
        )
        for group in groups
        if members or any(group in pair for pair in pairs)
    }
    for group in scores:
        keys = {"task": group.task, SESSION: group.session}
        yield from (("group_differences", keys | row) for row in group_rows(scores[group], members))
    for first, second in pairs:
        keys = {"task": first.task, "first_session": first.session, "second_session": second.session}
        yield from ((name, keys | row) for name, row in retest_rows(scores[first], scores[second]))
        changed = changes(scores[first], scores[second])
        yield from (("group_by_session", keys | row) for row in group_rows(changed, members))


def _tests(group: Group) -> Iterator[Effect | Correlation]:
    """Yield the paradigm's own tests, and the test of each model against the last without covariates."""
    yield from group.analysis.tests(group)
    yield from (*erp_group.contrast_effects(group), *erp_group.slope_effects(group))
    yield from power_group.region_tests(group)
    aic = group.fitted("aic") if any(run.predictions for run in group.runs) else {}
    simple = None
    for name, model in group.models.items():
        if name in aic:
            if simple:
                yield Effect(f"aic/{name}", f"AIC: {simple} − {name}", aic[simple] - aic[name])
            simple = simple if model.covariates else name


def _group_rows(group: Group) -> Iterator[tuple[str, Row]]:
    tables: dict[str, Iterable[Row]] = dict(group.analysis.group_tables(group))
    tables["erp_reliability"] = erp_group.reliability(group)
    tables["clusters"] = power_group.cluster_rows(group)
    if len(fits := group["fits"]):
        tables["model_comparison"] = model_comparison(fits)
        tables["parameters"] = parameter_summary(fits, group.analysis.models)
    if len(recovery := group["recovery"]):
        tables["recovery_summary"] = recovery_summary(recovery)
    yield from ((name, row) for name, rows in tables.items() for row in rows)
    simulated = all(run.header.get("player") for run in group.runs)
    yield from _test_rows(_tests(group), len(group.runs) if simulated else 0)


def _findings(group: Group, rows: Mapping[str, Sequence[Row]]) -> Iterator[Row]:
    keys = {"task": group.task, SESSION: group.session}
    own = {name: [row for row in table if keys.items() <= row.items()] for name, table in rows.items()}
    tables = {name: pd.DataFrame(table) for name, table in own.items() if table}
    found = group.analysis.findings(group, tables)
    for finding in expected_effects(tables) if found is None else found:
        yield keys | asdict(finding)


def _test_rows(tests: Iterable[Effect | Correlation], players: int = 0) -> Iterator[tuple[str, Row]]:
    for test in tests:
        if isinstance(test, Correlation):
            yield (
                "correlations",
                {"correlation": test.name, "meaning": test.meaning} | stats.correlation(test.x, test.y),
            )
            continue
        names: Row = {"effect": test.name, "meaning": test.meaning}
        yield "effects", names | {"expected": test.expected} | stats.t_test(test.values)
        if players and test.expected in ("positive", "negative"):
            values = test.values if test.expected == "positive" else -test.values
            yield from (("power", names | row) for row in stats.power(values, players))
