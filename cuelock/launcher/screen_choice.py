"""Choosing the task's monitor, by the numbers that the task itself uses."""

import math
import sys
from typing import Any

from PyQt6.QtCore import QEvent, QMargins, Qt
from PyQt6.QtGui import QGuiApplication, QScreen
from PyQt6.QtWidgets import QComboBox, QLabel, QWidget

from cuelock.launcher.widgets import BLUE
from hardware.display import ScreenArea, list_screens

NUMBER_STYLE = f"background: {BLUE}; color: white; font-size: 28pt; font-weight: 600; padding: 14px;"
NUMBER_MARGINS = QMargins(16, 16, 16, 16)


class ScreenChoice(QComboBox):
    """While it is visible, each monitor shows its number. `settings` has each one's resolution and rate."""

    def __init__(self) -> None:
        super().__init__()
        self.setToolTip("Each monitor shows its number in its bottom left corner.")
        self.settings: list[dict[str, Any]] = []
        self._numbers: list[QLabel] = []
        for number, area in enumerate(list_screens()):
            screen = _qt_screen(area)
            self.settings.append(_settings(area, screen))
            self.addItem("{}: {} × {}".format(number, *self.settings[-1]["resolution"]))
            self._numbers.append(_number_window(number, screen, self))

    def event(self, event: QEvent | None) -> bool:
        if event and event.type() in (QEvent.Type.Show, QEvent.Type.Hide, QEvent.Type.EnabledChange):
            # The form is disabled while the ruler is shown, which a number must not cover.
            choosing = event.type() != QEvent.Type.Hide and self.isVisible() and self.isEnabled()
            for window in self._numbers:
                window.setVisible(choosing)
        return super().event(event)


def _qt_screen(area: ScreenArea) -> QScreen:
    """Qt lists monitors in another order, and scales their sizes, but not their top left corners."""

    def distance(screen: QScreen) -> tuple[float, float]:
        place = screen.geometry()
        width = place.width() * screen.devicePixelRatio()
        return math.dist((place.x(), place.y()), (area.x, area.y)), abs(width - area.width)

    return min(QGuiApplication.screens(), key=distance)


def _settings(area: ScreenArea, screen: QScreen) -> dict[str, Any]:
    """The size in cm is not asked: systems often get that wrong."""
    pixels_per_unit = screen.devicePixelRatio() if sys.platform == "darwin" else 1
    return {
        "resolution": [round(side * pixels_per_unit) for side in (area.width, area.height)],
        "refresh_hz": round(screen.refreshRate(), 2),
    }


def _number_window(number: int, screen: QScreen, parent: QWidget) -> QLabel:
    flags = Qt.WindowType.ToolTip | Qt.WindowType.WindowTransparentForInput
    window = QLabel(f"Screen {number}", parent, flags)
    window.setStyleSheet(NUMBER_STYLE)
    window.setScreen(screen)
    window.adjustSize()
    # In this corner it covers none of the form's fields or buttons.
    room = screen.availableGeometry().marginsRemoved(NUMBER_MARGINS)
    window.move(room.left(), room.bottom() - window.height())
    return window
