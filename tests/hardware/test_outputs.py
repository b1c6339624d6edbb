import os
import sys

import pytest

from hardware.errors import DeviceError
from hardware.outputs.parallel_port import InpOutPort
from hardware.outputs.serial_box import SerialBox
from hardware.rig import Parallel, Serial


class InpOut:
    """As the DLL: a write reports nothing, and an address with no port behind it reads 255."""

    def __init__(self, running=True):
        self.running, self.registers, self.touched = running, {0x378: 99, 0x37A: 0x2C}, set()

    def IsInpOutDriverOpen(self):
        return self.running

    def Out32(self, address, value):
        self.touched.add(address)
        if address in self.registers:
            self.registers[address] = value & 255

    def Inp32(self, address):
        reading_pins = address == 0x378 and self.registers[0x37A] & 0x20
        return 255 if reading_pins else self.registers.get(address, 255)


def inpout_port(address, driver):
    port = InpOutPort(Parallel(kind="parallel", address=address))
    port._load_driver = lambda: driver
    return port


@pytest.mark.parametrize("address", ["0x378", "0378", 0x378])
def test_inpout_makes_the_lines_outputs_and_starts_at_zero(address):
    port = inpout_port(address, driver := InpOut())
    port.open()
    assert driver.registers == {0x378: 0, 0x37A: 0x0C}
    port.write(200)
    assert driver.registers[0x378] == 200


@pytest.mark.parametrize(
    ("address", "running", "words"),
    [("0x378", False, "administrator"), ("0x278", True, "reads 255"), ("LPT1", True, "Device Manager")],
)
def test_inpout_is_not_trusted_to_report_failure(address, running, words):
    with pytest.raises(DeviceError, match=words):
        inpout_port(address, driver := InpOut(running)).open()
    assert driver.touched <= {0x278, 0x27A}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("write_zero", "sent"), [(True, b"\0\x05\0\xc8\0"), (False, b"\0\x05\xc8")])
def test_a_serial_box_gets_one_byte_a_code_and_its_loss_is_noticed(write_zero, sent):
    far_end, near_end = os.openpty()
    box = SerialBox(Serial(kind="serial", address=os.ttyname(near_end), write_zero=write_zero))
    box.open()
    for code in (5, 0, 200, 0):
        box.write(code)
    received = b""
    while len(received) < len(sent):
        received += os.read(far_end, 99)
    assert received == sent
    os.close(far_end)
    with pytest.raises(DeviceError, match="Plug the box in"):
        box.write(1)
    os.close(near_end)
