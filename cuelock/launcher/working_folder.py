"""Entering the study folder that a shortcut names."""

import os
from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QApplication, QMessageBox

from cuelock.errors import BadInput


def enter_study(folder: Path) -> None:
    """A shortcut has no terminal, so the error is also shown in a window."""
    try:
        os.chdir(folder)
    except OSError as reason:
        error = BadInput(
            f"The study folder {folder} cannot be opened: {reason.strerror}.",
            "If it was moved or renamed, make a new shortcut with: cuelock new FOLDER",
        )
        application = QApplication.instance() or QApplication(["cuelock"])
        box = QMessageBox(QMessageBox.Icon.Critical, "cuelock", f"{error.cause}\n{error.remedy}")
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.show()
        application.exec()
        raise error from None
