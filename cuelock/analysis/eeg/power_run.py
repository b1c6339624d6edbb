"""One run's band power: its contrasts, its rows for the tables, and its problems."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray

from cuelock.analysis.eeg.averaging import region_means, within
from cuelock.analysis.eeg.power_result import PowerJob, PowerResult
from cuelock.analysis.eeg.run_eeg import RunEeg
from cuelock.analysis.power_interface import BandPower
from cuelock.analysis.runs import Run
from cuelock.analysis.settings import ClusterSettings
from cuelock.data.tables import Row

Values = NDArray[np.float32]
# Blinks that ICA has left at this share of their size, and over this size, need a warning.
BLINKS_LEFT, BLINKS_LEFT_UV = 0.5, 5


@dataclass(frozen=True, eq=False)
class RunPower(RunEeg):
    job: PowerJob
    result: PowerResult
    declared: BandPower
    clusters: ClusterSettings

    @property
    def vital_channels(self) -> list[str]:
        """Those of a region in which every electrode had to be interpolated."""
        regions = (sites for sites in self.result.sites.values() if {*sites} <= {*self.interpolated})
        return [site for sites in regions for site in sites]

    @property
    def cells(self) -> list[tuple[str, str, str]]:
        """Each band, region and window."""
        return [*product(self.job.bands, self.job.regions, self.job.windows)]

    def weighted(self, by_condition: Values, weights: Mapping[str, float]) -> Values:
        """Return a contrast of any array that starts with the conditions. It is NaN if one has no epoch."""
        rows = [*map([*self.job.conditions].index, weights)]
        return np.asarray(np.tensordot([*weights.values()], by_condition[rows], 1))

    @cached_property
    def courses(self) -> Values:
        """The percent change, as conditions × bands × regions × times."""
        rows = [[*map(self.result.scalp.index, sites)] for sites in self.result.sites.values()]
        return region_means(self.result.change.swapaxes(1, 2), rows).swapaxes(1, 2)

    @cached_property
    def means(self) -> Values:
        """The percent change, as conditions × `cells`."""
        windows = [within(self.result.times_s, each) for each in self.job.windows.values()]
        means = np.stack([self.courses[..., window].mean(axis=-1) for window in windows], axis=-1)
        return means.reshape(len(means), -1)

    def _morlet_db(self, band: str, region: str, window: str) -> Values:
        """Return each condition's mean over the wavelets in the band, if they span it."""
        job, (low, high) = self.job, self.job.bands[band]
        frequencies = within(job.frequencies_hz, (low, high))
        times = within(self.result.morlet_times_s, job.windows[window])
        own = self.result.morlet_db[:, [*job.regions].index(region), frequencies][..., times]
        if not (own.size and job.settings.morlet_hz[0] <= low and high <= job.settings.morlet_hz[1]):
            return np.full(len(own), np.nan, np.float32)
        return np.asarray(own.mean(axis=(1, 2)))

    def tables(self, run: Run) -> dict[str, Iterable[Row]]:
        return {
            "band_power": self._condition_rows() if self.result.trials else (),
            "band_power_trials": self._trial_rows(),
            "ica_components": self.result.components,
        }

    def _condition_rows(self) -> Iterator[Row]:
        for (band, region, window), means in zip(self.cells, self.means.T.tolist(), strict=True):
            decibels = self._morlet_db(band, region, window).tolist()
            for condition, change, db in zip(self.job.conditions, means, decibels, strict=True):
                yield {
                    "band": band,
                    "region": region,
                    "window": window,
                    "condition": condition,
                    "percent_change": change,
                    "trials": self.trial_count(condition),
                    "morlet_db": db,
                }

    def _trial_rows(self) -> Iterator[Row]:
        result, cells, names = self.result, self.cells, self.job.markers
        values = result.trial_change.reshape(len(result.trials), len(cells)).tolist()
        events = [*zip(result.trials, result.markers, values, strict=True)]
        events += [(trial, marker, [math.nan] * len(cells)) for trial, marker in result.lost]
        for trial, marker, changes in sorted(events, key=lambda event: event[0]):
            for (band, region, window), change in zip(cells, changes, strict=True):
                yield {
                    "band": band,
                    "region": region,
                    "window": window,
                    "condition": names[marker],
                    "trial": trial,
                    "percent_change": change,
                }

    @property
    def _blinks_are_left(self) -> bool:
        quality = self.result.quality
        if (quality["blink_epochs"] or 0) < self.job.settings.min_blink_epochs:
            return False
        return bool(quality["blink_after_uv"] > max(BLINKS_LEFT_UV, BLINKS_LEFT * quality["blink_before_uv"]))

    def _eye_problems(self) -> Iterator[str]:
        result, quality, listed = self.result, self.result.quality, self.job.listed
        if unknown := [n for n in (*listed.keep, *listed.remove) if n >= len(result.components)]:
            last = f"the last is {len(result.components) - 1}" if result.components else "ICA was not used"
            yield f"analysis.toml lists component {unknown[0]}, but {last}. Correct the number."
        if result.without_ica:
            instead = " The ocular correction took its place." if quality["ocular_factors"] else ""
            yield f"ICA was not used: {result.without_ica}{instead}"
        if not result.components:
            yield from super()._eye_problems()
        elif self._blinks_are_left:
            yield (
                f"Blinks of {quality['blink_after_uv']:.0f} µV are left at {quality['blink_site']}. Find "
                "their component in the report, and list it under `remove` in analysis.toml."
            )
