"""The Go/No-Go group tests and figures, within each version and between the two."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import Literal

import cuelock as cl
from experiments.analysis.gonogo import bayes
from experiments.analysis.gonogo.measures import (
    CONDITION_TITLES,
    CONTRASTS,
    INDICES,
    SMOOTHING,
    conditions_of,
    version,
)

MEASURES = INDICES | {
    "accuracy": "Accuracy",
    "go_rt": "Go reaction time (s)",
    "win_rt": "Go reaction time (s), win cues",
    "avoid_rt": "Go reaction time (s), avoid cues",
}
TICKS = [title.replace(" to ", "\nto ") for title in CONDITION_TITLES.values()]
INDEX_TICKS = ["Reward\n(ri)", "Punishment\n(ps)", "Both\n(ppb)"]


def tests(group: cl.Group) -> Iterator[cl.Effect | cl.Correlation]:
    measures, accuracy = group.measures, conditions_of(group, "accuracy")
    for name, title in INDICES.items():
        yield cl.Effect(name, f"{title} − 0.5", measures[name] - 0.5)
    for name, (words, weights) in CONTRASTS.items():
        expected: Literal["positive"] | None = None if name == "valence" else "positive"
        yield cl.Effect(f"accuracy/{name}", f"Accuracy: {words}", accuracy.dot(weights), expected)
    if measures.go_rt.notna().any():
        yield cl.Effect(
            "rt/valence", "Go reaction time (s): avoid − win", measures.avoid_rt - measures.win_rt
        )
    yield cl.Correlation("pi/ppb", "Pavlovian bias π (M3) with ppb", group.fitted("pi").M3, measures.ppb)


def learning_figures(group: cl.Group) -> Iterator[cl.Figure]:
    charts, curves = cl.charts, group["gonogo_curves"]
    axes = charts.panels(4, sharey=True)
    for panel, (condition, title) in zip(axes, CONDITION_TITLES.items(), strict=True):
        charts.learning_curve(panel, title, curves[curves.condition == condition], "exposure", "p_go", group)
        panel.set_xlabel("Trial with this cue")
    axes[0].set_ylabel("P(go)")
    yield cl.Figure(
        "learning",
        axes[0],
        f"P(go), the share of trials with a response, as a moving average of {SMOOTHING} trials with its "
        "standard error. M1 learns from outcomes alone; M2 adds a bias towards go; M3 also goes more at "
        "cues that have brought rewards, and less at those that have brought punishments. "
        f"{charts.PREDICTED}",
    )


def figures(group: cl.Group) -> Iterator[cl.Figure]:
    yield from learning_figures(group)
    charts = cl.charts
    axes = charts.panels(3)
    charts.bars(axes[0], "Accuracy", conditions_of(group, "accuracy"), TICKS, charts.COLOURS)
    charts.bars(axes[1], "Pavlovian bias", group.measures[[*INDICES]], INDEX_TICKS)
    charts.bars(axes[2], "Go reaction time (s)", conditions_of(group, "go_rt"), TICKS, charts.COLOURS)
    for panel in axes[:2]:
        charts.share_axis(panel)
    yield cl.Figure(
        "behaviour",
        axes[0],
        "Reward Invigoration (ri) is the share of go responses that were on win cues, Punishment "
        "Suppression (ps) the share of no-go responses that were on avoid cues, and the Pavlovian "
        f"Performance Bias (ppb) their mean. Each is 0.5 without a bias. {charts.BARS}",
    )

    axes = charts.panels(2)
    charts.model_fit(axes[0], group)
    charts.scatter(
        axes[1], "Fitted against observed bias", group.measures.ppb, group.fitted("pi").M3, ("ppb", "π in M3")
    )
    yield cl.Figure(
        "models", axes[0], "Each model's log-likelihood above that of random choice, and M3's Pavlovian bias."
    )


def comparisons(groups: Sequence[cl.Group]) -> Iterator[cl.Comparison]:
    versions = (
        [group for group in groups if version(group.runs[0]) == name] for name in ("social", "monetary")
    )
    pairs = list(product(*versions))
    for social, monetary in pairs:
        if social.measures.index.isin(monetary.measures.index).any():
            name = f"{social.task} - {monetary.task}"
            title = "Social against monetary" if len(pairs) == 1 else f"Social against monetary ({name})"
            yield cl.Comparison(
                name,
                title,
                [*_version_tests(social, monetary)],
                partial(_version_figures, social, monetary),
                bayes_tests=partial(bayes.version_tests, social, monetary),
            )


def _version_tests(social: cl.Group, monetary: cl.Group) -> Iterator[cl.Effect | cl.Correlation]:
    difference = social.measures - monetary.measures
    contrasts = [(name, title, difference[name]) for name, title in MEASURES.items()]
    for measure in ("accuracy", "go_rt"):
        difference = conditions_of(social, measure) - conditions_of(monetary, measure)
        for condition, title in CONDITION_TITLES.items():
            contrasts.append(
                (f"{measure}/{condition}", f"{MEASURES[measure]}, {title.lower()}", difference[condition])
            )
    for name, title, values in contrasts:
        if values.notna().any():
            yield cl.Effect(name, f"{title}: social − monetary", values, None)
    for name, title in INDICES.items():
        yield cl.Correlation(
            name, f"{title}: social with monetary", social.measures[name], monetary.measures[name]
        )


def _version_figures(social: cl.Group, monetary: cl.Group) -> Iterator[cl.Figure]:
    charts, versions = cl.charts, {"Social": social, "Monetary": monetary}
    axes = charts.panels(3)
    for panel, measure in zip(axes[::2], ("accuracy", "go_rt"), strict=True):
        frames = {name: conditions_of(group, measure) for name, group in versions.items()}
        charts.paired_bars(panel, MEASURES[measure], frames, TICKS)
    indices = {name: group.measures[[*INDICES]] for name, group in versions.items()}
    charts.paired_bars(axes[1], "Pavlovian bias", indices, INDEX_TICKS)
    for panel in axes[:2]:
        charts.share_axis(panel)
    yield cl.Figure("behaviour", axes[0], f"{charts.BARS} The tests below use those who did both versions.")

    axes = charts.panels(3)
    for panel, (name, title) in zip(axes, INDICES.items(), strict=True):
        charts.scatter(panel, title, monetary.measures[name], social.measures[name], ("Monetary", "Social"))
    yield cl.Figure("correlations", axes[0], "Each participant's bias in the two versions.")
