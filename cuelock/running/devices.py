"""Opening the real devices, and closing them whatever happens."""

import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from hardware.display import Window, has_display, refuse_wayland
from hardware.errors import DeviceError
from hardware.live import LiveStation
from hardware.outputs.kinds import make_output
from hardware.response_keyboards import ResponseKeyboards
from hardware.rig import Rig
from hardware.station import Station
from hardware.uptime import require_recent_restart


@contextmanager
def open_station(
    rig: Rig, background: str, *, real: bool, checked: ResponseKeyboards | None = None
) -> Iterator[LiveStation]:
    """For a `real` run, open the trigger outputs and check the screen against the rig file."""
    if not has_display():
        raise DeviceError("There is no display.", "Run this on the PC's desktop, or use `cuelock simulate`.")
    # Before the wait for a recorder.
    require_recent_restart()
    if real:
        refuse_wayland()
    with ExitStack() as stack:
        outputs = [make_output(spec) for spec in rig.triggers if real]
        # First, since the PsychoPy window may cover the recording program.
        for spec, output in zip(rig.triggers, outputs, strict=False):
            if spec.kind == "lsl":
                print(f"Waiting up to {spec.wait_s:g} s for a recorder on the {output.name}.", flush=True)
            stack.callback(output.close)
            output.open()
        window = Window(rig.display, background)
        stack.callback(window.close)
        if real:
            window.require_resolution()
        refresh = window.measure(retry=real)
        if real:
            window.require_refresh(refresh)
        station = LiveStation(window, window.frame_grid(refresh), outputs, checked)
        stack.callback(station.close)
        stack.enter_context(_stopping_on_signals(station))
        yield station


@contextmanager
def _stopping_on_signals(station: Station) -> Iterator[None]:
    """Turn Ctrl-C and other signals into a request to stop, so that none interrupts a pulse or a write."""

    def stop(number: int, _: object) -> None:
        station.stop_reason = "Ctrl-C" if number == signal.SIGINT else f"signal {signal.Signals(number).name}"

    names = [name for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
    before = {name: signal.signal(getattr(signal, name), stop) for name in names}
    try:
        yield
    finally:
        for name, handler in before.items():
            signal.signal(getattr(signal, name), handler)
