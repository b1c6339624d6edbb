"""Creating a study's folder, and telling whether its place is safe for a run."""

import os
import re
from pathlib import Path

import psutil

from cuelock.data.files import write_whole
from cuelock.errors import BadInput

EXAMPLE_NAME = "example.toml"
EXAMPLE = """\
# An example protocol: a short casino task. The launcher lists every protocol in this folder.
# Copy it under a new name and change it, or delete it.

# Start from casino, casino-reversed, gonogo-monetary, gonogo-social or gonogo.
extends = "casino"

# Below, list only what differs. The manual's page "Protocols" has every setting.
label = "example"  # keeps these runs apart from the full task's in the analysis
blocks = 1
trials_per_block = 10
"""
# Folders that a program copies to the internet. The last two are where macOS keeps them.
SYNCHRONISED = re.compile(
    r"OneDrive( - .+)?|Dropbox( \(.+\))?|Google Drive|My Drive|iCloudDrive|CloudStorage|Mobile Documents"
)
NETWORK_FILE_SYSTEMS = {"afpfs", "cifs", "fuse.gvfsd-fuse", "fuse.sshfs", "nfs", "nfs4", "smb3", "smbfs"}


def create_study(folder: Path) -> bool:
    """Put the example into a new or empty folder, and return True. Any other folder stays as it is."""
    if re.search(r"[\x00-\x1f\ud800-\udfff]", str(folder)):
        raise BadInput(f"{str(folder)!r} has a character that a shortcut cannot hold.", "Use another name.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            write_whole(probe := folder / f".probe-{os.getpid()}", "")
            probe.unlink()
            return False
        write_whole(folder / EXAMPLE_NAME, EXAMPLE)
    except FileExistsError:
        raise BadInput(f"{folder} is a file.", "Give the name of a folder.") from None
    except OSError as error:
        raise BadInput(f"{folder} cannot be written: {error.strerror}.", "Use another folder.") from None
    return True


def place_warning(folder: Path) -> str:
    """Return why a run should not write to this resolved path, or "" if nothing is known against it."""
    remedy = "Use a folder on this PC's own disk, and copy the data after each testing day."
    if name := next(filter(SYNCHRONISED.fullmatch, folder.parts), None):
        return f"This folder is in {name}, which can lock or replace a file during a run. {remedy}"
    if _on_network(folder):
        return f"This folder is on a network drive, which can disconnect during a run. {remedy}"
    return ""


def _on_network(folder: Path) -> bool:
    # On Windows, resolving a path replaces a network drive's letter with \\server\share.
    return folder.drive.startswith("\\\\") or any(
        mount.fstype in NETWORK_FILE_SYSTEMS and folder.is_relative_to(mount.mountpoint)
        for mount in psutil.disk_partitions(all=True)
    )
