"""The sentences of the methods text that ERPs and band power share: from the recording to clean epochs."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version

import numpy as np

from cuelock.analysis.eeg.run_eeg import RunEeg
from cuelock.analysis.report.phrases import count, milliseconds

DB_PER_ORDER = 12


def each_once(clauses: Iterable[Iterable[str]]) -> Iterator[str]:
    """Say each run's clauses once, and for how many participants if they do not hold for all."""
    by_run = [dict.fromkeys(filter(None, own)) for own in clauses]
    for clause, number in Counter(clause for own in by_run for clause in own).items():
        everyone = number == len(by_run)
        yield (
            f"{clause[0].upper()}{clause[1:]}."
            if everyone
            else f"For {count(number, 'participant')}, {clause}."
        )


def spread(values: Sequence[float], form: str = ".1f", ends: str = "g") -> str:
    return f"{np.mean(values):{form}} (range {min(values):{ends}}–{max(values):{ends}})"


def signal(title: str, measured: Sequence[RunEeg]) -> Iterator[str]:
    """`measured` has the runs that are left out too."""
    runs = [run for run in measured if not run.left_out]
    failed = sum(bool(run.result.failure) for run in measured)
    settings, steps = runs[0].job.settings, [run.result.preparations for run in runs]
    yield (
        f"{title}: the EEG of {count(len(runs), 'participant')} was analysed with MNE-Python "
        f"{version('mne')} and SciPy {version('scipy')}, after excluding "
        f"{len(measured) - len(runs) - failed} with over {settings.max_rejected_share:.0%} of epochs "
        "rejected" + (f" and {failed} whose recording could not be used." if failed else ".")
    )
    yield from each_once(("the EEG was simulated" for each in own if each["simulated"]) for own in steps)
    yield from each_once(
        (
            f"the signal was sampled at {each['recorded_hz']:g} Hz"
            + (
                f" and resampled to {settings.rate_hz:g} Hz"
                if each["recorded_hz"] > settings.rate_hz + 0.1
                else ""
            )
            for each in own
        )
        for own in steps
    )
    yield (
        f"Each continuous segment was filtered from {settings.highpass_hz:g} to {settings.lowpass_hz:g} Hz "
        f"(Butterworth filters of orders {settings.highpass_order} and {settings.lowpass_order}, forward and "
        f"backward: {DB_PER_ORDER * settings.highpass_order} and {DB_PER_ORDER * settings.lowpass_order} dB "
        "per octave)."
    )
    yield from each_once(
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
        f"{spread([len(run.interpolated) for run in runs])} per participant."
    )
    yield from each_once(
        ["bad channels that could not be interpolated were left out"]
        if run.faults.keys() - run.interpolated
        else []
        for run in runs
    )
    words = {
        "average": "re-referenced to the average of the scalp channels",
        "recorded": "kept at its recorded reference",
    }
    usual = words.get(settings.reference)
    yield from each_once(
        (
            f"the signal was {usual or 're-referenced to the mean of ' + ' and '.join(each['reference'])}"
            for each in own
        )
        for own in steps
    )


def ocular(run: RunEeg) -> str:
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


def epochs(runs: Sequence[RunEeg]) -> str:
    return (
        f"Epochs ran from {milliseconds(runs[0].job.settings.epoch_s)}; those of practice and interrupted "
        "trials, of screens that came late, and at a pause or a part marked as bad were left out."
    )


def blink_template(runs: Sequence[RunEeg]) -> Iterator[str]:
    if any(run.result.quality["ocular_factors"] for run in runs):
        blink_uv = runs[0].job.settings.blink_uv
        yield f"Blinks were found with a 210 ms template, at a threshold of {blink_uv:g} µV."


def rejection(runs: Sequence[RunEeg], baseline: str) -> Iterator[str]:
    """`baseline` is the sentence on what was subtracted from each epoch, with {} for its window."""
    settings, shares = runs[0].job.settings, [run.result.quality["rejected_share"] for run in runs]
    yield baseline.format(milliseconds((settings.epoch_s[0], 0)))
    yield (
        f"An epoch was rejected if any scalp channel exceeded ±{settings.max_amplitude_uv:g} µV, or changed "
        f"by over {settings.max_step_uv:g} µV from one sample to the next. This removed on average "
        f"{spread(shares, '.1%', '.1%')}."
    )
    names = runs[0].job.markers.values()
    counts = (f"{name} {spread([run.trial_count(name) for run in runs])}" for name in names)
    yield f"The mean numbers of epochs kept were: {', '.join(counts)}."
