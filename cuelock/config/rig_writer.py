"""Writing a rig file that explains itself."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cuelock.data.files import write_whole
from hardware.rig import Rig

HEADING = "# This PC's screen and trigger outputs. Edit it here or in the launcher, then run: cuelock check"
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
EXAMPLES = {"reference": "FCz", "ground": "AFz", "mains_hz": 50, "manufacturer": "BioSemi"}


def toml_value(value: Any) -> str:
    """JSON and TOML write text, numbers, booleans and lists alike."""
    return json.dumps(value, ensure_ascii=False)


def write_rig(path: Path, rig: Rig) -> None:
    parts = [HEADING] + ["triggers = []  # no markers leave this PC"] * (not rig.triggers)
    parts.append(_section("[display]", rig.display.model_dump()))
    parts += [_section("[[triggers]]", {"kind": one.kind} | one.model_dump()) for one in rig.triggers]
    parts.append(_section("[eeg]", rig.eeg.model_dump()))
    write_whole(path, "\n\n".join(parts) + "\n", sync=True)


def _section(title: str, values: Mapping[str, Any]) -> str:
    lines = [title]
    for name, value in values.items():
        setting = f"{name} = {toml_value(EXAMPLES[name] if value is None else value)}"
        lines.append(f"{'# ' * (value is None) + setting:26}  # {COMMENTS[name]}")
    return "\n".join(lines)
