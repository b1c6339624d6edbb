"""The ERP pipeline of one run: epochs, ocular correction, baseline, rejection and mean amplitudes."""

from dataclasses import asdict
from pathlib import Path

import mne
import numpy as np

from cuelock.analysis.eeg import cache, ocular
from cuelock.analysis.eeg.channels import find
from cuelock.analysis.eeg.epochs import Epochs, run_epochs
from cuelock.analysis.eeg.erp_result import ErpJob, ErpResult
from cuelock.analysis.eeg.preprocessing import Preparation, Preprocessing
from cuelock.analysis.eeg.rejection import reject
from cuelock.data.journal import read_journal
from cuelock.data.tables import Row
from cuelock.errors import BadInput

WORST_CHANNELS = 3


def process(job: ErpJob) -> ErpResult:
    """Measure a run, and save its results. Whatever goes wrong affects this run alone."""
    key, epochs = job.key(), None
    try:
        result, epochs = _measure(job)
    except BadInput as error:
        result = ErpResult(str(error))
    # Neither a library's error nor a lack of memory may cost the lab its other results.
    except Exception as error:
        result = ErpResult(
            f"Processing failed with {type(error).__name__}: {str(error).rstrip('.')}. Close other programs "
            "and try again, or align the original recording again."
        )
    try:
        _save(job, key, result, epochs)
    except OSError as error:
        result.notes.append(
            f"The MNE files cannot be saved: {error.strerror or 'no access'}. Close them, or choose another "
            "folder with --out."
        )
    return result


def _measure(job: ErpJob) -> tuple[ErpResult, Epochs]:
    erp = job.erp
    highpass, lowpass = (erp.highpass_hz, erp.highpass_order), (erp.lowpass_hz, erp.lowpass_order)
    steps = Preprocessing(erp.rate_hz, highpass, lowpass, erp.reference, job.channels, job.participant)
    run = run_epochs(read_journal(job.journal), job.recordings, job.markers, erp.epoch_s, steps)
    epochs = run.epochs
    if not len(epochs.data):
        raise BadInput("No event has a whole, usable epoch.", "Check that the recording covers the task.")
    result = ErpResult(notes=run.notes, preparations=[*map(asdict, run.preparations)], scalp=epochs.scalp)
    sites = _sites(job, epochs.scalp, result.notes)
    eyes = _correct_eyes(job, epochs, run.preparations, next(iter(sites.values()), [0])[0])
    epochs.data[:] -= epochs.data[:, :, epochs.times_s <= 0].mean(axis=2, keepdims=True)
    rejection = reject(epochs, erp.max_amplitude_uv, erp.max_step_uv)
    worst = rejection.channels.most_common(WORST_CHANNELS)
    result.quality = {
        "rate_hz": epochs.rate_hz,
        "channels": len(epochs.scalp),
        **eyes,
        **run.unusable,
        "epochs": len(epochs.data),
        "rejected_amplitude": rejection.by_amplitude,
        "rejected_step": rejection.by_step,
        "kept": int(rejection.kept.sum()),
        "rejected_share": float(1 - rejection.kept.mean()),
        "rejected_at": ", ".join(f"{name} ({number})" for name, number in worst) or None,
    }

    epochs = epochs.subset(rejection.kept)
    result.times_s = epochs.times_s.tolist()
    result.trials, result.markers = epochs.events.trial.tolist(), epochs.events.trial_type.tolist()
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
    return result, epochs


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


def _correct_eyes(job: ErpJob, epochs: Epochs, preparations: list[Preparation], site: int) -> Row:
    """Return the columns of the quality table. The blinks' size is measured where it matters, at `site`."""
    row: Row = dict.fromkeys(
        ("ocular_factors", "blink_epochs", "blink_site", "blink_before_uv", "blink_after_uv")
    )
    if "VEOG" not in epochs.eyes:
        return row
    blinks = ocular.find_blinks(epochs, job.erp.blink_uv)
    row["blink_epochs"] = blinks.epochs
    if blinks.epochs:
        row |= {
            "blink_site": epochs.scalp[site],
            "blink_before_uv": ocular.blink_size_uv(epochs, blinks, site),
        }
    if job.erp.ocular_correction:
        from_scalp = any(each.veog_from_scalp for each in preparations)
        row["ocular_factors"] = ocular.correct(
            epochs, blinks, job.erp.min_blink_epochs, veog_from_scalp=from_scalp
        )
    if blinks.epochs:
        row["blink_after_uv"] = ocular.blink_size_uv(epochs, blinks, site)
    return row


def _save(job: ErpJob, key: str, result: ErpResult, epochs: Epochs | None) -> None:
    """The summary goes first and comes back last, so that it never stands for other MNE files."""
    summary, files = job.output("summary.json"), [job.output("epo.fif"), job.output("ave.fif")]
    for path in (summary, *files):
        path.unlink(missing_ok=True)
    if epochs is None:
        return
    if result.trials:
        _write_mne_files(job, epochs, result.preparations[0]["positions"], *files)
    cache.save(summary, key, vars(result), files if result.trials else [])


def _write_mne_files(
    job: ErpJob, epochs: Epochs, positions: dict[str, list[float]], epochs_file: Path, averages_file: Path
) -> None:
    epochs_file.parent.mkdir(parents=True, exist_ok=True)
    saved = epochs.to_mne(positions).apply_baseline((None, 0), verbose="error")
    if job.erp.reference != "recorded":
        # This only records that the reference is set, so that MNE does not add an average one.
        saved.set_eeg_reference([], verbose="error")
    saved.save(epochs_file, verbose="error")
    averages = []
    for condition, markers in job.conditions.items():
        if len(rows := np.flatnonzero(epochs.events.trial_type.isin(markers))):
            mean = epochs.data[rows].mean(axis=0, dtype=float) * 1e-6
            averages.append(
                mne.EvokedArray(
                    mean, saved.info, saved.tmin, condition, len(rows), baseline=(None, 0), verbose="error"
                )
            )
    mne.write_evokeds(averages_file, averages, verbose="error")
