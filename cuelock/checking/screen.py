"""The checks that need the PsychoPy window: resolution, refresh and keys."""

from collections.abc import Callable, Collection, Iterator
from contextlib import closing

from cuelock.checking import operator_screens
from cuelock.checking.items import FAILED, OK, Item, ruler_cm
from cuelock.running.key_check import KeyCheck
from hardware.display import Window, has_display, refuse_wayland
from hardware.errors import DeviceError
from hardware.keyboard import Device, RawKeyboard, open_keyboard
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


def keys(window: Window, needed: Collection[str], wait_s: float, *, resuming: bool) -> Item:
    """Wait up to `wait_s` for each next key, and remember the keyboard that it came from."""
    arrived: dict[str, int | None] = {}
    width, height = window.display.resolution
    try:
        with closing(open_keyboard()) as keyboard:
            if resuming and KeyCheck.last().holds_for(needed, keyboard.attached()):
                return Item("Keys", OK, "No keyboard has changed since they were checked.")
            while missing := {*needed} - arrived.keys():
                scene = operator_screens.keys_scene(needed, arrived)
                operator_screens.show(window, scene, min(width / SCENE_WIDTH, height / SCENE_HEIGHT))
                if not (found := _await_keys(missing, window, keyboard, wait_s)):
                    remedy = (
                        "Press each key when the screen asks. If you did, check the keyboard's plug and "
                        "layout, or change [keys] in the protocol."
                    )
                    return Item("Keys", FAILED, f"No press arrived from {_listed(missing)}.", remedy)
                arrived |= found
            attached: dict[int | None, Device] = {device.number: device for device in keyboard.attached()}
    except DeviceError as error:
        return Item.failure("Keys", error)
    check = KeyCheck(attached.values(), {key: attached.get(number) for key, number in arrived.items()})
    check.save()
    if not (keyboards := check.response_keyboards(needed)):
        return Item("Keys", OK, f"{_listed(needed)} arrived.")
    names = " and ".join(f"“{device.name}”" for device in keyboards.checked)
    return Item("Keys", OK, f"{_listed(needed)} arrived from {names}. No other keyboard will give responses.")


def _await_keys(
    wanted: set[str], window: Window, keyboard: RawKeyboard, wait_s: float
) -> dict[str, int | None]:
    """Return the next of the `wanted` keys, each with its keyboard's number."""
    for presses in operator_screens.presses(window, keyboard, wait_s):
        if found := {press.key: press.keyboard for press in presses if press.key in wanted}:
            return found
    return {}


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
