"""XDF files: streams with time stamps, which have to be put on the clock of the EEG's samples."""

import logging
import re
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any

import mne
import numpy as np
import pyxdf

from cuelock.analysis.alignment.markers import Floats, Markers, Recording, Source, code_of, level_changes
from cuelock.analysis.alignment.wiring import with_responses

Stream = dict[str, Any]

_TRIGGER = re.compile(r"trig|status|^sti(m|\b|\d)|marker", re.IGNORECASE)
# LSL's convention for EEG is microvolts, so that goes for any other word too.
_VOLTS = {"v": 1.0, "volt": 1.0, "volts": 1.0, "mv": 1e-3, "millivolts": 1e-3}


def read_xdf(path: Path) -> Recording:
    # It warns of every pause, which is dealt with here. Damage is still reported.
    logging.getLogger("pyxdf").setLevel(logging.ERROR)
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


def _channels(stream: Stream) -> list[tuple[str, str]]:
    """Return each channel's name and unit. A stream need not give them."""
    described = ((stream["info"].get("desc") or [None])[0] or {}).get("channels") or [None]
    entries = (described[0] or {}).get("channel", [])
    entries = entries + [{}] * int(stream["info"]["channel_count"][0])
    return [
        ((entry.get("label") or [None])[0] or f"Ch{n}", (entry.get("unit") or [None])[0] or "")
        for n, entry in enumerate(entries[: int(stream["info"]["channel_count"][0])], 1)
    ]


def _trigger_channels(stream: Stream) -> list[int]:
    return [n for n, (name, _) in enumerate(_channels(stream)) if _TRIGGER.search(name)]


def _triggers_only(values: Any, stamps_s: Floats, stream: Stream, _: int) -> tuple[Any, Floats, Stream]:
    """Let go of the signal chunk by chunk, so that it is never in memory as a whole."""
    return values[:, _trigger_channels(stream)], stamps_s, stream


def _with_signal(path: Path, info: Stream, eeg: Stream, coded: list[Stream]) -> Recording:
    rate_hz, names = float(eeg["info"]["nominal_srate"][0]), tuple(name for name, _ in _channels(eeg))
    sources = []
    for levels, index in zip(eeg["time_series"].T, _trigger_channels(eeg), strict=True):
        sources += level_changes(levels.clip(0), rate_hz, names[index])
    sources += _sources(coded, [_sample_times(stream["time_stamps"], eeg, rate_hz) for stream in coded])
    breaks_s = np.array([start for start, _ in eeg["info"]["segments"][1:]]) / rate_hz
    end_s, signal = (len(eeg["time_stamps"]) - 1) / rate_hz, cache(lambda: _raw(path, info, rate_hz))
    return Recording(path, sources, end_s, breaks_s, channels=names, signal=signal)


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
    each = [
        (
            stream["info"]["name"][0],
            Markers.of(times, (code_of(str(row[0])) for row in stream["time_series"])),
        )
        for stream, times in zip(streams, times_s, strict=True)
    ]
    each = [(name, markers) for name, markers in each if len(markers)]
    groups = [[one] for one in each] + [list(two) for two in combinations(each, 2)] + [each] * (len(each) > 2)
    sources = []
    for group in groups:
        if all(_apart(one, other) for (_, one), (_, other) in combinations(group, 2)):
            names, parts = zip(*group, strict=True)
            times, codes = np.concatenate([p.times for p in parts]), np.concatenate([p.codes for p in parts])
            sources += with_responses("stream " + " + ".join(map(str, names)), Markers.of(times, codes))
    return sources


def _apart(one: Markers, other: Markers) -> bool:
    in_turn = one.times[-1] < other.times[0] or other.times[-1] < one.times[0]
    return bool(in_turn or not np.isin(one.codes, other.codes).any())


def _raw(path: Path, info: Stream, rate_hz: float) -> Any:
    eeg = _load(path, [info])[0]
    names, units = zip(*_channels(eeg), strict=True)
    kinds = ["stim" if _TRIGGER.search(name) else "eeg" for name in names]
    scale = [
        1 if k == "stim" else _VOLTS.get(unit.lower(), 1e-6) for k, unit in zip(kinds, units, strict=True)
    ]
    layout = mne.create_info(list(names), rate_hz, kinds, verbose="error")
    return mne.io.RawArray((eeg["time_series"] * np.array(scale)).T, layout, verbose="error")
