"""ANT Neuro's .cnt files, read with ANT's own library.

MNE's reader also asks that library for the birth date, which ends the process if the file has no such record.
"""

from pathlib import Path

import numpy as np
from antio import read_cnt
from antio.parser import read_data, read_info, read_triggers

from cuelock.alignment.channel_types import channel_type
from cuelock.alignment.markers import Floats, Markers, Recording, code_of
from cuelock.alignment.signals import Channel, Signal
from cuelock.alignment.wiring_faults import with_joined_bits
from cuelock.data.files import MISSING

_VOLTS = {"v": 1.0, "mv": 1e-3, "uv": 1e-6, "µv": 1e-6}


def read_ant(path: Path) -> Recording:
    file = read_cnt(path)
    rate_hz, length = float(file.get_sample_frequency()), file.get_sample_count()
    names, units, *_ = read_info(file)
    channels = [_channel(name, unit) for name, unit in zip(names, units, strict=True)]
    factors = np.array([[_VOLTS.get(unit.lower(), 1.0)] for unit in units])

    def read(start: int, stop: int) -> Floats:
        return np.asarray(read_data(file, start, stop) * factors)

    signal = Signal(path, rate_hz, length, channels, read, "ANT Neuro")
    samples, _, texts, _, disconnections = read_triggers(file)
    # The code may be followed by a slash and its condition's name.
    markers = Markers.of(np.array(samples) / rate_hz, (code_of(text.partition("/")[0]) for text in texts))
    sources, breaks_s = with_joined_bits("its markers", markers), np.sort(disconnections["stop"]) / rate_hz
    end_s = (length - 1) / rate_hz
    return Recording(path, sources, end_s, breaks_s, channels=signal.names, signal=lambda: signal)


def _channel(name: str, unit: str) -> Channel:
    if unit.lower() in _VOLTS:
        return Channel(name, channel_type(name, ""))
    return Channel(name, channel_type(name, "", other_unit=bool(unit)), unit or MISSING, 1)
