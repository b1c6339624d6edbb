"""The timing test's two steps: the flashes, and then their recording."""

from PyQt6.QtWidgets import QDialog, QFileDialog, QLineEdit, QWidget

from cuelock.launcher.command_window import RECORDINGS, CommandWindow
from cuelock.launcher.widgets import button, card, hbox, label, vbox

PURPOSE = (
    "A monitor lights up some time after the marker. This test measures that delay, so that the screens' "
    "onsets in the EEG can be corrected. It needs a photodiode on a channel of the amplifier, and no "
    "participant."
)
FLASHES = (
    "A square appears on the task's screen. Fix the photodiode on it, start the EEG recording, and press "
    "Enter. The square then flashes for one minute."
)
RECORDING = "Stop the EEG recording, and copy it to this PC. A reliable delay is saved in the rig file."


class TimingWindow(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("cuelock: timing test")
        self._channel = QLineEdit()
        self._channel.setPlaceholderText("not needed if its name has “photo” or “diode”")
        flashes = card(
            label("1. Record the flashes", "heading"),
            label(FLASHES),
            hbox(None, button("Show the flashes", self._show_flashes)),
        )
        recording = card(
            label("2. Measure the recording", "heading"),
            label(RECORDING),
            hbox(label("Photodiode's channel", wrap=False), self._channel),
            hbox(None, button("Choose the recording…", self._measure)),
        )
        head = label("Timing test", "title"), label(PURPOSE, "muted"), label("", "problem")
        self.setLayout(vbox(*head, flashes, recording, hbox(None, button("Close", self.reject))))
        self.resize(620, 460)

    def _show_flashes(self) -> None:
        done = "The flashes are done. Close this window, and go on with step 2."
        CommandWindow(self, "The flashes", ["timing-test"], lambda _: done).run()

    def _measure(self) -> None:
        recording, _ = QFileDialog.getOpenFileName(self, "The recording of the timing test", "", RECORDINGS)
        if recording:
            channel = self._channel.text().strip()
            arguments = ["timing-test", *([f"--photodiode={channel}"] if channel else []), "--", recording]
            CommandWindow(self, "The rig's timing", arguments, lambda child: child.result("verdict")).run()
