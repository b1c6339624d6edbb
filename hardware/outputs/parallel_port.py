"""The parallel port: ppdev on Linux, InpOut on Windows."""

import ctypes
import sys
from typing import Any

from hardware.errors import DeviceError
from hardware.outputs.base import Port
from hardware.rig import Parallel, output_name


class PpdevPort(Port):
    def __init__(self, spec: Parallel) -> None:
        super().__init__(output_name(spec), spec.pulse_ms, spec.gap_ms)
        self._path = spec.address
        self._device: Any = None

    def open(self) -> None:
        import parallel

        self.close()
        try:
            self._device = parallel.Parallel(self._path)
            self._device.setData(0)
            lines = self._device.getData()
        except OSError as error:
            raise DeviceError(
                f"The {self.name} does not open: {error.strerror}.",
                "Check the address, load the module ppdev, unload lp, and join the device's group (lp).",
            ) from None
        _require_read_back(self.name, lines, 0)

    def write(self, code: int) -> None:
        try:
            self._device.PPWDATA(code)
        except OSError as error:
            raise DeviceError(f"The {self.name} failed: {error.strerror}.", "Check its card.") from None

    def close(self) -> None:
        # pyparallel gives up its exclusive claim only when the object is deleted.
        self._device = None


class InpOutPort(Port):
    """`Out32` never reports a failure, so every write is read back."""

    def __init__(self, spec: Parallel) -> None:
        super().__init__(output_name(spec), spec.pulse_ms, spec.gap_ms)
        self._address_text = spec.address

    def open(self) -> None:
        try:
            self._address = int(self._address_text, 16)
        except ValueError:
            self._address = 0
        if not 0x100 <= self._address <= 0xFFFF:
            raise DeviceError(
                f"{self._address_text!r} is no parallel port's address on Windows.",
                "Copy the start of its first I/O range from Device Manager (Resources), like 0x378.",
            )
        self._driver = self._load_driver()
        if not self._driver.IsInpOutDriverOpen():
            raise DeviceError(
                "The InpOut driver is not running.",
                "Run its InstallDriver.exe once as an administrator. If you did, Windows Security or an "
                "antivirus program may block it: ask your IT staff to allow inpoutx64.sys.",
            )
        # Bit 5 of the control register turns the data lines into inputs. An empty address reads 255.
        control = self._driver.Inp32(self._address + 2) & 0xFF
        self._driver.Out32(self._address, 0)
        if control != 0xFF:
            self._driver.Out32(self._address + 2, control & ~0x20)
        self.write(0)

    def _load_driver(self) -> Any:
        try:
            # winmode=0 searches the working folder and PATH too, where labs keep this file.
            return ctypes.CDLL("inpoutx64.dll", winmode=0)
        except OSError:
            raise DeviceError(
                "inpoutx64.dll was not found.",
                "Install InpOut, and put that file in the folder that you start cuelock in.",
            ) from None

    def write(self, code: int) -> None:
        self._driver.Out32(self._address, code)
        _require_read_back(self.name, self._driver.Inp32(self._address) & 0xFF, code)

    def close(self) -> None:
        """InpOut holds no claim on the port."""


def _require_read_back(name: str, lines: int, code: int) -> None:
    if lines != code:
        raise DeviceError(
            f"The {name} reads {lines} after {code} was written.",
            "Check its address, and set its mode to SPP in the BIOS or the card's settings.",
        )


def parallel_port(spec: Parallel) -> Port:
    if sys.platform == "darwin":
        raise DeviceError("macOS has no parallel port.", "Use a serial trigger box or LSL.")
    return InpOutPort(spec) if sys.platform == "win32" else PpdevPort(spec)
