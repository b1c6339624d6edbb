"""Measuring the ERPs and the band power of every run that has an aligned recording."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from cuelock.analysis.eeg import cache
from cuelock.analysis.eeg.erp_result import ErpJob, ErpResult
from cuelock.analysis.eeg.erp_run import RunErp
from cuelock.analysis.eeg.filed import filed_recordings
from cuelock.analysis.eeg.jobs import SUMMARY
from cuelock.analysis.eeg.parallel import map_recordings
from cuelock.analysis.eeg.power_result import PowerJob, PowerResult
from cuelock.analysis.eeg.power_run import RunPower
from cuelock.analysis.eeg.run_eeg import RunEeg
from cuelock.analysis.erp_interface import Component, Erp
from cuelock.analysis.power_interface import BandPower
from cuelock.analysis.runs import Run
from cuelock.analysis.settings import AnalysisSettings, ErpSettings, ListedComponents, ParticipantSettings
from cuelock.data.folder import DataFolder
from cuelock.data.names import FIRST_SESSION, in_session, sourcedata_of
from cuelock.errors import BadInput
from cuelock.processes import OnProgress

CRASHED = "A process was ended from outside, or ran out of memory. Close other programs, and try again."
AnyJob = ErpJob | PowerJob
RESULT_TYPES = {ErpJob: ErpResult, PowerJob: PowerResult}


def measure_eeg(
    runs: Sequence[Run],
    settings: AnalysisSettings,
    folder: Path,
    progress: OnProgress = lambda *_: None,
    *,
    parallel: bool = False,
) -> list[str]:
    """Give each such run its `erp`, `band_power` and tables, and save MNE files in `folder`. Return notes."""
    recordings = {
        run: filed_recordings(run.journal)
        for run in runs
        if run.journal and (run.analysis.erp or run.analysis.band_power)
    }
    recorded_tasks = {(run.task, run.session) for run in recordings if recordings[run]}
    jobs, problems = list[tuple[Run, AnyJob]](), defaultdict[str, dict[Run, None]](dict)
    for run in (run for run in recordings if (run.task, run.session) in recorded_tasks):
        if not recordings[run]:
            problems["No recording is aligned. If there is one, use `cuelock align`."][run] = None
            continue
        own = settings.participants.get(run.participant, ParticipantSettings())
        listed = own.components_of(run.task, run.session, first=bool(own.ica) and _is_first(run))
        common = run.journal, recordings[run], folder, settings.channels, own.in_session(run.session)
        planned, notes = _plan(run, common, settings, listed)
        jobs += [(run, job) for job in planned]
        for note in notes:
            problems[note][run] = None
    results = dict(_results([job for _, job in jobs], progress, parallel))
    for n, (run, job) in enumerate(jobs):
        for problem in _attach(run, job, results[n], settings).problems():
            problems[problem][run] = None
    several_tasks = len({task for task, _ in recorded_tasks}) > 1
    notes = [f"EEG of {_names([*own], several_tasks)}: {problem}" for problem, own in problems.items()]
    return [*(_unknown_names(runs, settings) if jobs else ()), *notes]


def _is_first(run: Run) -> bool:
    """Return True for a participant's first run of a task, whichever of their runs are being analysed."""
    assert run.journal
    first, *_ = DataFolder(sourcedata_of(run.journal).parent).headers_of(run.participant, run.task)
    return bool(first.get("session_number", 1) == run.header.get("session_number", 1))


def _plan(
    run: Run, common: tuple[Any, Any, Any, Any, Any], settings: AnalysisSettings, listed: ListedComponents
) -> tuple[list[AnyJob], list[str]]:
    """Return the run's jobs, and notes on what cannot be measured. `common` are a job's first values."""
    jobs, notes, markers = list[AnyJob](), list[str](), run.header["markers"]
    try:
        if erp := run.analysis.erp:
            conditions = erp.markers_by_condition(markers)
            for condition in (name for slope in erp.slopes.values() for name in slope.errors):
                erp.select(condition, markers)
            components, notes = _components(erp, settings.erp)
            if components:
                jobs.append(ErpJob(*common, conditions, settings.erp, components))
        if power := run.analysis.band_power:
            conditions = power.markers_by_condition(markers)
            bands, regions, windows = _power_measures(power, settings, notes)
            if bands and regions and windows:
                own = settings.band_power
                jobs.append(PowerJob(*common, conditions, own, bands, regions, windows, settings.ica, listed))
    except BadInput as error:
        notes.append(str(error))
    return jobs, notes


def _attach(run: Run, job: AnyJob, result: Any, settings: AnalysisSettings) -> RunEeg:
    measured: RunEeg
    if isinstance(job, ErpJob):
        measured = run.erp = RunErp(job, result, run.analysis.erp)
    else:
        measured = run.band_power = RunPower(job, result, run.analysis.band_power, settings.clusters)
    included = {"included": int(not measured.left_out)}
    for name, rows in ({"eeg_quality": [measured.quality_row()]} | measured.tables(run)).items():
        run.tables.setdefault(name, []).extend(row | included for row in rows)
    return measured


def _power_measures(
    power: BandPower, settings: AnalysisSettings, notes: list[str]
) -> tuple[dict[str, list[float]], dict[str, list[str]], dict[str, list[float]]]:
    """Return the bands, regions and windows with the lab's changes. One that cannot be used gets a note."""
    own, bands, windows = settings.band_power, {}, {}
    for name, (low, high) in {**power.bands, **own.bands}.items():
        if 0 < low < high <= own.lowpass_hz:
            bands[name] = [low, high]
        else:
            notes.append(
                f"The band {name} is not measured: {low:g} to {high:g} Hz is no band below the low-pass "
                "filter. Change it, or `lowpass_hz` under [band_power] in analysis.toml."
            )
    for name, window_s in {**power.windows, **own.windows}.items():
        if own.holds(window_s):
            windows[name] = [*window_s]
        else:
            notes.append(_outside_epoch(f"The window {name} is not measured", window_s, PowerJob.SECTION))
    if not own.holds(settings.clusters.window_s):
        notes.append(_outside_epoch("No cluster is tested", settings.clusters.window_s, PowerJob.SECTION))
    return bands, {name: power.sites(name) for name in power.regions} | own.regions, windows


def _outside_epoch(effect: str, window_s: Sequence[float], section: str) -> str:
    return (
        f"{effect}: {window_s[0]:g} to {window_s[1]:g} s is no window within the epoch. Change it, or "
        f"`epoch_s` under [{section}] in analysis.toml."
    )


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
                _outside_epoch(f"{component.title} is not measured", (start_s, end_s), ErpJob.SECTION)
            )
    return components, notes


def _process(job: AnyJob) -> ErpResult | PowerResult:
    # Only now are the filters and the readers of recordings needed.
    if isinstance(job, ErpJob):
        from cuelock.analysis.eeg import erp_pipeline

        return erp_pipeline.process(job)
    from cuelock.analysis.eeg import power_pipeline

    return power_pipeline.process(job)


def _results(jobs: Sequence[AnyJob], progress: OnProgress, parallel: bool) -> Iterator[tuple[int, Any]]:
    """Yield each job's place in the list, and its result."""
    pending = []
    for n, job in enumerate(jobs):
        if saved := cache.load(job.output(SUMMARY), job.key()):
            yield n, RESULT_TYPES[type(job)](**saved)
        else:
            pending.append(n)
    if not pending:
        return
    progress(len(jobs) - len(pending), len(jobs))
    with suppress(BrokenExecutor):
        for result in map_recordings(_process, [jobs[n] for n in pending], parallel=parallel):
            yield pending.pop(0), result
            progress(len(jobs) - len(pending), len(jobs))
    yield from ((n, RESULT_TYPES[type(jobs[n])](CRASHED)) for n in pending)


def _names(runs: Sequence[Run], with_task: bool) -> str:
    names = (
        in_session(f"{run.participant} {run.task}" if with_task else run.participant, run.session)
        for run in runs
    )
    return ("; " if runs[0].session else ", ").join(names)


def _unknown_names(runs: Sequence[Run], settings: AnalysisSettings) -> Iterator[str]:
    components = {name: None for run in runs if run.analysis.erp for name in run.analysis.erp.components}
    for name in sorted(settings.erp.components.keys() - components) if components else ():
        yield f"analysis.toml has [erp.components.{name}], which has no effect. Use: {', '.join(components)}."
    for who in sorted(settings.participants.keys() - {run.participant for run in runs}):
        yield f'analysis.toml has [participants."{who}"], but no such participant was analysed. Check the ID.'
    for who, own in settings.participants.items():
        for session, listed in ((None, own), *own.sessions.items()):
            measured = (run for run in runs if run.participant == who and run.band_power)
            tasks = {run.task: None for run in measured if session in (None, run.session or FIRST_SESSION)}
            for task in sorted(listed.ica.keys() - tasks):
                remedy = f"Use: {', '.join(tasks)}." if tasks else "Check the ID and any session."
                name = in_session(f"{who} in {task}", session)
                yield f"analysis.toml lists components of {name}, but no such run has any. {remedy}"
