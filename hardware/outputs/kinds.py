"""From a rig file's trigger section to its device."""

from hardware.outputs.base import Output
from hardware.outputs.lsl import LslStream
from hardware.outputs.parallel_port import parallel_port
from hardware.outputs.serial_box import SerialBox
from hardware.rig import Lsl, Parallel, Serial


def make_output(spec: Parallel | Serial | Lsl) -> Output:
    """Return the output, which still has to be opened."""
    if spec.kind == "lsl":
        return LslStream(spec)
    return SerialBox(spec) if spec.kind == "serial" else parallel_port(spec)
