"""Setting up the rig."""

import tempfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from PyQt6.QtCore import QTimer
from PyQt6.QtWidgets import QDialog, QDoubleSpinBox, QInputDialog, QScrollArea, QSpinBox, QWidget

from cuelock.checking.items import FAILED, ruler_cm
from cuelock.config.rig_file import DEFAULT_RIG, load_rig
from cuelock.config.rig_writer import write_rig
from cuelock.config.toml_files import validate
from cuelock.errors import BadInput
from cuelock.launcher.child_process import ChildProcess
from cuelock.launcher.fields import Fields
from cuelock.launcher.output_form import KINDS, OutputForm
from cuelock.launcher.screen_choice import ScreenChoice
from cuelock.launcher.widgets import button, card, choice, confirm, hbox, label, show_message, vbox
from hardware.rig import Display, Eeg, Rig, TimingTest

POLL_MS = 200
MEASURED = {"diagonal_inch": "measure, in inches", "distance_cm": "measure, in cm"}
NO_OUTPUT = "With no trigger output, the EEG gets no markers, and cannot be cut into trials."


class RigWindow(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("cuelock: set up the rig")
        self.problem = label("", "problem")
        self._display, self._eeg = Fields(Display), Fields(Eeg)
        self._mains = choice(("50", "60"), "not given")
        self._screen, self._pixels = ScreenChoice(), (QSpinBox(), QSpinBox())
        self._screens = self._screen.settings
        for side in self._pixels:
            side.setRange(0, 99_999)
        self._display.insertRow(0, "Task's screen", self._screen)
        self._display.insertRow(1, "Pixels", hbox(*self._pixels))
        self._eeg.addRow("Mains, in Hz", self._mains)
        self._ruler = button("Show the ruler", self._show_ruler)

        self._list, self._outputs, scroller = QWidget(), vbox(None), QScrollArea()
        self._outputs.setContentsMargins(0, 0, 0, 0)
        self._list.setLayout(self._outputs)
        scroller.setWidget(self._list)
        scroller.setWidgetResizable(True)
        adders = [
            button(f"+ {title}", partial(self._add, {"kind": kind})) for kind, (title, _) in KINDS.items()
        ]
        screen_card = card(label("Screen", "heading"), self._display, self._ruler)
        left = vbox(screen_card, card(label("Amplifier (optional)", "heading"), self._eeg), None)
        right = vbox(label("Trigger outputs: each gets every marker.", "muted"), hbox(*adders), scroller)
        buttons = hbox(None, button("Cancel", self.reject), button("Save", self._save, "main"))
        self.setLayout(vbox(label("Set up the rig", "title"), self.problem, hbox(left, right), buttons))
        self.resize(860, 620)
        self._measures = [box for box in self.findChildren(QDoubleSpinBox) if box.objectName() in MEASURED]
        self._channel_types: Mapping[str, str] = {}
        self._timing_test: TimingTest | None = None
        self._fill()
        self._screen.activated.connect(self._take_screen)

    def _take_screen(self, number: int) -> None:
        if number < len(self._screens):
            self._put_display(self._screens[number])

    def _fill(self) -> None:
        self._put_display(self._screens[0])
        # Left blank, since the rig file's defaults would give another lab's screen the wrong sizes.
        for box in self._measures:
            box.setSpecialValueText(MEASURED[box.objectName()])
            box.setValue(box.minimum())
        if not DEFAULT_RIG.exists():
            return
        try:
            rig = load_rig(None, needed=False)
        except BadInput as error:
            show_message(self.problem, f"{error}\nSaving here corrects that file, and keeps a copy of it.")
            return
        for number in range(self._screen.count(), rig.display.screen + 1):
            self._screen.addItem(f"{number}: not connected")
        self._screen.setCurrentIndex(rig.display.screen)
        detected = self._screens[rig.display.screen if rig.display.screen < len(self._screens) else 0]
        self._put_display(detected | rig.display.model_dump(exclude_unset=True))
        self._channel_types, self._timing_test = rig.eeg.channel_types, rig.timing_test
        self._eeg.put(rig.eeg.model_dump())
        self._mains.setCurrentIndex(self._mains.findData(str(rig.eeg.mains_hz or "")))
        for trigger in rig.triggers:
            self._add(trigger.model_dump())

    def _put_display(self, values: dict[str, Any]) -> None:
        self._display.put(values)
        for box, pixels in zip(self._pixels, values["resolution"], strict=True):
            box.setValue(pixels)

    def _add(self, values: dict[str, Any]) -> None:
        self._outputs.insertWidget(self._outputs.count() - 1, OutputForm(values))

    def _rig(self, triggers: list[dict[str, Any]]) -> Rig:
        if any(box.value() == box.minimum() for box in self._measures):
            raise BadInput("A size is missing.", "Measure the screen's diagonal and the viewing distance.")
        screen = {"screen": self._screen.currentIndex(), "resolution": [box.value() for box in self._pixels]}
        eeg = self._eeg.values() | {"mains_hz": int(self._mains.currentData() or 0) or None}
        eeg["channel_types"] = self._channel_types
        values = {"display": self._display.values() | screen, "triggers": triggers, "eeg": eeg}
        return validate(Rig, values | {"timing_test": self._timing_test}, lambda _: "The rig")

    def _save(self) -> None:
        rig = self._rig([form.values() for form in self._list.findChildren(OutputForm)])
        if rig.triggers or confirm(self, NO_OUTPUT, "Save without triggers"):
            write_rig(DEFAULT_RIG, rig)
            self.accept()

    def _show_ruler(self) -> None:
        """The task's own window draws it, which also shows whether the screen's number is right."""
        rig, scratch = self._rig([]), tempfile.TemporaryDirectory()
        write_rig(Path(scratch.name, DEFAULT_RIG), rig)
        child = ChildProcess(["check", "--json", "--ruler", "--rig", str(Path(scratch.name, DEFAULT_RIG))])
        show_message(self.problem, "")
        self.setEnabled(False)
        self._ruler.setText("The ruler is opening…")

        def wait() -> None:
            if child.running:
                QTimer.singleShot(POLL_MS, wait)
                return
            failures = [f"{item.message} {item.remedy}" for item in child.items() if item.result == FAILED]
            problem = " ".join(failures) or child.failure()
            child.discard()
            scratch.cleanup()
            self.setEnabled(True)
            self._ruler.setText("Show the ruler")
            show_message(self.problem, problem)
            if self.isVisible() and not problem:
                self._correct_size(rig.display)

        wait()

    def _correct_size(self, display: Display) -> None:
        meant = ruler_cm(display)
        prompt = f"The ruler was meant to be {meant} cm long.\nHow long was it, in cm?"
        found, agreed = QInputDialog.getDouble(self, "The ruler", prompt, meant, meant / 4, meant * 4, 1)
        if agreed:
            self._display.put({"diagonal_inch": display.diagonal_inch * found / meant})
