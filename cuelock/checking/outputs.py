"""Opening the trigger outputs, and sending test pulses through the scheduler that a run uses."""

import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack

from cuelock.checking.items import FAILED, OK, SENT, WAITING, WARNING, Item
from cuelock.config.protocols import SessionProtocol
from hardware.errors import DeviceError
from hardware.outputs.base import Output
from hardware.outputs.kinds import make_output
from hardware.rig import Rig, output_name
from hardware.triggers import Triggers
from tasks.markers import marker_table

BETWEEN_PULSES_S = 0.5
LINES = 8
OPENED = {
    "parallel": "It opens, and its lines read back 0. Send test pulses to test the cable.",
    "serial": "It opens and accepts a byte. Send test pulses to test the box and the cable.",
    "lsl": "A recorder or a viewer is connected.",
}


def open_all(rig: Rig, stack: ExitStack) -> Generator[Item, None, list[Output]]:
    """Return the outputs that opened. `stack` closes them."""
    if not rig.triggers:
        yield Item("Triggers", WARNING, "No output is set: the EEG gets no markers.", "Add one to the rig.")
    opened = []
    for spec in rig.triggers:
        name = output_name(spec)
        name = name[0].upper() + name[1:]
        try:
            output = make_output(spec)
            stack.callback(output.close)
            if spec.kind == "lsl":
                yield Item(name, WAITING, f"Start the recorder on this stream within {spec.wait_s:g} s.")
            output.open()
        except DeviceError as error:
            yield Item.failure(name, error)
        else:
            opened.append(output)
            yield Item(name, OK, OPENED[spec.kind])
    return opened


def codes_to_send(session: SessionProtocol) -> list[tuple[int, str]]:
    """Return each line on its own, and then each of the protocols' codes, with their names."""
    tables = [marker_table(protocol.rules()) for protocol in session.protocols]
    own = {(marker.code, name) for table in tables for name, marker in table.items()}
    return [(1 << bit, f"bit {bit} alone") for bit in range(LINES)] + sorted(own)


def send(outputs: Sequence[Output], codes: Sequence[tuple[int, str]]) -> Iterator[Item]:
    triggers = Triggers(outputs, time.perf_counter)

    def advance() -> None:
        time.sleep(max(0.0, triggers.next_tick - time.perf_counter()))
        triggers.tick()

    for index, (code, name) in enumerate(codes):
        time.sleep(BETWEEN_PULSES_S)
        try:
            triggers.send(code, time.perf_counter(), screen=True)
            triggers.finish(advance)
        finally:
            # Also after Ctrl-C, so that no line stays high.
            triggers.finish(advance)
        if triggers.faults:
            yield Item(f"Code {code}", FAILED, " ".join(triggers.faults.values()), "Then send them again.")
            return
        yield Item(f"Code {code}", SENT, name, code=code, single_bit=index < LINES)
    advice = "The recorder must show the same numbers in the same order. If not, see the wiring pages."
    yield Item("Test pulses", OK, f"{len(codes)} were sent.", advice)
