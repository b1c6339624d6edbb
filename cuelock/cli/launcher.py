"""`cuelock`, with no command."""

import os
from pathlib import Path
from typing import Annotated

from typer import Context, Exit, Option

from cuelock import __version__
from cuelock.errors import BadInput
from hardware.errors import DeviceError


def launcher(
    context: Context,
    protocol: Annotated[str, Option(metavar="NAME", help="Open the launcher with this protocol.")] = "",
    study: Annotated[Path | None, Option(metavar="FOLDER", help="Open the launcher in this folder.")] = None,
    version: Annotated[bool, Option("--version", help="Print the version.")] = False,
) -> None:
    """Reinforcement-learning experiments for EEG labs. With no command, open the launcher."""
    if version:
        print(f"cuelock {__version__}")
        raise Exit
    if context.invoked_subcommand:
        if study:
            raise BadInput("--study is only for the launcher.", "Type the command in the study's folder.")
        return
    from hardware.display import has_display

    if not has_display():
        raise DeviceError("There is no display for the launcher.", "`cuelock --help` lists the commands.")
    # Importing OpenCV, as PsychoPy's own editor may have done, points Qt at plugins of another version.
    for name in ("QT_QPA_PLATFORM_PLUGIN_PATH", "QT_QPA_FONTDIR"):
        if "cv2" in os.environ.get(name, ""):
            del os.environ[name]
    from cuelock.launcher.app import open_launcher
    from cuelock.launcher.working_folder import enter_study

    if study:
        enter_study(study)
    raise Exit(open_launcher(protocol))
