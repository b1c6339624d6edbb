"""The analysis of a study: every run by itself, and then each task's group."""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import pairwise
from multiprocessing import get_context
from pathlib import Path

import pandas as pd

from cuelock.analysis import stats
from cuelock.analysis.inclusion import separate_designs, unmet_rule
from cuelock.analysis.interface import Correlation, Effect
from cuelock.analysis.journals import find_journals, read_run
from cuelock.analysis.loading import analysis_of, import_table
from cuelock.analysis.models.summaries import model_comparison, parameter_summary, recovery_summary
from cuelock.analysis.results import Results
from cuelock.analysis.run_tables import analyse_run
from cuelock.analysis.runs import Group, LeftOut, Run, pool
from cuelock.analysis.settings import load_settings
from cuelock.data.folder import DataFolder
from cuelock.data.tables import Row
from cuelock.errors import BadInput

# Further processes take about two seconds to start, so they are used only if more work than this is left.
PARALLEL_FROM_S, MOST_PROCESSES = 6, 8
Progress = Callable[[int, int], object]


def analyse(
    data: Path | str,
    *,
    settings: Path | None = None,
    columns: Mapping[str, str] | None = None,
    progress: Progress = lambda *_: None,
    parallel: bool = False,
) -> Results:
    """Analyse a data folder or a table. `progress` is told how many runs of how many are done."""
    source, rules = Path(data), load_settings(settings).inclusion
    left_out, excluded = list[LeftOut](), dict[str, str]()
    pending: Iterable[Run | LeftOut]
    if source.is_dir():
        if columns:
            raise BadInput(f"--column is for a single table, and {source} is a folder.", "Leave it out.")
        paths, left_out, notes = find_journals(folder := DataFolder(source))
        excluded = {who: reason for who, reason in folder.excluded.items() if who in folder.ids}
        pending, count = (
            _analyse_journals([(path, folder.runs[path]["task"]) for path in paths], parallel),
            len(paths),
        )
    elif source.is_file():
        imported, notes = import_table(source, columns or {})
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
    notes += separate_designs(runs)
    left_out += [LeftOut(run.participant, run.task, run.left_out) for run in runs if run.left_out]

    included = [run for run in runs if not run.left_out]
    groups = [
        Group(task, [run for run in included if run.task == task])
        for task in sorted({run.task for run in included})
    ]
    comparisons = [
        comparison
        for analysis in dict.fromkeys(group.analysis for group in groups)
        for comparison in analysis.comparisons([group for group in groups if group.analysis is analysis])
    ]
    rows: dict[str, list[Row]] = defaultdict(list)
    rows["left_out"] = [each._asdict() for each in sorted(left_out, key=lambda each: each.participant)]
    sections = [(group.task, _group_rows(group)) for group in groups]
    for task, own in (*sections, *((each.name, _test_rows(each.tests)) for each in comparisons)):
        for name, row in own:
            rows[name].append({"task": task} | row)
    tables = {name: pool(runs, name) for name in dict.fromkeys(name for run in runs for name in run.tables)}
    tables |= {name: pd.DataFrame(own) for name, own in rows.items()}
    tables = {name: frame for name, frame in tables.items() if len(frame)}
    return Results(source, runs, groups, comparisons, tables, notes, excluded, rules)


def _analyse_journal(job: tuple[Path, str]) -> Run | LeftOut:
    run = read_run(*job)
    return analyse_run(run) if isinstance(run, Run) else run


def _analyse_journals(jobs: Sequence[tuple[Path, str]], parallel: bool) -> Iterator[Run | LeftOut]:
    # A run from another process can be unpacked only if its task's script is loaded here too.
    analyses = [analysis_of(*job) for job in jobs]
    started, processes = time.perf_counter(), min(os.cpu_count() or 1, MOST_PROCESSES)
    for done, job in enumerate(jobs, 1):
        yield _analyse_journal(job)
        left_s = (time.perf_counter() - started) / done * (len(jobs) - done)
        if parallel and processes > 1 and done >= processes and left_s > PARALLEL_FROM_S:
            with ProcessPoolExecutor(processes, get_context("spawn")) as workers:
                for run, analysis in zip(
                    workers.map(_analyse_journal, jobs[done:]), analyses[done:], strict=True
                ):
                    yield replace(run, analysis=analysis) if isinstance(run, Run) else run
            return


def _tests(group: Group) -> Iterator[Effect | Correlation]:
    """Yield the paradigm's own tests, and the test of each model against the one before."""
    yield from group.analysis.tests(group)
    aic = group.fitted("aic") if any(run.predictions for run in group.runs) else {}
    for simple, rich in pairwise(name for name in group.analysis.models if name in aic):
        yield Effect(f"aic/{rich}", f"AIC: {simple} − {rich}", aic[simple] - aic[rich])


def _group_rows(group: Group) -> Iterator[tuple[str, Row]]:
    tables: dict[str, Iterable[Row]] = dict(group.analysis.group_tables(group))
    if len(fits := group["fits"]):
        tables["model_comparison"] = model_comparison(fits)
        tables["parameters"] = parameter_summary(fits, group.analysis.models)
    if len(recovery := group["recovery"]):
        tables["recovery_summary"] = recovery_summary(recovery)
    yield from ((name, row) for name, rows in tables.items() for row in rows)
    simulated = all(run.header.get("player") for run in group.runs)
    yield from _test_rows(_tests(group), len(group.runs) if simulated else 0)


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
        if players and test.expected == "positive":
            yield from (("power", names | row) for row in stats.power(test.values, players))
