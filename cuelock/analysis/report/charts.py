"""The kinds of chart that the report's figures are made of."""

import base64
import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cuelock.analysis.measures.statistics import t_test
from cuelock.analysis.names import MODELS

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PINK, SKY, RED = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"
MOST_LARGE_DOTS = 40
INK, GREY = "#1d2530", "#8b95a1"
MODEL_COLOURS = {"M1": SKY, "M2": GREEN, "M3": RED, "flat": GREEN, "hierarchical": RED}
MODEL_MARKERS = {"flat": "s", "hierarchical": "D"}
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "cuelock",
}


@dataclass(frozen=True)
class Picture:
    source: str
    caption: str


@contextmanager
def styled() -> Iterator[None]:
    """Draw the same whatever a user's own matplotlib settings are, and leave those as they were."""
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(STYLE)
        yield


def panels(count: int, *, sharey: bool = False) -> list[Axes]:
    figure = Figure(figsize=(10, 2.9), layout="constrained")
    return [*figure.subplots(1, count, sharey=sharey, squeeze=False)[0]]


def picture(axes: Sequence[Axes], caption: str) -> Picture:
    """Finish a row of panels, with one legend for them all."""
    figure = axes[0].get_figure(root=True)
    assert figure is not None
    keys = {label: key for each in axes for key, label in zip(*each.get_legend_handles_labels(), strict=True)}
    if keys:
        figure.legend(keys.values(), keys.keys(), loc="outside lower center", ncols=len(keys))
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return Picture(f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}", caption)


def bars(
    axes: Axes,
    places: Sequence[float],
    values: pd.DataFrame,
    colour: Any,
    label: str = "",
    width: float = 0.7,
) -> None:
    """Draw each column's mean with its 95% interval, and a dot for each participant."""
    tests = pd.DataFrame([t_test(values[name].dropna().to_numpy(float)) for name in values])
    axes.bar(places, tests.estimate.fillna(0), width, color=colour, alpha=0.45, label=label)
    spread = np.linspace(-0.3, 0.3, len(values) + 2)[1:-1, None] * width
    dots = (np.array(places) + spread).ravel(), values.to_numpy(float).ravel()
    size, alpha = (4.2, 0.85) if len(values) <= MOST_LARGE_DOTS else (2.6, 0.5)
    axes.plot(*dots, "o", color=INK, ms=size, alpha=alpha, mec="white", mew=size / 10, clip_on=False)
    for place in np.array(places)[values.isna().all()]:
        at = axes.get_xaxis_transform()
        axes.text(place, 0.03, "no data", transform=at, rotation=90, ha="center", va="bottom", color=INK)
    axes.vlines(places, tests.low, tests.high, color=INK, linewidth=1.6)


def named_bars(
    axes: Axes, title: str, values: pd.DataFrame, names: Sequence[str], colour: Any = BLUE
) -> None:
    bars(axes, range(len(names)), values, colour)
    axes.set_xticks(range(len(names)), names)
    axes.set_title(title)


def paired_bars(axes: Axes, title: str, groups: Mapping[str, pd.DataFrame], names: Sequence[str]) -> None:
    for shift, colour, (label, values) in zip((-0.19, 0.19), (BLUE, ORANGE), groups.items(), strict=True):
        bars(axes, [place + shift for place in range(len(names))], values, colour, label, 0.36)
    axes.set_xticks(range(len(names)), names)
    axes.set_title(title)


def share_axis(axes: Axes, *, chance: bool = True) -> None:
    axes.set_ylim(0, 1.02)
    if chance:
        axes.axhline(0.5, color=GREY, linewidth=0.7, linestyle=":")


def learning_curve(axes: Axes, title: str, curves: pd.DataFrame, along: str, measure: str) -> None:
    """Draw the group's mean and standard error, and over it each model's prediction."""
    grouped = curves.groupby(along)
    mean, error = grouped[measure].mean(), grouped[measure].sem().fillna(0)
    axes.fill_between(mean.index, mean - error, mean + error, color=GREY, alpha=0.3, linewidth=0)
    axes.plot(mean, color=INK, linewidth=1.8, label="Observed", marker="." if len(mean) < 5 else "")
    for model, colour in MODEL_COLOURS.items():
        if f"{measure}_{model}" in curves:
            axes.plot(grouped[f"{measure}_{model}"].mean(), color=colour, linewidth=1.1, label=MODELS[model])
    axes.set_title(title)
    axes.locator_params("x", integer=True, nbins=5)
    share_axis(axes)
