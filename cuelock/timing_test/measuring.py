"""What the recording of a timing test shows, and the verdict."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from cuelock.alignment.aligned import Aligned, with_light
from cuelock.alignment.logs import read_log
from cuelock.alignment.marker_sources import align_best
from cuelock.alignment.markers import Flags, Floats, Recording
from cuelock.alignment.photodiode import photodiode_channel
from cuelock.alignment.recordings import read_recording
from cuelock.alignment.summary import extra_markers, wiring_faults
from cuelock.errors import BadInput
from cuelock.timing_test.flashes import MARKERS
from hardware.rig import Rig, TimingTest

# Conventions. A jitter of 2 ms takes under 4% off a 20 Hz wave's average.
MOST_JITTER_MS = 2.0
MOST_FAULTY_FLASHES = 0.02
# With fewer, the mean delay at 250 samples a second is uncertain by over 0.5 ms.
FEWEST_FLASHES = 16
NEWEST_TESTS_TRIED = 10
GOOD, USABLE, FAILED = "Good", "Usable", "Failed"


@dataclass(frozen=True, eq=False)
class Measurement:
    """The arrays have a value for each flash of the test."""

    aligned: Aligned
    channel: str
    rate_hz: float
    rig: Rig
    dropped_frames: int

    @cached_property
    def delays_ms(self) -> Floats:
        """NaN where no flash was seen."""
        assert self.aligned.light
        flashes_s = self.aligned.match.times_s + self.aligned.light.delays_s
        return np.asarray(1e3 * (flashes_s - self.aligned.onsets_s))

    @property
    def recorded(self) -> Flags:
        return ~np.isnan(self.aligned.match.times_s)

    @property
    def seen(self) -> Flags:
        return ~np.isnan(self.delays_ms)

    @property
    def lost(self) -> Flags:
        return self.recorded & ~self.aligned.match.matched

    @cached_property
    def on_another_frame(self) -> Flags:
        """Flashes that came a frame earlier or later than usual, which their markers do not show."""
        limit_ms = max(500 / self.rig.display.refresh_hz, 1e3 / self.rate_hz + MOST_JITTER_MS)
        return np.asarray(np.abs(self.delays_ms - np.nanmedian(self.delays_ms)) > limit_ms)

    @property
    def delay_ms(self) -> float:
        return float(np.nanmean(self.delays_ms))

    @property
    def jitter_ms(self) -> float:
        return float(np.nanstd(self.delays_ms))

    @property
    def sampling_jitter_ms(self) -> float:
        """A constant delay is measured as one of two neighbouring numbers of samples."""
        return 500 / self.rate_hz

    def lines(self) -> list[str]:
        seen_ms, count = self.delays_ms[self.seen], self.recorded.sum()
        return [
            f"Delay      {self.delay_ms:.1f} ms from the marker to the light, on channel {self.channel}",
            f"Jitter     {self.jitter_ms:.1f} ms (SD), from {seen_ms.min():.1f} to {seen_ms.max():.1f} ms. "
            f"Sampling at {self.rate_hz:g} Hz alone gives up to {self.sampling_jitter_ms:.1f}",
            f"Markers    {self.lost.sum()} of {count} lost, and {len(extra_markers(self.aligned))} extra",
            f"Flashes    {len(seen_ms)} of {count} seen, {self.on_another_frame.sum()} of them on another "
            "frame than their marker's",
            f"Frames     {self.dropped_frames} dropped",
        ]

    def onset_faults(self) -> list[str]:
        """Return the faults with which no single delay holds, each with its remedy."""
        most = MOST_FAULTY_FLASHES * self.recorded.sum()
        faults = wiring_faults(self.aligned)
        if self.lost.any() or len(extra_markers(self.aligned)):
            faults.append("Markers were lost or added. Check the cable, and lengthen pulse_ms and gap_ms.")
        if (self.recorded & ~self.seen).sum() > most:
            faults.append("Flashes were not seen. Fix the photodiode flat on the square, and cover it.")
        varies = self.jitter_ms > math.hypot(MOST_JITTER_MS, self.sampling_jitter_ms)
        if varies or self.on_another_frame.sum() > most:
            faults.append(
                "The delay varies too much. Turn vertical sync on, and turn variable refresh and the "
                "monitor's picture processing off."
            )
        return faults

    def verdict(self) -> tuple[str, str]:
        faults = self.onset_faults()
        if self.dropped_frames > MOST_FAULTY_FLASHES * self.recorded.sum():
            faults.append(
                "Too many frames were dropped. Close other programs, and update the graphics driver."
            )
        if faults:
            return FAILED, " ".join(faults)
        if self.dropped_frames or self.on_another_frame.any() or (self.recorded & ~self.seen).any():
            return USABLE, "Every marker arrived, and only a few flashes were late or not seen."
        return GOOD, "Every marker arrived, no frame was dropped, and the delay is steady."

    def result(self) -> TimingTest:
        journal = self.aligned.log.journal
        assert journal
        wired = [trigger.kind for trigger in self.rig.triggers if trigger.kind != "lsl"]
        return TimingTest(
            delay_ms=round(self.delay_ms, 1),
            jitter_ms=round(self.jitter_ms, 1),
            date=journal.events[0]["wall"].partition("T")[0],
            screen=self.rig.display.description,
            output="lsl" if self.aligned.by_lsl else wired[0],
        )


def measure(folder: Path, recording_path: Path, photodiode: str | None, stream: str | None) -> Measurement:
    """Find the test in `folder` that the recording holds, and time its flashes."""
    journals = sorted(folder.glob("*.jsonl"), reverse=True)[:NEWEST_TESTS_TRIED]
    if not journals:
        raise BadInput(f"{folder} holds no timing test.", "Record one first: cuelock timing-test")
    recording = read_recording(recording_path)
    channel = photodiode_channel(recording, photodiode, needed=True)
    assert channel and recording.signal
    aligned = with_light(_newest_in(recording, journals, stream), channel, at_light=False)
    journal = aligned.log.journal
    assert journal
    dropped = sum(event.get("late_frames", 0) for event in journal.events if event.get("phase") == "trial")
    rig = Rig.model_validate(journal.header["rig"])
    found = Measurement(aligned, channel, recording.signal().rate_hz, rig, dropped)
    if found.recorded.sum() < FEWEST_FLASHES:
        raise BadInput(
            f"{recording_path} holds only {found.recorded.sum()} flashes.", "Record the whole test again."
        )
    if found.seen.sum() < max(FEWEST_FLASHES, found.recorded.sum() / 2):
        raise BadInput(
            f"Channel {channel} shows only {found.seen.sum()} of {found.recorded.sum()} flashes.",
            "Check that it is the photodiode's channel, fix the photodiode on the square, and test again.",
        )
    return found


def _newest_in(recording: Recording, journals: list[Path], stream: str | None) -> Aligned:
    refusals = []
    for path in journals:
        log = read_log(path)
        flashes = replace(log, rows=[row for row in log.rows if row["trial_type"] in MARKERS])
        try:
            return align_best(flashes, recording, stream)
        except BadInput as refusal:
            refusals.append(refusal)
    remedy = "Check that it is the recording of a timing test from this folder, and check the trigger cable."
    raise (
        BadInput(refusals[0].cause, remedy) if not any(s.streams for s in recording.sources) else refusals[0]
    )
