"""The figures of band power, with a column for each task, and the maps of independent components."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Sheet

from cuelock.analysis.eeg.averaging import at_times, within
from cuelock.analysis.eeg.clusters import centred_ranks, unit_length
from cuelock.analysis.eeg.power_group import CHANNEL_SEPARATOR, Floats, ScalpTest, scalp_tests, with_contrast
from cuelock.analysis.eeg.power_run import RunPower
from cuelock.analysis.interface import Figure
from cuelock.analysis.power_interface import BandContrast
from cuelock.analysis.report import charts
from cuelock.analysis.report.erp_figures import COLOURS
from cuelock.analysis.report.phrases import milliseconds, p_value
from cuelock.analysis.report.scalp_maps import (
    COLOUR_MAP,
    SmallMap,
    draw_small_maps,
    scalp_map,
    small_pictures,
)
from cuelock.analysis.runs import Group
from cuelock.analysis.stats import LEVEL

Tasks = Mapping[str, Sequence[RunPower]]
"""By its title, each task's runs."""
COLUMNS, ROWS = 10, 8
CLUSTER_CAUTION = (
    "A significant cluster is evidence for an effect in that band. Its times and electrodes do not show "
    "exactly when or where the effect starts and ends."
)


def power_figures(groups: Mapping[str, Group], clusters: Mapping[str, pd.DataFrame]) -> Iterator[Figure]:
    """`groups` share their analysis. They and their rows of the table `clusters` are by title."""
    for name, contrast in next(iter(groups.values())).analysis.band_power.contrasts.items():
        tasks = {title: [*with_contrast(group, name).values()] for title, group in groups.items()}
        # The first region that every cap has.
        if tasks := {title: runs for title, runs in tasks.items() if runs}:
            runs = [run for own in tasks.values() for run in own]
            regions = (
                region for region in runs[0].job.regions if all(run.result.sites[region] for run in runs)
            )
            if region := next(regions, None):
                start = (
                    f"{'Simulated. ' if all(run.simulated for run in runs) else ''}In the region {region}: "
                )
                yield _time_frequency(name, contrast, tasks, region, start)
                yield _time_courses(name, contrast, tasks, region, start)
    tests: dict[str, dict[str, ScalpTest]] = {}
    for title, group in groups.items():
        for test in scalp_tests(group):
            tests.setdefault(test.name, {})[title] = test
    yield from (_scalp_figure(own, clusters) for own in tests.values())


def _shown_times(runs: Sequence[RunPower], attribute: str) -> Floats:
    """Return the finest run's times, from the start of the baseline."""
    times_s = np.array(max((getattr(run.result, attribute) for run in runs), key=len))
    return np.asarray(times_s[within(times_s, (min(0, runs[0].job.settings.baseline_s[0]), np.inf))])


def _time_frequency(name: str, contrast: BandContrast, tasks: Tasks, region: str, start: str) -> Figure:
    maps = []
    for runs in tasks.values():
        times_s, row = _shown_times(runs, "morlet_times_s"), [*runs[0].job.regions].index(region)
        each = [
            at_times(
                run.weighted(run.result.morlet_db[:, row], contrast.weights),
                run.result.morlet_times_s,
                times_s,
            )
            for run in runs
        ]
        maps.append((times_s, runs[0].job.frequencies_hz, np.mean(each, axis=0)))
    axes = charts.panels(len(tasks), sharey=True)
    limit = max(np.abs(np.nan_to_num(values)).max() for *_, values in maps) or 1
    for panel, (title, runs), (times_s, frequencies_hz, values) in zip(
        axes, tasks.items(), maps, strict=True
    ):
        style: dict[str, Any] = {"cmap": COLOUR_MAP, "vmin": -limit, "vmax": limit, "rasterized": True}
        image = panel.pcolormesh(1e3 * times_s, frequencies_hz, values, shading="nearest", **style)
        panel.axvline(0, color=charts.INK, linewidth=0.7)
        panel.set(title=f"{title} (n = {len(runs)})", xlabel="Time (ms)")
    axes[0].set_ylabel("Frequency (Hz)")
    axes[0].figure.colorbar(image, axes[-1].inset_axes((1.03, 0, 0.025, 1)), label="dB")
    caption = f"{start}time-frequency power, {contrast.meaning}, averaged over participants."
    return Figure(f"time-frequency-{name}", axes[0], caption)


def _time_courses(name: str, contrast: BandContrast, tasks: Tasks, region: str, start: str) -> Figure:
    job = next(iter(tasks.values()))[0].job
    sheet = Sheet(figsize=(10, 0.9 + 1.55 * len(job.bands)))
    axes = sheet.subplots(len(job.bands), len(tasks), sharex=True, sharey="row", squeeze=False)
    for column, (title, runs) in zip(axes.T, tasks.items(), strict=True):
        times_s, row = _shown_times(runs, "times_s"), [*job.regions].index(region)
        for n, condition in enumerate(contrast.weights):
            courses = [
                at_times(run.weighted(run.courses[:, :, row], {condition: 1}), run.result.times_s, times_s)
                for run in runs
            ]
            for panel, own in zip(column, np.swapaxes(courses, 0, 1), strict=True):
                colour, mean = COLOURS[n % len(COLOURS)], own.mean(axis=0)
                error = pd.DataFrame(own).sem().fillna(0).to_numpy()
                panel.fill_between(1e3 * times_s, mean - error, mean + error, color=colour, alpha=0.2, lw=0)
                panel.plot(1e3 * times_s, mean, color=colour, lw=1.4, label=condition.replace("_", " "))
        for panel in column:
            _course_axes(panel, times_s, [*job.windows.values()])
        column[0].set_title(f"{title} (n = {len(runs)})")
        column[-1].set_xlabel("Time (ms)")
    for panel, (band, (low, high)) in zip(axes[:, 0], job.bands.items(), strict=True):
        panel.set_ylabel(f"{band.capitalize()}\n{low:g}–{high:g} Hz (%)")
    caption = (
        f"{start}each band's percent change from the baseline, with its standard error across participants. "
        f"The windows are shaded: {', '.join(job.windows)}."
    )
    return Figure(f"bands-{name}", axes[0, 0], caption)


def _course_axes(axes: Axes, times_s: Floats, windows_s: Sequence[Sequence[float]]) -> None:
    for n, (start_s, end_s) in enumerate(windows_s):
        axes.axvspan(1e3 * start_s, 1e3 * end_s, color=charts.GREY, alpha=0.2 if n % 2 else 0.1, lw=0)
    axes.axhline(0, color=charts.GREY, linewidth=0.7)
    axes.axvline(0, color=charts.GREY, linewidth=0.7)
    axes.set_xlim(1e3 * times_s[0], 1e3 * times_s[-1])
    axes.locator_params("y", nbins=4)


def _scalp_figure(tests: Mapping[str, ScalpTest], clusters: Mapping[str, pd.DataFrame]) -> Figure:
    first = next(iter(tests.values()))
    maps = [
        (title, test, band, *_scalp_values(test, band, clusters[title]))
        for title, test in tests.items()
        for band in test.bands
    ]
    is_correlation = first.scores is not None
    limit = 1 if is_correlation else max(values.abs().max() for *_, values, _, _ in maps)
    sheet = Sheet(figsize=(10, 2.7))
    width, gap = min(0.22, 0.9 / (len(maps) + 0.3 * (len(tests) - 1))), 0.3
    image = None
    for n, (title, test, band, values, marked, text) in enumerate(maps):
        task, place = divmod(n, len(first.bands))
        left = 0.005 + width * (n + gap * task)
        axes = sheet.add_axes((left, 0.17, 0.96 * width, 0.6))
        image = scalp_map(axes, values, test.positions, marked, limit) or image
        sheet.text(left + 0.48 * width, 0.8, band.capitalize(), ha="center")
        sheet.text(
            left + 0.48 * width, 0.15, text, ha="center", va="top", weight="bold" if marked else "normal"
        )
        if not place:
            heading = f"{title} (n = {len(test.values)})"
            sheet.text(left + width * len(first.bands) / 2, 0.92, heading, ha="center", size=10)
    if image:
        unit = f"Spearman's ρ with {first.name}" if is_correlation else "Contrast (%)"
        scale = sheet.add_axes((left + 1.1 * width, 0.22, 0.011, 0.5))
        sheet.colorbar(image, scale, label=unit).ax.locator_params(nbins=4)
    caption = (
        f"Band power, {first.meaning}. Where a cluster is significant, the map is of the largest one's "
        f"times, and its electrodes are marked. {CLUSTER_CAUTION}"
    )
    return Figure(f"scalp-{first.name}", axes, caption, keep_layout=True)


def _scalp_values(test: ScalpTest, band: str, clusters: pd.DataFrame) -> tuple[pd.Series, list[str], str]:
    """Return a map's values, its marked electrodes, and the text under it."""
    found = clusters[(clusters.test == test.name) & (clusters.band == band) & (clusters.p < LEVEL)]
    window_s, marked, verdict = test.times_s[[0, -1]], [], "not significant"
    if len(found):
        best = found.iloc[0]
        window_s, marked = np.array([best.start_s, best.end_s]), best.channels.split(CHANNEL_SEPARATOR)
        verdict = p_value(best.p)
    means = test.values[:, test.bands.index(band)][..., within(test.times_s, window_s.tolist())].mean(axis=2)
    if test.scores is None:
        values = means.mean(axis=0)
    else:
        values = unit_length(centred_ranks(test.scores)) @ unit_length(centred_ranks(means))
    return pd.Series(values, test.channels), marked, f"{milliseconds(window_s.tolist())}\n{verdict}"


def _small_maps(run: RunPower, name: str) -> Iterator[SmallMap]:
    """Yield the removed components, and those that the lab may want to remove."""
    result = run.result
    rows = [row for row in result.components if row["reason"] or row["label"] not in ("brain", "other")]
    if not rows:
        return
    values = pd.DataFrame(result.component_maps[[row["component"] for row in rows]], columns=result.scalp)
    for row, picture in zip(rows, small_pictures(values, run.positions), strict=True):
        mark = {"eye channel": " †", "listed": " *"}.get(row["reason"], "")
        label = f"{name}IC {row['component']}{mark}\n{row['label']} {row['probability']:.0%}"
        yield SmallMap(picture, label, not row["removed"])


def component_figures(group: Group) -> Iterator[Figure]:
    runs = [run for run in group.runs if run.band_power]
    maps = [each for run in runs for each in _small_maps(run.band_power, f"{run.participant}: ")]
    for at in range(0, len(maps), COLUMNS * ROWS):
        yield Figure(
            f"components-{at // (COLUMNS * ROWS) + 1}",
            draw_small_maps(maps[at : at + COLUMNS * ROWS], COLUMNS, 10),
            "The removed independent components, with the participant, the component's number, and ICLabel's "
            "class and probability. Pale ones were kept. † Removed because it follows an eye channel. * "
            "Listed in analysis.toml. Each map has its own scale.",
            keep_layout=True,
        )


def run_figure(run: RunPower) -> Figure | None:
    """Return one run's largest removed or doubtful components."""
    if not (maps := [*_small_maps(run, "")][:16]):
        return None
    return Figure("quality", draw_small_maps(maps, 8, 7.8), "Removed components", keep_layout=True)
