"""The methods text for ERPs, written from what was done to each recording."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version

import numpy as np

from cuelock.analysis.eeg.erp_group import included
from cuelock.analysis.eeg.erp_run import RunErp
from cuelock.analysis.report.phrases import count
from cuelock.analysis.runs import Group

DB_PER_ORDER = 12


def erp_methods(group: Group, title: str) -> Iterator[str]:
    measured = [run.erp for run in group.runs if run.erp]
    runs = [run.erp for run in included(group)]
    if not runs:
        return
    failed = sum(bool(run.result.failure) for run in measured)
    people = (
        f"{title}: the EEG of {count(len(runs), 'participant')} was analysed with MNE-Python "
        f"{version('mne')} and SciPy {version('scipy')}, after excluding "
        f"{len(measured) - len(runs) - failed} with over {runs[0].job.settings.max_rejected_share:.0%} of "
        "epochs rejected" + (f" and {failed} whose recording could not be used." if failed else ".")
    )
    yield " ".join([people, *_signal(runs), *_epochs(runs), *_measures(runs)])


def _each(clauses: Iterable[Iterable[str]]) -> Iterator[str]:
    """Say each run's clauses once, and for how many participants if they do not hold for all."""
    by_run = [dict.fromkeys(filter(None, own)) for own in clauses]
    for clause, number in Counter(clause for own in by_run for clause in own).items():
        everyone = number == len(by_run)
        yield (
            f"{clause[0].upper()}{clause[1:]}."
            if everyone
            else f"For {count(number, 'participant')}, {clause}."
        )


def _spread(values: Sequence[float], form: str = ".1f", ends: str = "g") -> str:
    return f"{np.mean(values):{form}} (range {min(values):{ends}}–{max(values):{ends}})"


def _signal(runs: Sequence[RunErp]) -> Iterator[str]:
    erp, steps = runs[0].job.settings, [run.result.preparations for run in runs]
    yield from _each(("the EEG was simulated" for each in own if each["simulated"]) for own in steps)
    yield from _each(
        (
            f"the signal was sampled at {each['recorded_hz']:g} Hz"
            + (f" and resampled to {erp.rate_hz:g} Hz" if each["recorded_hz"] > erp.rate_hz + 0.1 else "")
            for each in own
        )
        for own in steps
    )
    yield (
        f"Each continuous segment was filtered from {erp.highpass_hz:g} to {erp.lowpass_hz:g} Hz "
        f"(Butterworth filters of orders {erp.highpass_order} and {erp.lowpass_order}, forward and "
        f"backward: {DB_PER_ORDER * erp.highpass_order} and {DB_PER_ORDER * erp.lowpass_order} dB per "
        "octave)."
    )
    yield from _each(
        (
            f"the online reference, {each['added_reference']}, was restored"
            for each in own
            if each["added_reference"]
        )
        for own in steps
    )
    if runs[0].job.channels.find_bad:
        yield (
            "Flat, noisy and disconnected channels were found by their amplitude and their correlation "
            "with the others."
        )
    yield (
        "Bad channels were interpolated by spherical splines, on average "
        f"{_spread([len(run.interpolated) for run in runs])} per participant."
    )
    yield from _each(
        ["bad channels that could not be interpolated were left out"]
        if run.faults.keys() - run.interpolated
        else []
        for run in runs
    )
    words = {
        "average": "re-referenced to the average of the scalp channels",
        "recorded": "kept at its recorded reference",
    }
    yield from _each(
        (
            "the signal was "
            f"{words.get(erp.reference) or 're-referenced to the mean of ' + ' and '.join(each['reference'])}"
            for each in own
        )
        for own in steps
    )


def _ocular(run: RunErp) -> str:
    factors, eyes = run.result.quality["ocular_factors"], run.result.preparations[0]["eyes"]
    if not factors:
        return "eye movements were not corrected"
    sources = {role: " − ".join(names) for role, names in eyes.items()}
    if run.result.preparations[0]["veog_from_scalp"]:
        sources["VEOG"] = f"the mean of {' and '.join(eyes['VEOG'])} (for lack of a vertical eye channel)"
    how = {
        "two sets": "separate factors for blinks and other samples",
        "one set": f"one set of factors, as fewer than {run.job.settings.min_blink_epochs} epochs "
        "had a blink",
        "blink set": "the factors for blinks in all samples",
    }
    return (
        "eye movements were corrected after Gratton, Coles and Donchin (1983), by regression on "
        f"{' and '.join(sources.values())}, with {how[factors]}"
    )


def _epochs(runs: Sequence[RunErp]) -> Iterator[str]:
    erp = runs[0].job.settings
    start_ms, end_ms = (f"{1e3 * end:g}".replace("-", "−") for end in erp.epoch_s)
    yield (
        f"Epochs ran from {start_ms} to {end_ms} ms; those of practice and interrupted trials, of screens "
        "that came late, and at a pause or a part marked as bad were left out."
    )
    yield from _each([_ocular(run)] for run in runs)
    if any(run.result.quality["ocular_factors"] for run in runs):
        yield f"Blinks were found with a 210 ms template, at a threshold of {erp.blink_uv:g} µV."
    shares = [run.result.quality["rejected_share"] for run in runs]
    yield (
        f"The baseline was {start_ms} to 0 ms. An epoch was rejected if any scalp channel exceeded "
        f"±{erp.max_amplitude_uv:g} µV, or changed by over {erp.max_step_uv:g} µV from one sample to the "
        f"next. This removed on average {_spread(shares, '.1%', '.1%')}."
    )
    counts = (
        f"{marker} {_spread([run.trial_count(marker) for run in runs])}" for marker in runs[0].job.markers
    )
    yield f"The mean numbers of epochs kept were: {', '.join(counts)}."


def _measures(runs: Sequence[RunErp]) -> Iterator[str]:
    for name, each in runs[0].job.components.items():
        if number := sum(name in run.result.amplitudes_uv for run in runs):
            start_ms, end_ms = (1e3 * end for end in each.window_s)
            some = "" if number == len(runs) else f", in the {count(number, 'participant')} with that site"
            yield (
                f"{each.title} was the mean amplitude at {', '.join(each.site_names)} from {start_ms:g} to "
                f"{end_ms:g} ms{some}."
            )
    yield (
        "The standardized measurement error (SME) was the standard deviation of the single-trial amplitudes "
        "over the square root of their number. Reliability was the correlation between odd and even epochs, "
        "with the Spearman-Brown correction."
    )
    if runs[0].erp.slopes:
        yield (
            "Each participant's single-trial amplitudes were regressed on the fitted models' prediction "
            "errors, standardized, with one intercept and with one for each condition, and the slopes were "
            "tested against 0."
        )
