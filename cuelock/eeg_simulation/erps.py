"""Adding a paradigm's event-related potentials to a simulated recording."""

from collections.abc import Collection, Sequence

import numpy as np

from cuelock.analysis.eeg.channels import MASTOIDS
from cuelock.analysis.erp_interface import Erp
from cuelock.eeg_simulation.background import Floats, Simulated

SPREAD_M = 0.05
# A component's peak has an SD of this share of its window.
WIDTH_SHARE = 0.45
# What every measured event evokes, as site, latency in s, SD in s and µV: an N1 and a P2.
EARLY_PEAKS = (("Cz", 0.1, 0.018, -3.0), ("FCz", 0.18, 0.024, 6.0))


def add_erps(
    eeg: Simulated,
    erp: Erp,
    known: Collection[str],
    markers: Sequence[str],
    onsets_s: Floats,
    random: np.random.Generator,
) -> None:
    """Draw one participant's effects, and add them at `onsets_s`. `known` are all markers of the task."""
    measured = np.isin(markers, [*erp.markers_by_condition(known)])
    for site, latency_s, sd_s, height_uv in EARLY_PEAKS:
        eeg.add(
            eeg.around(site, SPREAD_M),
            eeg.peaks(onsets_s + latency_s, np.where(measured, height_uv, 0), sd_s),
        )
    wanted_uv = {name: np.zeros(len(markers)) for name in erp.components}
    for effect in erp.simulated:
        amplitude_uv = random.normal(effect.mean_uv, effect.sd_uv)
        for condition, weight in effect.weights.items():
            wanted_uv[effect.component] += (
                weight * amplitude_uv * np.isin(markers, erp.select(condition, known))
            )

    rows = [[eeg.row(site) for site in each.site_names] for each in erp.components.values()]
    topographies = [np.mean([eeg.around(eeg.scalp[row], SPREAD_M) for row in own], axis=0) for own in rows]
    windows = [each.window_s for each in erp.components.values()]
    shapes = [((start + end) / 2, WIDTH_SHARE * (end - start)) for start, end in windows]
    mastoids = [eeg.row(name) for name in MASTOIDS[0]]
    # Components overlap in time and place. Solving for their heights gives each measure what was wanted.
    overlap = [
        [
            (topography[own].mean() - topography[mastoids].mean())
            * np.exp(-0.5 * ((np.linspace(start, end, 50) - latency_s) / sd_s) ** 2).mean()
            for topography, (latency_s, sd_s) in zip(topographies, shapes, strict=True)
        ]
        for own, (start, end) in zip(rows, windows, strict=True)
    ]
    heights_uv = np.linalg.lstsq(overlap, [*wanted_uv.values()])[0]
    for topography, (latency_s, sd_s), heights in zip(topographies, shapes, heights_uv, strict=True):
        eeg.add(topography, eeg.peaks(onsets_s + latency_s, heights, sd_s))
