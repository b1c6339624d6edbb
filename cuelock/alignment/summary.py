"""What the operator is told about an alignment."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from cuelock.alignment.aligned import Aligned, Light
from cuelock.alignment.markers import Flags, Floats, Ints
from cuelock.alignment.wiring_faults import diagnose

# Rules of thumb. A sound cable loses and adds nothing, and sampling alone gives 2.9 ms at 100 Hz.
MOST_FAULTY = 0.02
MOST_JITTER_MS = 4
FEW_FAULTS = 2


@dataclass(frozen=True, eq=False)
class Segment:
    """A continuous stretch. `offset_s` is recording time less log time at its first pair."""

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
        centred, offsets_s = log_s - log_s.mean(), times_s - log_s
        spread = max(centred @ centred, 1e-12)
        drift = centred @ (offsets_s - offsets_s.mean()) / spread
        residuals_s = offsets_s - offsets_s.mean() - drift * centred
        error = np.sqrt(residuals_s @ residuals_s / max(1, len(log_s) - 2) / spread)
        offset_s = offsets_s.mean() + drift * centred.min()
        fitted.append(Segment(times_s.min(), times_s.max(), offset_s, 1e6 * drift, 1e6 * error, residuals_s))
    return fitted


def summary(aligned: Aligned) -> tuple[list[str], str]:
    """Return the figures, and the verdict on them."""
    found, codes = aligned.match, aligned.log.codes
    seen, outside = found.source.markers, np.isnan(found.times_s)
    missing = ~found.matched & ~outside
    spare = seen[np.setdiff1d(np.arange(len(seen)), found.markers)]
    during = (spare.times >= np.nanmin(found.times_s)) & (spare.times <= np.nanmax(found.times_s))
    parts = segments(aligned)
    residuals_ms = 1e3 * np.concatenate([part.residuals_s for part in parts])
    lines = [f"Read from  {found.source.name}"] * (len(aligned.recording.sources) > 1)
    lines += [
        f"Matched    {found.matched.sum()} of {len(codes)} markers",
        f"Missing    {missing.sum()}" + _codes(codes[missing], ", timed from the fit"),
        f"Extra      {during.sum()}" + _codes(spare.codes[during], ""),
    ]
    if outside.any():
        lines.append(f"Outside    {outside.sum()} events are not in the recording, and have no onset")
        lines += _absent_stretches(aligned.log.numbers("stretch", 1), outside)
    if not during.all():
        lines.append(f"Elsewhere  {(~during).sum()} markers lie before or after this run")
    lines += [
        f"Drift      {part.drift_ppm:+.1f} ppm (standard error {part.drift_error_ppm:.1f}), "
        f"offset {part.offset_s:+.3f} s, from {part.from_s:.1f} to {part.to_s:.1f} s"
        for part in parts
    ]
    lines.append(f"Jitter     {residuals_ms.std():.2f} ms (SD), at most {np.abs(residuals_ms).max():.2f} ms")
    if aligned.light:
        lines.append(_light(aligned.light, int((aligned.light.screens & ~outside).sum()), aligned.at_light))
    faults = [found.source.fault] * bool(found.source.fault) + diagnose(codes[found.matched], found.arrived)
    faults += _never_arrived(codes, found.matched, missing)
    counts = (int(flags.sum()) for flags in (found.matched, missing, during, outside))
    verdict = _verdict(*counts, jitter_ms=residuals_ms.std(), miswired=bool(faults))
    return lines + [f"Wiring     {fault}" for fault in faults], f"Verdict    {verdict}"


def _absent_stretches(stretches: Floats, outside: Flags) -> list[str]:
    absent = np.setdiff1d(stretches, stretches[~outside])
    hint = (
        f"Resumed    This recording lacks stretch {', '.join(f'{n:g}' for n in absent)} of "
        f"{stretches.max():g} of the run. Align the other recording too, if you have not yet"
    )
    return [hint] * bool(len(absent))


def _verdict(
    matched: int, missing: int, extra: int, outside: int, *, jitter_ms: float, miswired: bool
) -> str:
    most = max(FEW_FAULTS, MOST_FAULTY * (matched + missing))
    alarms = {
        "codes did not arrive as they were sent": miswired,
        f"{missing} of {matched + missing} markers were lost": missing > most,
        f"{extra} stray markers came": extra > most,
        f"the markers' timing varies by {jitter_ms:.1f} ms": jitter_ms > MOST_JITTER_MS,
    }
    if causes := [cause for cause, holds in alarms.items() if holds]:
        return f"Check the wiring before the next participant: {'; '.join(causes)}."
    blemishes = {
        "lost marker{} filled in from the fit": missing,
        "stray marker{} ignored": extra,
        "event{} not in this recording": outside,
    }
    if remarks := [f"{n} {what.format('s' * (n > 1))}" for what, n in blemishes.items() if n]:
        return f"Usable: {'; '.join(remarks)}."
    return "Good: every marker arrived, with steady timing."


def _codes(codes: Ints, remark: str) -> str:
    counts = Counter(codes.tolist())
    listed = ", ".join(f"{n}× code {code}" for code, n in counts.most_common(4))
    return f" ({listed}{', ...' * (len(counts) > 4)}){remark}" if counts else ""


def _never_arrived(codes: Ints, matched: Flags, missing: Flags) -> list[str]:
    """A dead line leaves no wrong code behind if the only code to use it is that bit alone."""
    lost = Counter(codes[missing].tolist())
    return [
        f"Code {code} never arrived, though it was sent {n} times."
        + (f" Bit {code.bit_length() - 1} may be dead." if code.bit_count() == 1 else "")
        for code, n in sorted(lost.items())
        if n >= 5 and code not in codes[matched]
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
