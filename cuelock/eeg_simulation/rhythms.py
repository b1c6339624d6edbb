"""Adding a paradigm's oscillations to a simulated recording."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cuelock.analysis.power_interface import BandPower
from cuelock.analysis.runs import Run
from cuelock.eeg_simulation.background import Floats, Simulated
from cuelock.eeg_simulation.erps import SPREAD_M

# The change in amplitude has an SD of this share of its window. A briefer one would spread to other bands.
WIDTH_SHARE = 0.75
# The phase drifts by this many radians in a second, so that it is not locked to the events.
PHASE_DRIFT = 0.7


def add_rhythms(
    eeg: Simulated, power: BandPower, run: Run, events: pd.DataFrame, random: np.random.Generator
) -> None:
    measured = {
        marker for own in power.markers_by_condition(run.header["markers"]).values() for marker in own
    }
    events = events[events.trial_type.isin(measured) & (events.phase == "trial")]
    times_s = np.arange(eeg.data.shape[1]) / eeg.rate_hz
    for rhythm in power.simulated:
        gains = [rhythm.gain(run, int(event.trial), event.trial_type) for event in events.itertuples()]
        start_s, end_s = power.windows[rhythm.window]
        changes = np.sqrt(np.clip(gains, 0, None)) - 1
        middles_s = events.onset.to_numpy() + (start_s + end_s) / 2
        envelope = rhythm.amplitude_uv * (1 + eeg.peaks(middles_s, changes, WIDTH_SHARE * (end_s - start_s)))
        drift = random.normal(0, PHASE_DRIFT / np.sqrt(eeg.rate_hz), len(times_s)).cumsum()
        phase = 2 * np.pi * np.mean(power.bands[rhythm.band]) * times_s + drift
        eeg.add(_topography(eeg, power.sites(rhythm.region)), envelope * np.sin(phase))


def _topography(eeg: Simulated, sites: Sequence[str]) -> Floats:
    """Return a map whose largest value is 1."""
    spread = np.sum([eeg.around(eeg.scalp[eeg.row(site)], SPREAD_M) for site in sites], axis=0)
    return np.asarray(spread / spread.max())
