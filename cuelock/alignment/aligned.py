"""A log aligned to a recording: the table that comes of it, and the photodiode's delays."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from cuelock.alignment.logs import Log
from cuelock.alignment.markers import Flags, Floats, Ints, Recording
from cuelock.alignment.matching import Match, match
from cuelock.alignment.photodiode import light_delays
from cuelock.data.tables import Row
from cuelock.errors import BadInput
from hardware.rig import TimingTest

# Onsets that go backwards more often than this, or by less, are rows out of order and not restarts.
_MOST_RESTARTS, _RESTART_S = 10, 1.0


@dataclass(frozen=True, eq=False)
class Light:
    """`delays_s` is NaN for an event without a flash, and `screens` marks those that should have one."""

    channel: str
    signal: Floats
    delays_s: Floats
    screens: Flags

    @property
    def seen_s(self) -> Floats:
        return self.delays_s[~np.isnan(self.delays_s)]


@dataclass(frozen=True, eq=False)
class Aligned:
    """`pulses_s` is when the log says that each marker left. `at_light` times screens at their flash.

    `waited` is True for markers that came through a port, and so were late by the log's `marker_delay`.
    `timing_tests` has the screen delay of each of the log's segments for which one is known.
    """

    log: Log
    recording: Recording
    pulses_s: Floats
    match: Match
    waited: bool
    light: Light | None = None
    at_light: bool = False
    timing_tests: Mapping[int, TimingTest] = field(default_factory=dict)

    @property
    def by_lsl(self) -> bool:
        """Whether the markers are those that cuelock sent over LSL, and not a port's."""
        return self.log.only_lsl or any(map(self.log.sent_to, self.match.source.streams))

    @property
    def screen_delays_s(self) -> Floats:
        delays_s, segments = np.zeros(len(self.log.rows)), self.log.numbers("stretch", 1)
        for number, test in self.timing_tests.items():
            delays_s[self.log.screens & (segments == number)] = test.delay_ms / 1e3
        return delays_s

    @property
    def onsets_s(self) -> Floats:
        """A pulse may have had to wait for the port, so its event lies that much before it."""
        onsets_s = self.match.times_s - _delays_s(self.log, waited=self.waited) + self.screen_delays_s
        if self.light and self.at_light:
            delays_s = np.nan_to_num(self.light.delays_s, nan=self.light.seen_s.mean())
            onsets_s = np.where(self.light.screens, self.match.times_s + delays_s, onsets_s)
        return onsets_s

    def table(self) -> tuple[list[str], list[Row]]:
        added = {"onset": _cells(self.onsets_s), "matched": self.match.matched.astype(int).tolist()}
        added["log_onset"] = [row["onset"] for row in self.log.rows]
        arrived = iter(self.match.arrived.tolist())
        added["recorded_value"] = [next(arrived) if matched else None for matched in self.match.matched]
        if self.timing_tests:
            added["screen_delay"] = _cells(self.screen_delays_s)
        if self.light:
            added["light_delay"] = _cells(self.light.delays_s)
        rows = [row | {name: added[name][n] for name in added} for n, row in enumerate(self.log.rows)]
        return list(dict.fromkeys([*self.log.columns, *added])), rows


def _cells(seconds: Floats) -> list[float | None]:
    return [None if math.isnan(value) else value for value in seconds.round(6).tolist()]


def _delays_s(log: Log, *, waited: bool) -> Floats:
    return log.numbers("marker_delay", 0) if waited else np.zeros(len(log.rows))


def align(log: Log, recording: Recording, *, waited: bool) -> Aligned:
    pulses_s = log.numbers("onset", np.nan) + _delays_s(log, waited=waited)
    timed, codes = np.flatnonzero(~np.isnan(pulses_s)), log.codes
    segmentations = [log.numbers("stretch", 1)[timed].astype(np.int64)]
    restarts = np.cumsum(np.diff(pulses_s[timed], prepend=-np.inf) < -_RESTART_S).astype(np.int64)
    if "stretch" not in log.columns and 0 < restarts[-1] <= _MOST_RESTARTS:
        segmentations.append(restarts)
    found = _best(pulses_s[timed], codes[timed], segmentations, recording)
    markers, segments, times_s = np.full(len(codes), -1), np.full(len(codes), -1), np.full(len(codes), np.nan)
    markers[timed], segments[timed], times_s[timed] = found.markers, found.segments, found.times_s
    return Aligned(log, recording, pulses_s, Match(found.source, markers, segments, times_s), waited)


def _best(pulses_s: Floats, codes: Ints, segmentations: list[Ints], recording: Recording) -> Match:
    """Onsets go backwards if rows are out of order or the clock restarted. The better match decides."""
    matches, refusals = [], []
    for log_segments in segmentations:
        try:
            matches.append(match(pulses_s, codes, log_segments, recording))
        except BadInput as refusal:
            refusals.append(refusal)
    if not matches:
        raise refusals[0]
    return max(matches, key=lambda found: int(found.matched.sum()))


def with_light(aligned: Aligned, channel: str, *, at_light: bool) -> Aligned:
    assert aligned.recording.signal
    signal, log = aligned.recording.signal(), aligned.log
    screens, samples = log.screens, signal.channel(channel)
    times_s = np.where(screens, aligned.match.times_s, np.nan)
    delays_s = light_delays(samples, signal.rate_hz, times_s)
    if not log.journal:
        # Another program's table does not say which codes are screens: they are those that mostly flash.
        codes, placed = log.codes, ~np.isnan(times_s)
        for code in np.unique(codes):
            unlit = np.isnan(delays_s[placed & (codes == code)])
            screens[codes == code] &= 2 * unlit.sum() < len(unlit)
    light = Light(channel, samples, np.where(screens, delays_s, np.nan), screens)
    if at_light and len(light.seen_s) < max(1, 0.5 * (screens & ~np.isnan(times_s)).sum()):
        raise BadInput(
            f"Channel {channel} of {aligned.recording.path} flashes at only {len(light.seen_s)} screens.",
            "Leave out --at-light, and check the sensor and `photodiode = true` in the rig file.",
        )
    return replace(aligned, light=light, at_light=at_light)
