"""Form fields made from the rig's model, so that their limits are the rig file's."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel
from PyQt6.QtCore import QTimer
from PyQt6.QtGui import QFocusEvent
from PyQt6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from cuelock.config.rig_writer import COMMENTS

CAPTIONS = {
    "diagonal_inch": ("Diagonal", " inch"),
    "distance_cm": ("Eyes to screen", " cm"),
    "refresh_hz": ("Refresh rate", " Hz"),
    "photodiode": ("Photodiode patch", ""),
    "pulse_ms": ("Pulse", " ms"),
    "gap_ms": ("Gap", " ms"),
    "baud": ("Baud", ""),
    "write_zero": ("End with 0", ""),
    "address": ("Port", ""),
    "name": ("Stream name", ""),
    "wait_s": ("Wait for a recorder", " s"),
    "reference": ("Reference", ""),
    "ground": ("Ground", ""),
    "manufacturer": ("Maker", ""),
}


class Fields(QFormLayout):
    """A row for each of the model's settings that has a caption."""

    def __init__(self, model: type[BaseModel], first: tuple[str, ...] = ()) -> None:
        super().__init__()
        self.widgets: dict[str, QWidget] = {}
        for name in dict.fromkeys((*first, *model.model_fields)):
            if name in CAPTIONS:
                widget = self.widgets[name] = _widget(model, name)
                widget.setObjectName(name)
                widget.setToolTip(COMMENTS[name])
                self.addRow(CAPTIONS[name][0], widget)
        self.put({name: one.default for name, one in model.model_fields.items() if not one.is_required()})

    def put(self, values: Mapping[str, Any]) -> None:
        for name in self.widgets.keys() & values.keys():
            match widget := self.widgets[name]:
                case QCheckBox():
                    widget.setChecked(values[name])
                case QSpinBox() | QDoubleSpinBox():
                    widget.setValue(values[name])
                case QComboBox():
                    widget.setEditText(values[name])
                case QLineEdit():
                    widget.setText(values[name] or "")

    def values(self) -> dict[str, Any]:
        """Blank text is left out."""
        values: dict[str, Any] = {}
        for name, widget in self.widgets.items():
            match widget:
                case QCheckBox():
                    values[name] = widget.isChecked()
                case QSpinBox() | QDoubleSpinBox():
                    values[name] = widget.value()
                case QComboBox():
                    # A listed port is followed by its description.
                    values[name] = widget.currentText().partition(" – ")[0].strip()
                case QLineEdit():
                    values[name] = widget.text().strip()
        return {name: value for name, value in values.items() if value != ""}


class Number(QDoubleSpinBox):
    """What is typed replaces what was there, even if that is a word in place of a number."""

    def focusInEvent(self, event: QFocusEvent | None) -> None:
        super().focusInEvent(event)
        QTimer.singleShot(0, self.selectAll)


def _widget(model: type[BaseModel], name: str) -> QWidget:
    field = model.model_fields[name]
    if field.annotation is bool:
        return QCheckBox()
    if field.annotation in (int, float):
        box: Any = QSpinBox() if field.annotation is int else Number()
        box.setRange(
            *(getattr(one, end) for end in ("ge", "le") for one in field.metadata if hasattr(one, end))
        )
        box.setSuffix(CAPTIONS[name][1])
        return box  # type: ignore[no-any-return]
    if name == "address":
        ports = QComboBox()
        ports.setEditable(True)
        ports.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        return ports
    return QLineEdit()
