"""The group's band power: tests in each region and window, and cluster tests over electrodes and time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cuelock.analysis.eeg import clusters
from cuelock.analysis.eeg.averaging import at_times, within
from cuelock.analysis.eeg.power_run import RunPower
from cuelock.analysis.interface import Correlation, Effect
from cuelock.analysis.runs import Group
from cuelock.analysis.stats import FEWEST_TO_CORRELATE
from cuelock.data.tables import Row

Floats = NDArray[np.float64]
# How the names of its tests begin, in the tables `effects` and `correlations`.
PREFIX = "band_power/"
CHANNEL_SEPARATOR = ", "


@dataclass(frozen=True, eq=False)
class ScalpTest:
    """What a cluster test is about. `values` are participants × bands × `channels` × `times_s`.

    With `scores`, it is their correlation with the values. Otherwise the values are tested against 0.
    """

    name: str
    meaning: str
    bands: list[str]
    channels: list[str]
    positions: dict[str, list[float]]
    times_s: Floats
    values: Floats
    scores: Floats | None


def included(group: Group) -> dict[str, RunPower]:
    return {
        run.participant: run.band_power
        for run in group.runs
        if run.band_power and not run.band_power.left_out
    }


def with_contrast(group: Group, contrast: str) -> dict[str, RunPower]:
    """Return the included runs that have an epoch in each of the contrast's conditions."""
    conditions = group.analysis.band_power.contrasts[contrast].weights
    return {who: run for who, run in included(group).items() if all(map(run.trial_count, conditions))}


def contrast_values(group: Group, contrast: str) -> pd.DataFrame:
    """Return participants by (band, region, window)."""
    runs, weights = included(group), group.analysis.band_power.contrasts[contrast].weights
    cells = pd.MultiIndex.from_tuples(next(iter(runs.values())).cells)
    return pd.DataFrame([run.weighted(run.means, weights) for run in runs.values()], [*runs], cells, float)


def region_tests(group: Group) -> Iterator[Effect | Correlation]:
    if not included(group):
        return
    declared = group.analysis.band_power
    values = {name: contrast_values(group, name) for name in declared.contrasts}
    for name, contrast in declared.contrasts.items():
        for cell, own in values[name].items():
            meaning = f"Power (%), {', '.join(cell)}: {contrast.meaning}"
            yield Effect(PREFIX + "/".join((name, *cell)), meaning, own, None)
    for name, correlate in declared.correlates.items():
        scores, contrast = correlate.values(group), declared.contrasts[correlate.contrast]
        for cell, own in values[correlate.contrast].items():
            meaning = f"Power (%), {', '.join(cell)}: {contrast.meaning} with {correlate.meaning}"
            yield Correlation(PREFIX + "/".join((name, *cell)), meaning, own, scores)


def scalp_tests(group: Group) -> Iterator[ScalpTest]:
    """Yield each test for which there are enough participants."""
    if not (runs := [*included(group).values()]) or not runs[0].job.settings.holds(runs[0].clusters.window_s):
        return
    declared = group.analysis.band_power
    tests = [(name, each.meaning, name, None) for name, each in declared.contrasts.items()]
    for name, each in declared.correlates.items():
        meaning = f"{declared.contrasts[each.contrast].meaning} with {each.meaning}"
        tests.append((name, meaning, each.contrast, each.values(group).dropna()))
    for name, meaning, contrast, scores in tests:
        own = {
            who: run for who, run in with_contrast(group, contrast).items() if scores is None or who in scores
        }
        if len(own) >= FEWEST_TO_CORRELATE:
            chosen = None if scores is None else scores[[*own]].to_numpy(float)
            yield _scalp_test(name, meaning, contrast, [*own.values()], chosen)


def _scalp_test(
    name: str, meaning: str, contrast: str, runs: Sequence[RunPower], scores: Floats | None
) -> ScalpTest:
    """Runs may differ in rate and cap. The test has the finest run's times, and the channels of all."""
    first = runs[0]
    channels = [name for name in first.result.scalp if all(name in run.result.scalp for run in runs)]
    times_s = np.array(max((run.result.times_s for run in runs), key=len))
    times_s = times_s[within(times_s, first.clusters.window_s)]
    values = []
    for run in runs:
        own = run.weighted(run.result.change, run.declared.contrasts[contrast].weights)
        values.append(at_times(own[:, [*map(run.result.scalp.index, channels)]], run.result.times_s, times_s))
    return ScalpTest(
        name, meaning, [*first.job.bands], channels, first.positions, times_s, np.array(values), scores
    )


def cluster_rows(group: Group) -> Iterator[Row]:
    """Yield every cluster of every test, the largest first."""
    for test in scalp_tests(group):
        # MNE takes a second to import, which an analysis without EEG does not need.
        from cuelock.analysis.eeg.channels import neighbours_of

        settings, neighbours = (
            next(iter(included(group).values())).clusters,
            neighbours_of(test.channels, test.positions),
        )
        rules = neighbours, settings.threshold_p, settings.permutations
        for band, values in zip(test.bands, test.values.swapaxes(0, 1), strict=True):
            if test.scores is None:
                result = clusters.difference_test(values, *rules)
            else:
                result = clusters.correlation_test(values, test.scores, *rules)
            for cluster in result.clusters:
                times_s = test.times_s[cluster.members.any(axis=0)]
                yield {
                    "band": band,
                    "test": test.name,
                    "start_s": times_s[0],
                    "end_s": times_s[-1],
                    "channels": CHANNEL_SEPARATOR.join(np.array(test.channels)[cluster.members.any(axis=1)]),
                    "mass": cluster.mass,
                    "p": cluster.p,
                    "n": len(values),
                    "permutations": result.permutations,
                }
