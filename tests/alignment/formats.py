"""Small recordings in each format, and the command as a user gives it."""

import struct
from datetime import UTC, datetime, timedelta

import edfio
import mffpy
import mne
import numpy as np
import pybv
from antio.libeep import pyeep
from mffpy.bin_writer import BinWriter

from cuelock.cli.main import main

RATE_HZ = 250


def command(*arguments):
    """Run `cuelock ARGUMENTS` in this process, and return its exit status."""
    try:
        main([str(word) for word in arguments])
    except SystemExit as stop:
        return stop.code or 0


def table(path, markers, value="{}"):
    rows = [f"{t:.6f}\t{value.format(code)}\n" for t, code in zip(markers.times, markers.codes, strict=True)]
    path.write_text("onset\tvalue\n" + "".join(rows))
    return path


def samples(markers):
    return np.round(markers.times * RATE_HZ).astype(int)


def noise(markers, seed=0):
    """Two channels in volts, a whole number of seconds long."""
    return np.random.default_rng(seed).normal(0, 1e-5, (2, RATE_HZ * (int(markers.times[-1]) + 3)))


def _levels(markers, length):
    levels = np.zeros(length)
    for width in range(3):
        levels[samples(markers) + width] = markers.codes
    return levels


def _raw(markers, signal):
    raw = mne.io.RawArray(signal, mne.create_info(["FCz", "Cz"], RATE_HZ, "eeg"), verbose="error")
    return raw.set_annotations(mne.Annotations(samples(markers) / RATE_HZ, 0, markers.codes.astype(str)))


def brainvision(path, markers, signal, names=("FCz", "Cz")):
    events = np.c_[samples(markers), markers.codes]
    where = {"fname_base": path.stem, "folder_out": path.parent, "overwrite": True}
    pybv.write_brainvision(data=signal, sfreq=RATE_HZ, ch_names=list(names), events=events, **where)
    return path


def exported(path, markers, signal):
    _raw(markers, signal).export(path, verbose="error")
    return path


def fif(path, markers, signal):
    """With a trigger channel and measured positions, and cropped: its first sample is not sample 0."""
    info = mne.create_info(["FCz", "Cz", "STI 014"], RATE_HZ, ["eeg", "eeg", "stim"])
    data = np.vstack([signal, _levels(markers, signal.shape[1])])
    places = {"FCz": (0, 0.03, 0.09), "Cz": (0, 0, 0.1)}
    landmarks = {"nasion": (0, 0.1, 0), "lpa": (-0.08, 0, 0), "rpa": (0.08, 0, 0)}
    info.set_montage(mne.channels.make_dig_montage(places, coord_frame="head", **landmarks))
    mne.io.RawArray(data, info, first_samp=1234, verbose="error").save(path, verbose="error")
    return path


def bdf(path, markers, signal, *, restarts=()):
    """The unused trigger inputs read high, and the top byte has the amplifier's own flags."""
    status, whole = _levels(markers, signal.shape[1]) + 0x1CFF00, (-(2**23), 2**23 - 1)
    for start in (0, *restarts):
        status[start : start + RATE_HZ] += 1 << 16
    channels = [
        edfio.BdfSignal(1e6 * row, RATE_HZ, label=name, physical_dimension="uV")
        for row, name in zip(signal, ("FCz", "Cz"), strict=True)
    ]
    edfio.Bdf([*channels, edfio.BdfSignal(status, RATE_HZ, label="Status", physical_range=whole)]).write(path)
    return path


def neuroscan_header(names, rate_hz, count, data_bytes, volts, block_bytes=0):
    """900 bytes, and 75 for each channel. `volts` is the size of a step."""
    head = bytearray(900 + 75 * len(names))
    struct.pack_into("<H4xH", head, 370, len(names), rate_hz)
    struct.pack_into("<i18xI4xi", head, 864, count, len(head) + data_bytes, block_bytes)
    for n, name in enumerate(names):
        place = (10.0 * n, 5.0 + n)
        struct.pack_into("<10s9xff32xf8xf", head, 900 + 75 * n, name.encode(), *place, 204.8, 1e6 * volts)
    return head


def neuroscan_events(events, start, sample_bytes):
    """Each event is (code, function key, flags, sample), and points into the file."""
    body = b"".join(struct.pack("<HBBl", *one[:3], start + sample_bytes * (one[3] + 1)) for one in events)
    return struct.pack("<Bll", 1, len(body), 0) + body


def neuroscan(path, markers, signal, *, width=4, count=None, block=1, stated_block=0, restarts=()):
    """`block` samples of a channel are stored together. The header says `count` and `stated_block`."""
    volts, count = {2: 1e-8, 4: 1e-9}[width], signal.shape[1] if count is None else count
    data = (signal / volts).round().astype(f"<i{width}").reshape(2, -1, block).transpose(1, 0, 2).tobytes()
    head = neuroscan_header(("FCz", "Cz"), RATE_HZ, count, len(data), volts, width * stated_block)
    events = [(code, 0, 0, at) for at, code in zip(samples(markers), markers.codes, strict=True)]
    events += [(0, 0, 2, events[-1][3] + 9), *((0, 0, 0xE0, at) for at in restarts)]
    path.write_bytes(head + data + neuroscan_events(events, len(head), 2 * width))
    return path


def ant(path, markers, signal):
    """Written by ANT's own library, with the triggers in the text file that it reads beside the signal."""
    channels = pyeep.create_channel_info()
    for name in ("FCz", "Cz"):
        pyeep.add_channel(channels, name, "CPz", "uV")
    file = pyeep.write_cnt(str(path), RATE_HZ, channels, 0)
    pyeep.add_samples(file, (1e6 * signal.T).ravel().tolist(), 2)
    pyeep.close(file)
    lines = [f"{at / RATE_HZ} 0 {code}\n" for at, code in zip(samples(markers), markers.codes, strict=True)]
    path.with_suffix(".trg").write_text(f"{1 / RATE_HZ} 4\n" + "".join(lines))
    return path


def egi(path, markers, signal):
    """A folder. The net has 32 electrodes and a reference, of which the first two get the signal."""
    writer, start = mffpy.Writer(str(path)), datetime(2024, 1, 1, tzinfo=UTC)
    writer.addxml("fileInfo", recordTime=start)
    writer.add_coordinates_and_sensor_layout("HydroCel GSN 32 1.0")
    data = BinWriter(RATE_HZ)
    data.add_block(np.pad(1e6 * signal, ((0, 31), (0, 0))).astype(np.float32))
    writer.addbin(data)
    events = [
        {
            "beginTime": start + timedelta(seconds=at / RATE_HZ),
            "duration": 1000,
            "code": "DIN"[: 4 - len(str(code))] + str(code),
        }
        for at, code in zip(samples(markers), markers.codes, strict=True)
    ]
    writer.addxml("eventTrack", "Events_DIN.xml", name="DIN", trackType="STIM", events=events)
    writer.write()
    return path


def xdf_chunk(tag, content):
    return struct.pack("<BIH", 4, len(content) + 2, tag) + content


def xdf(
    path, markers, signal, *, others=(), true_hz=RATE_HZ * 1.0002, pause=(0, 0), channels=None, origins=None
):
    """The amplifier runs at `true_hz`. `pause` is (at which sample, for how many seconds).

    `channels` has each one's (name, type, unit), and `origins` each marker stream's (name, source ID).
    """

    def stamps(at):
        return 5000 + at / true_hz + pause[1] * (at >= pause[0])

    labels = "".join(
        f"<channel><label>{name}</label><type>{kind}</type><unit>{unit}</unit></channel>"
        for name, kind, unit in channels or [(name, "", "microvolts") for name in ("FCz", "Cz")]
    )
    rows = [row.tobytes() for row in (1e6 * signal.T).astype("<f4")]
    streams = [
        (("amp", ""), "EEG", len(signal), RATE_HZ, "float32", labels, stamps(np.arange(len(rows))), rows)
    ]
    for n, each in enumerate((*others, markers)):
        texts = [bytes([1, len(str(code))]) + str(code).encode() for code in each.codes]
        origin = origins[n] if origins else (f"markers{n}", "")
        streams.append((origin, "Markers", 1, 0, "string", "", stamps(samples(each)), texts))
    chunks = [(1, b"<info><version>1.0</version></info>")]
    for number, ((name, source_id), kind, count, rate, form, desc, times, values) in enumerate(streams, 1):
        header = (
            f"<info><name>{name}</name><type>{kind}</type><channel_count>{count}</channel_count>"
            f"<nominal_srate>{rate}</nominal_srate><channel_format>{form}</channel_format>"
            f"<source_id>{source_id}</source_id><hostname>pc{number}</hostname>"
            f"<desc><channels>{desc}</channels></desc></info>"
        )
        body = b"".join(struct.pack("<Bd", 8, t) + value for t, value in zip(times, values, strict=True))
        own = struct.pack("<I", number)
        chunks += [(2, own + header.encode()), (3, own + struct.pack("<BI", 4, len(times)) + body)]
        chunks += [(4, own + struct.pack("<dd", t, 0)) for t in (5000, 5005)]
    path.write_bytes(b"XDF:" + b"".join(xdf_chunk(*chunk) for chunk in chunks))
    return path


WRITERS = {
    "p01.vhdr": brainvision,
    "p01.edf": exported,
    "p01.set": exported,
    "p01.bdf": bdf,
    "p01.cnt": neuroscan,
    "p01.fif": fif,
    "p01.xdf": xdf,
}
