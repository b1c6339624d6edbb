"""What `cuelock check` does: the full check, the test pulses, or the ruler."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from cuelock.checking import outputs, screen
from cuelock.checking.items import FAILED, OK, WARNING, Item
from cuelock.config.protocols import SessionProtocol
from cuelock.data.counterbalance import Counterbalancer
from cuelock.data.folder import REAL, DataFolder
from cuelock.errors import INPUT_ERRORS, BadInput
from cuelock.running.header import Person, draw_header
from cuelock.running.preflight import preflight_check
from hardware.display import Window
from hardware.errors import DeviceError
from hardware.rig import Rig
from hardware.sound import play_tone
from stimuli.composition import require_fit
from stimuli.wording import untranslated_warning
from tasks.screens import has_tone

LEAST_FREE_MB, AMPLE_FREE_MB = 50, 1000


def check_disk(root: Path) -> Item:
    try:
        free_mb = shutil.disk_usage(DataFolder(root).require_writable()).free // 10**6
    except BadInput as error:
        return Item.failure("Disk", error)
    if free_mb >= AMPLE_FREE_MB:
        return Item("Disk", OK, f"{free_mb / 1e3:,.1f} GB are free.")
    result = FAILED if free_mb < LEAST_FREE_MB else WARNING
    return Item("Disk", result, f"Only {free_mb} MB are free for {root}.", "Free some disk space.")


def check_protocols(session: SessionProtocol, rig: Rig) -> Iterator[Item]:
    """Run each protocol's preflight check for an imaginary participant. Nothing is written."""
    person = Person("check", Counterbalancer(session.factors, {}).assign("check"))
    with_tone = False
    for protocol in session.protocols:
        settings = protocol.settings
        name = f"Files of {settings.label}"
        try:
            materials = protocol.materials(real=True)
            look = protocol.experiment.look(settings, materials)
            yield from (Item(title, OK, text) for title, text in look.describe_materials().items())
            if warning := untranslated_warning(materials):
                yield Item(f"Wording of {settings.label}", WARNING, *warning)
            name = f"Preflight check of {settings.label}"
            header = draw_header(session.name, protocol, person, rig, materials, 0, REAL)
            screens = preflight_check(protocol, header, rig)
            name = f"Scene of {settings.label}"
            require_fit(look, list(screens), *rig.display.size_deg)
        except INPUT_ERRORS as error:
            yield Item.failure(name, error)
        else:
            yield Item(name, OK, "Every screen fits in {:.1f}° × {:.1f}°.".format(*rig.display.size_deg))
            with_tone |= any(map(has_tone, screens))
    if with_tone:
        yield check_sound()


def check_sound() -> Item:
    try:
        play_tone(wait=True)
    except DeviceError as error:
        return Item.failure("Sound", error)
    return Item("Sound", OK, "A tone was played. Make sure that the participant can hear it.")


def check_timing_test(rig: Rig) -> Iterator[Item]:
    if test := rig.current_timing_test:
        yield Item(
            "Screen delay",
            OK,
            f"{test.delay_ms:g} ms" + (f", measured on {test.date}." if test.date else "."),
        )
    elif rig.timing_test:
        cause = "It was measured with another screen or trigger output, so it is not used."
        yield Item("Screen delay", WARNING, cause, "Repeat the timing test.")
    elif rig.triggers:
        cause = "It has not been measured, so every ERP will seem late by the monitor's delay."
        yield Item("Screen delay", WARNING, cause, "Do the timing test before the study.")


def check_everything(
    session: SessionProtocol, rig: Rig, root: Path, key_wait_s: float, *, resuming: bool
) -> Iterator[Item]:
    """No marker is sent, so this is safe while the EEG is being recorded."""

    def run_checks(window: Window) -> Iterator[Item]:
        yield screen.resolution(window)
        yield screen.refresh(window)
        keys = {key for protocol in session.protocols for key in protocol.rules().needed_keys()}
        yield screen.keys(window, keys, key_wait_s, resuming=resuming)

    yield check_disk(root)
    yield from check_timing_test(rig)
    yield from check_protocols(session, rig)
    with ExitStack() as stack:
        # First, since the PsychoPy window may cover the recording program.
        yield from outputs.open_all(rig, stack)
        yield from screen.in_window(rig.display, run_checks)


def send_test_pulses(session: SessionProtocol, rig: Rig) -> Iterator[Item]:
    with ExitStack() as stack:
        if opened := (yield from outputs.open_all(rig, stack)):
            yield from outputs.send(opened, outputs.codes_to_send(session))
        else:
            yield Item("Test pulses", FAILED, "No output is open.", "Set one up, and send them again.")


def show_ruler(rig: Rig) -> Iterator[Item]:
    return screen.in_window(rig.display, screen.ruler)
