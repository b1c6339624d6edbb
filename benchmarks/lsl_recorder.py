"""Record a marker stream until it ends: lsl_recorder.py NAME OUT. Each line is a time and a code."""

import os
import sys
from pathlib import Path

os.environ["LSLAPICFG"] = str(Path(__file__).with_name("lsl_api.cfg"))

import pylsl
from pylsl.util import LostError

(stream,) = pylsl.resolve_byprop("name", sys.argv[1], timeout=120)
inlet = pylsl.StreamInlet(stream, recover=False)
with Path(sys.argv[2]).open("w", buffering=1) as out:
    try:
        while True:
            sample, stamp = inlet.pull_sample()
            out.write(f"{stamp:.6f}\t{sample[0]}\n")
    except LostError:
        pass
