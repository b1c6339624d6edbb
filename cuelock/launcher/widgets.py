"""The launcher's style, and the widgets that its windows share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape
from itertools import groupby

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QColor, QPalette
from PyQt6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QComboBox,
    QFrame,
    QHeaderView,
    QLabel,
    QLayout,
    QMessageBox,
    QPushButton,
    QTableWidget,
    QWidget,
)

from cuelock.checking.items import FAILED, OK, SENT, WAITING, WARNING, Item

BLUE, GREEN, AMBER, RED, GREY = "#2456B3", "#1B7A3A", "#8A5A00", "#B3261E", "#5C6470"
STYLE = f"""
QFrame#card {{ background: white; border: 1px solid #D9DDE3; border-radius: 8px; }}
QLabel#title {{ font-size: 17pt; font-weight: 600; }}
QLabel#heading {{ font-size: 12pt; font-weight: 600; }}
QLabel#figure {{ font-size: 17pt; font-weight: 600; }}
QLabel#muted {{ color: {GREY}; }}
QLabel#problem {{ background: #FCE9E7; color: {RED}; border-radius: 6px; padding: 9px; }}
QLabel#notice {{ background: #FFF3D6; color: {AMBER}; border-radius: 6px; padding: 9px; }}
QPushButton {{ background: white; border: 1px solid #B9C0CA; border-radius: 6px; padding: 7px 13px; }}
QPushButton:hover, QPushButton:focus {{ border-color: {BLUE}; }}
QPushButton:pressed {{ background: #DCE6F8; }}
QPushButton#main {{ background: {BLUE}; border-color: {BLUE}; color: white; font-weight: 600; }}
QPushButton:disabled, QPushButton#main:disabled {{ background: #F1F3F5; border-color: #D9DDE3;
    color: #9AA1AB; }}
QProgressBar {{ background: #DFE3E9; border: none; border-radius: 5px; max-height: 10px; }}
QProgressBar::chunk {{ background: {BLUE}; border-radius: 5px; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QTableWidget, QTextBrowser, QScrollArea {{ border: none; }}
QHeaderView::section {{ background: white; color: {GREY}; border: none; border-bottom: 1px solid #D9DDE3;
    padding: 5px 4px; }}
"""


def apply_style(application: QApplication) -> None:
    """The same light look on every system, since the colours above assume it."""
    application.setStyle("Fusion")
    palette = QPalette(QColor("#F3F5F8"))
    palette.setColor(QPalette.ColorRole.Highlight, QColor("#DCE6F8"))
    palette.setColor(QPalette.ColorRole.HighlightedText, QColor("black"))
    palette.setColor(QPalette.ColorRole.PlaceholderText, QColor(GREY))
    application.setPalette(palette)
    font = application.font()
    font.setPointSizeF(max(10, font.pointSizeF()))
    application.setFont(font)
    application.setStyleSheet(STYLE)


def label(text: str = "", role: str = "", *, wrap: bool = True) -> QLabel:
    """Always plain text, whatever a user has typed."""
    widget = QLabel(text)
    widget.setObjectName(role)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setWordWrap(wrap)
    if role in ("problem", "notice") and not text:
        widget.hide()
    return widget


def show_message(banner: QLabel, text: str) -> None:
    banner.setText(text)
    banner.setVisible(bool(text))


def button(text: str, action: Callable[[], object], role: str = "") -> QPushButton:
    widget = QPushButton(text)
    widget.setObjectName(role)
    widget.setAutoDefault(False)
    widget.clicked.connect(lambda: action())
    return widget


def choice(options: Iterable[str], blank: str = "") -> QComboBox:
    """`currentData()` is the option, or "" for the `blank` entry."""
    box = QComboBox()
    if blank:
        box.addItem(blank, "")
    for option in options:
        box.addItem(option.replace("_", " "), option)
    return box


def _stack(direction: QBoxLayout.Direction, parts: Sequence[QWidget | QLayout | None]) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setSpacing(10)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QWidget):
            layout.addWidget(part)
        else:
            layout.addLayout(part)
    return layout


def hbox(*parts: QWidget | QLayout | None) -> QBoxLayout:
    """None takes up the spare room."""
    return _stack(QBoxLayout.Direction.LeftToRight, parts)


def vbox(*parts: QWidget | QLayout | None) -> QBoxLayout:
    return _stack(QBoxLayout.Direction.TopToBottom, parts)


def card(*parts: QWidget | QLayout | None) -> QFrame:
    frame, layout = QFrame(), vbox(*parts)
    frame.setObjectName("card")
    layout.setContentsMargins(14, 12, 14, 12)
    frame.setLayout(layout)
    return frame


def table(*columns: str) -> QTableWidget:
    widget = QTableWidget(0, len(columns))
    widget.setHorizontalHeaderLabels(columns)
    widget.setShowGrid(False)
    widget.setWordWrap(False)
    top, side = widget.horizontalHeader(), widget.verticalHeader()
    assert top is not None and side is not None
    side.hide()
    top.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    top.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    top.setStretchLastSection(True)
    top.setHighlightSections(False)
    return widget


def confirm(parent: QWidget, question: str, yes: str) -> bool:
    """Enter and Escape both mean no."""
    box = QMessageBox(
        QMessageBox.Icon.Warning, "cuelock", question, QMessageBox.StandardButton.Cancel, parent
    )
    box.setTextFormat(Qt.TextFormat.PlainText)
    agree = box.addButton(yes, QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    box.exec()
    return box.clickedButton() is agree


def _condensed(items: Sequence[Item]) -> Iterator[Item]:
    """With a row for each test pulse, the single bits, which matter most, would scroll away."""
    for (sent, single), group in groupby(items, lambda one: (one.result == SENT, one.single_bit)):
        if sent:
            codes = ", ".join(str(one.code) for one in group)
            yield Item("Single bits" if single else "Protocol's codes", SENT, codes)
        else:
            yield from group


def items_html(items: Sequence[Item]) -> str:
    colours, rows = {OK: GREEN, WARNING: AMBER, FAILED: RED}, []
    for item in _condensed(items):
        if item.result != WAITING or item is items[-1]:
            result = f'<b style="color:{colours.get(item.result, BLUE)}">{escape(item.result)}</b>'
            remedy = f"<br><i>{escape(item.remedy)}</i>" if item.remedy else ""
            cells = f"<td>{result}</td><td><b>{escape(item.name)}</b></td>"
            rows.append(f"<tr>{cells}<td>{escape(item.message)}{remedy}</td></tr>")
    return f'<table cellpadding="4">{"".join(rows)}</table>'
