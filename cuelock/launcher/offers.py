"""The protocols that the launcher offers, and the small file that gives a social one its faces."""

import re
from pathlib import Path

from cuelock.config.protocols import BUILT_IN, Protocol, SessionProtocol, load_protocol
from cuelock.config.rig_writer import toml_value
from cuelock.data.counterbalance import Cells
from cuelock.data.files import write_whole
from cuelock.errors import BadInput
from stimuli import faces
from tasks.gonogo.settings import GoNoGoSettings
from tasks.random_draws import RandomGenerator
from tasks.task import Setup

SOCIAL = ("gonogo-social", "gonogo")
# By their text, so that listing the folder runs no script, and a protocol with a slip in it is still listed.
TELLTALES = {
    ".toml": rb"""(?m)^(\xef\xbb\xbf)?\s*((extends|task)\s*=|\[orders\.)""",
    ".py": rb"(?m)^experiment\b.*=.*Experiment\(",
}


def offered() -> list[str]:
    """Return the lab's own files in the working folder, and then the built-in protocols."""
    own = [path.name for path in sorted(Path().iterdir()) if _is_protocol(path)]
    return [name for name in (*own, *BUILT_IN) if with_faces(name) == name]


def _is_protocol(path: Path) -> bool:
    telltale = TELLTALES.get(path.suffix.lower())
    try:
        return bool(telltale and path.name[0] != "." and re.search(telltale, path.read_bytes()))
    except OSError:
        return False


def describe(programme: SessionProtocol) -> str:
    """Name the tasks and count their trials. Only a plan knows how many a task has, so one is drawn."""
    kept = Cells(programme.factors, {}).assign("")
    parts = []
    for protocol in programme.protocols:
        setup = Setup("", RandomGenerator(0), kept, protocol.experiment.look.gather(protocol.settings, False))
        trials = sum(map(len, protocol.rules().plan(setup).blocks))
        parts.append(f"{_title(protocol)}, {trials} trial{'s' * (trials != 1)}")
    return "\n".join(parts)


def _title(protocol: Protocol) -> str:
    if isinstance(protocol.settings, GoNoGoSettings):
        return f"{protocol.settings.version.capitalize()} Go/No-Go"
    return f"{Path(protocol.task).stem.capitalize()} task"


def _faces_file(name: str) -> Path:
    return Path(f"{Path(name).stem}-with-faces.toml")


def with_faces(name: str) -> str:
    """Return the protocol that stands in for `name` once its faces have been chosen."""
    return _faces_file(name).name if _faces_file(name).is_file() else name


def lacking_faces(programme: SessionProtocol) -> GoNoGoSettings | None:
    for protocol in programme.protocols:
        settings = protocol.settings
        if isinstance(settings, GoNoGoSettings) and settings.version == "social" and not settings.faces:
            return settings
    return None


def save_faces(name: str, folder: Path) -> str:
    """Check the folder, and return the new protocol's name. The two built-in ones share their faces."""
    settings = lacking_faces(load_protocol(name))
    if settings is None:
        raise BadInput(f"{name} needs no faces, or has them. To change them, edit that file.")
    faces.find(str(folder), settings.women, settings.men)
    for base in SOCIAL if name in SOCIAL else [name]:
        if with_faces(base) == base:
            lines = [f"extends = {toml_value(base)}", f"faces = {toml_value(folder.absolute().as_posix())}"]
            write_whole(_faces_file(base), "\n".join([*lines, ""]))
    return with_faces(name)
