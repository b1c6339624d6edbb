"""Which of a recording's markers are this run's, and whether they came through a port or through LSL."""

import math
from dataclasses import replace

import numpy as np

from cuelock.alignment.aligned import Aligned, align
from cuelock.alignment.logs import Log
from cuelock.alignment.markers import MarkerStream, Recording, Source
from cuelock.alignment.summary import segments
from cuelock.errors import BadInput

# Two copies of one stream agree better than this.
_SAME_TIME_S = 0.002
# How much likelier, as a logarithm, the markers' times must be without the port's delays: 150 times.
_CLEAR_EVIDENCE = 5.0
# Logs keep times to the microsecond, so a smaller error means nothing.
_ROUNDING_S = 1e-6


def align_best(log: Log, recording: Recording, stream: str | None) -> Aligned:
    """`stream` is the number or source ID of the one LSL stream to use."""
    sources = _asked_for(recording, stream) if stream else _without_other_pcs(log, recording.sources)
    try:
        aligned = _by_port_or_lsl(log, replace(recording, sources=sources))
    except BadInput:
        _require_one_clock(log, recording, sources)
        raise
    _require_one_stream(aligned, sources)
    return replace(aligned, recording=recording)


def _streams(sources: list[Source]) -> list[MarkerStream]:
    return list(dict.fromkeys(stream for source in sources for stream in source.streams))


def _asked_for(recording: Recording, asked: str) -> list[Source]:
    chosen = [
        source
        for source in recording.sources
        if source.streams and all(asked in (str(one.number), one.source_id) for one in source.streams)
    ]
    if not chosen:
        has = "".join(f"\n  {stream}" for stream in _streams(recording.sources))
        remedy = f"Give the number of one that it has:{has}" if has else "Leave out --stream."
        raise BadInput(f"{recording.path} has no marker stream {asked}.", remedy)
    return chosen


def _without_other_pcs(log: Log, sources: list[Source]) -> list[Source]:
    ours = {stream for stream in _streams(sources) if stream.source_id in log.lsl_source_ids}
    names = {stream.name for stream in ours}
    others = {stream for stream in _streams(sources) if stream.name in names} - ours
    return [source for source in sources if others.isdisjoint(source.streams)]


def _by_port_or_lsl(log: Log, recording: Recording) -> Aligned:
    """A pulse may have to wait for the port, but an LSL marker is stamped with the time of its event.

    Amplifiers pass their port's markers on as LSL streams, and some recorders save LSL markers in their own
    files. So for anything but cuelock's own stream, the markers' times have to show which they are.
    """
    if not log.numbers("marker_delay", 0).any():
        return align(log, recording, waited=False)
    port, lsl = [], []
    for source in recording.sources:
        if not any(map(log.sent_to, source.streams)):
            port.append(source)
        if source.streams or log.lsl_names or not log.journal:
            lsl.append(source)
    by_port, by_lsl = (
        _align_or_none(log, recording, port, waited=True),
        _align_or_none(log, recording, lsl, waited=False),
    )
    if by_port and by_lsl:
        return by_lsl if _fits_better(by_lsl, by_port) else by_port
    return by_port or by_lsl or align(log, recording, waited=bool(port))


def _align_or_none(log: Log, recording: Recording, sources: list[Source], *, waited: bool) -> Aligned | None:
    try:
        return align(log, replace(recording, sources=sources), waited=waited) if sources else None
    except BadInput:
        return None


def _fits_better(one: Aligned, other: Aligned) -> bool:
    pairs, other_pairs = one.match.matched.sum(), other.match.matched.sum()
    if pairs != other_pairs or one.match.source is not other.match.source:
        return bool(pairs > other_pairs)
    return bool(pairs * math.log(_error_s(other) / _error_s(one)) > _CLEAR_EVIDENCE)


def _error_s(aligned: Aligned) -> float:
    return max(_ROUNDING_S, float(np.concatenate([part.residuals_s for part in segments(aligned)]).std()))


def _require_one_stream(aligned: Aligned, sources: list[Source]) -> None:
    """Refuse if a stream of the same name fits too, at other times. Either could be the right one."""
    used = aligned.match.source.streams
    names = {stream.name for stream in used}
    fitting = []
    for source in sources:
        if len(source.streams) == 1 and source.streams[0] not in used and source.streams[0].name in names:
            other = _align_or_none(aligned.log, aligned.recording, [source], waited=aligned.waited)
            if other and _disagree(aligned, other):
                fitting.append(source.streams[0])
    if fitting:
        listed = sorted({*used, *fitting}, key=lambda stream: stream.number)
        raise BadInput(
            f"{aligned.recording.path} has marker streams of one name that fit the log at different times.",
            "Choose the one from the PC that ran the task, and add --stream with its number:"
            + "".join(f"\n  {stream}" for stream in listed),
        )


def _disagree(one: Aligned, other: Aligned) -> bool:
    both = one.match.matched & other.match.matched
    gaps_s = np.abs(one.match.times_s - other.match.times_s)[both]
    return bool(both.any() and np.median(gaps_s) > _SAME_TIME_S)


def _require_one_clock(log: Log, recording: Recording, sources: list[Source]) -> None:
    """Name the cause if the markers that could be the log's are not within the signal."""
    outside = [
        source
        for source in sources
        if source.markers.times[0] > recording.end_s or source.markers.times[-1] < recording.start_s
    ]
    endless = replace(recording, start_s=-math.inf, end_s=math.inf)
    if len(outside) == len(sources) or _align_or_none(log, endless, outside, waited=False):
        times_s = outside[0].markers.times
        raise BadInput(
            f"The markers of {recording.path} lie outside the EEG's time span: they run from "
            f"{times_s[0]:.0f} to {times_s[-1]:.0f} s, and the EEG from 0 to {recording.end_s:.0f} s. "
            "Either the EEG was not recorded during the task, or the amplifier's program does not stamp its "
            "samples with LSL's clock.",
            "Check that program's time stamp setting before the next participant.",
        ) from None
