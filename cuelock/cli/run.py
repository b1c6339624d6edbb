"""`cuelock run`"""

from contextlib import ExitStack
from typing import Annotated, Literal

from typer import Option

from cuelock.cli.options import Changes, DataPath, ProtocolName, RigPath, Seed, SessionLabel, pairs
from cuelock.command_result import add_result
from cuelock.errors import Quit


def run(
    protocol: ProtocolName,
    participant: Annotated[str, Option(metavar="ID", help="Letters and digits.")],
    session: SessionLabel = None,
    rig: RigPath = None,
    data: DataPath = None,
    seed: Seed = None,
    changes: Changes = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Try it out: no rig file, no triggers.")] = False,
    unattended: Annotated[
        bool, Option("--unattended", help="Skip instructions and practice; end rests automatically.")
    ] = False,
    resume: Annotated[bool, Option("--resume", help="Continue an unfinished run.")] = False,
    cell: Annotated[
        list[str] | None, Option(metavar="NAME=LEVEL", help="Choose the counterbalancing group by hand.")
    ] = None,
    repeat: Annotated[bool, Option("--repeat", help="Run a task that the participant knows.")] = False,
    age: Annotated[int | None, Option(min=0, max=120, help="In years.")] = None,
    sex: Literal["female", "male", "other"] | None = None,
    handedness: Literal["right", "left", "ambidextrous"] | None = None,
) -> None:
    """Run one participant's session."""
    from cuelock.config.protocols import load_protocol
    from cuelock.config.rig_file import load_rig

    session_protocol, loaded_rig = load_protocol(protocol, changes or ()), load_rig(rig, needed=not dry_run)

    from cuelock.data.folder import DEFAULT_FOLDERS, DRY_RUN, REAL, DataFolder
    from cuelock.data.participants import clean_id
    from cuelock.running.preparation import RunRequest, prepare_runs
    from cuelock.running.session import print_payment, run_session, write_and_summarise
    from stimuli.wording import untranslated_warning

    mode = DRY_RUN if dry_run else REAL
    root = data or DEFAULT_FOLDERS[mode]
    details = {"age": age, "sex": sex, "handedness": handedness}
    request = RunRequest(
        session_protocol,
        participant,
        loaded_rig,
        root,
        mode,
        resume,
        seed,
        pairs(cell, "--cell"),
        details,
        repeat,
        session,
    )
    with ExitStack() as locks:
        runs = prepare_runs(request, locks)
        warnings = dict.fromkeys(untranslated_warning(one.look.materials) for one in runs)
        for cause, remedy in filter(None, warnings):
            print(f"Warning: {cause} {remedy}")
            add_result(warning=f"{cause} {remedy}")
        # After a crash, a finished run may still lack its tables.
        folder, who = DataFolder(root), clean_id(participant)
        session = folder.choose_session(who, session)
        paths = [folder.journal_path(who, label, session) for label in session_protocol.labels]
        for path in paths:
            if path not in [run.path for run in runs]:
                print("Finished earlier:", "\n".join(write_and_summarise(path, root)))
        try:
            if runs:
                run_session(runs, loaded_rig, root, attended=not unattended)
        except Quit:
            print_payment(paths)
            print("To continue, give the same command with --resume.")
            print(
                f"If the participant withdraws, give: cuelock end {who}"
                + (f' --data "{root}"' if data or dry_run else "")
            )
            raise
        print_payment(paths)
