"""The paper's Bayesian statistics of behaviour."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import cuelock as cl
from experiments.analysis.gonogo.measures import CONTRASTS, INDICES, conditions_of


def tests(group: cl.Group) -> Iterator[cl.Mean | cl.Correlation]:
    # With four conditions and four varying coefficients, each group coefficient is the mean of one contrast.
    percent = 100 * conditions_of(group, "accuracy")
    yield cl.Mean("accuracy", "Accuracy (%)", percent.mean(axis=1, skipna=False), null=50)
    for name, (words, weights) in CONTRASTS.items():
        yield cl.Mean(f"accuracy/{name}", f"Accuracy (%): {words}", percent.dot(weights))
    if group.trials.rt.notna().any():
        yield cl.Mean("log_rt/valence", "Log reaction time: go to avoid − go to win", *_slowing(group))
    for name, title in INDICES.items():
        yield cl.Mean(name, title, group.measures[name], null=0.5)
    if "M3" in group.posteriors:
        pi, pi_error = group.posteriors["M3"].scores("pi")
        ppb, error = group.measures.ppb, index_errors(group).ppb
        meaning = "Pavlovian bias π (M3) with ppb"
        yield cl.Correlation("pi/ppb", meaning, ppb, pi, error, pi_error, ("ppb", "π in M3"))


def version_tests(social: cl.Group, monetary: cl.Group) -> Iterator[cl.Correlation]:
    for name, title in INDICES.items():
        yield cl.Correlation(
            name,
            f"{title}: social with monetary",
            monetary.measures[name],
            social.measures[name],
            index_errors(monetary)[name],
            index_errors(social)[name],
            ("Monetary", "Social"),
        )


def _slowing(group: cl.Group) -> tuple[pd.Series, pd.Series]:
    """Return each participant's difference, and its standard error from the trials' pooled variance."""
    trials, conditions = group.trials.dropna(subset="rt"), ["go_to_avoid", "go_to_win"]
    trials = trials[trials.condition.isin(conditions)]
    log_rt = np.log(trials.rt.astype(float))
    grouped = log_rt.groupby([trials.participant, trials.condition])
    variance = ((log_rt - grouped.transform("mean")) ** 2).sum() / max(len(log_rt) - grouped.ngroups, 1)
    means, counts = (each.unstack().reindex(columns=conditions) for each in (grouped.mean(), grouped.size()))
    return means.go_to_avoid - means.go_to_win, np.sqrt(variance * (1 / counts).sum(axis=1))


def index_errors(group: cl.Group) -> pd.DataFrame:
    """Return the indices' standard errors by the delta method, from the binomial number of go responses."""
    trials = conditions_of(group, "trials")
    go = conditions_of(group, "p_go").fillna(0) * trials
    # Half a response of each kind gives a condition with only one kind an error too.
    share = (go + 0.5) / (trials + 1)
    variance = trials * share * (1 - share)
    ri, ps, all_go, all_no_go = (
        group.measures.ri,
        group.measures.ps,
        go.sum(axis=1),
        (trials - go).sum(axis=1),
    )
    # How far one more go response moves each index: on a win cue, and on an avoid cue.
    slopes = {"ri": ((1 - ri) / all_go, -ri / all_go), "ps": (ps / all_no_go, (ps - 1) / all_no_go)}
    slopes["ppb"] = (slopes["ri"][0] + slopes["ps"][0]) / 2, (slopes["ri"][1] + slopes["ps"][1]) / 2
    win, avoid = (variance.filter(like=valence).sum(axis=1) for valence in ("win", "avoid"))
    return pd.DataFrame(
        {name: np.sqrt(on_win**2 * win + on_avoid**2 * avoid) for name, (on_win, on_avoid) in slopes.items()}
    )
