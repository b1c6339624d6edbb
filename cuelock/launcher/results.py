"""The windows that follow a check or a run."""

from collections.abc import Sequence
from html import escape

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QDialog, QTextBrowser, QWidget

from cuelock.checking.items import Item
from cuelock.launcher.following import Follower
from cuelock.launcher.notes_window import NotesWindow
from cuelock.launcher.widgets import AMBER, across, button, card, down, items_html, label

PAYMENT, SO_FAR = "Payment: ", "Earned so far: "


def show_check(parent: QWidget, title: str, items: Sequence[Item], problem: str) -> None:
    _show(parent, title, problem, items_html(items))


def show_sitting(parent: QWidget, follower: Follower, problem: str = "") -> bool:
    """Return whether to resume. The debrief waits until the sitting is over, as it gives the task away."""
    parts, first, details = list(follower.parts.values()), "", ""
    who = parts[0].header["participant"]
    for progress in parts:
        name, lines = escape(progress.header["label"]), progress.summary()
        payment = " ".join(line for line in lines if line.startswith(PAYMENT))
        first += f"<h3>{name}</h3>" * (len(parts) > 1)
        first += f"<p>{escape(payment if follower.finished else payment.replace(PAYMENT, SO_FAR))}</p>"
        if follower.finished and progress.header["debrief"]:
            points = "".join(f"<li>{escape(line)}</li>" for line in progress.header["debrief"])
            first += f"<h4>Debrief</h4><ul>{points}</ul>"
        rest = "<br>".join(_line_html(line) for line in lines if not line.startswith(PAYMENT))
        details += f"<h4>Details of {name}</h4><p>{rest}</p>"
    if follower.finished:
        total = parts[0].money(sum(progress.bonus_cents + progress.time_cents for progress in parts))
        title = f"{who} has finished. Payment: {total}"
    else:
        title = f"{who} has not finished"
        problem = f"{problem} The run is saved so far. To go on with the same person, press Resume."
    return _show(parent, title, problem.strip(), f"{first}<hr>{details}", follower)


def _line_html(line: str) -> str:
    return (
        f'<span style="color:{AMBER}">{escape(line)}</span>' if line.startswith("Warning") else escape(line)
    )


def _show(parent: QWidget, title: str, problem: str, html: str, follower: Follower | None = None) -> bool:
    window, text = QDialog(parent), QTextBrowser()
    window.setWindowTitle("cuelock: result")
    text.setHtml(html)
    buttons = [button("Notes…", lambda: NotesWindow(window, list(follower.parts)).exec())] if follower else []
    if follower and not follower.finished:
        who = next(iter(follower.parts.values())).header["participant"]
        buttons += [button("Close", window.reject), button(f"Resume {who}", window.accept, "main")]
    else:
        buttons.append(button("Close", window.reject, "main"))
    for one in buttons:
        # The participant may still be pressing the space bar.
        one.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    layout = down(label(title, "title"), label(problem, "problem"), card(text), across(None, *buttons))
    layout.setStretch(2, 1)
    window.setLayout(layout)
    window.resize(820, 540)
    accepted = bool(window.exec())
    window.deleteLater()
    return accepted
