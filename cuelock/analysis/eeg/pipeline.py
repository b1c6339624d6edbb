"""The steps that ERPs and band power share: epochs, eyes, baseline, rejection, and saving the results."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

import mne

from cuelock.analysis.eeg import cache, ocular
from cuelock.analysis.eeg.epochs import Epochs, RunEpochs, run_epochs
from cuelock.analysis.eeg.jobs import SUMMARY, Job, Result
from cuelock.analysis.eeg.preprocessing import Preprocessing
from cuelock.analysis.eeg.rejection import reject
from cuelock.data.journal import read_journal
from cuelock.data.tables import Row
from cuelock.errors import BadInput

WORST_CHANNELS = 3
Measured = TypeVar("Measured", bound=Result)
Writers = Mapping[str, Callable[[Path], object]]
"""By the end of its name, what writes each MNE file."""


def process(job: Job, result: Measured, measure: Callable[[], Writers]) -> Measured:
    """Let `measure` fill in the result, and save it. Whatever goes wrong affects this run alone."""
    key = job.key()
    writers: Writers = {}
    with mne.use_log_level("error"):
        try:
            writers = measure()
        except BadInput as error:
            result = type(result)(str(error))
        # Neither a library's error nor a lack of memory may cost the lab its other results.
        except Exception as error:
            result = type(result)(
                f"Processing failed with {type(error).__name__}: {str(error).rstrip('.')}. Close other "
                "programs and try again, or align the original recording again."
            )
        try:
            _save(job, key, result, writers)
        except OSError as error:
            result.notes.append(
                f"The MNE files cannot be saved: {error.strerror or 'no access'}. Close them, or choose "
                "another folder with --out."
            )
    return result


def _save(job: Job, key: str, result: Result, writers: Writers) -> None:
    """The summary goes first and comes back last, so that it never stands for other MNE files."""
    for ending in (SUMMARY, *job.MNE_FILES):
        job.output(ending).unlink(missing_ok=True)
    if result.failure:
        return
    job.output(SUMMARY).parent.mkdir(parents=True, exist_ok=True)
    for ending, write in writers.items():
        write(job.output(ending))
    cache.save(job.output(SUMMARY), key, vars(result), map(job.output, writers))


def read_epochs(job: Job, result: Result, margin_s: float = 0, *, for_ica: bool = False) -> RunEpochs:
    own = job.settings
    highpass, lowpass = (own.highpass_hz, own.highpass_order), (own.lowpass_hz, own.lowpass_order)
    steps = Preprocessing(
        own.rate_hz, highpass, lowpass, own.reference, job.channels, job.participant, for_ica
    )
    run = run_epochs(read_journal(job.journal), job.recordings, job.markers, own.epoch_s, steps, margin_s)
    if not len(run.epochs.data):
        raise BadInput("No event has a whole, usable epoch.", "Check that the recording covers the task.")
    result.notes, result.scalp = run.notes, run.epochs.scalp
    result.preparations = [*map(asdict, run.preparations)]
    return run


def clean(
    job: Job, run: RunEpochs, result: Result, site: int, remove: Callable[[Epochs], object] | None = None
) -> Epochs:
    """Return the kept epochs. `remove` takes the place of the ocular correction.

    The blinks' size is measured where it matters, in the channel `site`.
    """
    own, epochs = job.settings, run.epochs
    eyes = _correct_eyes(job, run, site, remove)
    epochs.data[:] -= epochs.cropped((own.epoch_s[0], 0)).data.mean(axis=2, keepdims=True)
    result.times_s = times_s = epochs.cropped(own.epoch_s).times_s.tolist()
    rejection = reject(epochs, own.max_amplitude_uv, own.max_step_uv, (times_s[0], times_s[-1]))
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
    result.trials, result.markers = epochs.events.trial.tolist(), epochs.events.trial_type.tolist()
    return epochs


def _correct_eyes(job: Job, run: RunEpochs, site: int, remove: Callable[[Epochs], object] | None) -> Row:
    """Return the columns of the quality table. They are about the epochs without their margins."""
    own, epochs, inner = job.settings, run.epochs, run.epochs.cropped(job.settings.epoch_s)
    row: Row = dict.fromkeys(
        ("ocular_factors", "blink_epochs", "blink_site", "blink_before_uv", "blink_after_uv")
    )
    if blinks := ocular.find_blinks(inner, own.blink_uv) if "VEOG" in epochs.eyes else None:
        row["blink_epochs"] = blinks.epochs
    if blinks and blinks.epochs:
        row["blink_site"] = epochs.scalp[site]
        row["blink_before_uv"] = ocular.blink_size_uv(inner, blinks, site)
    if remove:
        remove(epochs)
    elif blinks and own.ocular_correction:
        row["ocular_factors"] = ocular.correct(
            epochs,
            ocular.find_blinks(epochs, own.blink_uv),
            own.min_blink_epochs,
            veog_from_scalp=run.veog_from_scalp,
        )
    if blinks and blinks.epochs:
        row["blink_after_uv"] = ocular.blink_size_uv(inner, blinks, site)
    return row


def mne_epochs(job: Job, epochs: Epochs, result: Result) -> Any:
    saved = epochs.to_mne(result.preparations[0]["positions"]).apply_baseline((None, 0))
    if job.settings.reference != "recorded":
        # This only records that the reference is set, so that MNE does not add an average one.
        saved.set_eeg_reference([])
    return saved
