"""The screens of the rig check in the PsychoPy window: the keys to press, and the ruler."""

import time
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from hardware.display import Window
from hardware.keyboard import RawKeyboard
from hardware.reports import KeyPress
from stimuli.figures import WHITE, Box, Placed, Scene
from stimuli.layout import Keycap, column, row
from stimuli.look import ON_DARK, Look
from stimuli.text import Text
from tasks.settings import PAUSE_KEY
from tasks.steps import Screen

BACKGROUND, GREEN = "#404040", "#5FD97A"
_, ACCENT, MUTED = ON_DARK
POLL_S = 0.01


class _CheckScreen(Screen):
    parts: tuple[Placed, ...]


class _CheckLook(Look[Any]):
    def __init__(self) -> None:
        """The screen holds its own drawings, so no protocol is needed."""

    def scene(self, screen: Screen) -> Scene:
        assert isinstance(screen, _CheckScreen)
        return screen.parts


def show(window: Window, scene: Scene, px_per_unit: float) -> None:
    from stimuli.renderer import Renderer

    renderer = Renderer(window.psychopy, _CheckLook(), px_per_unit)
    window.draw(lambda: renderer.draw(_CheckScreen(tuple(part.at() for part in scene))), flash=False)
    window.flip(lambda: None)


def presses(window: Window, keyboard: RawKeyboard, seconds: float) -> Iterator[Sequence[KeyPress]]:
    """Yield the key presses of each poll, until the time is up, Escape is pressed or the window is closed."""
    deadline = time.perf_counter() + seconds
    while (now := time.perf_counter()) < deadline and not window.closed:
        found = keyboard.presses(now)
        if any(press.key == PAUSE_KEY for press in found):
            return
        yield found
        window.handle_events()
        if window.focus.is_elsewhere():
            window.focus.take()
        time.sleep(POLL_S)


def keys_scene(keys: Collection[str], arrived: Collection[str]) -> Scene:
    caps = [
        column(
            [Keycap(Text(key.upper(), 0.52, "#26262B", bold=True)).at().scaled(1.6)],
            [Text("arrived", 0.55, GREEN) if key in arrived else Text("waiting", 0.55, MUTED)],
        )
        for key in sorted(keys)
    ]
    return column(
        [Text("Key check", 1.0, ACCENT, bold=True)],
        [Text("For the experimenter: press each of these on the participant's keyboard.", 0.62)],
        *(row(*caps[first : first + 6]) for first in range(0, len(caps), 6)),
        [Text("Escape cancels.", 0.55, MUTED)],
        gap=1,
    )


def ruler_scene(length_cm: int) -> Scene:
    """Return a ruler whose unit is the centimetre."""
    ruler: list[Placed] = [Box(length_cm, 0.04, WHITE).at(0, 0)]
    for half in range(2 * length_cm + 1):
        x, tall = (half - length_cm) / 2, 0.35 if half % 2 else 0.7
        ruler.append(Box(0.04, tall, WHITE).at(x, tall / 2))
        if half % 2 == 0:
            ruler.append(Text(str(half // 2), 0.36).at(x, -0.45))
    hint = "Hold a real ruler against it, and note its length. Enter closes this screen."
    return [
        Text(f"This should be {length_cm} cm long", 0.6, ACCENT, bold=True).at(0, 2),
        *ruler,
        Text(hint, 0.4, MUTED, wrap=length_cm).at(0, -2),
    ]
