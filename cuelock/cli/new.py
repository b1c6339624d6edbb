"""`cuelock new`"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument


def new(folder: Annotated[Path, Argument(metavar="FOLDER")]) -> None:
    """Create a study folder and its desktop shortcut. An existing study only gets the shortcut."""
    from cuelock.installing.shortcuts import add_shortcut
    from cuelock.installing.study_folder import EXAMPLE_NAME, create_study, place_warning

    study = folder.expanduser().resolve()
    contents = f"new, with the protocol {EXAMPLE_NAME}" if create_study(study) else "its files are unchanged"
    print(f"Study folder: {study} ({contents})")
    print(f"Shortcut: {add_shortcut(study)}")
    print(f"Python for your own scripts: {sys.executable}")
    print("Double-click the shortcut to open the launcher.")
    if sys.platform == "linux":
        print('If it does not start, right-click it and choose "Allow Launching".')
    if warning := place_warning(study):
        print(f"Warning: {warning}")
