"""Showing the flashes, with the same devices and the same runner as a participant's run."""

import secrets
from datetime import datetime
from pathlib import Path

from cuelock.config.protocols import Protocol, load_protocol
from cuelock.data.folder import REAL, DataFolder
from cuelock.data.journal_writer import create_journal
from cuelock.errors import BadInput
from cuelock.running.devices import open_station
from cuelock.running.header import Person, draw_header, plans_of
from cuelock.running.preflight import preflight_check
from cuelock.running.runner import MemoryRecorder, Runner, RunOptions
from cuelock.running.session import load_screens, start_details
from cuelock.timing_test import flashes
from hardware.rig import Rig
from tasks.scheduler import Part, Scheduler
from tasks.steps import Ask, Show

FOLDER = Path("timing-tests")


def flash_protocol(seconds: float, *, attended: bool) -> Protocol:
    changes = {
        "flashes": round(seconds / flashes.MEAN_INTERVAL_S),
        "wait_for_operator": str(attended).lower(),
        "timing.settle": 1,
        "timing.goodbye": 0.5,
    }
    return load_protocol(flashes.__file__, [f"{name}={value}" for name, value in changes.items()]).protocols[
        0
    ]


def show_flashes(rig: Rig, seconds: float, *, attended: bool) -> Path:
    """Return the path of the test's journal."""
    if not rig.triggers:
        raise BadInput("The rig has no trigger output to test.", "Add one to the rig.")
    DataFolder(FOLDER).require_writable()
    rig = rig.model_copy(update={"display": rig.display.model_copy(update={"photodiode": True})})
    protocol, recorder = flash_protocol(seconds, attended=attended), MemoryRecorder()
    materials = protocol.materials(real=True)
    header = draw_header(
        protocol.task, protocol, Person("rig", {}), rig, materials, secrets.randbits(31), REAL
    )
    screens, look = (
        preflight_check(protocol, header, rig),
        protocol.experiment.look(protocol.settings, materials),
    )
    scheduler = Scheduler(protocol.rules(), plans_of(header))
    with open_station(rig, protocol.settings.background, real=True) as station:
        load_screens(station, look, screens)

        def watch(step: Show | Ask, part: Part, onset: float) -> None:
            # While the test waits for Enter, the operator may need the keyboard to start the recording.
            station.keep_focus = isinstance(step, Show)

        options = RunOptions(attended=False, pause_without_responses=False, watcher=watch)
        with station.listening():
            Runner(station, scheduler, recorder, options).run(**start_details(rig))
    path = FOLDER / f"{datetime.now():%Y-%m-%d_%H%M%S}.jsonl"
    create_journal(path, header, recorder, sync=True)
    return path
