"""The report's tables of band power."""

from collections.abc import Iterator

import pandas as pd

from cuelock.analysis import stats
from cuelock.analysis.eeg import power_group
from cuelock.analysis.interface import Table
from cuelock.analysis.report.eeg_tables import QUALITY_NOTE, quality_cells
from cuelock.analysis.report.phrases import milliseconds
from cuelock.analysis.report.power_figures import CLUSTER_CAUTION
from cuelock.analysis.runs import Group
from cuelock.data.tables import Row

# With fewer participants, even the most extreme of all sign flips has a p over 0.05.
FEWEST_FOR_SIGNIFICANCE = 6


def cluster_table(title: str, group: Group, clusters: pd.DataFrame) -> Iterator[Table]:
    """Each test has a row for each significant cluster, or else for its largest."""
    rows = list[Row]()
    for test in power_group.scalp_tests(group):
        for band in test.bands:
            own = clusters[(clusters.test == test.name) & (clusters.band == band)]
            names: Row = {"Test": test.meaning, "Band": band, "n": len(test.values)}
            for cluster in own.head(max(1, (own.p < stats.LEVEL).sum())).itertuples():
                electrodes = len(cluster.channels.split(power_group.CHANNEL_SEPARATOR))
                times = milliseconds((cluster.start_s, cluster.end_s))
                rows.append(
                    names | {"Times": times, "Electrodes": electrodes, "Mass": cluster.mass, "p": cluster.p}
                )
            if own.empty:
                rows.append(names | {"Times": "no cluster"})
    if rows:
        few = min(row["n"] for row in rows) < FEWEST_FOR_SIGNIFICANCE
        yield Table(
            f"{title}: cluster tests",
            pd.DataFrame(
                rows, columns=["Test", "Band", "n", "Times", "Electrodes", "Mass", "p"], dtype=object
            ),
            "Each test's significant clusters, or else its largest. The mass is the sum of t, and its sign "
            f"is the effect's direction. {CLUSTER_CAUTION} p is corrected for all electrodes and times, but "
            "not for the number of bands and tests."
            + (
                f" With under {FEWEST_FOR_SIGNIFICANCE} participants, no difference can be significant."
                if few
                else ""
            ),
        )


def region_tables(title: str, group: Group) -> Iterator[Table]:
    if not power_group.included(group):
        return
    declared = group.analysis.band_power
    means = group["band_power"].groupby(["condition", "band", "region", "window"]).percent_change.mean()
    for name, contrast in declared.contrasts.items():
        scores = {
            each.meaning: each.values(group) for each in declared.correlates.values() if each.contrast == name
        }
        rows = []
        for cell, values in power_group.contrast_values(group, name).items():
            test = stats.t_test(values)
            rows.append(
                dict(zip(("Band", "Region", "Window"), cell, strict=True))
                | {"n": test["n"]}
                | {f"Mean, {each}": means[each, *cell] for each in contrast.weights}
                | {"Contrast": test["estimate"], "t": test["t"], "p": test["p"]}
                | {
                    f"ρ with {meaning}": stats.correlation(values, own)["rho"]
                    for meaning, own in scores.items()
                }
            )
        yield Table(
            f"{title}: {contrast.meaning} in each region and window",
            pd.DataFrame(rows),
            "Percent change from the baseline. These tests are not corrected for their number."
            + (
                " ρ is Spearman's correlation with the contrast; the table correlations has its p."
                if scores
                else ""
            ),
        )


def quality_table(group: Group) -> Table:
    rows = []
    for run in (run for run in group.runs if run.band_power):
        components = run.band_power.result.components
        removed = f"{sum(row['removed'] for row in components)} of {len(components)}" if components else None
        rows.append(quality_cells(run.participant, run.band_power) | {"Components removed": removed})
    return Table(
        "EEG quality",
        pd.DataFrame(rows, dtype=object),
        f"{QUALITY_NOTE} The table eeg_quality has the details, and ica_components every component's label.",
    )
