"""`cuelock align`: find a log's events in an EEG recording."""

from pathlib import Path
from typing import Annotated

import typer

from cuelock.cli.options import Photodiode, RigPath, StreamNumber, without_library_warnings
from cuelock.command_result import add_result


def align(
    log: Annotated[Path, typer.Argument(help="A journal (.jsonl), or a table with `onset` and `value`.")],
    recording: Annotated[Path, typer.Argument(help="The EEG file, an XDF file, or a table of its markers.")],
    out: Annotated[
        Path | None, typer.Option(help="Write the log's markers, in recording time, here.")
    ] = None,
    photodiode: Photodiode = None,
    at_light: Annotated[bool, typer.Option("--at-light", help="Time screens at the sensor's flash.")] = False,
    stream: StreamNumber = None,
    rig: RigPath = None,
    quality: Annotated[
        bool, typer.Option("--quality", help="Then check the quality of the run's EEG.")
    ] = False,
) -> None:
    """Match a log to a recording's markers, and file the recording with its journal."""
    from cuelock.alignment.align_files import align_files

    with without_library_warnings():
        verdict = align_files(
            log, recording, out, photodiode, say=typer.echo, at_light=at_light, stream=stream, rig=rig
        )
    typer.echo(f"Verdict    {verdict}")
    add_result(verdict=verdict)
    if quality:
        from cuelock.analysis.eeg_quality import check_quality

        verdict, picture = check_quality(log, typer.echo)
        add_result(verdict=verdict, picture=str(picture or ""))
