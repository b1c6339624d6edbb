"""`cuelock timing-test`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from cuelock.cli.options import Photodiode, RigPath, StreamNumber, without_library_warnings
from cuelock.command_result import add_result


def timing_test(
    recording: Annotated[
        Path | None, Argument(metavar="[RECORDING]", help="The EEG file of a test. Without it, run a test.")
    ] = None,
    rig: RigPath = None,
    photodiode: Photodiode = None,
    stream: StreamNumber = None,
    seconds: Annotated[float, Option(min=8, max=600, metavar="S", help="How long the flashes last.")] = 60,
    unattended: Annotated[bool, Option("--unattended", help="Start without waiting for Enter.")] = False,
) -> None:
    """Measure the delay from marker to light with a photodiode, and save it in the rig file."""
    from cuelock.config.rig_file import DEFAULT_RIG, load_rig
    from cuelock.timing_test.presenting import FOLDER, show_flashes

    loaded_rig = load_rig(rig)
    if recording is None:
        journal = show_flashes(loaded_rig, seconds, attended=not unattended)
        print(f"Journal: {journal}\nStop the EEG recording. To measure it: cuelock timing-test RECORDING")
        return
    from cuelock.timing_test.measuring import FAILED, measure
    from cuelock.timing_test.reporting import save_results

    with without_library_warnings():
        found = measure(FOLDER, recording, photodiode, stream)
    lines, plot = save_results(found, loaded_rig, rig or DEFAULT_RIG)
    print(*lines, sep="\n")
    word, reason = found.verdict()
    add_result(picture=str(plot.resolve()), verdict=f"{word}: {reason}")
    if word == FAILED:
        add_result(cause=f"{word}: {reason}")
        raise Exit(1)
