"""The arguments that several commands share."""

import logging
import warnings
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from cuelock.built_in import BUILT_IN_PROTOCOLS
from cuelock.errors import BadInput

PROTOCOL_HELP = f"{', '.join(BUILT_IN_PROTOCOLS)}, or a file."

ProtocolName = Annotated[str, Argument(metavar="PROTOCOL", help=PROTOCOL_HELP)]
Changes = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a setting. May be repeated.")
]
RigPath = Annotated[Path | None, Option("--rig", metavar="FILE", help="The rig file; rig.toml by default.")]
DataPath = Annotated[Path | None, Option("--data", metavar="DIR", help="The data folder.")]
Photodiode = Annotated[
    str | None, Option(metavar="NAME", help="The light sensor's channel, unless it has 'photo' in its name.")
]
StreamNumber = Annotated[
    str | None, Option(metavar="NUMBER", help="The XDF file's marker stream, if several fit.")
]
SessionLabel = Annotated[
    str | None, Option("--session", metavar="LABEL", help="The session, such as 2 or placebo.")
]
Seed = Annotated[int | None, Option(metavar="N", help="Make the random draws repeatable.")]


def without_library_warnings() -> AbstractContextManager[Any]:
    """The warnings of the libraries that read recordings are for programmers."""
    logging.getLogger().addHandler(logging.NullHandler())
    return warnings.catch_warnings(action="ignore")


def pairs(texts: Sequence[str] | None, option: str) -> dict[str, str]:
    if bad := [text for text in texts or () if "=" not in text]:
        raise BadInput(f"{option} {bad[0]} is incomplete.", "Write NAME=VALUE.")
    return {name.strip(): value.strip() for name, _, value in (text.partition("=") for text in texts or ())}
