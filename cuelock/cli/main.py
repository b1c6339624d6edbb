"""The `cuelock` command, and its exit status: 0 done, 2 bad input, 1 anything else."""

import io
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from typing import NoReturn

import typer

from cuelock.cli.align import align
from cuelock.cli.analyse import analyse
from cuelock.cli.anonymise import anonymise
from cuelock.cli.check import check
from cuelock.cli.codes import codes
from cuelock.cli.demo import demo
from cuelock.cli.end import end
from cuelock.cli.exclude import exclude
from cuelock.cli.launcher import launcher
from cuelock.cli.new import new
from cuelock.cli.replay import replay
from cuelock.cli.run import run
from cuelock.cli.simulate import simulate
from cuelock.cli.timing_test import timing_test
from cuelock.command_result import FINISHED_WITH, add_result
from cuelock.errors import INPUT_ERRORS, Quit
from hardware.errors import DeviceError


def _reporting_its_end(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def reporting(**options: object) -> None:
        try:
            command(**options)
        except typer.Exit as stop:
            add_result(**{FINISHED_WITH: str(stop.exit_code)})
            raise
        add_result(**{FINISHED_WITH: "0"})

    return reporting


app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
COMMANDS = (
    new,
    demo,
    check,
    timing_test,
    run,
    end,
    codes,
    exclude,
    replay,
    simulate,
    align,
    anonymise,
    analyse,
)
for command in COMMANDS:
    app.command()(_reporting_its_end(command))
app.callback(invoke_without_command=True)(launcher)


def main(arguments: Sequence[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    with _exit_status():
        app(arguments, prog_name="cuelock", windows_expand_args=False)


@contextmanager
def _exit_status() -> Iterator[None]:
    try:
        yield
    except INPUT_ERRORS as error:
        _stop(error.cause, error.remedy, 2)
    except DeviceError as error:
        _stop(error.cause, error.remedy, 1)
    except Quit as reason:
        _stop(f"Stopped: {str(reason).rstrip('.')}.", "", 1)
    except Exception as error:
        add_result(cause=f"{type(error).__name__}: {error}")
        raise


def _stop(cause: str, remedy: str, status: int) -> NoReturn:
    add_result(cause=cause, remedy=remedy)
    typer.echo(f"{cause} {remedy}".strip(), err=True)
    sys.exit(status)


def launch(protocol: str) -> None:
    """Start a task from its Coder script, and exit when it ends.

    This opens the launcher. If the script was given the options of `cuelock run`, it starts at once.

    Parameters
    ----------
    protocol : str
        A built-in protocol's name, or the path of a protocol file or a script, such as `__file__`.
    """
    from cuelock.config.protocols import protocol_of_script

    with _exit_status():
        protocol = protocol_of_script(sys.modules["__main__"], str(protocol))
    main(["run", protocol, *sys.argv[1:]] if sys.argv[1:] else ["--protocol", protocol])
