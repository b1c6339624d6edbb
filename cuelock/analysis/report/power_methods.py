"""The methods text for band power, written from what was done to each recording."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version

from cuelock.analysis.eeg import power_group
from cuelock.analysis.eeg.power_run import RunPower
from cuelock.analysis.eeg.rejection import MARGIN_FACTOR
from cuelock.analysis.report import eeg_methods
from cuelock.analysis.report.eeg_methods import each_once, spread
from cuelock.analysis.report.phrases import count, milliseconds
from cuelock.analysis.runs import Group


def power_methods(group: Group, title: str) -> Iterator[str]:
    if not (runs := [*power_group.included(group).values()]):
        return
    measured = [run.band_power for run in group.runs if run.band_power]
    cleaning = [*eeg_methods.signal(title, measured), eeg_methods.epochs(runs), *_ica(runs)]
    cleaning += eeg_methods.rejection(runs, "Each epoch's mean from {} was subtracted.")
    margin = (
        f"The rejection also covered a margin around each epoch, with {MARGIN_FACTOR} times those limits."
    )
    yield " ".join([*cleaning, margin])
    yield " ".join([*_power(runs), *_clusters(group, runs[0])])


def _cleaning(run: RunPower) -> str:
    if not run.result.components:
        why = "there were too few channels or too little data for ICA, and " if run.result.without_ica else ""
        return why + eeg_methods.ocular(run)
    quality = run.result.quality
    size = (
        "as many components as the data's rank"
        if quality["ica_components"] == quality["rank"]
        else f"the first {quality['ica_components']} principal components"
    )
    return (
        "independent components were fitted to each run by extended Infomax (Lee, Girolami & Sejnowski, "
        f"1999), with {size}, on a copy filtered from 1 to {quality['ica_highest_hz']:g} Hz without its "
        "gross artifacts"
    )


def _ica(runs: Sequence[RunPower]) -> Iterator[str]:
    yield from each_once([_cleaning(run)] for run in runs)
    yield from eeg_methods.blink_template(runs)
    if not (components := [run.result.components for run in runs if run.result.components]):
        return
    settings = runs[0].job.ica
    labelled = (
        "The components were classified by ICLabel (Pion-Tonachini et al., 2019; "
        f"MNE-ICALabel {version('mne-icalabel')})"
    )
    rules = [
        f"its probability of being {' or '.join(settings.remove)} was at least {settings.min_probability:.0%}"
    ]
    if "eye" in settings.remove and any(own[0]["eye_correlation"] is not None for own in components):
        rules.append(
            f"it correlated at least {settings.min_eye_correlation:g} with an eye channel and was not "
            "classified as brain"
        )
    yield (
        f"{labelled}. A component was removed if {', or if '.join(rules)}."
        if settings.remove
        else f"{labelled}."
    )
    if listed := sum(any(row["reason"] == "listed" for row in own) for own in components):
        yield f"For {count(listed, 'participant')}, the experimenter chose to keep or remove some components."
    yield (
        f"On average {spread([sum(row['removed'] for row in own) for own in components])} of "
        f"{spread([*map(len, components)])} components were removed."
    )


def _power(runs: Sequence[RunPower]) -> Iterator[str]:
    job, own = runs[0].job, runs[0].job.settings
    whose = "over all trials" if own.common_baseline else "over that condition's trials"
    yield (
        f"Time-frequency power came from Morlet wavelets of {own.morlet_cycles:g} cycles, from "
        f"{own.morlet_hz[0]:g} to {own.morlet_hz[1]:g} Hz in steps of {own.morlet_step_hz:g} Hz. It was "
        f"averaged over each condition's trials, and then expressed in dB against the baseline of "
        f"{milliseconds(own.baseline_s)}, averaged {whose}."
    )
    bands = ", ".join(f"{name} {low:g}–{high:g} Hz" for name, (low, high) in job.bands.items())
    yield (
        f"Band power ({bands}) was the squared Hilbert envelope after a two-pass Butterworth filter of order "
        f"{own.band_order}, computed with signal beyond the epoch. It was averaged likewise, and expressed "
        "as percent change from that baseline. Single trials were expressed against the baseline averaged "
        "over all trials."
    )
    windows = " and ".join(f"{name} ({milliseconds(window_s)})" for name, window_s in job.windows.items())
    yield f"The windows were {windows}. A region's value was the mean of its electrodes' values."
    yield from each_once(
        [
            "the regions were "
            + "; ".join(f"{name} ({', '.join(sites)})" for name, sites in run.result.sites.items() if sites)
        ]
        for run in runs
        if any(run.result.sites.values())
    )


def _clusters(group: Group, run: RunPower) -> Iterator[str]:
    if not (tests := [*power_group.scalp_tests(group)]):
        yield "No cluster test was made."
        return
    own, differences, correlations = run.clusters, list[str](), list[str]()
    for test in tests:
        (differences if test.scores is None else correlations).append(
            f"{test.meaning} (n = {len(test.values)})"
        )
    yield (
        f"Each band was tested at {count(len(tests[0].channels), 'electrode')} and every sample from "
        f"{milliseconds(own.window_s, ' to ')} by cluster permutation tests (Maris & Oostenveld, 2007)."
    )
    yield (
        f"For {' and '.join(differences)}, the statistic was t against 0, and the participants' signs were "
        "flipped."
    )
    if correlations:
        yield (
            f"For {' and '.join(correlations)}, it was the t of Spearman's correlation, and the participants "
            "were permuted."
        )
    yield (
        f"Samples with a two-sided p < {own.threshold_p:g} and the same sign formed a cluster if they were "
        "consecutive, or simultaneous at neighbouring electrodes. Neighbours came from a triangulation of "
        "the electrode positions. A cluster's mass, the sum of its t values, was compared with the largest "
        f"absolute mass in each of {own.permutations:,} permutations, or in all if there were fewer. There "
        "was no correction across bands or tests. A significant cluster was taken as evidence for an effect, "
        "and not for its onset or location."
    )
