"""The casino's group tests and figures."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import pandas as pd

import cuelock as cl
from experiments.analysis.casino.measures import OUTCOME_PAIRS, SMOOTHING, STAY_TABLES
from tasks.casino.models import MODELS

STAY_TITLES = dict(zip(STAY_TABLES, ("Casino stay", "Machine stay", "Machine stay, 5 points"), strict=True))
# Each factor's words, and its weights for the four OUTCOME_PAIRS.
STAY_FACTORS = {
    "slot_result": ("good − bad", (0.5, 0.5, -0.5, -0.5)),
    "casino_result": ("win − loss", (0.5, -0.5, 0.5, -0.5)),
    "interaction": ("interaction", (1, -1, -1, 1)),
}
# What a hierarchical learner shows. In the whole machine table a win tells of the other pull, so it is open.
EXPECTED: dict[tuple[str, str], Literal["positive", "absent"]] = {
    ("casino", "casino_result"): "positive",
    ("casino", "slot_result"): "absent",
    ("machine", "slot_result"): "positive",
    ("machine_5_points", "slot_result"): "positive",
    ("machine_5_points", "casino_result"): "absent",
}


def _stay_effects(group: cl.Group) -> Iterator[cl.Effect]:
    """A participant without observations of one pair of outcomes is left out of that table."""
    for table, own in group["stays"].groupby("table"):
        wide = own.pivot(index="participant", columns=["slot_result", "casino_result"], values="p_stay")
        for factor, (words, weights) in STAY_FACTORS.items():
            values = wide[list(OUTCOME_PAIRS)].dot(list(weights))
            yield cl.Effect(
                f"stay/{table}/{factor}",
                f"{STAY_TITLES[table]}: {words}",
                values,
                EXPECTED.get((table, factor)),
            )


def tests(group: cl.Group) -> Iterator[cl.Effect]:
    yield from _stay_effects(group)
    measures, fit = group.measures, group.fitted("over_chance_per_trial")
    yield cl.Effect(
        "rt/first_second", "Reaction time (s): first − second machine", measures.slot1_rt - measures.slot2_rt
    )
    yield cl.Effect(
        "fit_per_trial/hierarchical",
        "Fit over chance per trial: hierarchical − flat",
        fit.hierarchical - fit.flat,
    )


def stay_anova(group: cl.Group) -> Iterator[cl.Row]:
    """With two levels to each factor, F is the square of its contrast's t."""
    for effect in _stay_effects(group):
        test, (_, table, factor) = cl.stats.t_test(effect.values), effect.name.split("/")
        f = test["t"] ** 2
        yield {
            "table": table,
            "effect": factor,
            "n": test["n"],
            "difference": test["estimate"],
            "F": f,
            "df1": 1,
            "df2": test["df"],
            "p": test["p"],
            "partial_eta_squared": f / (f + test["df"]),
        }


def report_tables(group: cl.Group) -> Iterator[cl.Table]:
    if len(group.runs) < 2:
        return
    anova = pd.DataFrame(stay_anova(group)).astype({"df2": "Int64"})
    anova["table"] = [
        f"{STAY_TITLES[row.table]}: {STAY_FACTORS[row.effect][0]}" for row in anova.itertuples()
    ]
    headings = {"table": "Table and effect", "difference": "Difference", "partial_eta_squared": "Partial η²"}
    yield cl.Table(
        "Stay ANOVAs",
        anova.drop(columns="effect").rename(columns=headings),
        "Given one pull's points, a win tells of the other pull. So even a purely hierarchical learner has a "
        "small negative win − loss effect on all machine stays: judge that effect on the 5-point trials. "
        "Someone without observations of one pair of outcomes is left out of that table's test.",
    )


def stay_figures(group: cl.Group) -> Iterator[cl.Figure]:
    charts, stays = cl.charts, group["stays"]
    axes = charts.panels(3, sharey=True)
    for panel, (table, title) in zip(axes, STAY_TITLES.items(), strict=True):
        wide = (
            stays[stays.table == table]
            .set_index(["participant", "casino_result", "slot_result"])
            .unstack([1, 2])
        )
        observed = {f"Casino {result}": wide.p_stay[result][["good", "bad"]] for result in ("win", "loss")}
        charts.paired_bars(panel, title, observed, ["Good points", "Bad points"])
        for (model, colour), nudge, marker in zip(
            charts.model_colours(group).items(), (-0.09, 0.09), "sD", strict=False
        ):
            # A Bayesian fit that did not converge has no predictions.
            if f"p_stay_{model}" not in stays:
                continue
            heights = [wide[f"p_stay_{model}"].mean()[result, slot] for slot, result in OUTCOME_PAIRS]
            places = [slot + shift + nudge for slot in (0, 1) for shift in charts.PAIR_SHIFTS]
            panel.plot(places, heights, marker, color=colour, ms=5.5, mec="white", label=MODELS[model].title)
        charts.share_axis(panel, chance=False)
    axes[0].set_ylabel("P(stay)")
    yield cl.Figure(
        "stays",
        axes[0],
        "Stay probabilities. A hierarchical learner returns to a casino after a win, and to a machine "
        f"after a good result. The right panel is nearly free of the other pull's influence. {charts.BARS} "
        f"{charts.PREDICTED}",
    )


def _learning_curves(axes: Sequence[Any], group: cl.Group) -> None:
    curves = group["casino_curves"]
    cl.charts.learning_curve(axes[0], "P(better casino)", curves, "trial", "better_casino", group)
    cl.charts.learning_curve(axes[1], "P(better machine)", curves, "trial", "better_machine", group)


def prediction_figures(group: cl.Group) -> Iterator[cl.Figure]:
    yield from stay_figures(group)
    _learning_curves(axes := cl.charts.panels(2), group)
    yield cl.Figure("learning", axes[0], f"Learning, as a moving average of {SMOOTHING} trials.")


def figures(group: cl.Group) -> Iterator[cl.Figure]:
    yield from stay_figures(group)
    charts, axes = cl.charts, cl.charts.panels(4)
    _learning_curves(axes, group)
    times = group.measures[["door_rt", "slot1_rt", "slot2_rt"]]
    charts.bars(axes[2], "Reaction time (s)", times, ["Door", "First\nmachine", "Second\nmachine"])
    charts.model_fit(axes[3], group)
    yield cl.Figure(
        "learning",
        axes[0],
        f"Learning, as a moving average of {SMOOTHING} trials with its standard error; reaction times; and "
        "each model's log-likelihood above that of random choice.",
    )
