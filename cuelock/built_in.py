"""The names of the built-in tasks and protocols, which are the files in experiments/."""

from importlib.resources import files
from pathlib import Path

PROTOCOL_FOLDER = Path(str(files("experiments"))) / "protocols"
BUILT_IN_TASKS = sorted(path.stem for path in PROTOCOL_FOLDER.parent.glob("[a-z]*.py"))
BUILT_IN_PROTOCOLS = sorted({path.stem for path in PROTOCOL_FOLDER.glob("[a-z]*.toml")} - {"shared"})
