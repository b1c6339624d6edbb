"""Recordings of many channels at 1000 Hz, written a second at a time, for measuring memory."""

import struct

import mne
import numpy as np
import pybv
import scipy.io

from tests.alignment.formats import neuroscan_events, neuroscan_header, xdf_chunk

RATE_HZ = 1000


class Long:
    """Each method writes the same noise and markers in one format."""

    def __init__(self, markers, channels, seconds):
        self.seconds, self.names = seconds, [f"E{n}" for n in range(channels)]
        self.at, self.codes = np.round(markers.times * RATE_HZ).astype(int), markers.codes
        # Every channel is the same noise, one sample later, which takes the memory of one.
        noise = np.random.default_rng(0).normal(0, 1e-5, seconds * RATE_HZ + channels - 1)
        self.volts = np.lib.stride_tricks.sliding_window_view(noise, seconds * RATE_HZ)

    def _seconds(self, per_volt, dtype):
        for start in range(0, self.volts.shape[1], RATE_HZ):
            yield (self.volts[:, start : start + RATE_HZ].T * per_volt).astype(dtype, order="C")

    def vhdr(self, path):
        where = {"fname_base": path.stem, "folder_out": path.parent}
        pybv.write_brainvision(data=self.volts[:, :1], sfreq=RATE_HZ, ch_names=self.names, **where)
        with path.with_suffix(".eeg").open("wb") as file:
            file.writelines(self._seconds(1e7, "<f4"))
        with path.with_suffix(".vmrk").open("a") as file:
            for n, (at, code) in enumerate(zip(self.at, self.codes, strict=True), 1):
                file.write(f"Mk{n}=Stimulus,S{code:3},{at + 1},1,0\n")

    def bdf(self, path):
        count, status = len(self.names) + 1, np.zeros((self.seconds, RATE_HZ), "<i4")
        status.flat[self.at] = self.codes
        whole = [-(2**23), 2**23 - 1]
        fields = [
            ("", 160),
            ("01.01.2412.00.00", 16),
            (256 * (count + 1), 8),
            ("24BIT", 44),
            (self.seconds, 8),
        ]
        fields += [(1, 8), (count, 4), *((name, 16) for name in (*self.names, "Status"))]
        for value, width in (
            ("", 80),
            ("uV", 8),
            *((n, 8) for n in whole * 2),
            ("", 80),
            (RATE_HZ, 8),
            ("", 32),
        ):
            fields += [(value, width)] * count
        with path.open("wb") as file:
            file.write(b"\xffBIOSEMI" + "".join(str(value).ljust(width) for value, width in fields).encode())
            for second, levels in zip(self._seconds(1e6, "<i4"), status, strict=True):
                file.write(np.r_[second.T.ravel(), levels].view(np.uint8).reshape(-1, 4)[:, :3].tobytes())

    def set(self, path):
        """With the signal in an .fdt file, or inside if the name has `one` in it."""
        fields = {"nbchan": len(self.names), "pnts": self.volts.shape[1], "srate": RATE_HZ, "trials": 1}
        fields["chanlocs"] = np.rec.fromarrays([self.names], names="labels")
        fields["event"] = np.rec.fromarrays([self.codes.astype(str), self.at + 1.0], names="type,latency")
        if "one" in path.name:
            fields["data"] = np.multiply(self.volts, 1e6, dtype=np.float32, order="F")
        else:
            with path.with_suffix(".fdt").open("wb") as file:
                file.writelines(self._seconds(1e6, "<f4"))
            fields = {"EEG": fields | {"data": path.with_suffix(".fdt").name}}
        scipy.io.savemat(path, fields, appendmat=False)

    def fif(self, path):
        raw = mne.io.RawArray(self.volts, mne.create_info(self.names, RATE_HZ, "eeg"), verbose="error")
        raw.set_annotations(mne.Annotations(self.at / RATE_HZ, 0, self.codes.astype(str)))
        raw.save(path, verbose="error")

    def cnt(self, path):
        head = neuroscan_header(self.names, RATE_HZ, self.volts.shape[1], 4 * self.volts.size, 1e-9)
        events = [(code, 0, 0, at) for at, code in zip(self.at, self.codes, strict=True)]
        with path.open("wb") as file:
            file.write(head)
            file.writelines(self._seconds(1e9, "<i4"))
            file.write(neuroscan_events(events, len(head), 4 * len(self.names)))

    def cdt(self, path):
        with path.open("wb") as file:
            file.writelines(self._seconds(1e6, "<f4"))
        count = len(self.names)
        settings = {"FileVersion": 800, "DataByteOrder": "INTEL", "AmplifierInfo": "", "NumTrials": 1}
        settings |= {"NumSamples": self.volts.shape[1], "NumChannels": count}
        settings |= {"SampleFreqHz": RATE_HZ, "SampleTimeUsec": 1e6 / RATE_HZ}
        settings |= {f"Start{part}": 1 for part in ("Year", "Month", "Day", "Hour", "Min", "Sec", "Millisec")}
        header = "".join(f"{name} = {value}\n" for name, value in settings.items())
        header += (
            f"DEVICE_PARAMETERS START\nDataUnit = uV\nNumChanThisGroup = {count}\nDEVICE_PARAMETERS END\n"
        )
        header += _curry_list("IMPEDANCE_VALUES", ["-1 " * count]) + _curry_list("LABELS", self.names)
        path.with_suffix(".cdt.dpo").write_text(header + _curry_list("SENSORS", ["0 0 90"] * count))
        events = [
            f"{at} 0 {code} -1 {at} {at} 0 0 0 0 0" for at, code in zip(self.at, self.codes, strict=True)
        ]
        remarks = _curry_list("REMARK_LIST", [" "] * len(events))
        path.with_suffix(".cdt.ceo").write_text(_curry_list("NUMBER_LIST", events) + remarks)

    def xdf(self, path):
        with path.open("wb") as file:
            file.write(b"XDF:" + xdf_chunk(1, b"<info><version>1.0</version></info>"))
            for number, kind, count, rate_hz in ((1, "EEG", len(self.names), RATE_HZ), (2, "Markers", 1, 0)):
                tags = {"name": kind, "type": kind, "channel_count": count, "nominal_srate": rate_hz}
                text = "".join(f"<{tag}>{value}</{tag}>" for tag, value in tags.items())
                header = f"<info>{text}<channel_format>float32</channel_format></info>"
                file.write(xdf_chunk(2, struct.pack("<I", number) + header.encode()))
            for start_s, second in enumerate(self._seconds(1e6, "<f4")):
                file.write(_xdf_samples(1, start_s + np.arange(RATE_HZ) / RATE_HZ, second))
            file.write(_xdf_samples(2, self.at / RATE_HZ, self.codes[:, None]))


def _curry_list(name, rows):
    return "\n".join(
        ["", f"{name} START", f"{name} END", f"{name} START_LIST", *rows, f"{name} END_LIST", ""]
    )


def _xdf_samples(stream, stamps_s, values):
    rows = np.empty(len(values), [("bytes", "u1"), ("stamp", "<f8"), ("values", "<f4", values.shape[1:])])
    rows["bytes"], rows["stamp"], rows["values"] = 8, stamps_s, values
    return xdf_chunk(3, struct.pack("<IBI", stream, 4, len(rows)) + rows.tobytes())
