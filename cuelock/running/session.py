"""A participant's session: the prepared runs, one after another in one PsychoPy window."""

import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cuelock.command_result import add_result
from cuelock.data.bids import write_tables
from cuelock.data.folder import REAL, DataFolder
from cuelock.data.journal import EventReader, read_journal
from cuelock.data.journal_writer import JournalWriter, create_journal
from cuelock.data.locations import remember
from cuelock.data.names import in_session
from cuelock.data.payment import Payment
from cuelock.data.progress import Progress
from cuelock.errors import Quit
from cuelock.running.devices import open_station
from cuelock.running.header import software
from cuelock.running.key_check import KeyCheck
from cuelock.running.preparation import PreparedRun
from cuelock.running.runner import Runner, RunOptions
from cuelock.running.simulated_responses import connect_player, make_player
from hardware.errors import DeviceError
from hardware.live import LiveStation
from hardware.outputs.lsl import source_id
from hardware.reports import Fault
from hardware.rig import Rig
from hardware.sound import play_tone
from stimuli.look import Look
from tasks.screens import has_tone
from tasks.steps import Screen

FOLLOW_EVERY_S = 0.5


def run_session(
    runs: Sequence[PreparedRun],
    rig: Rig,
    root: Path,
    *,
    attended: bool,
    player: str | None = None,
    brief: bool = False,
) -> None:
    """Raise Quit if a run stops early. A `player` (its name; "" for the default) presses the keys."""
    real = runs[0].header["mode"] == REAL
    keys = {key for run in runs for key in run.scheduler.task.needed_keys()}
    checked = KeyCheck.last().response_keyboards(keys) if real else None
    if real and not checked:
        print("Every keyboard gives responses in this run, so do not type on this PC.", flush=True)
    if attended:
        print("Escape pauses, and Enter continues. Escape twice quits.", flush=True)
    has_speaker = _find_speaker(runs, needed=real and attended)
    with open_station(rig, runs[0].protocol.settings.background, real=real, checked=checked) as station:
        station.has_speaker = has_speaker
        rig = rig.model_copy(update={"display": station.window.display})
        for run in runs:
            run.require_fit(rig.display)
        for run in runs:
            watcher = None
            if player is not None:
                simulated = make_player(run.protocol, run.header, player or None, {})
                watcher = connect_player(simulated, station.keyboard)
            options = RunOptions(attended, real and attended, watcher=watcher)
            _run_one(run, station, rig, root, options, brief)
        if problems := station.problems():
            raise Quit(" ".join(problems))


def _find_speaker(runs: Sequence[PreparedRun], *, needed: bool) -> bool:
    """Return True if the runs have a tone that can be played. Nobody must wait for one in vain."""
    if not any(has_tone(screen) for run in runs for screen in run.screens):
        return False
    try:
        play_tone(silent=True, wait=True)
    except DeviceError as error:
        if needed:
            raise
        print(error.cause, flush=True)
        return False
    return True


def _run_one(
    run: PreparedRun, station: LiveStation, rig: Rig, root: Path, options: RunOptions, brief: bool
) -> None:
    station.window.psychopy.color = run.protocol.settings.background
    load_screens(station, run.look, run.screens)
    if run.events_before is None:
        create_journal(run.path, run.header | {"rig": rig.model_dump()}, sync=True)
    elif rig != Rig.model_validate(run.header["rig"]):
        print("The rig has changed since this run began. The journal has both.")
    remember(run.path, run.paths)
    DataFolder(root).register_all()
    writer = JournalWriter(run.path)
    try:
        with _showing_progress(run, station), station.listening():
            details = start_details(rig) | {"only_checked_keyboards": station.checked is not None}
            Runner(station, run.scheduler, writer, options).run(run.events_before or 0, **details)
    finally:
        rescued = writer.close()
        if not rescued:
            print(*write_and_summarise(run.path, root, brief=brief), sep="\n", flush=True)
    if rescued:
        raise Quit(f"the disk is full. The complete journal is {rescued}: copy it over {run.path}")


def load_screens(station: LiveStation, look: Look[Any], screens: Mapping[Screen, bool]) -> None:
    """Let the station draw this look, and prepare those of `screens` that belong to trials."""
    from stimuli.renderer import Renderer

    renderer = Renderer(station.window.psychopy, look, station.window.display.px_per_deg)
    renderer.load([screen for screen, in_trial in screens.items() if in_trial])
    station.paint = renderer.draw


def start_details(rig: Rig) -> dict[str, Any]:
    """Return what the journal records at each start and resume."""
    streams = [source_id(spec) for spec in rig.triggers if spec.kind == "lsl"]
    return {"rig": rig.model_dump(), "software": software(), "lsl_source_ids": streams}


def write_and_summarise(path: Path, root: Path, *, brief: bool = False) -> list[str]:
    """Write a run's tables, and return its summary for the operator."""
    journal, folder = read_journal(path), DataFolder(root)
    _, refused = write_tables(root, journal)
    if not folder.register_all():
        refused.append(root / "participants.tsv")
    lines = [in_session(f"sub-{journal.name.participant}, {journal.name.label}", journal.name.session)]
    lines += Progress.of(journal).summary(brief=brief)
    if refused:
        lines.append(
            f"{', '.join(table.name for table in refused)} could not be written. Nothing is lost: close the "
            f'file or free the disk, and run: cuelock replay "{path}"'
        )
        add_result(warning=lines[-1])
    return [*lines, f"Journal: {path}"]


def print_payment(journals: Sequence[Path]) -> None:
    """Print one payment for those of a session's runs that have begun."""
    if begun := [Progress.of(read_journal(path)) for path in journals if path.exists()]:
        print(Payment(begun), flush=True)


@contextmanager
def _showing_progress(run: PreparedRun, station: LiveStation) -> Iterator[None]:
    """Follow the journal from a thread: a Windows console blocks whoever prints while text is selected."""
    progress, reader, done = Progress(run.header), EventReader(run.path), threading.Event()
    progress.add(reader.read())
    in_place = bool(sys.stdout and sys.stdout.isatty())

    def follow() -> None:
        line, problem, end = "", progress.problem, "" if in_place else "\n"
        while not done.wait(FOLLOW_EVERY_S):
            progress.add(reader.read())
            if progress.problem not in ("", problem):
                print(("\n" if in_place else "") + f"Stopped: {progress.problem}", flush=True)
            if progress.line() != line:
                print(f"\r{progress.line()}  " if in_place else progress.line(), end=end, flush=True)
            line, problem = progress.line(), progress.problem

    def follow_or_report() -> None:
        """The run does not need its progress line, so it goes on."""
        try:
            follow()
        except Exception as error:
            message = f"The progress line failed ({type(error).__name__}). The data are not affected."
            station.reports.append(Fault("console", message))
            print(message, file=sys.stderr)

    thread = threading.Thread(target=follow_or_report, name="progress", daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join(FOLLOW_EVERY_S)
        if in_place:
            print()
