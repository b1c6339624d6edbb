"""The `cuelock` command, and its exit status: 0 done, 2 bad input, 1 anything else."""

import io
import sys
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from cuelock import __version__
from cuelock.cli.codes import codes
from cuelock.cli.demo import demo
from cuelock.cli.exclude import exclude
from cuelock.cli.replay import replay
from cuelock.cli.run import run
from cuelock.cli.simulate import simulate
from hardware.errors import DeviceError
from tasks.errors import BadInput, Quit

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (demo, run, codes, exclude, replay, simulate):
    app.command()(command)


@app.callback(invoke_without_command=True)
def launcher(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Reinforcement-learning experiments for EEG labs. With no command, open the launcher."""
    if version:
        print(f"cuelock {__version__}")
        raise typer.Exit


def main(arguments: Sequence[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="cuelock")
    except BadInput as error:
        _stop(str(error), 2)
    except DeviceError as error:
        _stop(str(error), 1)
    except Quit as reason:
        _stop(f"Stopped: {str(reason).rstrip('.')}.", 1)


def _stop(message: str, status: int) -> NoReturn:
    typer.echo(message, err=True)
    sys.exit(status)


def launch(protocol: str) -> None:
    """Start a Coder script's task: ask for the participant, unless the script got `run`'s options."""
    main(["run", protocol, *sys.argv[1:]] if sys.argv[1:] else ["--protocol", protocol])
