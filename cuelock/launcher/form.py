"""The form for the next participant."""

from pathlib import Path

from PyQt6.QtCore import QEvent, QObject, QRegularExpression
from PyQt6.QtGui import QRegularExpressionValidator
from PyQt6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QFormLayout, QLabel, QLineEdit, QWidget

from cuelock.config.protocols import load_protocol
from cuelock.data.participants import HANDS, SEXES
from cuelock.launcher import protocol_list
from cuelock.launcher.requests import Request, folder_for, new_run
from cuelock.launcher.widgets import button, choice, hbox, label, show_message

NOT_GIVEN = "not given"


class Form(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.participant, self.age, self.protocol = QLineEdit(), QLineEdit(), QComboBox()
        self.session, self.visit = QComboBox(), label("", "notice")
        self.session.setEditable(True)
        self.session.setCompleter(None)
        self.session.setToolTip("For a study with several visits: a label such as 1, 2 or placebo.")
        self._file_times: dict[Path, float] = {}
        self.age.setValidator(QRegularExpressionValidator(QRegularExpression("[1-9][0-9]?|1[01][0-9]")))
        self.age.setPlaceholderText(NOT_GIVEN)
        self.sex, self.handedness = choice(SEXES, NOT_GIVEN), choice(HANDS, NOT_GIVEN)
        self.dry_run = QCheckBox("Dry run (no triggers, separate data)")
        self.folder_button = button("", self._choose_folder)
        self.about = label("", "muted")
        self.factors: dict[str, QComboBox] = {}
        self.protocol.setPlaceholderText("Choose…")
        self.protocol.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.protocol.currentIndexChanged.connect(lambda: self._show_protocol())
        self._rows = QFormLayout(self)
        self._rows.setContentsMargins(0, 0, 0, 0)
        self._rows.setVerticalSpacing(10)
        self._rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        caption = QLabel("&ID")
        caption.setBuddy(self.participant)
        self._rows.addRow(self.visit)
        self._rows.addRow(caption, hbox(self.participant, button("Next ID", self._next_participant)))
        self.participant.textEdited.connect(lambda: show_message(self.visit, ""))
        fields = (self.session, self.age, self.sex, self.handedness, self.protocol)
        for name, field in zip(("Sessio&n", "&Age", "&Sex", "&Handedness", "&Protocol"), fields, strict=True):
            self._rows.addRow(name, field)
            field.installEventFilter(self)
        self._rows.addRow(self.about)
        self._rows.addRow(self.folder_button)
        self._rows.addRow(self.dry_run)
        self.folder_button.hide()

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        """Ignore the mouse wheel, which could change the protocol by accident."""
        return event is not None and event.type() == QEvent.Type.Wheel

    def list_protocols(self, chosen: str) -> None:
        """List the folder's protocols again, and select `chosen`."""
        self._file_times = protocol_list.file_times()
        chosen = chosen and protocol_list.with_folder(chosen)
        self.protocol.blockSignals(True)
        self.protocol.clear()
        self.protocol.addItems(dict.fromkeys(filter(None, [*protocol_list.listed_protocols(), chosen])))
        self.protocol.setCurrentIndex(self.protocol.findText(chosen))
        self.protocol.blockSignals(False)
        self._show_protocol()

    def notice_protocols(self) -> None:
        """List the protocols again if a file was added, changed or removed. A group set by hand stays."""
        if protocol_list.file_times() != self._file_times:
            levels = {factor: box.currentData() for factor, box in self.factors.items()}
            self.list_protocols(self.protocol.currentText())
            for factor, box in self.factors.items():
                box.setCurrentIndex(max(0, box.findData(levels.get(factor))))

    def keep(self, participant: str, session: str | None) -> None:
        """Offer this ID and session, and not the next ID, until the operator ends the visit."""
        self.participant.setText(participant)
        self.participant.setModified(True)
        self.session.setEditText(session or "")
        show_message(
            self.visit, f"{participant} stays for further tasks. When the visit is over, press Next ID."
        )

    def _next_participant(self) -> None:
        dry_run = self.dry_run.isChecked()
        self.clear()
        self.dry_run.setChecked(dry_run)

    def clear(self) -> None:
        """Reset the form for the next participant, including the dry-run box."""
        self.participant.clear()
        self.participant.setModified(False)
        self.dry_run.setChecked(False)
        self.age.clear()
        self.session.clearEditText()
        show_message(self.visit, "")
        for box in (self.sex, self.handedness, *self.factors.values()):
            box.setCurrentIndex(0)
        self.suggest_id()

    def suggest_id(self) -> None:
        """Offer the next ID, and list the folder's sessions. What the operator has typed stays."""
        folder, typed = folder_for(self.dry_run.isChecked()), self.session.currentText()
        self.session.clear()
        self.session.addItems(folder.sessions)
        self.session.setCurrentIndex(-1)
        self.session.setEditText(typed)
        if not self.participant.isModified():
            self.participant.setText(folder.next_free_id())

    def request(self) -> Request:
        details = {"age": self.age.text(), "sex": self.sex.currentData()}
        details["handedness"] = self.handedness.currentData()
        group = {name: box.currentData() for name, box in self.factors.items() if box.currentData()}
        protocol, typed_id = self.protocol.currentText(), self.participant.text()
        return new_run(
            protocol, typed_id, self.dry_run.isChecked(), details, group, self.session.currentText()
        )

    def _show_protocol(self) -> None:
        while self.factors:
            self._rows.removeRow(self.factors.popitem()[1])
        self.folder_button.hide()
        show_message(self.about, "")
        if name := self.protocol.currentText():
            session_protocol = load_protocol(name)
            if setting := protocol_list.missing_folder(session_protocol):
                self.folder_button.setText(f"Choose the {setting}…")
                self.folder_button.show()
            for factor, levels in session_protocol.factors.items():
                box = self.factors[factor] = choice(levels, "automatic")
                box.setToolTip("Set this by hand only when a second PC shares the study.")
                box.installEventFilter(self)
                self._rows.insertRow(self._rows.rowCount() - 2, factor.replace("_", " ").capitalize(), box)
            show_message(self.about, protocol_list.describe(session_protocol))

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, self.folder_button.text()):
            self.list_protocols(protocol_list.save_folder(self.protocol.currentText(), Path(folder)))
