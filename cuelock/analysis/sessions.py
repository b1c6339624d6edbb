"""A study's sessions: which runs form a group, and how the sessions of a task differ and agree."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

import pandas as pd

from cuelock.analysis import stats
from cuelock.analysis.interface import Effect
from cuelock.analysis.runs import Group, Run
from cuelock.data.names import natural_order
from cuelock.data.tables import Row

# With more sessions than this, each is compared only with the next.
MOST_FOR_ALL_PAIRS = 3
Scores = dict[str, Effect]
"""By name, everything of which a group has one number for each participant."""


def session_order(runs: Sequence[Run]) -> list[str | None]:
    """Numbers go by their size, and other labels by when they were held: pre before post.

    Sessions that participants had in different orders, such as drug and placebo, go by their names.
    """
    sessions = {run.session for run in runs if run.session}
    by_number = all(session.isdecimal() for session in sessions)

    def place(session: str) -> tuple[int, list[str]]:
        numbers = [run.header.get("session_number", 1) for run in runs if run.session == session]
        return 0 if by_number else max(numbers), natural_order(session)

    return [*sorted(sessions, key=place)] or [None]


def repeated_tasks(runs: Sequence[Run]) -> set[str]:
    """Return the tasks that anyone did in more than one session."""
    return {task for (_, task), n in Counter((run.participant, run.task) for run in runs).items() if n > 1}


def form_groups(runs: Sequence[Run]) -> tuple[list[Group], list[str]]:
    """Return a group of included runs for each task, or each session of a repeated task, and notes.

    A task that nobody repeated is one group, since a study may counterbalance its tasks over the sessions.
    """
    repeated, order, groups, notes = repeated_tasks(runs), session_order(runs), [], []
    for task in sorted({run.task for run in runs}):
        included = [run for run in runs if run.task == task and not run.left_out]
        sessions = {session: [run for run in included if run.session == session] for session in order}
        sessions = {session: own for session, own in sessions.items() if own}
        if task in repeated or len(sessions) < 2:
            groups += [Group(task, own) for own in sessions.values()]
        else:
            groups.append(Group(task, included))
            notes.append(
                f"Nobody did {task} twice, so its sessions ({', '.join(map(str, sessions))}) are analysed "
                "together."
            )
    return groups, notes


def session_pairs(groups: Sequence[Group]) -> Iterator[tuple[Group, Group]]:
    """Yield the pairs of a task's sessions that have participants in common, the earlier one first."""
    for task in dict.fromkeys(group.task for group in groups):
        own = [group for group in groups if group.task == task]
        for first, second in combinations(own, 2) if len(own) <= MOST_FOR_ALL_PAIRS else pairwise(own):
            if {run.participant for run in first.runs} & {run.participant for run in second.runs}:
                yield first, second


def scores_of(group: Group, effects: Sequence[Effect]) -> Scores:
    """Return the group's measures, the paradigm's `effects` and the fitted parameters."""
    measures = group.measures.select_dtypes("number")
    scores = {name: Effect(name, name, measures[name]) for name in measures}
    scores |= {effect.name: effect for effect in effects if effect.name not in scores}
    for model, kind in group.analysis.models.items():
        if any(model in run.predictions for run in group.runs):
            for parameter in kind.parameters:
                name = f"{model}/{parameter}"
                scores[name] = Effect(name, f"Model {model}: {parameter}", group.fitted(parameter)[model])
    return scores


def paired(first: Scores, second: Scores) -> Iterator[tuple[Effect, pd.DataFrame]]:
    """Yield each score, with its values in the columns `first` and `second` for those who have both."""
    for name, score in first.items():
        if name in second:
            pairs = pd.DataFrame({"first": score.values, "second": second[name].values}, dtype=float).dropna()
            if len(pairs):
                yield score, pairs


def changes(first: Scores, second: Scores) -> Scores:
    """Return each participant's second value minus their first."""
    return {
        score.name: Effect(score.name, score.meaning, pairs["second"] - pairs["first"])
        for score, pairs in paired(first, second)
    }


def retest_rows(first: Scores, second: Scores) -> Iterator[tuple[str, Row]]:
    """Yield the rows of the tables `session_differences` and `reliability`."""
    for score, pairs in paired(first, second):
        names: Row = {"measure": score.name, "meaning": score.meaning}
        means = {f"mean_{which}": pairs[which].mean() for which in pairs}
        yield "session_differences", names | means | stats.t_test(pairs["second"] - pairs["first"])
        correlation = stats.correlation(pairs["first"], pairs["second"])
        agreement = stats.intraclass_correlation(pairs["first"], pairs["second"])
        yield "reliability", names | agreement | {name: correlation[name] for name in ("r", "rho")}
