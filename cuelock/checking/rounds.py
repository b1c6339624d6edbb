"""The three things that `cuelock check` does."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from cuelock.checking import desk, outputs, screen
from cuelock.checking.items import FAILED, Item
from cuelock.config.protocols import SessionProtocol
from hardware.display import Window
from hardware.rig import Rig


def everything(programme: SessionProtocol, rig: Rig, root: Path, key_wait_s: float) -> Iterator[Item]:
    """No marker goes out, so this is safe while the EEG is being recorded."""

    def look_at(window: Window) -> Iterator[Item]:
        yield screen.resolution(window)
        yield screen.refresh(window)
        keys = {key for protocol in programme.protocols for key in protocol.settings.keys.for_trials()}
        yield screen.keys(window, keys, key_wait_s)

    yield desk.disk(root)
    yield from desk.protocols(programme, rig)
    with ExitStack() as stack:
        # Before the window covers the recorder's.
        yield from outputs.open_all(rig, stack)
        yield from screen.in_window(rig.display, look_at)


def pulses(programme: SessionProtocol, rig: Rig) -> Iterator[Item]:
    with ExitStack() as stack:
        if opened := (yield from outputs.open_all(rig, stack)):
            yield from outputs.send(opened, outputs.codes_to_send(programme))
        else:
            yield Item("Test pulses", FAILED, "No output is open.", "Set one up, and send them again.")


def ruler(rig: Rig) -> Iterator[Item]:
    return screen.in_window(rig.display, screen.ruler)
