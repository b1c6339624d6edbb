"""A USB trigger box that takes each code as one byte on a serial port."""

import serial

from hardware.errors import DeviceError
from hardware.outputs.base import Port
from hardware.rig import Serial, output_name

# pyserial's default can block for ever, and 0 hides failures on Windows.
WRITE_TIMEOUT_S = 0.02


class SerialBox(Port):
    def __init__(self, spec: Serial) -> None:
        super().__init__(output_name(spec), spec.pulse_ms, spec.gap_ms)
        self._write_zero = spec.write_zero
        self._device = serial.Serial(baudrate=spec.baud, write_timeout=WRITE_TIMEOUT_S, exclusive=True)
        self._device.port = spec.address

    def open(self) -> None:
        self.close()
        try:
            self._device.open()
            self._device.write(bytes([0]))
        except (OSError, ValueError) as error:
            raise DeviceError(
                f"The {self.name} does not open: {error}.",
                "Plug the box in, check its address, and close other programs that use it "
                "(on Linux, join the group dialout).",
            ) from None

    def write(self, code: int) -> None:
        try:
            if code or self._write_zero:
                self._device.write(bytes([code]))
        except OSError as error:
            # An open handle would make the box come back under another name.
            self.close()
            raise DeviceError(f"The {self.name} failed: {error}.", "Plug the box in again.") from None

    def close(self) -> None:
        self._device.close()
