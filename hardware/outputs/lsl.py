"""A Lab Streaming Layer marker stream."""

import hashlib
import socket
import sys
import time
from typing import Any

from hardware.errors import DeviceError
from hardware.outputs.base import Stream
from hardware.rig import Lsl, output_name

# Closing an outlet does not drain it, and LabRecorder pulls only every half second.
DRAIN_S = 1.0
RECONNECT_WAIT_S = 2.0


def source_id(spec: Lsl) -> str:
    """Return the id by which a recorder finds this PC's stream again. Anyone on the network can read it."""
    this_pc = hashlib.sha256(socket.gethostname().encode()).hexdigest()[:12]
    return f"cuelock-{spec.name}-{this_pc}"


class LslStream(Stream):
    """The outlet exists from the start, so that a recorder can find it while the window opens."""

    def __init__(self, spec: Lsl) -> None:
        self.name, self._wait_s, self._pushed_at = output_name(spec), spec.wait_s, -DRAIN_S
        try:
            import pylsl
        except RuntimeError:
            # On Windows pylsl brings liblsl, but not the C++ library that liblsl needs.
            if sys.platform == "win32":
                raise DeviceError(
                    "LSL's library (lsl.dll) does not load.",
                    "Install the Microsoft Visual C++ Redistributable (x64).",
                ) from None
            raise DeviceError("liblsl was not found.", "Install it, and name it in PYLSL_LIB.") from None
        info = pylsl.StreamInfo(
            spec.name, "Markers", 1, pylsl.IRREGULAR_RATE, pylsl.cf_int32, source_id(spec)
        )
        self._outlet: Any = pylsl.StreamOutlet(info)
        self._lsl_clock = pylsl.local_clock

    def open(self) -> None:
        deadline = time.perf_counter() + self._wait_s
        self._wait_s = min(self._wait_s, RECONNECT_WAIT_S)
        # In short waits, so that Ctrl-C gets through.
        while not self._outlet.wait_for_consumers(0.1):
            if time.perf_counter() > deadline:
                raise DeviceError(
                    f"No recorder is connected to the {self.name}.",
                    "In LabRecorder press Update, tick the stream, and press Start.",
                )

    def push(self, code: int, age_s: float) -> None:
        stamp = self._lsl_clock() - age_s
        if not self._outlet.have_consumers():
            raise DeviceError(
                f"The recorder left the {self.name}; the two markers before may be lost too.",
                "Start the recording again.",
            )
        self._outlet.push_sample([code], stamp)
        self._pushed_at = time.perf_counter()

    def close(self) -> None:
        time.sleep(max(0.0, self._pushed_at + DRAIN_S - time.perf_counter()))
        self._outlet = None
