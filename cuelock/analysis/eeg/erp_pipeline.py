"""The ERP pipeline of one run: epochs, ocular correction, baseline, rejection and mean amplitudes."""

from functools import partial
from pathlib import Path

import mne
import numpy as np

from cuelock.analysis.eeg import pipeline
from cuelock.analysis.eeg.channels import find
from cuelock.analysis.eeg.epochs import Epochs
from cuelock.analysis.eeg.erp_result import ErpJob, ErpResult


def process(job: ErpJob) -> ErpResult:
    result = ErpResult()
    return pipeline.process(job, result, partial(_measure, job, result))


def _measure(job: ErpJob, result: ErpResult) -> pipeline.Writers:
    run = pipeline.read_epochs(job, result)
    sites = _sites(job, run.epochs.scalp, result.notes)
    epochs = pipeline.clean(job, run, result, next(iter(sites.values()), [0])[0])
    averages = {
        marker: epochs.scalp_data[rows].mean(axis=0, dtype=float)
        for marker, rows in epochs.events.groupby("trial_type").indices.items()
    }
    for name, rows in sites.items():
        window = epochs.within(job.components[name].window_s)
        result.amplitudes_uv[name] = (
            epochs.data[:, rows][:, :, window].mean(axis=(1, 2), dtype=float).tolist()
        )
        result.waves_uv[name] = {m: each[rows].mean(axis=0).tolist() for m, each in averages.items()}
        result.maps_uv[name] = {m: each[:, window].mean(axis=1).tolist() for m, each in averages.items()}
    if not result.trials:
        return {}
    saved = pipeline.mne_epochs(job, epochs, result)
    return {"epo.fif": saved.save, "ave.fif": partial(_write_averages, job, epochs, saved.info)}


def _sites(job: ErpJob, scalp: list[str], notes: list[str]) -> dict[str, list[int]]:
    """Return the rows of each component's sites. One that lacks a site gets a note instead."""
    sites = {}
    for name, component in job.components.items():
        found = {site: find(site, scalp) for site in component.site_names}
        if absent := [site for site in found if not found[site]]:
            notes.append(
                f"{component.title} is not measured: there is no usable channel {absent[0]}. In "
                "analysis.toml, "
                f'set `online_reference = "{absent[0]}"` under [channels] if it was that, or else other '
                f"`sites` under [erp.components.{name}]."
            )
        else:
            sites[name] = [scalp.index(channel) for channel in found.values() if channel]
    return sites


def _write_averages(job: ErpJob, epochs: Epochs, info: mne.Info, path: Path) -> None:
    averages = []
    for condition, markers in job.conditions.items():
        if len(rows := np.flatnonzero(epochs.events.trial_type.isin(markers))):
            mean = epochs.data[rows].mean(axis=0, dtype=float) * 1e-6
            averages.append(
                mne.EvokedArray(mean, info, epochs.times_s[0], condition, len(rows), baseline=(None, 0))
            )
    mne.write_evokeds(path, averages)
