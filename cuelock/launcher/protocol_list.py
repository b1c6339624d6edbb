"""The protocols that the launcher lists, and the small file that adds a missing folder to one."""

import re
from contextlib import suppress
from dataclasses import replace
from glob import escape
from pathlib import Path

from cuelock.built_in import BUILT_IN_PROTOCOLS
from cuelock.config.protocols import SessionProtocol, load_protocol
from cuelock.config.rig_writer import toml_value
from cuelock.data.counterbalance import Counterbalancer
from cuelock.data.files import write_whole
from cuelock.errors import INPUT_ERRORS, BadInput
from tasks.random_draws import RandomGenerator
from tasks.task import Setup

# Recognised by their text, so that listing runs no script, and a protocol with an error is still listed.
PROTOCOL_PATTERNS = {
    ".toml": rb"""(?m)^(\xef\xbb\xbf)?\s*((extends|task|runs)\s*=|\[orders\.)""",
    ".py": rb"(?m)^experiment\b.*=.*Experiment\(",
}


def listed_protocols() -> list[str]:
    """Return the lab's own files in the working folder, and then the built-in protocols."""
    own = [path.name for path in sorted(Path().iterdir()) if _is_protocol(path)]
    return [name for name in (*own, *BUILT_IN_PROTOCOLS) if with_folder(name) == name]


def file_times() -> dict[Path, float]:
    """Return when each file that may be a protocol was saved, to notice a change without reading any."""
    times = {}
    for path in Path().iterdir():
        with suppress(OSError):
            if path.suffix.lower() in PROTOCOL_PATTERNS:
                times[path] = path.stat().st_mtime
    return times


def _is_protocol(path: Path) -> bool:
    pattern = PROTOCOL_PATTERNS.get(path.suffix.lower())
    try:
        return bool(pattern and path.name[0] != "." and re.search(pattern, path.read_bytes()))
    except OSError:
        return False


def describe(session_protocol: SessionProtocol) -> str:
    """Name the tasks and count their trials. Only a plan knows how many a task has, so one is drawn."""
    kept = Counterbalancer(session_protocol.factors, {}).assign("")
    parts = []
    for protocol in session_protocol.protocols:
        setup = Setup("", RandomGenerator(0), kept, protocol.materials(real=False))
        task = protocol.rules()
        trials = sum(map(len, task.plan(setup).blocks))
        title = task.display_name or f"{Path(protocol.task).stem.capitalize()} task"
        parts.append(f"{title}, {trials} {'trial' if trials == 1 else 'trials'}")
    return "\n".join(parts)


def missing_folder(session_protocol: SessionProtocol) -> str | None:
    """Return the name of a folder setting that a real run still needs."""
    names = (one.experiment.look.missing_folder(one.settings) for one in session_protocol.protocols)
    return next(filter(None, names), None)


def with_folder(name: str) -> str:
    """Return the protocol that replaces `name` once its folder has been chosen."""
    for path in Path().glob(f"{escape(Path(name).stem)}-with-*.toml"):
        with suppress(*INPUT_ERRORS):
            if path.stem == f"{Path(name).stem}-with-{missing_folder(load_protocol(name))}":
                return path.name
    return name


def save_folder(name: str, folder: Path) -> str:
    """Check the folder, and return the new protocol's name. Built-in protocols that need it share it."""
    session_protocol, location = load_protocol(name), folder.absolute().as_posix()
    if not (setting := missing_folder(session_protocol)):
        raise BadInput(f"{name} needs no folder, or has one.", "To change it, edit that file.")
    for one in session_protocol.protocols:
        replace(one, settings=one.settings.model_copy(update={setting: location})).materials(real=False)
    for base in BUILT_IN_PROTOCOLS if name in BUILT_IN_PROTOCOLS else [name]:
        if missing_folder(load_protocol(base)) == setting and with_folder(base) == base:
            text = f"extends = {toml_value(base)}\n{setting} = {toml_value(location)}\n"
            write_whole(Path(f"{Path(base).stem}-with-{setting}.toml"), text)
    return with_folder(name)
