"""Simulated participants: the same scheduler and journal, on a station that never waits."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from cuelock.config.protocols import load_protocol
from cuelock.data.bids import write_tables
from cuelock.data.folder import SIMULATED, DataFolder, summarise_header
from cuelock.data.journal import Journal
from cuelock.data.journal_writer import create_journal
from cuelock.data.locations import remember
from cuelock.data.participants import look_alike
from cuelock.errors import BadInput
from cuelock.processes import process_map, usable_cores
from cuelock.running.header import Person, describe_runs, draw_header, own_files, plans_of
from cuelock.running.runner import MemoryRecorder, Runner, RunOptions
from cuelock.running.simulated_responses import connect_player, make_player
from hardware.rig import Rig
from hardware.virtual import VirtualStation
from tasks.random_draws import RandomGenerator
from tasks.scheduler import Scheduler

MOST_PARTICIPANTS = 10_000
# A smaller batch would take less time than starting a process for it.
BATCH = 25


@dataclass(frozen=True)
class Simulation:
    """Plain values only, so that it can be sent to another process."""

    protocol: str
    changes: tuple[str, ...]
    root: Path
    seed: int
    player: str | None = None
    parameters: Mapping[str, float] = field(default_factory=dict)
    session: str | None = None
    eeg: bool = False


def require_possible(job: Simulation, count: int) -> None:
    if not 1 <= count <= MOST_PARTICIPANTS:
        raise BadInput(f"-n is {count}.", f"Choose from 1 to {MOST_PARTICIPANTS:,} participants.")
    session, folder = load_protocol(job.protocol, job.changes), DataFolder(job.root)
    for protocol in session.protocols:
        _, kind = protocol.experiment.player(job.player, eeg=job.eeg)
        kind(protocol.settings, RandomGenerator(0), job.parameters)
        protocol.materials(real=False)
    folder.require_usable_for(SIMULATED)


def assign_participants(job: Simulation, count: int) -> list[Person]:
    """Counterbalance the first `count` participants who have not done the job's protocol in its session."""
    session, folder = load_protocol(job.protocol, job.changes), DataFolder(job.root)
    # Without a label, these are new participants in their first session.
    label = folder.choose_session("new participants", job.session)
    busy = folder.who_did(session.labels, label if job.session else None)
    known = {look_alike(who): who for who in folder.known_ids()}
    ids = (known.get(str(number), f"{number:02}") for number in itertools.count(1))
    counterbalancer, people = folder.counterbalancer(session.factors, session.labels), []
    for who in itertools.islice((who for who in ids if who not in busy), count):
        people.append(Person(who, counterbalancer.assign(who), {}, label, folder.session_number(who, label)))
    return people


def simulate(job: Simulation, people: list[Person]) -> Iterator[str]:
    """Yield each participant's ID when their files are written."""
    folder = DataFolder(job.root)
    runs = list(folder.runs.values())
    batches = [people[start : start + BATCH] for start in range(0, len(people), BATCH)]
    try:
        with process_map(usable_cores() if len(batches) > 2 else 1) as shared_map:
            for done in shared_map(partial(_simulate_batch, job), batches):
                runs += done
                yield from dict.fromkeys(run["participant"] for run in done)
    except BaseException:
        DataFolder(job.root).register_all()
        raise
    DataFolder(job.root).register(runs)


def _earlier_parameters(folder: DataFolder, person: Person, label: str, player: str) -> dict[str, float]:
    """A player keeps the parameters of their first session, so that a retest measures the same person."""
    for header in folder.headers_of(person.id, label) if person.session_number > 1 else ():
        if (header.get("player") or {}).get("name") == player:
            return dict(header["player"]["parameters"])
    return {}


def _simulate_batch(job: Simulation, people: list[Person]) -> list[dict[str, Any]]:
    session, folder, rig = load_protocol(job.protocol, job.changes), DataFolder(job.root), Rig(triggers=[])
    materials = {p.settings.label: p.materials(real=False) for p in session.protocols}
    for protocol in session.protocols:
        files = own_files(session.name, protocol, materials[protocol.settings.label])
        remember(folder.journal_path(people[0].id, protocol.settings.label), files)
    runs = []
    for person in people:
        for protocol in (protocols := session.in_order(person.kept)):
            label = protocol.settings.label
            header = draw_header(session.name, protocol, person, rig, materials[label], job.seed, SIMULATED)
            header |= describe_runs(protocols)
            station, recorder = VirtualStation(), MemoryRecorder()
            player_name = protocol.experiment.player(job.player, eeg=job.eeg)[0]
            parameters = _earlier_parameters(folder, person, label, player_name) | dict(job.parameters)
            watcher = connect_player(make_player(protocol, header, player_name, parameters), station.keyboard)
            options = RunOptions(attended=False, pause_without_responses=False, watcher=watcher)
            Runner(station, Scheduler(protocol.rules(), plans_of(header)), recorder, options).run()
            journal = Journal(folder.journal_path(person.id, label, person.session), header, recorder)
            create_journal(journal.path, header, recorder, sync=False)
            if refused := write_tables(folder.root, journal)[1]:
                raise OSError(f"{refused[0]} cannot be written")
            runs.append(summarise_header(header))
    return runs
