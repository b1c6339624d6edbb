"""`cuelock simulate`"""

import os
import secrets
from typing import Annotated

from typer import Option

from cuelock.cli.options import Changes, DataPath, ProtocolName, Seed, SessionLabel, pairs
from cuelock.data.files import parse_number
from cuelock.errors import BadInput


def simulate(
    protocol: ProtocolName,
    count: Annotated[int, Option("-n", metavar="N", help="How many participants.")] = 1,
    player: Annotated[str | None, Option(metavar="NAME", help="A model of the task, or random.")] = None,
    parameter: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="Give every player this value.")
    ] = None,
    session: SessionLabel = None,
    data: DataPath = None,
    seed: Seed = None,
    changes: Changes = None,
    eeg: Annotated[bool, Option("--eeg", help="Also simulate and align a recording of each run.")] = False,
) -> None:
    """Simulate participants, without a display and faster than real time."""
    from rich.console import Console
    from rich.progress import track

    from cuelock.data.folder import DEFAULT_FOLDERS, SIMULATED, DataFolder
    from cuelock.data.locks import assigning
    from cuelock.running import simulation
    from cuelock.running.preparation import add_session_folders, settle_sessions

    fixed = {name: _number(name, text) for name, text in pairs(parameter, "--parameter").items()}
    root, seed = data or DEFAULT_FOLDERS[SIMULATED], secrets.randbits(31) if seed is None else seed
    job = simulation.Simulation(protocol, tuple(changes or ()), root, seed, player, fixed, session, eeg)
    simulation.require_possible(job, count)
    settle_sessions(root)
    with assigning(root):
        people = simulation.assign_participants(job, count)
        if people[0].session:
            add_session_folders(root)
        earlier = DataFolder(root).journals()
        simulated = simulation.simulate(job, people)
        done = list(track(simulated, "Simulating", count, console=Console(stderr=True)))
        journals = sorted({*DataFolder(root).journals()} - {*earlier})
    if eeg:
        # The work is shared out among processes. Threads inside each would only compete with them.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        from cuelock.eeg_simulation.recordings import simulate_recordings

        list(
            track(
                simulate_recordings(journals), "Simulating EEG", len(journals), console=Console(stderr=True)
            )
        )
    print(f"Simulated {len(done)} (sub-{done[0]} to sub-{done[-1]}) with seed {seed} in {root}")


def _number(name: str, text: str) -> float:
    if (number := parse_number(text)) is None:
        raise BadInput(f"--parameter {name}={text} is not a number.", "Give a number, like 0.2.")
    return number
