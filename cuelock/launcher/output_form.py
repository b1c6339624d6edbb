"""One trigger output in the rig's set-up."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from PyQt6.QtWidgets import QComboBox, QWidget
from serial.tools.list_ports import comports

from cuelock.errors import BadInput
from cuelock.launcher.fields import Fields
from cuelock.launcher.widgets import button, card, hbox, label, vbox
from hardware.rig import Lsl, Parallel, Serial

KINDS: dict[str, tuple[str, type[BaseModel]]] = {
    "parallel": ("Parallel port", Parallel),
    "serial": ("Serial trigger box", Serial),
    "lsl": ("LSL stream", Lsl),
}
PRESETS: dict[str, dict[str, Any]] = {
    "Brain Products TriggerBox": {"baud": 115_200, "write_zero": True},
    "Brain Products TriggerBox Plus": {"baud": 2_000_000, "write_zero": True},
    "BioSemi USB trigger interface": {"baud": 115_200, "write_zero": False},
    "Neurospec MMBT-S": {"baud": 9600, "write_zero": True},
}
PORT_HINTS = {
    "win32": {"parallel": "like 0x378, from Device Manager", "serial": "like COM3"},
    "darwin": {"parallel": "macOS has none", "serial": "like /dev/cu.usbserial-1"},
}.get(sys.platform, {"parallel": "like /dev/parport0", "serial": "like /dev/ttyUSB0"})


def listed_ports(kind: str) -> list[str]:
    """Only what the system lists: trying an address could write to other hardware."""
    if kind == "serial":
        return [f"{port.device} – {port.description}" for port in sorted(comports())]
    return sorted(map(str, Path("/dev").glob("parport*")))


class OutputForm(QWidget):
    def __init__(self, values: Mapping[str, Any]) -> None:
        super().__init__()
        self.kind = values["kind"]
        title, model = KINDS[self.kind]
        self.fields = Fields(model, first=("address",) if self.kind in PORT_HINTS else ())
        if isinstance(ports := self.fields.widgets.get("address"), QComboBox):
            ports.addItems(listed_ports(self.kind))
            # No port is chosen for the operator: the wrong one opens just as well.
            ports.setCurrentIndex(-1)
            if line := ports.lineEdit():
                line.setPlaceholderText(PORT_HINTS[self.kind])
        if self.kind == "serial":
            presets = QComboBox()
            presets.setObjectName("preset")
            presets.setPlaceholderText("Choose to fill in the settings…")
            presets.addItems(PRESETS)
            presets.currentTextChanged.connect(lambda name: self.fields.put(PRESETS[name]))
            self.fields.insertRow(0, "Box", presets)
        self.fields.put(values)
        top = hbox(label(title, "heading", wrap=False), None, button("Remove", self._remove))
        layout = vbox(card(top, self.fields))
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    def values(self) -> dict[str, Any]:
        values = {"kind": self.kind} | self.fields.values()
        if self.kind in PORT_HINTS and "address" not in values:
            raise BadInput(f"{KINDS[self.kind][0]}: no port.", "Choose or type its port, or remove it.")
        return values

    def _remove(self) -> None:
        self.setParent(None)
