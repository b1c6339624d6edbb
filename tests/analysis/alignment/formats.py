"""Small recordings in each format, and the command as a user gives it."""

import struct

import edfio
import mne
import numpy as np
import pybv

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


def bdf(path, markers, signal):
    """The unused trigger inputs read high, and the top byte has the amplifier's own flags."""
    status, whole = _levels(markers, signal.shape[1]) + 0x1CFF00, (-(2**23), 2**23 - 1)
    channels = [
        edfio.BdfSignal(1e6 * row, RATE_HZ, label=name, physical_dimension="uV")
        for row, name in zip(signal, ("FCz", "Cz"), strict=True)
    ]
    edfio.Bdf([*channels, edfio.BdfSignal(status, RATE_HZ, label="Status", physical_range=whole)]).write(path)
    return path


def neuroscan(path, markers, signal):
    """A 900-byte header, 75 bytes a channel, 32-bit samples, and events that point into them."""
    head, data = bytearray(900 + 2 * 75), (signal.T * 1e9).round().astype("<i4").tobytes()
    struct.pack_into("<H", head, 370, 2)
    struct.pack_into("<H", head, 376, RATE_HZ)
    struct.pack_into("<i", head, 864, signal.shape[1])
    struct.pack_into("<i", head, 886, len(head) + len(data))
    for n, name in enumerate((b"FCz", b"Cz")):
        struct.pack_into("<10s9xff32xf8xf", head, 900 + 75 * n, name, 10.0 * n, 5.0 + n, 204.8, 1e-3)
    events = [(code, 0, 0, at) for at, code in zip(samples(markers), markers.codes, strict=True)]
    events.append((0, 0, 2, events[-1][3] + 9))
    body = b"".join(struct.pack("<HBBl", *event[:3], len(head) + 8 * (event[3] + 1)) for event in events)
    path.write_bytes(head + data + struct.pack("<Bll", 1, len(body), 0) + body)
    return path


def xdf(path, markers, signal, *, others=(), true_hz=RATE_HZ * 1.0002, pause=(0, 0)):
    """The amplifier runs at `true_hz`. `pause` is (at which sample, for how many seconds)."""

    def stamps(at):
        return 5000 + at / true_hz + pause[1] * (at >= pause[0])

    labels = "".join(f"<channel><label>{n}</label><unit>microvolts</unit></channel>" for n in ("FCz", "Cz"))
    rows = [row.tobytes() for row in (1e6 * signal.T).astype("<f4")]
    streams = [("amp", "EEG", 2, RATE_HZ, "float32", labels, stamps(np.arange(len(rows))), rows)]
    for n, each in enumerate((*others, markers)):
        texts = [bytes([1, len(str(code))]) + str(code).encode() for code in each.codes]
        streams.append((f"markers{n}", "Markers", 1, 0, "string", "", stamps(samples(each)), texts))
    chunks = [(1, b"<info><version>1.0</version></info>")]
    for number, (name, kind, count, rate, form, desc, times, values) in enumerate(streams, 1):
        header = (
            f"<info><name>{name}</name><type>{kind}</type><channel_count>{count}</channel_count>"
            f"<nominal_srate>{rate}</nominal_srate><channel_format>{form}</channel_format>"
            f"<desc><channels>{desc}</channels></desc></info>"
        )
        body = b"".join(struct.pack("<Bd", 8, t) + value for t, value in zip(times, values, strict=True))
        own = struct.pack("<I", number)
        chunks += [(2, own + header.encode()), (3, own + struct.pack("<BI", 4, len(times)) + body)]
        chunks += [(4, own + struct.pack("<dd", t, 0)) for t in (5000, 5005)]
    path.write_bytes(b"XDF:" + b"".join(struct.pack("<BIH", 4, len(c) + 2, tag) + c for tag, c in chunks))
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
