"""The report's figures for the group. Each function takes the tables of one task."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd
from matplotlib.axes import Axes

from cuelock.analysis.measures import casino, gonogo
from cuelock.analysis.measures.effects import STAY_TITLES
from cuelock.analysis.names import CONDITION_TITLES, MODELS
from cuelock.analysis.report import charts
from cuelock.analysis.report.charts import BLUE, GREEN, MODEL_COLOURS, ORANGE, PINK, Picture
from tasks.gonogo.settings import CONDITIONS

Tables = Mapping[str, pd.DataFrame]
COLOURS = dict(zip(CONDITIONS, (BLUE, ORANGE, GREEN, PINK), strict=True))
TICKS = [title.replace(" to ", "\nto ") for title in CONDITION_TITLES.values()]
INDICES, INDEX_TICKS = ["ri", "ps", "ppb"], ["Reward\n(ri)", "Punishment\n(ps)", "Both\n(ppb)"]
BIASES = (
    "Reward Invigoration (ri) is the share of presses that were on win cues, Punishment Suppression (ps) "
    "the share of no-go responses that were on avoid cues, and the Pavlovian Performance Bias (ppb) their "
    "mean. Each is 0.5 without a bias."
)
BARS = "Bars are means, lines their 95% intervals, and dots participants."
PREDICTED = "Each model predicts a choice from the participant's earlier trials."


def casino_figures(tables: Tables) -> Iterator[Picture]:
    axes = charts.panels(3, sharey=True)
    for each, (table, title) in zip(axes, STAY_TITLES.items(), strict=True):
        _stay_panel(each, title, tables["stays"][tables["stays"].table == table])
    axes[0].set_ylabel("P(stay)")
    yield charts.picture(
        axes,
        "Stay probabilities. A hierarchical learner returns to a casino after a win, and to a machine "
        f"after a good result. The right panel is nearly free of the other pull's influence. {BARS} "
        f"{PREDICTED}",
    )

    axes = charts.panels(4)
    for each, measure, title in zip(
        axes, ("better_casino", "better_machine"), ("P(better casino)", "P(better machine)"), strict=False
    ):
        charts.learning_curve(each, title, tables["casino_curves"], "trial", measure)
        each.set_xlabel("Trial")
    times = tables["casino_measures"][["door_rt", "slot1_rt", "slot2_rt"]]
    charts.named_bars(axes[2], "Reaction time (s)", times, ["Door", "First\npull", "Second\npull"])
    _fit_panel(axes[3], tables["fits"])
    yield charts.picture(
        axes,
        f"Learning, as a moving average of {casino.SMOOTHING} trials with its standard error; reaction "
        "times; and each model's log-likelihood above that of random choice.",
    )


def _stay_panel(axes: Axes, title: str, stays: pd.DataFrame) -> None:
    wide = stays.set_index(["participant", "casino_result", "slot_result"]).unstack([1, 2])
    groups = {f"Casino {result}": wide.p_stay[result][["good", "bad"]] for result in ("win", "loss")}
    charts.paired_bars(axes, title, groups, ["Good points", "Bad points"])
    for nudge, (model, marker) in zip((-0.09, 0.09), charts.MODEL_MARKERS.items(), strict=True):
        means = wide[f"p_stay_{model}"].mean()
        heights = [means[result, slot] for slot, result in casino.CELLS]
        places = [slot + shift + nudge for slot in (0, 1) for shift in (-0.19, 0.19)]
        axes.plot(
            places, heights, marker, color=MODEL_COLOURS[model], ms=5.5, mec="white", label=MODELS[model]
        )
    charts.share_axis(axes, chance=False)


def _fit_panel(axes: Axes, fits: pd.DataFrame) -> None:
    gains = fits.pivot(index="participant", columns="model", values="over_chance")
    charts.named_bars(axes, "Fit over chance", gains, [*gains], [MODEL_COLOURS[model] for model in gains])
    axes.set_ylabel("Log-likelihood")


def _by_condition(tables: Tables, measure: str) -> pd.DataFrame:
    wide = tables["gonogo_conditions"].pivot(index="participant", columns="condition", values=measure)
    return wide[list(CONDITIONS)]


def gonogo_figures(tables: Tables) -> Iterator[Picture]:
    axes, curves = charts.panels(4, sharey=True), tables["gonogo_curves"]
    for each, (condition, title) in zip(axes, CONDITION_TITLES.items(), strict=True):
        charts.learning_curve(each, title, curves[curves.condition == condition], "exposure", "p_go")
        each.set_xlabel("Trial with this cue")
    axes[0].set_ylabel("P(go)")
    yield charts.picture(
        axes,
        f"P(go), the share of trials with a press, as a moving average of {gonogo.SMOOTHING} trials with its "
        "standard error. M1 learns from outcomes alone; M2 adds a general urge to press; M3 also presses "
        f"more at cues that have paid, and less at those that have cost. {PREDICTED}",
    )

    times = _by_condition(tables, "go_rt")
    timed = bool(times.notna().any(axis=None))
    axes, colours = charts.panels(3 + timed), [*COLOURS.values()]
    charts.named_bars(axes[0], "Accuracy", _by_condition(tables, "accuracy"), TICKS, colours)
    charts.named_bars(axes[1], "Pavlovian bias", tables["gonogo_measures"][INDICES], INDEX_TICKS)
    for each in axes[:2]:
        charts.share_axis(each)
    if timed:
        charts.named_bars(axes[2], "Go reaction time (s)", times, TICKS, colours)
    for each in axes[:-1]:
        each.tick_params("x", labelsize=7.5)
    _fit_panel(axes[-1], tables["fits"])
    yield charts.picture(
        axes,
        f"{BIASES} Fit is the log-likelihood above that of random choice. {BARS}",
    )


def versions_figure(social: Tables, monetary: Tables) -> Picture:
    axes, versions = charts.panels(3), {"Social": social, "Monetary": monetary}
    for each, measure, title in zip(
        axes[::2], ("accuracy", "go_rt"), ("Accuracy", "Go reaction time (s)"), strict=True
    ):
        charts.paired_bars(
            each, title, {name: _by_condition(versions[name], measure) for name in versions}, TICKS
        )
    indices = {name: tables["gonogo_measures"][INDICES] for name, tables in versions.items()}
    charts.paired_bars(axes[1], "Pavlovian bias", indices, INDEX_TICKS)
    for each in axes[:2]:
        charts.share_axis(each)
    return charts.picture(axes, f"{BARS} The tests below use those who did both versions.")


def recovery_figures(recovery: pd.DataFrame) -> Iterator[Picture]:
    for model, own in recovery.groupby("model"):
        parameters: Sequence[str] = own.parameter.unique()
        axes = charts.panels(max(4, len(parameters)))
        for each, parameter in zip(axes, parameters, strict=False):
            _recovery_panel(each, parameter, own[own.parameter == parameter])
        for each in axes[len(parameters) :]:
            each.set_axis_off()
        axes[0].set_ylabel("Fitted")
        yield charts.picture(
            axes, f"True against fitted parameters of the {model} players. The line is equality."
        )


def _recovery_panel(axes: Axes, parameter: str, own: pd.DataFrame) -> None:
    """A wild estimate is drawn at the edge, so that it does not squash all the others."""
    reach = 2 * max(own.true.max() - own.true.min(), abs(own.true.median()), 0.1)
    shown = own.fitted.clip(own.true.min() - reach, own.true.max() + reach)
    wild, bounded = shown != own.fitted, own.at_bound == 1
    for chosen, marker, colour, label in (
        (~wild & ~bounded, "o", BLUE, "Estimate"),
        (~wild & bounded, "x", charts.RED, "At a bound"),
        (wild, "^", charts.RED, "Off the scale"),
    ):
        if chosen.any():
            axes.plot(own.true[chosen], shown[chosen], marker, color=colour, ms=4, alpha=0.7, label=label)
    axes.axline((own.true.median(),) * 2, slope=1, color=charts.GREY, linewidth=0.8)
    axes.set(title=parameter, xlabel="True")
    axes.locator_params("x", nbins=3)
