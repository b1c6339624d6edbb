"""Reads the runs of a data folder from its journals, and accounts for everyone who has none."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from cuelock.analysis.loading import analysis_of, find_task, values_before_added
from cuelock.analysis.runs import LeftOut, Run, remove_fast_reaction_time
from cuelock.data.bids import applied_timing_tests
from cuelock.data.folder import REAL, DataFolder
from cuelock.data.journal import Journal, read_header, read_journal, reading
from cuelock.data.locations import file_name
from cuelock.data.names import RunName, in_session
from cuelock.data.participants import look_alike
from cuelock.data.progress import Progress
from cuelock.data.tables import FAST_RESPONSE, Row, trial_columns, trial_rows
from cuelock.errors import BadInput

EXCLUDED = "excluded by the lab"
# A birthday may fall between two runs.
MOST_YEARS_APART = 1


def find_journals(folder: DataFolder) -> tuple[list[Path], list[LeftOut], list[str]]:
    """Return the journals to analyse, who else is in the folder and why they are left out, and notes."""
    if not (folder.ids and folder.root.joinpath("sourcedata").is_dir()):
        raise BadInput(
            f"{folder.root} holds no runs.",
            "Give the folder that has sourcedata in it, or one table of trials.",
        )
    # A folder that is only for reading is analysed all the same.
    with suppress(OSError):
        folder.record_exclusions()
    people = dict(_two_people_with_one_id(folder)) | dict.fromkeys(
        folder.ids & folder.excluded.keys(), EXCLUDED
    )
    left_out = [LeftOut(who, None, reason) for who, reason in people.items()]
    left_out += [each for each in _without_a_journal(folder) if each.participant not in people]
    has_real, paths = any(run["mode"] == REAL for run in folder.runs.values()), []
    for path, run in folder.runs.items():
        if run["participant"] in people:
            continue
        if (run["participant"], run["session"]) in folder.excluded_sessions:
            left_out.append(LeftOut(run["participant"], run["label"], EXCLUDED, run["session"]))
        elif has_real and run["mode"] != REAL:
            reason = f"its mode is {run['mode']}, and the folder holds real participants"
            left_out.append(LeftOut(run["participant"], run["label"], reason, run["session"]))
        else:
            paths.append(path)
    return paths, left_out, [*_copies(folder), *_merging_notes(folder), *_absent_scripts(folder, paths)]


def _two_people_with_one_id(folder: DataFolder) -> Iterator[tuple[str, str]]:
    given: dict[tuple[str, str, str | None], set[str | int]] = defaultdict(set)
    for run in folder.runs.values():
        for name, value in run["details"].items():
            # Sessions may be years apart.
            given[run["participant"], name, run["session"] if name == "age" else None] |= {value} - {None}
    for (who, name, _), values in given.items():
        ages = [value for value in values if isinstance(value, int)]
        if max(ages) - min(ages) > MOST_YEARS_APART if ages else len(values) > 1:
            reason = (
                f"the runs differ in {name}, so two people may share this ID. Move one person's journals to "
                f"another data folder, or correct `{name}` in the first line of the wrong journal"
            )
            yield who, reason


def _without_a_journal(folder: DataFolder) -> Iterator[LeftOut]:
    """Yield each run of which there is a table, a recording or a file, but no readable journal."""
    found = {(run["participant"], run["label"], run["session"]) for run in folder.runs.values()}
    for who in sorted(folder.ids | folder.participants().rows.keys()):
        places = (
            f"sub-{who}/*",
            f"sub-{who}/ses-*/*",
            f"sourcedata/sub-{who}",
            f"sourcedata/sub-{who}/ses-*",
        )
        files = (file for place in places for file in folder.root.glob(f"{place}/*_task-*"))
        names = {
            (name.label, folder.session_of(name)) for file in files if (name := RunName.parse(file.name))
        }
        for label, session in sorted(names, key=str):
            if (who, label, session) not in found:
                yield LeftOut(who, label, _why_unread(folder.journal_path(who, label, session)), session)
        if not names:
            yield LeftOut(who, None, "no journal was found")


def _why_unread(path: Path) -> str:
    if not path.exists():
        return f"{path.name} is missing or renamed. Put it back under that name"
    try:
        header = read_header(path)
    except BadInput as error:
        return _reason(error, path)
    return (
        f"{path.name} is a renamed journal of {in_session(header['participant'], header.get('session'))}, "
        f"task {header['label']}"
    )


def _reason(error: BadInput, path: Path) -> str:
    """The report gets shared, so it names no folder."""
    return str(error).replace(str(path), path.name).rstrip(".")


def _copies(folder: DataFolder) -> Iterator[str]:
    """Say what each journal under a wrong name is, since it may be the better one."""
    for path in sorted({*folder.root.glob("sourcedata/**/*.jsonl*")} - folder.runs.keys()):
        with suppress(BadInput):
            header = read_header(path)
            name = RunName.of(path, header)
            own = folder.journal_path(*name[:2], folder.session_of(name))
            if own not in folder.runs:
                kind = f"a renamed {own.name}. Give it that name again, in {own.parent.name}"
            elif header != read_header(own):
                kind = f"another run than {own.name}, so two people may share this ID"
            elif path.stat().st_size > own.stat().st_size:
                kind = f"a longer copy of {own.name}. If that file is incomplete, replace it with this one"
            else:
                kind = f"a copy of {own.name}"
            yield f"{path.name} was not analysed: it is {kind}."


def _merging_notes(folder: DataFolder) -> Iterator[str]:
    participants, spellings = folder.participants(), defaultdict(list)
    if participants.rows and (
        unlisted := folder.kept.keys() - participants.rows.keys() - folder.excluded.keys()
    ):
        yield (
            f"participants.tsv does not list {', '.join(sorted(unlisted))}. If they came from another PC, "
            "check that its participants.tsv excludes none of them."
        )
    for who in folder.kept:
        spellings[look_alike(who)].append(who)
    for twins in spellings.values():
        if len(twins) > 1:
            yield f"{' and '.join(twins)} were analysed as different people. If they are one, exclude one ID."


def _absent_scripts(folder: DataFolder, paths: Sequence[Path]) -> Iterator[str]:
    for task, path in {folder.runs[path]["task"]: path for path in paths}.items():
        if not find_task(path, task):
            yield (
                f"The script {file_name(task)} was not found, so any analysis in it was not run. "
                "To run it, give this command in the folder that holds the script."
            )


def read_run(path: Path, task: str, session: str | None = None) -> Run | LeftOut:
    """A damaged journal is left out, and affects no other."""
    analysis = analysis_of(path, task)
    try:
        with reading(path):
            journal = read_journal(path)
            rows = _trials(journal, analysis.columns_in_order)
            # Of the plans only what all trials share is needed, and the rest is most of a header's size.
            header: dict[str, Any] = journal.header | {"given": journal.header["plans"]["trial"]["given"]}
            del header["plans"]
            header["settings"] = values_before_added(path, task) | header["settings"]
            header["applied_timing_tests"] = applied_timing_tests(path)
            header["asks"] = any("options" in event and event["phase"] == "trial" for event in journal.events)
            who, label, planned = header["participant"], header["label"], header["trials"]
            return Run(
                who,
                label,
                rows,
                planned,
                header,
                _counts(journal),
                analysis=analysis,
                session=session,
                journal=path,
            )
    except BadInput as error:
        name = RunName.parse(path.name)
        assert name
        return LeftOut(name.participant, name.label, _reason(error, path), session)


def _trials(journal: Journal, columns_in_order: Sequence[str]) -> list[Row]:
    """Return the trial table, with the reaction time of each trial's first response."""
    first_rt = {e["trial"]: e["rt"] for e in reversed(journal.events) if "rt" in e and e["phase"] == "trial"}
    columns = [*trial_columns(journal), FAST_RESPONSE]
    rows = [{name: row[name] for name in columns} for row in trial_rows(journal)]
    for row in rows:
        row.setdefault("response_time", first_rt.get(row["trial"]))
        filled = [row[name] is not None for name in columns_in_order]
        if filled != sorted(filled, reverse=True) or (row["status"] == "complete" and not all(filled)):
            raise BadInput(f"{journal.path} is damaged in trial {row['trial']}.", "Restore it from a backup.")
    _remove_fast_reaction_times(journal, rows)
    return rows


def _remove_fast_reaction_times(journal: Journal, rows: list[Row]) -> None:
    """Any column in seconds may hold such a time. The choice stays."""
    in_seconds = [name for name, column in journal.header["columns"].items() if column["units"] == "s"]
    by_trial = {row["trial"]: row for row in rows}
    for event in journal.events:
        if "rt" in event and event["phase"] == "trial":
            remove_fast_reaction_time(by_trial[event["trial"]], event["rt"], ("response_time", *in_seconds))


def _counts(journal: Journal) -> dict[str, float | None]:
    progress = Progress.of(journal)
    starts = [event for event in journal.events if event["event"] == "start"]
    onsets = {event["t"] for event in journal.events if event["event"] == "screen"}
    delays_s = [e.get("delay", 0) for e in journal.events if e["event"] == "marker" and e["t"] in onsets]
    return {
        "planned": journal.header["trials"],
        "finished": int(progress.finished),
        "attended": int(any(start["attended"] for start in starts)),
        "resumes": max(0, len(starts) - 1),
        "minutes": round(progress.seconds / 60, 1),
        "late_frames": progress.late_frames,
        "markers": progress.markers_sent,
        "markers_delayed": progress.markers_delayed,
        "markers_lost": progress.markers_lost,
        "longest_marker_delay_ms": round(1000 * max(delays_s), 2) if delays_s else None,
        "smallest_cell": min(progress.cells.values(), default=None),
        "fast_trials": len(progress.fast_trials),
        "wrong_answers": progress.wrong_answers.total(),
        "practice_rounds": progress.practice.rounds or None,
        "practice_passed": int(progress.practice.passed) if progress.practice.rounds else None,
    }
