"""Writing a rig file with a comment on each setting, keeping the comments that a lab has added."""

from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Table

from cuelock.config.rig_file import load_rig
from cuelock.data.files import back_up, read_text, write_whole
from cuelock.errors import BadInput
from hardware.rig import Rig

HEADING = "This PC's screen and trigger outputs. Edit it here or in the launcher, then run: cuelock check"
NONE = "no markers leave this PC"
COMMENTS = {
    "diagonal_inch": "of the picture, without the frame; check it with the ruler",
    "distance_cm": "from the eyes to the screen",
    "resolution": "width and height in pixels; a real run refuses any other",
    "refresh_hz": "a real run refuses a rate that is over 1% off",
    "screen": "which monitor shows the task, counted from 0",
    "photodiode": "true flashes a patch at the bottom right with each marked screen; cover it",
    "kind": "parallel, serial or lsl; every [[triggers]] section gets every marker",
    "address": "parallel: like 0x378 or /dev/parport0; serial: like COM3 or /dev/ttyUSB0",
    "pulse_ms": "how long a code stays on the lines: at least two EEG samples",
    "gap_ms": "how long the lines stay at 0 before the next code",
    "baud": "the box's speed",
    "write_zero": "false for a box that clears its lines by itself",
    "name": "the stream's name in the recorder",
    "wait_s": "how long to wait for a recorder to connect",
    "reference": "the reference electrode, for the BIDS files",
    "ground": "the ground electrode, for the BIDS files",
    "mains_hz": "50 or 60, for the BIDS files",
    "manufacturer": "the amplifier's maker, if the recording's format does not tell",
    "channel_types": "the type of each channel whose name does not tell",
}
TIMING_COMMENTS = {
    "delay_ms": "from a marker to the light; `cuelock align` adds it to each screen's onset",
    "jitter_ms": "the delay's standard deviation",
    "date": "when `cuelock timing-test` measured it",
    "screen": "the delay is used only while [display] agrees with this",
    "output": "and only for markers that came through this kind of output",
}


def toml_value(value: Any) -> str:
    return str(tomlkit.item(value).as_string())


def write_rig(path: Path, rig: Rig) -> None:
    """Change only the values that differ. If a comment or a faulty file must go, keep a numbered copy."""
    try:
        load_rig(path, needed=False)
        before = read_text(path)
    except BadInput:
        before = ""
    document = tomlkit.parse(before or f"# {HEADING}\n")
    _update_triggers(document, rig)
    for name in ("display", "eeg"):
        _update(document.setdefault(name, tomlkit.table()), getattr(rig, name).model_dump())
    if rig.timing_test:
        _update(
            document.setdefault("timing_test", tomlkit.table()), rig.timing_test.model_dump(), TIMING_COMMENTS
        )
    text = tomlkit.dumps(document)
    ours = {*COMMENTS.values(), *TIMING_COMMENTS.values(), NONE}
    comments = {line.partition("#")[2].strip() for line in before.splitlines()} - ours
    if path.exists() and (not before or any(comment not in text for comment in comments)):
        back_up(path, path.parent)
    write_whole(path, text, sync=True)


def _update_triggers(document: tomlkit.TOMLDocument, rig: Rig) -> None:
    """Each output takes over the section that had its port, or else one of its kind."""
    unused, sections = list(document.get("triggers", [])), tomlkit.aot()
    for trigger in rig.triggers:
        same_kind = [old for old in unused if isinstance(old, Table) and old["kind"] == trigger.kind]
        same_port = [old for old in same_kind if old.get("address") == getattr(trigger, "address", None)]
        section = next(iter(same_port or same_kind), tomlkit.table())
        unused = [old for old in unused if old is not section]
        _update(section, {"kind": trigger.kind} | trigger.model_dump())
        sections.append(section)
    document.pop("triggers", None)
    document["triggers"] = sections or _commented([], NONE)


def _commented(value: Any, comment: str) -> Any:
    item = tomlkit.item(value).comment(comment)
    item.trivia.comment_ws = "  "
    return item


def _update(section: Any, values: dict[str, Any], comments: dict[str, str] = COMMENTS) -> None:
    """Give a section these values and no others. A new line gets its explanation."""
    values = {name: value for name, value in values.items() if value not in (None, {})}
    for name in section.keys() - values.keys():
        del section[name]
    for name, value in values.items():
        if name not in section and isinstance(section, Table):
            section[name] = _commented(value, comments[name])
        elif section.get(name) != value:
            section[name] = value
