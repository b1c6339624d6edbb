"""XDF files: streams with time stamps, which have to be put on the clock of the EEG's samples."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from itertools import combinations
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

import mne
import numpy as np
import pyxdf

from cuelock.alignment.channel_types import ELECTRODES, TRIGGER_NAME, channel_type
from cuelock.alignment.markers import Floats, Markers, MarkerStream, Recording, Source, code_of, level_changes
from cuelock.alignment.signals import Channel, Signal
from cuelock.alignment.wiring_faults import with_joined_bits
from cuelock.data.files import MISSING

Stream = dict[str, Any]

# LSL's convention for EEG is microvolts, so that goes for any other word too.
_VOLTS = {"v": 1.0, "volt": 1.0, "volts": 1.0, "mv": 1e-3, "millivolts": 1e-3}
_VOLTAGE = re.compile(r"[muµμ]?v|(milli|micro)?volts?", re.IGNORECASE)
_UNIT_SYMBOLS = {"microsiemens": "µS", "us": "µS", "siemens": "S", "celsius": "°C", "": MISSING}
_OTHER_UNITS = ("microsiemens", "us", "siemens", "celsius", "g", "m/s^2", "deg/s", "%", "bpm")
_DAMAGED = "Damaged    parts of the file could not be read. Look for lost markers below, and check the signal"


def read_xdf(path: Path) -> Recording:
    with _pyxdf_errors() as errors:
        recording = _read(path)
    return replace(recording, notes=(_DAMAGED,)) if errors else recording


@contextmanager
def _pyxdf_errors() -> Iterator[list[logging.LogRecord]]:
    """Collect what pyxdf would print. Its warnings are about pauses, which are handled here."""
    logger, collector = logging.getLogger("pyxdf"), BufferingHandler(capacity=2**31)
    collector.setLevel(logging.ERROR)
    logger.propagate = False
    logger.addHandler(collector)
    try:
        yield collector.buffer
    finally:
        logger.removeHandler(collector)


def _read(path: Path) -> Recording:
    listed = pyxdf.resolve_streams(path)
    signals = [info for info in listed if _is_signal(info)]
    # Smoothing suits a signal, but would move the markers of a stream that claims a regular rate.
    coded = _load(path, [info for info in listed if not _is_signal(info)], dejitter_timestamps=False)
    signals.sort(key=lambda info: (str(info["type"]).upper() == "EEG", info["channel_count"]), reverse=True)
    for info in signals:
        for eeg in _load(path, [info], on_chunk=_triggers_only):
            return _with_signal(path, info, eeg, coded)
    start_s = min((stream["time_stamps"].min() for stream in coded), default=0.0)
    times_s = [stream["time_stamps"] - start_s for stream in coded]
    return Recording(path, _sources(coded, times_s), max(map(np.max, times_s), default=0.0))


def _is_signal(info: Stream) -> bool:
    regular = info["nominal_srate"] > 0 and info["channel_format"] != "string"
    return regular and "marker" not in str(info["type"]).lower()


def _load(path: Path, infos: list[Stream], **options: Any) -> list[Stream]:
    streams = pyxdf.load_xdf(path, [info["stream_id"] for info in infos], **options)[0] if infos else []
    return [stream for stream in streams if len(stream["time_stamps"])]


def _first(element: Any, *tags: str) -> Any:
    """Follow tags down a stream's XML header. Give "" for what it does not have."""
    for tag in tags:
        element = (element.get(tag) or [None])[0] if isinstance(element, dict) else None
    return element or ""


def _channel_entries(stream: Stream) -> list[tuple[str, str, str]]:
    """Return each channel's name, type and unit. A stream need not give them."""
    count = int(_first(stream["info"], "channel_count"))
    entries = (_first(stream["info"], "desc", "channels") or {}).get("channel", []) + [{}] * count
    return [
        (_first(entry, "label") or f"Ch{n}", _first(entry, "type").strip(), _first(entry, "unit").strip())
        for n, entry in enumerate(entries[:count], 1)
    ]


def _channels(stream: Stream) -> tuple[list[Channel], Floats]:
    """Return the channels, and what to multiply their stored values with for `Signal.read`."""
    entries, channels, factors = _channel_entries(stream), [], []
    # MNE numbers the channels that share a name.
    names = mne.create_info([name for name, _, _ in entries], 1, verbose="error").ch_names
    for name, (label, stated, unit) in zip(names, entries, strict=True):
        volts = bool(_VOLTAGE.fullmatch(unit))
        kind = channel_type(label, stated, other_unit=not stated and unit.lower() in _OTHER_UNITS)
        factor = 1.0 if re.search(TRIGGER_NAME, label, re.IGNORECASE) else _VOLTS.get(unit.lower(), 1e-6)
        factors.append(factor)
        if kind in ELECTRODES or (volts and kind != "TRIG"):
            channels.append(Channel(name, kind))
        else:
            symbol = _UNIT_SYMBOLS.get(unit.lower(), unit.replace(",", " "))
            channels.append(Channel(name, kind, MISSING if kind == "TRIG" else symbol, 1 / factor))
    return channels, np.array(factors)


def _trigger_channels(stream: Stream) -> list[int]:
    if "trigger_channels" not in stream:
        types = [channel_type(name, stated) for name, stated, _ in _channel_entries(stream)]
        stream["trigger_channels"] = [n for n, kind in enumerate(types) if kind == "TRIG"]
    return list(stream["trigger_channels"])


def _triggers_only(values: Any, stamps_s: Floats, stream: Stream, _: int) -> tuple[Any, Floats, Stream]:
    """Drop the signal chunk by chunk, so that it is never in memory as a whole."""
    return values[:, _trigger_channels(stream)], stamps_s, stream


def _with_signal(path: Path, info: Stream, eeg: Stream, coded: list[Stream]) -> Recording:
    rate_hz, names = float(eeg["info"]["nominal_srate"][0]), tuple(one.name for one in _channels(eeg)[0])
    sources = []
    for levels, index in zip(eeg["time_series"].T, _trigger_channels(eeg), strict=True):
        sources += level_changes(levels.clip(0), rate_hz, names[index])
    sources += _sources(coded, [_sample_times(stream["time_stamps"], eeg, rate_hz) for stream in coded])
    breaks_s = np.array([start for start, _ in eeg["info"]["segments"][1:]]) / rate_hz
    length, header = len(eeg["time_stamps"]), {"info": eeg["info"]}
    signal = cache(lambda: _signal(path, header, length, rate_hz))
    return Recording(path, sources, (length - 1) / rate_hz, breaks_s, channels=names, signal=signal)


def _sample_times(stamps_s: Floats, eeg: Stream, rate_hz: float) -> Floats:
    """Count in samples, as analysis will: 50 ppm between the stated and the true rate is 0.18 s an hour.

    A marker sent while the signal was interrupted gets NaN.
    """
    sampled_s = eeg["time_stamps"]
    times_s = np.interp(stamps_s, sampled_s, np.arange(len(sampled_s)) / rate_hz)
    times_s += stamps_s - stamps_s.clip(sampled_s[0], sampled_s[-1])
    for start, _ in eeg["info"]["segments"][1:]:
        times_s[(stamps_s > sampled_s[start - 1]) & (stamps_s < sampled_s[start])] = np.nan
    return np.asarray(times_s)


def _sources(streams: list[Stream], times_s: list[Floats]) -> list[Source]:
    """Each stream is a source, and so are streams together that divide the codes or the time among them."""
    each = []
    for stream, times in zip(streams, times_s, strict=True):
        markers = Markers.of(times, (code_of(str(row[0])) for row in stream["time_series"]))
        if len(markers):
            name, source_id, host = (_first(stream["info"], tag) for tag in ("name", "source_id", "hostname"))
            each.append(
                (MarkerStream(stream["info"]["stream_id"], name, source_id, host, markers.times[0]), markers)
            )
    groups = [group for size in sorted({1, 2, max(1, len(each))}) for group in combinations(each, size)]
    sources = []
    for group in groups:
        if all(_apart(one, other) for (_, one), (_, other) in combinations(group, 2)):
            joined, parts = zip(*group, strict=True)
            times, codes = np.concatenate([p.times for p in parts]), np.concatenate([p.codes for p in parts])
            title = "stream " + " + ".join(_title(stream, [one for one, _ in each]) for stream in joined)
            sources += [
                replace(one, streams=joined) for one in with_joined_bits(title, Markers.of(times, codes))
            ]
    return sources


def _title(stream: MarkerStream, streams: list[MarkerStream]) -> str:
    shared = sum(other.name == stream.name for other in streams) > 1
    return f"{stream.name} (number {stream.number})" if shared else stream.name


def _apart(one: Markers, other: Markers) -> bool:
    in_turn = one.times[-1] < other.times[0] or other.times[-1] < one.times[0]
    return bool(in_turn or not np.isin(one.codes, other.codes).any())


def _signal(path: Path, stream: Stream, length: int, rate_hz: float) -> Signal:
    channels, factors = _channels(stream)
    stored = _stored_values(path, stream["info"]["stream_id"], length)
    maker = _first(stream["info"], "desc", "acquisition", "manufacturer") or None
    return Signal(
        path, rate_hz, length, channels, lambda start, stop: (stored[start:stop] * factors).T, maker
    )


def _stored_values(path: Path, number: int, length: int) -> Any:
    """Fill one array of the file's own number type. By default, pyxdf holds every sample twice."""
    stored, filled = None, 0

    def keep(values: Any, stamps_s: Floats, stream: Stream, _: int) -> tuple[Any, Floats, Stream]:
        nonlocal stored, filled
        if stored is None:
            stored = np.zeros((length, values.shape[1]), values.dtype)
        values = values[: length - filled]
        stored[filled : filled + len(values)] = values
        filled += len(values)
        return values[:0].copy(), stamps_s[:0].copy(), stream

    with _pyxdf_errors():
        pyxdf.load_xdf(path, [number], on_chunk=keep, synchronize_clocks=False, dejitter_timestamps=False)
    return stored
