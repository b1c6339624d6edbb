"""Timing figures from the bench's log. A journal only says what was meant to happen, and is checked too."""

import bisect
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from benchmarks import labbench
from benchmarks.peers import common
from cuelock.data.journal import read_journal

PULSE_MS = 10
# An onset that was taken from the refresh grid can lie a little before the true refresh.
LEAD_S = 0.002


class Usage(NamedTuple):
    time: float
    cpu_s: float
    memory_mb: float


@dataclass
class Measures:
    """Lists are in milliseconds."""

    first_frame_s: float
    first_marker_s: float
    cpu_percent: float = math.nan
    waiting_cpu_percent: float = math.nan
    memory_mb: list[float] = field(default_factory=list)
    onset_errors: list[float] = field(default_factory=list)
    after_refresh: list[float] = field(default_factory=list)
    after_key: list[float] = field(default_factory=list)
    after_key_held: list[float] = field(default_factory=list)
    widths: list[float] = field(default_factory=list)
    gaps: list[float] = field(default_factory=list)
    feedback_errors: list[float] = field(default_factory=list)
    rt_errors: list[float] = field(default_factory=list)
    markers: int = 0
    markers_lost: int = 0
    screens: int = 0
    mistimed_screens: int = 0
    screens_short: int = 0
    late_frames: int = 0
    late_frames_journalled: int = 0
    taps: int = 0
    taps_journalled: int = 0


class Log:
    def __init__(self, out: Path) -> None:
        frames, self.pulses, self.keys = labbench.read_log(out / "log.tsv")
        self.frames = [frame.time for frame in frames]
        self.changes = labbench.screen_changes(frames)
        self.summary = json.loads((out / "summary.json").read_text())

    def measures(self, usage: Sequence[Usage]) -> Measures:
        first_frame_s, start, end = self.summary["first_frame_s"], self.pulses[0].start, self.frames[-1]
        spans = list(pairwise(sample for sample in usage if start < sample.time < end))
        # A screen is drawn just after the flip before it, and asked for just before its own.
        waiting = [(a, b) for a, b in spans if not _any_within(self.frames, a.time - 0.05, b.time + 0.02)]
        return Measures(
            first_frame_s,
            round(first_frame_s + start - self.frames[0], 2),
            _cpu_percent(spans),
            _cpu_percent(waiting),
            [a.memory_mb for a, _ in spans],
            widths=[1e3 * (pulse.end - pulse.start) for pulse in self.pulses],
            gaps=[1e3 * (later.start - earlier.end) for earlier, later in pairwise(self.pulses)],
        )


def _cpu_percent(spans: list[tuple[Usage, Usage]]) -> float:
    return (
        100 * sum(b.cpu_s - a.cpu_s for a, b in spans) / (sum(b.time - a.time for a, b in spans) or math.nan)
    )


def latest(times: list[float], moment: float, lead: float = 0.0) -> float:
    return moment - labbench.lag(times, moment, lead)


def measure_peer(out: Path, hz: float = 60, usage: Sequence[Usage] = ()) -> Measures:
    log = Log(out)
    result, onsets = log.measures(usage), []
    for pulse in log.pulses:
        if pulse.code == common.RESPONSE_CODE:
            result.after_key.append(1e3 * labbench.lag(log.keys, pulse.start))
        else:
            onset = latest(log.changes, pulse.start, labbench.LOCKED_TO_SCREEN_S)
            result.after_refresh.append(1e3 * (pulse.start - onset))
            onsets.append((onset, pulse.code))
    result.markers = len(log.pulses)
    result.markers_lost = result.markers - log.summary["markers_recorded"]
    due = {
        (common.CUE_CODE, common.TARGET_CODE): common.CUE + common.WAIT,
        (common.TARGET_CODE, common.FEEDBACK_CODE): common.TARGET + common.DELAY,
        (common.FEEDBACK_CODE, common.CUE_CODE): common.FEEDBACK + common.ITI,
    }
    errors = [round((b - a - due[x, y]) * hz) for (a, x), (b, y) in pairwise(onsets) if (x, y) in due]
    result.screens, result.mistimed_screens = len(errors), sum(map(bool, errors))
    return result


def measure_cuelock(out: Path, journal: Path, hz: float = 60, usage: Sequence[Usage] = ()) -> Measures:
    """On Linux the journal and the bench read the same clock."""
    log, events = Log(out), read_journal(journal).events
    result = log.measures(usage)
    screens = [event for event in events if event["event"] == "screen"]
    presses = [event for event in events if event["event"] == "press"]
    _markers(result, log, events, {press["t"] for press in presses})
    _screens(result, log, screens, [press["t"] for press in presses if "choice" in press], hz)
    for press in presses:
        if "rt" in press:
            true_rt = latest(log.keys, press["t"]) - latest(log.frames, press["t"] - press["rt"], LEAD_S)
            result.rt_errors.append(1e3 * abs(press["rt"] - true_rt))
    taps = [key for key in log.keys if screens[0]["t"] < key < screens[-1]["t"]]
    heard = {round(latest(log.keys, press["t"]), 6) for press in presses}
    result.taps, result.taps_journalled = len(taps), sum(tap in heard for tap in taps)
    return result


def _markers(result: Measures, log: Log, events: list[dict], press_times: set[float]) -> None:
    sent = [event for event in events if event["event"] == "marker"]
    if [event["code"] for event in sent] != [pulse.code for pulse in log.pulses]:
        raise ValueError("the port's pulses are not the journal's markers")
    result.markers = sum("code" in event for event in events if event["event"] != "marker")
    result.markers_lost = result.markers - log.summary["markers_recorded"]
    for event, pulse in zip(sent, log.pulses, strict=True):
        if event["t"] not in press_times:
            result.after_refresh.append(1e3 * labbench.lag(log.changes, pulse.start, 0.003))
            continue
        key = latest(log.keys, event["t"])
        (result.after_key_held if "held" in event else result.after_key).append(1e3 * (pulse.start - key))


def _screens(result: Measures, log: Log, screens: list[dict], answers: list[float], hz: float) -> None:
    for screen, following in pairwise(screens):
        onset, end = (latest(log.frames, event["t"], LEAD_S) for event in (screen, following))
        result.onset_errors.append(1e3 * abs(screen["t"] - onset))
        result.late_frames_journalled += following.get("late_frames", 0)
        if "since" in screen:
            error_s = end - latest(log.keys, screen["since"]) - screen["seconds"]
            result.feedback_errors.append(1e3 * abs(error_s))
            # The program learns of a press a fraction of a millisecond after the bench makes it.
            frames_off = 0 if abs(error_s) < 0.5 / hz + 0.001 else round(error_s * hz)
        elif "closes" in screen and (following["screen"] != "blank" or _any_within(answers, onset, end)):
            continue  # It ends on a press or a timeout, and has no frame of its own to keep.
        else:
            frames_off = round((end - onset) * hz) - max(1, round(screen["seconds"] * hz))
        result.screens += 1
        result.mistimed_screens += frames_off != 0
        result.screens_short += frames_off < 0
        result.late_frames += max(0, frames_off)


def _any_within(times: list[float], start: float, end: float) -> bool:
    return bisect.bisect(times, start) != bisect.bisect(times, end)
