"""The pipeline for one run's band power: epochs, ICA, rejection, band envelopes and time-frequency maps."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cuelock.analysis.eeg import ica, ocular, pipeline, spectral
from cuelock.analysis.eeg.averaging import region_means, within
from cuelock.analysis.eeg.channels import find
from cuelock.analysis.eeg.continuous import Samples
from cuelock.analysis.eeg.epochs import Epochs, RunEpochs
from cuelock.analysis.eeg.power_result import PowerJob, PowerResult
from cuelock.analysis.eeg.preprocessing import ica_band_hz

# A channel with less power in its baseline, in µV², is the recorded reference, and has no change to measure.
SMALLEST_POWER = 1e-12
# This file outlasts a change of the settings or of cuelock, as long as ICA would be fitted on the same data.
UNMIXING = "unmixing.json"


def process(job: PowerJob) -> PowerResult:
    result = PowerResult()
    return pipeline.process(job, result, partial(_measure, job, result))


def _measure(job: PowerJob, result: PowerResult) -> pipeline.Writers:
    run = pipeline.read_epochs(job, result, _margin_s(job), for_ica=job.ica.enabled)
    regions = _regions(job, result)
    quality, writers, remove = dict[str, Any](), dict[str, Any](), None
    if run.for_ica:
        try:
            remove, writers, quality = _fit_ica(job, run, result)
        except ica.TooLittleData as reason:
            result.without_ica = " ".join(filter(None, reason.args))
        # Its memory is needed for the next steps.
        run = replace(run, for_ica=None)
    epochs = pipeline.clean(job, run, result, next(filter(None, regions), [0])[0], remove)
    result.quality |= quality
    result.lost = [
        *(Counter(run.logged) - Counter(zip(result.trials, result.markers, strict=True))).elements()
    ]
    del run
    if result.trials:
        # A row for each condition, which averages its epochs. It is NaN for a condition that has none.
        members = np.array([np.isin(result.markers, markers) for markers in job.conditions.values()])
        averaging = members / np.where(members.any(axis=1), members.sum(axis=1), np.nan)[:, None]
        _measure_bands(job, epochs, averaging.astype(np.float32), regions, result)
        _measure_wavelets(job, epochs, averaging.astype(np.float32), regions, result)
        writers["epo.fif"] = pipeline.mne_epochs(job, epochs.cropped(job.settings.epoch_s), result).save
    return writers


def _margin_s(job: PowerJob) -> float:
    return spectral.margin_s(job.bands.values(), job.settings.morlet_hz[0], job.settings.morlet_cycles)


def _regions(job: PowerJob, result: PowerResult) -> list[list[int]]:
    """Return the rows of each region's sites. One that has none gets a note."""
    for region, sites in job.regions.items():
        result.sites[region] = [*dict.fromkeys(filter(None, (find(site, result.scalp) for site in sites)))]
        if not result.sites[region]:
            result.notes.append(
                f"The region {region} is not measured: none of {', '.join(sites)} is a usable channel. List "
                "its electrodes under [band_power.regions] in analysis.toml."
            )
    return [[*map(result.scalp.index, sites)] for sites in result.sites.values()]


def _fit_ica(
    job: PowerJob, run: RunEpochs, result: PowerResult
) -> tuple[Callable[[Epochs], None], dict[str, Any], dict[str, Any]]:
    """Return what removes the chosen components, what saves them all, and the quality table's columns."""
    assert run.for_ica
    windows, positions = ica.without_gross(run.for_ica), run.preparations[0].positions
    found = ica.decompose(windows, positions, job.ica.components, job.output(UNMIXING))
    saved, eyes = ica.to_mne(found, windows, positions), [*windows.eyes]
    # Without blinks, a VEOG that was made from scalp channels is mostly brain activity.
    if run.veog_from_scalp and "VEOG" in eyes:
        blinks = ocular.find_blinks(run.epochs, job.settings.blink_uv)
        if blinks.epochs < job.settings.min_blink_epochs:
            eyes.remove("VEOG")
    result.components = ica.judge(found, ica.probabilities(saved, found, windows), eyes, job.ica, job.listed)
    result.component_maps = found.maps[: len(windows.scalp)].T.astype(np.float32)
    saved.exclude = [row["component"] for row in result.components if row["removed"]]
    quality = {
        "rank": found.rank,
        "ica_components": len(result.components),
        "ica_removed": len(saved.exclude),
        "ica_highest_hz": ica_band_hz(windows.rate_hz)[1],
    }
    return partial(found.remove, saved.exclude), {"ica.fif": saved.save, UNMIXING: found.save}, quality


def _baseline(power: Samples, samples: NDArray[np.bool_]) -> Samples:
    """Return the mean over the last axis's `samples`, as that axis."""
    mean = power[..., samples].mean(axis=-1, keepdims=True)
    return np.where(mean > SMALLEST_POWER, mean, np.nan)


def _relative(job: PowerJob, power: Samples, averaging: Samples, baseline: NDArray[np.bool_]) -> Samples:
    """Average epochs × … × samples for each condition, and only then divide by the baseline."""
    averages = np.tensordot(averaging, power, 1)
    reference = power.mean(axis=0) if job.settings.common_baseline else averages
    return np.asarray(averages / _baseline(reference, baseline))


def _measure_bands(
    job: PowerJob, epochs: Epochs, averaging: Samples, regions: list[list[int]], result: PowerResult
) -> None:
    inner = epochs.cropped(job.settings.epoch_s)
    samples = inner.first_sample - epochs.first_sample + np.arange(len(inner.times_s))
    baseline = inner.within(job.settings.baseline_s)
    windows = np.array([inner.within(window_s) for window_s in job.windows.values()], np.float32)
    windows /= windows.sum(axis=1, keepdims=True)
    transform = spectral.Transform(epochs.data.shape[2], epochs.rate_hz, _margin_s(job))
    gains = [transform.band(band_hz, job.settings.band_order) for band_hz in job.bands.values()]
    change = np.empty((len(averaging), len(gains), len(epochs.scalp), len(samples)), np.float32)
    trials = np.empty((len(epochs.data), len(epochs.scalp), len(gains), len(windows)), np.float32)
    for channel in range(len(epochs.scalp)):
        spectra = transform.spectra(epochs.data[:, channel])
        for band, gain in enumerate(gains):
            power = transform.power(spectra, gain)[:, samples[0] : samples[-1] + 1]
            change[:, band, channel] = _relative(job, power, averaging, baseline)
            # A trial's own baseline is so noisy that dividing by it would inflate the mean.
            trials[:, channel, band] = power @ windows.T / _baseline(power.mean(axis=0), baseline)
    result.change = 100 * (change - 1)
    result.trial_change = 100 * (region_means(trials, regions).swapaxes(1, 2) - 1)


def _measure_wavelets(
    job: PowerJob, epochs: Epochs, averaging: Samples, regions: list[list[int]], result: PowerResult
) -> None:
    own, frequencies_hz = job.settings, job.frequencies_hz
    step = spectral.wavelet_step(epochs.rate_hz, frequencies_hz[-1], own.morlet_cycles)
    transform = spectral.Transform(epochs.data.shape[2], epochs.rate_hz, _margin_s(job), step)
    gains = [transform.wavelet(frequency_hz, own.morlet_cycles) for frequency_hz in frequencies_hz]
    samples = np.flatnonzero(within(epochs.times_s[::step], own.epoch_s))
    times_s = epochs.times_s[::step][samples]
    baseline = within(times_s, own.baseline_s)
    ratios = np.full((len(averaging), len(epochs.scalp), len(gains), len(samples)), np.nan, np.float32)
    for channel in {row for rows in regions for row in rows}:
        spectra = transform.spectra(epochs.data[:, channel])
        for n, gain in enumerate(gains):
            power = transform.power(spectra, gain)[:, samples[0] : samples[-1] + 1]
            ratios[:, channel, n] = _relative(job, power, averaging, baseline)
    result.morlet_times_s, result.morlet_db = times_s.tolist(), region_means(10 * np.log10(ratios), regions)
