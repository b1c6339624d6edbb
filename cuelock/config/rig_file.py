"""Finding and reading the rig file."""

from pathlib import Path

from cuelock.config.toml_files import read_toml, validate
from cuelock.errors import BadInput
from hardware.rig import Rig

DEFAULT_RIG = Path("rig.toml")
MEASURED = ("diagonal_inch", "distance_cm")


def load_rig(path: Path | None, *, needed: bool = True) -> Rig:
    """Read `path`, or else rig.toml. Unless it is `needed` for a real run, it may be absent or incomplete."""
    if path is None and not DEFAULT_RIG.exists():
        if not needed:
            return Rig(triggers=[])
        raise BadInput(
            f"There is no {DEFAULT_RIG} in {Path.cwd()}, and a real run needs a rig file.",
            "Type the command in the study's folder, or name the file with --rig. In a new study, "
            "start `cuelock` to set up the rig. `cuelock run --dry-run` needs none.",
        )
    path = path or DEFAULT_RIG
    rig = validate(Rig, read_toml(path), lambda _: str(path))
    if needed and (missing := [name for name in MEASURED if name not in rig.display.model_fields_set]):
        raise BadInput(
            f"{path} lacks {' and '.join(missing)}, from which every stimulus gets its size.",
            "Measure the screen's diagonal and its distance from the eyes, and give both under [display].",
        )
    return rig
