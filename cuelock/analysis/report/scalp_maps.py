"""Drawing values on the scalp: one map by MNE, or many small ones at once."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import mne
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure as Sheet
from numpy.typing import NDArray
from scipy.interpolate import RBFInterpolator

from cuelock.analysis.eeg.channels import mne_info, template_positions, with_own_place
from cuelock.analysis.report import charts

Positions = Mapping[str, Sequence[float]]
FEWEST_FOR_MAP, SPHERE, COLOUR_MAP = 8, "spherical_1005", "RdBu_r"
# These lie far below the other electrodes, and would leave the head a small part of the map.
BELOW_THE_CAP = ("M1", "M2", "A1", "A2")
# A small map has this many pixels across. Its head has a radius of 1, in a cell of this width and height.
PIXELS, CELL = 48, (2.5, 3.25)


def _drawn(channels: Iterable[str], positions: Positions) -> tuple[list[str], Positions, str | None]:
    """Return the channels to draw, their places, and MNE's `sphere`.

    The usual names have their familiar, symmetric places on a sphere. Other caps get a fitted sphere.
    """
    names, usual = with_own_place(channels, positions), template_positions(SPHERE)
    if {*names} - {*BELOW_THE_CAP} <= usual.keys():
        return [name for name in names if name not in BELOW_THE_CAP], usual, None
    return names, positions, "auto"


def scalp_map(
    axes: Axes, values: pd.Series, positions: Positions, marked: Sequence[str], limit: float = 0
) -> Any:
    """Draw values by channel, from −`limit` to `limit` or over their range. Return the image, if any."""
    names, positions, sphere = _drawn(values.dropna().index, positions)
    if len(names) < FEWEST_FOR_MAP:
        axes.text(0.5, 0.5, "Too few electrodes\nwith known positions", ha="center", va="center")
        axes.set_axis_off()
        return None
    limit = limit or values[names].abs().max() or 1
    with mne.use_log_level("error"):
        image, _ = mne.viz.plot_topomap(
            values[names].to_numpy(),
            mne_info(names, positions, 1),
            axes=axes,
            vlim=(-limit, limit),
            cmap=COLOUR_MAP,
            contours=0,
            sphere=sphere,
            mask=np.isin([name.lower() for name in names], [name.lower() for name in marked]),
            show=False,
        )
    return image


@dataclass(frozen=True, eq=False)
class SmallMap:
    picture: NDArray[np.float64]
    label: str
    faint: bool


def small_pictures(values: pd.DataFrame, positions: Positions) -> NDArray[np.float64]:
    """Return a square picture of each row, whose columns are channels, scaled to its own largest value."""
    names, positions, _ = _drawn(values.columns, positions)
    with mne.use_log_level("error"):
        places = mne.channels.make_eeg_layout(mne_info(names, positions, 1), exclude=()).pos[:, :2]
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    places /= np.linalg.norm(places, axis=1).max()
    grid = np.stack(np.meshgrid(np.linspace(-1, 1, PIXELS), np.linspace(1, -1, PIXELS)), axis=-1).reshape(
        -1, 2
    )
    own = values[names].to_numpy(float).T
    pictures = RBFInterpolator(places, own / np.abs(own).max(axis=0))(grid)
    pictures[np.linalg.norm(grid, axis=1) > 1.01] = np.nan
    return np.asarray(pictures.T.reshape(-1, PIXELS, PIXELS))


def draw_small_maps(maps: Sequence[SmallMap], columns: int, width_inch: float) -> Axes:
    """Draw all in one panel of a new figure. A panel for each would take minutes in a large study."""
    rows = -(-len(maps) // columns)
    sheet = Sheet(figsize=(width_inch, width_inch * rows * CELL[1] / (columns * CELL[0])))
    axes, angles = sheet.add_axes((0, 0, 1, 1)), np.linspace(0, 2 * np.pi, 49)
    head = np.column_stack([np.sin(angles), np.cos(angles)])
    nose, outlines = np.array([(-0.17, 0.985), (0, 1.17), (0.17, 0.985)]), []
    for n, each in enumerate(maps):
        x, y = (n % columns + 0.5) * CELL[0], -(n // columns) * CELL[1] - 1.25
        style: dict[str, Any] = {"cmap": COLOUR_MAP, "vmin": -1, "vmax": 1, "alpha": 0.5 if each.faint else 1}
        axes.imshow(each.picture, extent=(x - 1, x + 1, y - 1, y + 1), interpolation="none", **style)
        colour = charts.GREY if each.faint else charts.INK
        axes.text(x, y - 1.1, each.label, ha="center", va="top", size=7.5, color=colour)
        outlines += [head + np.array([x, y]), nose + np.array([x, y])]
    axes.add_collection(LineCollection(outlines, colors=charts.INK, linewidths=0.8))
    axes.set(xlim=(0, columns * CELL[0]), ylim=(-rows * CELL[1], 0))
    axes.set_axis_off()
    return axes
