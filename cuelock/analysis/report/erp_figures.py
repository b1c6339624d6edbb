"""The figures of ERPs: waveforms, scalp maps, and one run's quality."""

from collections.abc import Iterator, Mapping, Sequence

import mne
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Sheet

from cuelock.analysis.eeg.channels import mne_info, template_positions
from cuelock.analysis.eeg.erp_group import contrast_values, grand_averages, included
from cuelock.analysis.eeg.erp_run import Floats, RunErp
from cuelock.analysis.erp_interface import Component, Contrast
from cuelock.analysis.interface import Figure
from cuelock.analysis.report import charts
from cuelock.analysis.runs import Group

FEWEST_FOR_MAP, SPHERE = 8, "spherical_1005"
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
        simulated = (
            "Simulated. " if all(own["simulated"] for run in runs for own in run.result.preparations) else ""
        )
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
    positions = {name: at for run in runs for name, at in run.result.preparations[0]["positions"].items()}
    if runs[0].job.settings.reference == "mastoids":
        # They lie far below the other electrodes, and would leave the head a small part of the map.
        mastoids = {name for run in runs for name in run.result.preparations[0]["reference"]}
        positions = {name: at for name, at in positions.items() if name not in mastoids}
    scalp.set_title("Difference, {:g}–{:g} ms".format(*(1e3 * end for end in component.window_s)))
    # A channel that only some caps have would show those people, and not the group.
    _scalp_map(scalp, scale, values.dropna(axis=1).mean(), positions, component.site_names)
    return conditions


def _wave_axes(axes: Axes, title: str, times_s: Floats, component: Component) -> None:
    axes.axvspan(*(1e3 * end for end in component.window_s), color=charts.GREY, alpha=0.18, lw=0)
    axes.axhline(0, color=charts.GREY, linewidth=0.7)
    axes.axvline(0, color=charts.GREY, linewidth=0.7)
    axes.set_title(title, y=1)
    axes.set(xlabel="Time (ms)", ylabel="µV", xlim=1e3 * times_s[[0, -1]])
    axes.locator_params(nbins=4)


def _scalp_map(
    axes: Axes,
    scale: Axes,
    values: pd.Series,
    positions: Mapping[str, Sequence[float]],
    marked: Sequence[str],
) -> None:
    # Old and new names, such as T3 and T7, share a place.
    names = [*{tuple(positions[name]): name for name in values.index if name in positions}.values()]
    if len(names) < FEWEST_FOR_MAP:
        axes.text(0.5, 0.5, "Too few electrodes\nwith known positions", ha="center", va="center")
        axes.set_axis_off()
        scale.remove()
        return
    # The usual names have their familiar, symmetric places on a sphere. Other caps get a fitted sphere.
    if usual := {*names} <= template_positions(SPHERE).keys():
        positions = template_positions(SPHERE)
    limit = values[names].abs().max() or 1
    with mne.use_log_level("error"):
        image, _ = mne.viz.plot_topomap(
            values[names].to_numpy(),
            mne_info(names, positions, 1),
            axes=axes,
            vlim=(-limit, limit),
            cmap="RdBu_r",
            contours=0,
            sphere=None if usual else "auto",
            mask=np.isin([name.lower() for name in names], [name.lower() for name in marked]),
            show=False,
        )
    axes.figure.colorbar(image, scale).ax.locator_params(nbins=4)
    scale.set_xlabel("µV")


def run_figure(run: RunErp) -> Figure | None:
    """Return one participant's first contrast that could be measured."""
    if not (names := [name for name in run.erp.contrasts if not np.isnan(run.contrast(name))]):
        return None
    contrast = run.erp.contrasts[names[0]]
    conditions = _contrast_panels(Sheet(figsize=(7.8, 2.5)), 1, [run], contrast)
    return Figure("quality", conditions, contrast.meaning, keep_layout=True)
