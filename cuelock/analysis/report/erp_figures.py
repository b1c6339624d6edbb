"""The figures of ERPs: waveforms, scalp maps, and one run's quality."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Sheet

from cuelock.analysis.eeg.erp_group import contrast_values, grand_averages, included
from cuelock.analysis.eeg.erp_run import Floats, RunErp
from cuelock.analysis.erp_interface import Component, Contrast
from cuelock.analysis.interface import Figure
from cuelock.analysis.report import charts
from cuelock.analysis.report.scalp_maps import scalp_map
from cuelock.analysis.runs import Group

# Fixed places keep the panels of all figures in line, and save a third of the time to draw them. Each pair is
# a left edge and a width: of the waves, the difference, the map and its scale.
PANELS, BOTTOM, HEIGHT = ((0.075, 0.26), (0.415, 0.26), (0.69, 0.23), (0.935, 0.012)), 0.28, 0.62
COLOURS = (charts.RED, charts.BLUE, charts.ORANGE, charts.SKY, charts.GREEN, charts.PINK)


def contrast_figures(group: Group) -> Iterator[Figure]:
    for name, contrast in group.analysis.erp.contrasts.items():
        if not contrast.figure or (values := contrast_values(group, name).dropna()).empty:
            continue
        runs = [run.erp for run in included(group) if run.participant in values.index]
        component = runs[0].job.components[contrast.component]
        sheet = Sheet(figsize=(10, 2.9))
        conditions, people = (
            _contrast_panels(sheet, 0.87, runs, contrast),
            sheet.add_axes((0.93, BOTTOM, 0.06, HEIGHT)),
        )
        charts.bars(people, "Mean", values.to_frame(), [f"n = {len(values)}"], charts.GREY)
        people.set_ylabel("µV")
        people.locator_params("y", nbins=4)
        people.axhline(0, color=charts.GREY, linewidth=0.7)
        simulated = "Simulated. " if all(run.simulated for run in runs) else ""
        yield Figure(
            f"erp-{name}",
            conditions,
            f"{simulated}{component.title}: {contrast.meaning}. Grand averages, with positive up and the "
            "window shaded. The band is the difference's standard error across participants. The bar is its "
            "mean in the window, the line its 95% interval, and the dots are participants.",
            keep_layout=True,
        )


def _contrast_panels(sheet: Sheet, width: float, runs: Sequence[RunErp], contrast: Contrast) -> Axes:
    """Draw the waves, their difference and its map on this share of the sheet. Return the first panel."""
    conditions, difference, scalp, scale = (
        sheet.add_axes((width * left, BOTTOM, width * share, HEIGHT)) for left, share in PANELS
    )
    component, weights = runs[0].job.components[contrast.component], contrast.weights
    times_s, waves, maps = grand_averages(runs, contrast.component, [*weights])
    for n, (condition, own) in enumerate(waves.items()):
        conditions.plot(
            1e3 * times_s, own.mean(axis=0), color=COLOURS[n % len(COLOURS)], lw=1.4, label=condition
        )
    contrasted = np.sum([weights[condition] * own for condition, own in waves.items()], axis=0)
    mean, error = contrasted.mean(axis=0), pd.DataFrame(contrasted).sem().fillna(0).to_numpy()
    difference.fill_between(1e3 * times_s, mean - error, mean + error, color=charts.GREY, alpha=0.4, lw=0)
    difference.plot(1e3 * times_s, mean, color=charts.INK, lw=1.4)
    sites = ", ".join(component.site_names)
    _wave_axes(conditions, f"Conditions at {sites}", times_s, component)
    _wave_axes(difference, f"Difference at {sites}", times_s, component)
    values = (
        pd.concat([weights[condition] * own for condition, own in maps.items()])
        .groupby(level=0)
        .sum(min_count=1)
    )
    positions = {name: at for run in runs for name, at in run.positions.items()}
    if runs[0].job.settings.reference == "mastoids":
        # Whatever their names, they lie too far below the other electrodes.
        mastoids = {name for run in runs for name in run.result.preparations[0]["reference"]}
        positions = {name: at for name, at in positions.items() if name not in mastoids}
    scalp.set_title("Difference, {:g}–{:g} ms".format(*(1e3 * end for end in component.window_s)))
    # A channel that only some caps have would show those people, and not the group.
    if image := scalp_map(scalp, values.dropna(axis=1).mean(), positions, component.site_names):
        sheet.colorbar(image, scale).ax.locator_params(nbins=4)
        scale.set_xlabel("µV")
    else:
        scale.remove()
    return conditions


def _wave_axes(axes: Axes, title: str, times_s: Floats, component: Component) -> None:
    axes.axvspan(*(1e3 * end for end in component.window_s), color=charts.GREY, alpha=0.18, lw=0)
    axes.axhline(0, color=charts.GREY, linewidth=0.7)
    axes.axvline(0, color=charts.GREY, linewidth=0.7)
    axes.set_title(title, y=1)
    axes.set(xlabel="Time (ms)", ylabel="µV", xlim=1e3 * times_s[[0, -1]])
    axes.locator_params(nbins=4)


def run_figure(run: RunErp) -> Figure | None:
    """Return one participant's first contrast that could be measured."""
    if not (names := [name for name in run.erp.contrasts if not np.isnan(run.contrast(name))]):
        return None
    contrast = run.erp.contrasts[names[0]]
    conditions = _contrast_panels(Sheet(figsize=(7.8, 2.5)), 1, [run], contrast)
    return Figure("quality", conditions, contrast.meaning, keep_layout=True)
