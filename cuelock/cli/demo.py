"""`cuelock demo`"""

import secrets
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Option

from cuelock.built_in import BUILT_IN_TASKS
from cuelock.errors import Quit


def short_protocols() -> dict[str, tuple[str, ...]]:
    """Return the protocol of each built-in task that has a demo, with the settings that make it short."""
    from cuelock.experiment import load_experiment, load_script

    changes = {
        load_script(task).PROTOCOL: load_experiment(task).rules.demo_settings for task in BUILT_IN_TASKS
    }
    return {name: (*short,) for name, short in changes.items() if short}


def demo(
    watch: Annotated[bool, Option("--watch", help="Let a simulated learner play in the window.")] = False,
    data: Annotated[Path, Option(metavar="DIR", help="Where the data and the report go.")] = Path("demo"),
) -> None:
    """Play a few trials of each task, and get a report. Escape twice quits."""
    from hardware.display import has_display

    try:
        if has_display():
            _play(data, watch)
        else:
            _simulate(data)
    except Quit:
        _report(data)
        raise
    _report(data)


def _play(data: Path, watch: bool) -> None:
    from cuelock.config.protocols import load_protocol
    from cuelock.data.folder import DRY_RUN, DataFolder
    from cuelock.running.preparation import RunRequest, prepare_runs
    from cuelock.running.session import run_session
    from hardware.rig import Rig

    participant, rig = DataFolder(data).next_free_id(), Rig(triggers=[])
    sessions = [load_protocol(*short) for short in short_protocols().items()]
    requests = [RunRequest(session, participant, rig, data, DRY_RUN) for session in sessions]
    with ExitStack() as locks:
        runs = [run for request in requests for run in prepare_runs(request, locks)]
        run_session(runs, rig, data, attended=not watch, player="" if watch else None, brief=True)


def _simulate(data: Path) -> None:
    from cuelock.data.folder import DataFolder
    from cuelock.running import simulation
    from cuelock.running.session import write_and_summarise

    print("There is no display, so a simulated participant plays.")
    before = DataFolder(data).journals()
    for name, changes in short_protocols().items():
        job = simulation.Simulation(name, changes, data, secrets.randbits(31))
        simulation.require_possible(job, 1)
        list(simulation.simulate(job, simulation.assign_participants(job, 1)))
    for path in sorted({*DataFolder(data).journals()} - {*before}):
        print("", *write_and_summarise(path, data, brief=True), sep="\n")


def _report(data: Path) -> None:
    from cuelock.analysis.study import analyse
    from cuelock.data.folder import DataFolder

    print(f"\nReport: {analyse(data).write(DataFolder(data).report_folder)}")
