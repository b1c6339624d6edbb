"""The Linux end of Wine's COM port: `serial_box.py LINK OUT` adds each byte that it gets to the file OUT."""

import os
import sys
import tty
from pathlib import Path

link, out = map(Path, sys.argv[1:])
far_end, near_end = os.openpty()
tty.setraw(near_end)
with out.open("wb", buffering=0) as received:
    link.unlink(missing_ok=True)
    link.symlink_to(os.ttyname(near_end))
    while True:
        received.write(os.read(far_end, 1024))
