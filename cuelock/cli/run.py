"""`cuelock run`"""

from contextlib import ExitStack
from typing import Annotated, Literal

from typer import Option

from cuelock.cli.options import Changes, DataPath, ProtocolName, RigPath, Seed, pairs
from cuelock.errors import Quit


def run(
    protocol: ProtocolName,
    participant: Annotated[str, Option(metavar="ID", help="Letters and digits.")],
    rig: RigPath = None,
    data: DataPath = None,
    seed: Seed = None,
    changes: Changes = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Try it out: no rig file, no triggers.")] = False,
    unattended: Annotated[
        bool, Option("--unattended", help="Skip instructions and practice, and wait for nobody.")
    ] = False,
    resume: Annotated[bool, Option("--resume", help="Go on with an unfinished run.")] = False,
    cell: Annotated[
        list[str] | None, Option(metavar="NAME=LEVEL", help="Choose the counterbalancing group by hand.")
    ] = None,
    repeat: Annotated[bool, Option("--repeat", help="Run a task that the participant knows.")] = False,
    age: Annotated[int | None, Option(min=0, max=120, help="In years.")] = None,
    sex: Literal["female", "male", "other"] | None = None,
    handedness: Literal["right", "left", "ambidextrous"] | None = None,
) -> None:
    """Run a protocol with one participant."""
    from cuelock.config.protocols import load_protocol
    from cuelock.config.rig_file import load_rig

    programme, loaded_rig = load_protocol(protocol, changes or ()), load_rig(rig, needed=not dry_run)

    from cuelock.data.folder import DEFAULT_FOLDERS, DRY_RUN, REAL, DataFolder
    from cuelock.data.participants import clean_id
    from cuelock.running.preparation import RunRequest, prepare_runs
    from cuelock.running.session import conduct, print_payment, wrap_up

    mode = DRY_RUN if dry_run else REAL
    root = data or DEFAULT_FOLDERS[mode]
    details = {"age": age, "sex": sex, "handedness": handedness}
    booking = RunRequest(
        programme, participant, loaded_rig, root, mode, resume, seed, pairs(cell, "--cell"), details, repeat
    )
    with ExitStack() as claims:
        runs = prepare_runs(booking, claims)
        # A crash may have kept a finished run from its tables.
        paths = [DataFolder(root).journal_path(clean_id(participant), label) for label in programme.labels]
        for path in paths:
            if path not in [run.path for run in runs]:
                print("Finished earlier:", "\n".join(wrap_up(path, root)))
        try:
            if runs:
                conduct(runs, loaded_rig, root, attended=not unattended)
        except Quit:
            print_payment(paths)
            print("To go on, give the same command with --resume.")
            raise
        print_payment(paths)
