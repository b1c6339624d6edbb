"""The kinds of chart that the report's figures are made of, as `cuelock.charts`.

Each function draws in one of the matplotlib axes that `panels` returns.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cuelock.analysis.runs import Group
from cuelock.analysis.stats import t_test

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PINK, SKY, RED = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"
COLOURS, INK, GREY = (BLUE, ORANGE, GREEN, PINK), "#1d2530", "#8b95a1"
MOST_LARGE_DOTS = 40
PAIR_SHIFTS = (-0.19, 0.19)
BARS = "Bars are means, lines their 95% intervals, and dots participants."
PREDICTED = "Each model predicts a choice from the participant's earlier trials."


def panels(count: int = 1, *, sharey: bool = False, rows: int = 1, height: float = 2.9) -> list[Axes]:
    """Return a new figure's panels, `count` in each row. Labelled lines and bars share one legend below it.

    `height` is each row's, in inches. The figure is 10 inches wide.
    """
    figure = Figure(figsize=(10, height * rows))
    return [*figure.subplots(rows, count, sharey=sharey, squeeze=False).flat]


def model_colours(group: Group) -> dict[str, str]:
    """Return a colour for each model. The richest without covariates is red."""
    plain = [name for name, model in group.models.items() if not model.covariates]
    order = [*reversed(plain), *(name for name in group.models if name not in plain)]
    palette = (RED, GREEN, SKY, PINK, ORANGE, BLUE, GREY, INK)
    return {name: palette[order.index(name) % len(palette)] for name in group.models}


def _draw_bars(axes: Axes, places: Sequence[float], values: pd.DataFrame, width: float, **style: Any) -> None:
    tests = pd.DataFrame([t_test(values[name]) for name in values])
    axes.bar(places, tests.estimate.fillna(0), width, alpha=0.45, **style)
    spread = np.linspace(-0.3, 0.3, len(values) + 2)[1:-1, None] * width
    dots = (np.array(places) + spread).ravel(), values.to_numpy(float).ravel()
    size, alpha = (4.2, 0.85) if len(values) <= MOST_LARGE_DOTS else (2.6, 0.5)
    axes.plot(*dots, "o", color=INK, ms=size, alpha=alpha, mec="white", mew=size / 10, clip_on=False)
    for place in np.array(places)[values.isna().all()]:
        at = axes.get_xaxis_transform()
        axes.text(place, 0.03, "no data", transform=at, rotation=90, ha="center", va="bottom", color=INK)
    axes.vlines(places, tests.low, tests.high, color=INK, linewidth=1.6)


def bars(axes: Axes, title: str, values: pd.DataFrame, names: Sequence[str] = (), colour: Any = BLUE) -> None:
    """Draw each column's mean with its 95% interval, and a dot for each row. `names` label the columns."""
    _draw_bars(axes, range(values.shape[1]), values, 0.7, color=colour)
    axes.set_xticks(range(values.shape[1]), names or [*values])
    axes.set_title(title)


def paired_bars(axes: Axes, title: str, groups: Mapping[str, pd.DataFrame], names: Sequence[str]) -> None:
    """Draw `bars` for two frames side by side. The keys of `groups` go into the legend."""
    for shift, colour, (label, values) in zip(PAIR_SHIFTS, (BLUE, ORANGE), groups.items(), strict=True):
        _draw_bars(axes, np.arange(len(names)) + shift, values, 0.36, color=colour, label=label)  # type: ignore[arg-type]
    axes.set_xticks(range(len(names)), names)
    axes.set_title(title)


def model_fit(axes: Axes, group: Group) -> None:
    """Draw each model's log-likelihood per trial above that of random choice. Lines join participants."""
    colours = model_colours(group)
    values = group.fitted("over_chance_per_trial")[[*colours]]
    bars(axes, "Fit over chance", values, colour=[*colours.values()])
    places = np.arange(len(colours))[:, None] + np.linspace(-0.21, 0.21, len(values) + 2)[1:-1]
    axes.plot(places, values.T.to_numpy(), color=GREY, linewidth=0.4, zorder=1)
    axes.set_ylabel("Log-likelihood per trial")


def scatter(axes: Axes, title: str, x: pd.Series, y: pd.Series, labels: tuple[str, str]) -> None:
    """Draw a dot for each participant who is in both series."""
    axes.plot(*x.align(y), "o", color=BLUE, ms=4, alpha=0.7)
    axes.set(title=title, xlabel=labels[0], ylabel=labels[1])
    axes.locator_params(nbins=4)


def share_axis(axes: Axes, *, chance: bool = True) -> None:
    """Scale the vertical axis from 0 to 1, with a line at 0.5 if that is `chance`."""
    axes.set_ylim(0, 1.02)
    if chance:
        axes.axhline(0.5, color=GREY, linewidth=0.7, linestyle=":")


def learning_curve(
    axes: Axes, title: str, rows: pd.DataFrame, along: str, measure: str, group: Group | None = None
) -> None:
    """Draw the mean of a share over the column `along`, with its standard error across participants.

    With a `group`, also draw its models' predictions, from the columns named `measure`_MODEL. Of the models
    with covariates, whose means hardly differ, only the first is drawn.
    """
    colours = model_colours(group) if group else {}
    colours = {name: colour for name, colour in colours.items() if f"{measure}_{name}" in rows}
    for name in [name for name in colours if group and group.models[name].covariates][1:]:
        del colours[name]
    columns = [measure, *(f"{measure}_{model}" for model in colours)]
    grouped = rows.groupby([along, "participant"])[columns].mean().groupby(along)
    means, error = grouped.mean(), grouped[measure].sem().fillna(0)
    mean = means[measure]
    axes.fill_between(mean.index, mean - error, mean + error, color=GREY, alpha=0.3, linewidth=0)
    axes.plot(mean, color=INK, linewidth=1.8, label="Observed", marker="." if len(mean) < 5 else "")
    for model, colour in colours.items():
        label = group and (group.analysis.models[model].title or model)
        axes.plot(means[f"{measure}_{model}"], color=colour, linewidth=1.1, label=label)
    axes.set(title=title, xlabel=along.replace("_", " ").capitalize())
    axes.locator_params("x", integer=True, nbins=5)
    share_axis(axes)
