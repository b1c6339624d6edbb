"""What the operator is told about an alignment."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from cuelock.alignment.aligned import Aligned, Light
from cuelock.alignment.markers import Flags, Floats, Ints, Markers
from cuelock.alignment.matching import ClockFit
from cuelock.alignment.wiring_faults import diagnose

# Conventions. A good cable loses and adds nothing, and sampling alone gives 2.9 ms at 100 Hz.
MOST_FAULTY = 0.02
MOST_JITTER_MS = 4
FEW_FAULTS = 2
_NEVER_ARRIVED = 5  # A code that is lost so often, and never arrives, is not lost by chance.
_LISTED_CODES = 4  # Keeps the line short.
_TINY_S2 = 1e-12  # Avoids a division by zero if all pairs have one time.


@dataclass(frozen=True, eq=False)
class Segment:
    """The clock fit of one segment. `offset_s` is recording time less log time at its first pair."""

    from_s: float
    to_s: float
    offset_s: float
    drift_ppm: float
    drift_error_ppm: float
    residuals_s: Floats


def segments(aligned: Aligned) -> list[Segment]:
    found, fitted = aligned.match, []
    for number in np.unique(found.segments[found.matched]):
        own = found.matched & (found.segments == number)
        log_s, times_s = aligned.pulses_s[own], found.times_s[own]
        fit = ClockFit.through(log_s, times_s, _TINY_S2)
        residuals_s, offset_s = times_s - fit(log_s), (fit(log_s) - log_s)[log_s.argmin()]
        error = np.sqrt(residuals_s.var() / max(1, len(log_s) - 2) / (log_s.var() + _TINY_S2))
        fitted.append(
            Segment(times_s.min(), times_s.max(), offset_s, 1e6 * fit.drift, 1e6 * error, residuals_s)
        )
    return fitted


def extra_markers(aligned: Aligned) -> Markers:
    """Return the markers during the run that belong to no event."""
    found, seen = aligned.match, aligned.match.source.markers
    extra = seen[np.setdiff1d(np.arange(len(seen)), found.markers)]
    return extra[(extra.times >= np.nanmin(found.times_s)) & (extra.times <= np.nanmax(found.times_s))]


def wiring_faults(aligned: Aligned) -> list[str]:
    found, codes = aligned.match, aligned.log.codes
    missing = ~found.matched & ~np.isnan(found.times_s)
    changed = diagnose(codes[found.matched], found.arrived)
    return [*found.source.faults, *changed, *_never_arrived(codes, found.matched, missing)]


def summary(aligned: Aligned) -> tuple[list[str], str]:
    """Return the lines to print, and the verdict."""
    found, codes = aligned.match, aligned.log.codes
    outside, extra = np.isnan(found.times_s), extra_markers(aligned)
    missing = ~found.matched & ~outside
    elsewhere = len(found.source.markers) - found.matched.sum() - len(extra)
    parts = segments(aligned)
    residuals_ms = 1e3 * np.concatenate([part.residuals_s for part in parts])
    lines = [f"Read from  {found.source.name}"] if len(aligned.recording.sources) > 1 else []
    lines += [
        f"Matched    {found.matched.sum()} of {len(codes)} markers",
        f"Missing    {missing.sum()}" + _codes(codes[missing], ", timed from the fit"),
        f"Extra      {len(extra)}" + _codes(extra.codes, ""),
    ]
    if outside.any():
        lines.append(f"Outside    {outside.sum()} events are not in the recording, and have no onset")
        log_segments = aligned.log.numbers("stretch", 1)
        if absent := ", ".join(f"{n:g}" for n in np.setdiff1d(log_segments, log_segments[~outside])):
            lines.append(
                f"Resumed    This recording lacks segment {absent} of {log_segments.max():g} of the run. "
                "Align the other recording too, if you have not yet"
            )
    if elsewhere:
        lines.append(f"Elsewhere  {elsewhere} markers lie before or after this run")
    lines += [
        f"Drift      {part.drift_ppm:+.1f} ppm (standard error {part.drift_error_ppm:.1f}), "
        f"offset {part.offset_s:+.3f} s, from {part.from_s:.1f} to {part.to_s:.1f} s"
        for part in parts
    ]
    lines.append(f"Jitter     {residuals_ms.std():.2f} ms (SD), at most {np.abs(residuals_ms).max():.2f} ms")
    if aligned.light:
        lines.append(_light(aligned.light, int((aligned.light.screens & ~outside).sum()), aligned.at_light))
    faults = wiring_faults(aligned)
    counts = int(found.matched.sum()), int(missing.sum()), len(extra), int(outside.sum())
    verdict = _verdict(*counts, jitter_ms=residuals_ms.std(), miswired=bool(faults))
    return lines + [f"Wiring     {fault}" for fault in faults], verdict


def _verdict(
    matched: int, missing: int, extra: int, outside: int, *, jitter_ms: float, miswired: bool
) -> str:
    most = max(FEW_FAULTS, MOST_FAULTY * (matched + missing))
    alarms = {
        "codes did not arrive as they were sent": miswired,
        f"{missing} of {matched + missing} markers were lost": missing > most,
        f"{extra} extra markers came": extra > most,
        f"the markers' timing varies by {jitter_ms:.1f} ms": jitter_ms > MOST_JITTER_MS,
    }
    if causes := [cause for cause, holds in alarms.items() if holds]:
        return f"Check the wiring before the next participant: {'; '.join(causes)}."
    counts = {
        "lost marker{} filled in from the fit": missing,
        "extra marker{} ignored": extra,
        "event{} not in this recording": outside,
    }
    if remarks := [f"{n} {what.format('s' if n > 1 else '')}" for what, n in counts.items() if n]:
        return f"Usable: {'; '.join(remarks)}."
    return "Good: every marker arrived, with steady timing."


def _codes(codes: Ints, remark: str) -> str:
    counts = Counter(codes.tolist())
    listed = ", ".join(f"{n}× code {code}" for code, n in counts.most_common(_LISTED_CODES))
    return f" ({listed}{', ...' if len(counts) > _LISTED_CODES else ''}){remark}" if counts else ""


def _never_arrived(codes: Ints, matched: Flags, missing: Flags) -> list[str]:
    """A code of one bit does not arrive at all if that bit is dead, so no wrong code shows the fault."""
    lost = Counter(codes[missing].tolist())
    return [
        f"Code {code} never arrived, though it was sent {n} times."
        + (f" Bit {code.bit_length() - 1} may be dead." if code.bit_count() == 1 else "")
        for code, n in sorted(lost.items())
        if n >= _NEVER_ARRIVED and code not in codes[matched]
    ]


def _light(light: Light, screens: int, at_light: bool) -> str:
    delays_ms = 1e3 * light.seen_s
    if not len(delays_ms):
        return f"Light      no flashes on channel {light.channel}"
    use = "Screens are timed at the light" if at_light else "Add --at-light to time the screens by it"
    return (
        f"Light      {delays_ms.mean():+.1f} ms after the marker (SD {delays_ms.std():.1f}), "
        f"on {len(delays_ms)} of {screens} screens, channel {light.channel}. {use}"
    )
