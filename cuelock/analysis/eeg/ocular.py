"""The ocular correction of Gratton, Coles and Donchin (1983)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from cuelock.analysis.eeg.continuous import Samples
from cuelock.analysis.eeg.epochs import Epochs

TEMPLATE_S = 0.21
# An epoch with a larger range is an amplifier's artifact. A single one would decide every factor.
GROSS_UV = 1500
TWO_SETS, ONE_SET, BLINK_SET = "two sets", "one set", "blink set"


@dataclass(frozen=True, eq=False)
class Blinks:
    """`samples` marks the blinks, as epochs × samples. `peaks` has the epoch and sample of each peak."""

    samples: NDArray[np.bool_]
    peaks: tuple[NDArray[np.intp], NDArray[np.intp]]

    @property
    def epochs(self) -> int:
        return len(self.peaks[0])


def _template_response(signal: Samples, rate_hz: float) -> Samples:
    """Return by how many µV the middle third of the template lies above its outer thirds."""
    third = round(TEMPLATE_S / 3 * rate_hz) | 1
    return np.asarray(
        ndimage.correlate1d(signal, np.repeat([-1, 2, -1], third) / (2 * third), mode="nearest")
    )


def _is_gross(epochs: Epochs) -> NDArray[np.bool_]:
    return np.asarray(np.ptp(epochs.scalp_data, axis=2).max(axis=1) > GROSS_UV)


def find_blinks(epochs: Epochs, blink_uv: float) -> Blinks:
    """VEOG may have either polarity. An epoch's largest blink is its peak."""
    veog = epochs.data[:, len(epochs.scalp) + epochs.eyes.index("VEOG")]
    size = np.abs(_template_response(veog, epochs.rate_hz)) * ~_is_gross(epochs)[:, None]
    samples = ndimage.maximum_filter1d(size > blink_uv, round(TEMPLATE_S * epochs.rate_hz) | 1)
    with_blink = np.flatnonzero(samples.any(axis=1))
    return Blinks(samples, (with_blink, size[with_blink].argmax(axis=1)))


def blink_size_uv(epochs: Epochs, blinks: Blinks, channel: int) -> float:
    """Return the mean of the template's response at the blinks' peaks, in one scalp channel."""
    return abs(float(_template_response(epochs.data[:, channel], epochs.rate_hz)[blinks.peaks].mean()))


def correct(epochs: Epochs, blinks: Blinks, min_blink_epochs: int, *, veog_from_scalp: bool) -> str | None:
    """Correct the scalp channels in place. Return which sets of factors were used, or None for no correction.

    Between blinks, a VEOG that was made from scalp channels is mostly brain activity, and factors from those
    samples would remove the EEG. So there the blinks' factors serve all samples.
    """
    everywhere, enough = np.ones_like(blinks.samples), blinks.epochs >= min_blink_epochs
    if veog_from_scalp and not enough:
        return None
    if veog_from_scalp:
        method, sets = BLINK_SET, [(blinks.samples, everywhere)]
    elif enough:
        method, sets = TWO_SETS, [(blinks.samples, blinks.samples), (~blinks.samples, ~blinks.samples)]
    else:
        method, sets = ONE_SET, [(everywhere, everywhere)]

    count, usable = len(epochs.scalp), ~_is_gross(epochs)
    residual = epochs.data - epochs.data.mean(axis=2, keepdims=True)
    residual[~usable] = 0
    for marker in epochs.events.trial_type[usable].unique():
        own = usable & (epochs.events.trial_type == marker).to_numpy()
        residual[own] -= residual[own].mean(axis=0)
    # The eyes' level between blinks counts as 0. Any other would leave a step where the factors change.
    eyes, between = epochs.data[:, count:], ~blinks.samples[:, None]
    eyes = eyes - (eyes * between).sum(axis=2, keepdims=True) / between.sum(
        axis=2, keepdims=True, dtype=np.float32
    ).clip(1)
    for fitted, corrected in sets:
        products = ((residual[:, count:] * fitted[:, None]) @ residual.mT).sum(axis=0, dtype=float)
        factors = np.linalg.lstsq(products[:, count:], products[:, :count])[0]
        epochs.scalp_data[:] -= factors.T.astype(np.float32) @ (eyes * corrected[:, None])
    return method
