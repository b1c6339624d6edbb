"""The windows that follow a check or a run."""

from collections.abc import Sequence
from html import escape

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QDialog, QTextBrowser, QWidget

from cuelock.checking.items import Item
from cuelock.launcher.following import Follower
from cuelock.launcher.notes_window import NotesWindow
from cuelock.launcher.widgets import AMBER, across, button, card, down, items_html, label


def show_check(parent: QWidget, title: str, items: Sequence[Item], problem: str) -> None:
    _show(parent, title, problem, items_html(items))


def show_sitting(parent: QWidget, follower: Follower, problem: str = "") -> None:
    """The debrief waits until the whole sitting is over, as it gives the task away."""
    parts, html = list(follower.parts.values()), ""
    who = parts[0].header["participant"]
    for progress in parts:
        html += f"<h3>{escape(progress.header['label'])}</h3>"
        lines = progress.summary()
        if not follower.finished:
            lines = [line.replace("Payment:", "Earned so far:") for line in lines]
        html += "<br>".join(map(_line_html, lines))
        if follower.finished and progress.header["debrief"]:
            points = "".join(f"<li>{escape(line)}</li>" for line in progress.header["debrief"])
            html += f"<h4>Debrief</h4><ul>{points}</ul>"
    if follower.finished:
        total = parts[0].money(sum(progress.bonus_cents + progress.time_cents for progress in parts))
        title = f"{who} has finished. Payment: {total}"
    else:
        title = f"{who} has not finished"
        problem = f"{problem} The run is saved so far. To go on, select it in the list and press Resume."
    _show(parent, title, problem.strip(), html, follower)


def _line_html(line: str) -> str:
    return (
        f'<span style="color:{AMBER}">{escape(line)}</span>' if line.startswith("Warning") else escape(line)
    )


def _show(parent: QWidget, title: str, problem: str, html: str, follower: Follower | None = None) -> None:
    window, text = QDialog(parent), QTextBrowser()
    window.setWindowTitle("cuelock: result")
    text.setHtml(html)
    buttons = [button("Notes…", lambda: NotesWindow(window, list(follower.parts)).exec())] if follower else []
    buttons.append(button("Close", window.accept, "main"))
    for one in buttons:
        # The participant may still be pressing the space bar.
        one.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    layout = down(label(title, "title"), label(problem, "problem"), card(text), across(None, *buttons))
    layout.setStretch(2, 1)
    window.setLayout(layout)
    window.resize(820, 540)
    window.exec()
    window.deleteLater()
