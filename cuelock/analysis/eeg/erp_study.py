"""Measuring the ERPs of every run that has an aligned recording."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from cuelock.analysis.eeg import cache
from cuelock.analysis.eeg.erp_result import ErpJob, ErpResult
from cuelock.analysis.eeg.erp_run import RunErp
from cuelock.analysis.eeg.filed import filed_recordings
from cuelock.analysis.eeg.parallel import map_recordings
from cuelock.analysis.erp_interface import Component, Erp
from cuelock.analysis.runs import Run
from cuelock.analysis.settings import AnalysisSettings, ErpSettings, ParticipantSettings
from cuelock.data.names import in_session
from cuelock.errors import BadInput

CRASHED = "A process was ended from outside, or ran out of memory. Close other programs, and try again."


def measure_erps(
    runs: Sequence[Run],
    settings: AnalysisSettings,
    folder: Path,
    progress: Callable[[int, int], object] = lambda *_: None,
    *,
    parallel: bool = False,
) -> list[str]:
    """Give each such run its `erp` and its tables, and save its MNE files in `folder`. Return notes."""
    recordings = {run: filed_recordings(run.journal) for run in runs if run.journal and run.analysis.erp}
    recorded_tasks = {(run.task, run.session) for run in recordings if recordings[run]}
    jobs, problems = dict[Run, ErpJob](), defaultdict[str, list[Run]](list)
    for run in (run for run in recordings if (run.task, run.session) in recorded_tasks):
        assert run.journal
        try:
            if not recordings[run]:
                raise BadInput("No recording is aligned.", "If there is one, use `cuelock align`.")
            conditions = run.analysis.erp.markers_by_condition(run.header["markers"])
            for condition in (name for slope in run.analysis.erp.slopes.values() for name in slope.errors):
                run.analysis.erp.select(condition, run.header["markers"])
        except BadInput as error:
            problems[str(error)].append(run)
            continue
        components, notes = _components(run.analysis.erp, settings.erp)
        for note in notes:
            problems[note].append(run)
        if not components:
            continue
        own = settings.participants.get(run.participant, ParticipantSettings()).in_session(run.session)
        jobs[run] = ErpJob(
            run.journal, recordings[run], folder, conditions, components, settings.erp, settings.channels, own
        )
    for run, result in _results(jobs, progress, parallel):
        run.erp = own_erp = RunErp(run.analysis.erp, jobs[run], result)
        tables = {
            "eeg_quality": [own_erp.quality_row()],
            "erp_amplitudes": own_erp.amplitude_rows(),
            "erp_trials": own_erp.trial_rows(run),
        }
        included = {"included": int(not own_erp.left_out)}
        run.tables |= {name: [row | included for row in rows] for name, rows in tables.items()}
    for run in jobs:
        for problem in run.erp.problems():
            problems[problem].append(run)
    several_tasks = len({task for task, _ in recorded_tasks}) > 1
    notes = [f"EEG of {_names(own, several_tasks)}: {problem}" for problem, own in problems.items()]
    return [*(_unknown_names(runs, settings) if jobs else ()), *notes]


def _components(erp: Erp, settings: ErpSettings) -> tuple[dict[str, Component], list[str]]:
    """Return the components with the lab's changes, and a note on each that cannot be measured."""
    components, notes = {}, []
    for name, component in erp.components.items():
        if changes := settings.components.get(name):
            component = replace(component, **changes.model_dump(exclude_none=True))
        start_s, end_s = component.window_s
        if settings.epoch_s[0] <= start_s < end_s <= settings.epoch_s[1]:
            components[name] = component
        else:
            notes.append(
                f"{component.title} is not measured: {start_s:g} to {end_s:g} s is no window within the "
                "epoch. Change it, or `epoch_s` under [erp] in analysis.toml."
            )
    return components, notes


def _results(
    jobs: dict[Run, ErpJob], progress: Callable[[int, int], object], parallel: bool
) -> Iterator[tuple[Run, ErpResult]]:
    pending = []
    for run, job in jobs.items():
        if saved := cache.load(job.output("summary.json"), job.key()):
            yield run, ErpResult(**saved)
        else:
            pending.append(run)
    if not pending:
        return
    # Only now are the filters and the readers of recordings needed.
    from cuelock.analysis.eeg.erp_pipeline import process

    progress(len(jobs) - len(pending), len(jobs))
    with suppress(BrokenExecutor):
        for result in map_recordings(process, [jobs[run] for run in pending], parallel=parallel):
            yield pending.pop(0), result
            progress(len(jobs) - len(pending), len(jobs))
    yield from ((run, ErpResult(CRASHED)) for run in pending)


def _names(runs: Sequence[Run], with_task: bool) -> str:
    names = (
        in_session(f"{run.participant} {run.task}" if with_task else run.participant, run.session)
        for run in runs
    )
    return ("; " if runs[0].session else ", ").join(names)


def _unknown_names(runs: Sequence[Run], settings: AnalysisSettings) -> Iterator[str]:
    components = {name: None for run in runs if run.analysis.erp for name in run.analysis.erp.components}
    for name in sorted(settings.erp.components.keys() - components):
        yield f"analysis.toml has [erp.components.{name}], which has no effect. Use: {', '.join(components)}."
    for who in sorted(settings.participants.keys() - {run.participant for run in runs}):
        yield f'analysis.toml has [participants."{who}"], but no such participant was analysed. Check the ID.'
