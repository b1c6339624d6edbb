"""The windows that follow a check or a run."""

from collections.abc import Sequence
from html import escape

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QBoxLayout, QDialog, QSpinBox, QTextBrowser, QWidget

from cuelock.checking.items import Item
from cuelock.data.payment import Payment
from cuelock.launcher.notes_window import NotesWindow
from cuelock.launcher.session_reader import SessionReader
from cuelock.launcher.widgets import AMBER, button, card, confirm, hbox, items_html, label, vbox
from cuelock.running.ending import end_here

MOST_MINUTES = 24 * 60
RESUME, END_HERE = 1, 2


def show_check(parent: QWidget, title: str, items: Sequence[Item], problem: str) -> None:
    _show(parent, title, problem, items_html(items))


def show_session(parent: QWidget, reader: SessionReader, problem: str = "") -> bool:
    """Return whether to resume. The debrief reveals the task, so only a finished session shows it."""
    parts, first, details = list(reader.parts.values()), "", ""
    who = parts[0].header["participant"]
    for progress in parts:
        name = escape(progress.header["label"])
        if reader.finished and progress.header["debrief"]:
            points = "".join(f"<li>{escape(line)}</li>" for line in progress.header["debrief"])
            first += f"<h4>Debrief of {name}</h4><ul>{points}</ul>"
        warnings = {
            line: f'<span style="color:{AMBER}">{escape(line)}</span>' for line in progress.warnings()
        }
        lines = (warnings.get(line, escape(line)) for line in progress.summary())
        details += f"<h4>Details of {name}</h4><p>{'<br>'.join(lines)}</p>"
    title = f"{who} has {'finished' if reader.finished else 'not finished'}"
    if reader.ended_here:
        title = f"{who} has ended early"
        first = (
            "<p>The data are kept. If they also withdraw their data, press Exclude under the list.</p>"
            + first
        )
    elif not reader.finished:
        problem = (
            f"{problem} The run is saved so far. Press Resume to continue, or End here if they withdraw."
        )
    choice = _show(parent, title, problem.strip(), first + details, reader)
    if choice == END_HERE:
        problems = end_here(reader.paths)
        reader.poll()
        show_session(parent, reader, " ".join(problems))
    return choice == RESUME


def _payment_row(reader: SessionReader) -> QBoxLayout:
    """With hourly pay there is no total until the operator has given the time in the lab."""
    payment = Payment(list(reader.parts.values()))
    caption, won = "Payment" if reader.finished else "Earned so far", payment.money(payment.winnings_cents)
    if not payment.hourly_cents:
        return hbox(label(f"{caption}: {won}", "heading"))
    total, minutes = label("", "heading"), QSpinBox()
    parts = f"{won} won, plus {payment.money(payment.hourly_cents)} an hour"

    def show_total(value: int) -> None:
        if value < max(1, payment.task_minutes):
            total.setText(f"{caption}: {parts}. Fill in the minutes.")
        else:
            total.setText(f"{caption}: {payment.money(payment.total_cents(value))} ({parts})")

    minutes.setRange(0, MOST_MINUTES)
    minutes.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
    minutes.valueChanged.connect(show_total)
    show_total(0)
    hint = f"Minutes in the lab, including set-up\n(the tasks took {payment.task_minutes})"
    row = hbox(total, label(hint, "muted", wrap=False), minutes)
    row.setStretch(0, 1)
    return row


def _show(parent: QWidget, title: str, problem: str, html: str, reader: SessionReader | None = None) -> int:
    window, text = QDialog(parent), QTextBrowser()
    window.setWindowTitle("cuelock: result")
    text.setHtml(html)
    buttons = [button("Notes…", lambda: NotesWindow(window, list(reader.parts)).exec())] if reader else []
    if reader and not reader.finished:
        who = next(iter(reader.parts.values())).header["participant"]

        def ask_to_end() -> None:
            question = (
                f"End the session of {who} here? You get the payment and the debrief. It cannot be resumed."
            )
            if confirm(window, question, "End here"):
                window.done(END_HERE)

        buttons += [button("End here…", ask_to_end), button("Close", window.reject)]
        buttons.append(button(f"Resume {who}", lambda: window.done(RESUME), "main"))
    else:
        buttons.append(button("Close", window.reject, "main"))
    for one in buttons:
        # The participant may still be pressing the space bar.
        one.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    layout = vbox(label(title, "title"), label(problem, "problem"), card(text), hbox(None, *buttons))
    layout.setStretch(2, 1)
    if reader:
        layout.insertLayout(2, _payment_row(reader))
    window.setLayout(layout)
    window.resize(820, 540)
    choice = window.exec()
    window.deleteLater()
    return choice
