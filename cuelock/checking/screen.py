"""The checks that need the PsychoPy window: resolution, refresh and keys."""

from collections.abc import Callable, Collection, Iterator
from contextlib import closing

from cuelock.checking import operator_screens
from cuelock.checking.items import FAILED, OK, Item, ruler_cm
from hardware.display import Window, has_display, refuse_wayland
from hardware.errors import DeviceError
from hardware.keyboard import RawKeyboard, open_keyboard
from hardware.rig import Display
from tasks.settings import CONTINUE_KEY

RULER_WAIT_S = 120
SCENE_WIDTH, SCENE_HEIGHT = 28, 20


def in_window(display: Display, run_checks: Callable[[Window], Iterator[Item]]) -> Iterator[Item]:
    if not has_display():
        yield Item("Screen", FAILED, "There is no display.", "Run this on the PC's desktop.")
        return
    try:
        refuse_wayland()
        with closing(Window(display, operator_screens.BACKGROUND)) as window:
            yield from run_checks(window)
    except DeviceError as error:
        yield Item.failure("Screen", error)


def resolution(window: Window) -> Item:
    try:
        window.require_resolution()
    except DeviceError as error:
        return Item.failure("Resolution", error)
    return Item("Resolution", OK, "{} × {} pixels, as the rig file says.".format(*window.display.resolution))


def refresh(window: Window) -> Item:
    measured = window.measure()
    try:
        window.require_refresh(measured)
    except DeviceError as error:
        return Item.failure("Refresh", error)
    return Item("Refresh", OK, f"{measured.hz:.2f} Hz, and {measured.steady_share:.0%} of frames on time.")


def keys(window: Window, needed: Collection[str], wait_s: float) -> Item:
    """Wait up to `wait_s` for each next key."""
    arrived: set[str] = set()
    width, height = window.display.resolution
    try:
        with closing(open_keyboard()) as keyboard:
            while missing := {*needed} - arrived:
                scene = operator_screens.keys_scene(needed, arrived)
                operator_screens.show(window, scene, min(width / SCENE_WIDTH, height / SCENE_HEIGHT))
                if not (found := _await_keys(missing, window, keyboard, wait_s)):
                    remedy = (
                        "Press each key when the screen asks. If you did, check the keyboard's plug and "
                        "layout, or change [keys] in the protocol."
                    )
                    return Item("Keys", FAILED, f"No press arrived from {_listed(missing)}.", remedy)
                arrived |= found
    except DeviceError as error:
        return Item.failure("Keys", error)
    return Item("Keys", OK, f"{_listed(needed)} arrived.")


def _await_keys(wanted: set[str], window: Window, keyboard: RawKeyboard, wait_s: float) -> set[str]:
    found = (keys & wanted for keys in operator_screens.presses(window, keyboard, wait_s))
    return next(filter(None, found), set())


def _listed(names: Collection[str]) -> str:
    return ", ".join(sorted(name.upper() for name in names))


def ruler(window: Window) -> Iterator[Item]:
    """Show the ruler on the task's monitor, at the task's scale."""
    yield resolution(window)
    length_cm = ruler_cm(window.display)
    with closing(open_keyboard()) as keyboard:
        operator_screens.show(window, operator_screens.ruler_scene(length_cm), window.display.px_per_cm)
        _await_keys({CONTINUE_KEY}, window, keyboard, RULER_WAIT_S)
    advice = f"If it was not, multiply diagonal_inch by its real length and divide by {length_cm}."
    yield Item("Ruler", OK, f"It should have been {length_cm} cm long.", advice)
