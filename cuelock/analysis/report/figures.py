"""The figures that any task gets, and saving a figure."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
import pandas as pd
from matplotlib.axes import Axes

from cuelock.analysis.interface import Figure
from cuelock.analysis.report import charts
from cuelock.analysis.runs import Group

PNG_DPI, LEGEND_SHARE = 200, 0.1
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "text.parse_math": False,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": charts.GREY,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "cuelock",
}


@contextmanager
def styled() -> Iterator[None]:
    """Draw the same whatever a user's own matplotlib settings are, and leave those as they were."""
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(STYLE)
        yield


def saved(figure: Figure) -> dict[str, bytes]:
    """Return the figure as SVG and as PNG, with one legend for all its panels."""
    sheet, svg, png = figure.axes.get_figure(root=True), io.BytesIO(), io.BytesIO()
    unexplained = [axes for axes in sheet.axes if not axes.get_legend()]
    keys = {
        label: key
        for axes in unexplained
        for key, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if keys:
        sheet.legend(keys.values(), keys.keys(), loc="lower center", ncols=len(keys))
    # Once, and then switched off: a layout engine would draw the figure again for each format.
    if not figure.keep_layout:
        sheet.tight_layout(pad=0.5, w_pad=1.5, rect=(0, LEGEND_SHARE if keys else 0, 1, 1))
    sheet.set_layout_engine(None)
    sheet.savefig(svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    sheet.savefig(png, format="png", dpi=PNG_DPI, pil_kwargs={"compress_level": 3})
    return {"svg": svg.getvalue(), "png": png.getvalue()}


def recovery_figures(group: Group) -> Iterator[Figure]:
    for model, own in recovery.groupby("model") if len(recovery := group["recovery"]) else ():
        parameters = own.parameter.unique()
        axes = charts.panels(max(4, len(parameters)))
        for each, parameter in zip(axes, parameters, strict=False):
            _recovery_panel(each, parameter, own[own.parameter == parameter])
        for each in axes[len(parameters) :]:
            each.set_axis_off()
        axes[0].set_ylabel("Fitted")
        caption = f"True against fitted parameters of the {model} players. The line is equality."
        yield Figure(f"recovery-{model}", axes[0], caption)


def _recovery_panel(axes: Axes, parameter: str, own: pd.DataFrame) -> None:
    """An extreme estimate is drawn at the edge, so that the others can still be seen."""
    reach = 2 * max(own.true.max() - own.true.min(), abs(own.true.median()), 0.1)
    shown = own.fitted.clip(own.true.min() - reach, own.true.max() + reach)
    extreme, bounded = shown != own.fitted, own.at_bound == 1
    for chosen, marker, colour, label in (
        (~extreme & ~bounded, "o", charts.BLUE, "Estimate"),
        (~extreme & bounded, "x", charts.RED, "At a bound"),
        (extreme, "^", charts.RED, "Off the scale"),
    ):
        if chosen.any():
            axes.plot(own.true[chosen], shown[chosen], marker, color=colour, ms=4, alpha=0.7, label=label)
    axes.axline((own.true.median(),) * 2, slope=1, color=charts.GREY, linewidth=0.8)
    axes.set(title=parameter, xlabel="True")
    axes.locator_params("x", nbins=3)
