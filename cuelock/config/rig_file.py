"""Finding and reading the rig file."""

from pathlib import Path

from cuelock.config.toml_files import read_toml, validate
from hardware.rig import Rig
from tasks.errors import BadInput

DEFAULT_RIG = Path("rig.toml")


def load_rig(path: Path | None, *, needed: bool = True) -> Rig:
    """Read `path`, or else rig.toml. Where none is `needed` or there, return a rig without triggers."""
    if path is None and not DEFAULT_RIG.exists():
        if not needed:
            return Rig(triggers=[])
        raise BadInput(
            f"There is no {DEFAULT_RIG} here, and a real run needs a rig file. Start `cuelock` to set one "
            "up, name one with --rig, or try the task with --dry-run."
        )
    path = path or DEFAULT_RIG
    return validate(Rig, read_toml(path), lambda _: str(path))
