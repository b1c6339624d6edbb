"""The photodiode: how long after its marker each screen really lit up."""

import re

import numpy as np

from cuelock.alignment.markers import Floats, Recording
from cuelock.errors import BadInput

_NAMED = re.compile("photo|diode", re.IGNORECASE)
# The dark level is read between the first two, and the flash is sought from the second to the third.
_DARK_FROM_S, _EARLIEST_S, _LATEST_S = -0.08, -0.03, 0.15
# The flash's height is this percentile of the peaks, as some are unlit, and must be so many SDs of noise.
_HEIGHT_PERCENTILE, _LEAST_HEIGHT_SDS = 80, 8


def photodiode_channel(recording: Recording, asked: str | None, *, needed: bool) -> str | None:
    has = ", ".join(recording.channels) or "no signal"
    if asked is None:
        found = next(filter(_NAMED.search, recording.channels), None)
        if needed and not found:
            raise BadInput(
                f"{recording.path} has no channel named like a photodiode. It has: {has}.",
                "Give the photodiode's channel (--photodiode).",
            )
        return found
    for name in recording.channels:
        if name.lower() == asked.lower():
            return name
    raise BadInput(f"{recording.path} has no channel {asked!r}. It has: {has}.", "Correct --photodiode.")


def light_delays(signal: Floats, rate_hz: float, onsets_s: Floats) -> Floats:
    """Return the time from each onset to its flash, or NaN if there was none.

    A flash starts at the first sample past half of its height. A marker is also put on the first sample
    after its pulse began, so over many screens the two roundings cancel.
    """
    delays_s = np.full(len(onsets_s), np.nan)
    offsets = np.arange(round(_DARK_FROM_S * rate_hz), round(_LATEST_S * rate_hz) + 1)
    dark, at = offsets < _EARLIEST_S * rate_hz, np.round(onsets_s * rate_hz)
    whole = np.flatnonzero((at + offsets[0] >= 0) & (at + offsets[-1] < len(signal)))
    if not len(whole) or not dark.any():
        return delays_s
    windows = signal[at[whole].astype(int)[:, None] + offsets]
    windows = windows - np.median(windows[:, dark], axis=1, keepdims=True)
    # A flash may go up or down. The first deflection tells which, as a filter adds an opposite one later.
    mean = windows[:, ~dark].mean(0)
    flashes = windows[:, ~dark] * np.sign(mean[np.argmax(np.abs(mean) >= 0.5 * np.abs(mean).max())])
    peaks, noise = flashes.max(1), np.median(windows[:, dark].std(1))
    height = np.percentile(peaks, _HEIGHT_PERCENTILE)
    if not height > _LEAST_HEIGHT_SDS * noise:
        return delays_s
    first = (flashes > height / 2).argmax(1)
    lit = (peaks > height / 2) & (first > 0)
    delays_s[whole[lit]] = (at[whole] + offsets[~dark][first])[lit] / rate_hz - onsets_s[whole[lit]]
    return delays_s
