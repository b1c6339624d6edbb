"""Runs on the virtual station, with a scripted participant."""

from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from cuelock.config.protocols import load_protocol
from cuelock.data.journal import Journal
from cuelock.errors import Quit
from cuelock.running.header import Person, draw_header, plans_of
from cuelock.running.runner import MemoryRecorder, Runner, RunOptions
from cuelock.running.simulated_responses import connect_player, make_player
from hardware.rig import Rig
from hardware.virtual import VirtualStation
from tasks.scheduler import Scheduler


def play(name, *changes, script=None, station=None, seed=0, who="01", kept=None, attended=False):
    """Return the journal of a run.

    `script(step, part)` gives the keys to press on a screen, as (key, seconds from its onset). Where it
    gives None, or without one, the random player plays.
    """
    (protocol,) = load_protocol(name, changes).protocols
    person = Person(who, {"better_casino": "left"} if kept is None else kept)
    materials = protocol.materials(real=False)
    header = draw_header(name, protocol, person, Rig(triggers=[]), materials, seed, "simulated")
    station, recorder = station or VirtualStation(), MemoryRecorder()
    at_random = connect_player(make_player(protocol, header, "random", {}), station.keyboard)

    def watch(step, part, onset):
        presses = script(step, part) if script else None
        if presses is None:
            at_random(step, part, onset)
        for key, seconds in presses or ():
            station.keyboard.press(key, onset + seconds)

    options = RunOptions(attended, pause_without_responses=script is not None, watcher=watch)
    with suppress(Quit):
        Runner(station, Scheduler(protocol.rules(), plans_of(header)), recorder, options).run()
    return Journal(Path("virtual.jsonl"), header, recorder)


def of_kind(journal, kind, **values):
    return [e for e in journal.events if e["event"] == kind and all(e.get(k) == v for k, v in values.items())]


def timeline(journal, trial=1):
    """Return each screen of a trial, with how long it stayed."""
    screens = of_kind(journal, "screen")
    return [
        screen | {"lasted": following["t"] - screen["t"]}
        for screen, following in pairwise(screens)
        if screen["phase"] == "trial" and screen["trial"] == trial
    ]
