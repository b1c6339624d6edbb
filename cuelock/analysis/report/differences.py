"""The report's sections that compare sessions, and groups of participants."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from cuelock.analysis.interface import Figure, Table
from cuelock.analysis.report import charts
from cuelock.analysis.report.tables import INTERVAL, Tables
from cuelock.analysis.runs import Group
from cuelock.analysis.stats import FEWEST_TO_CORRELATE
from cuelock.data.names import file_label

MOST_PANELS = 4
_SESSIONS = ["first_session", "second_session"]


def _rows(tables: Tables, name: str, task: str) -> pd.DataFrame:
    return tables.get(name, pd.DataFrame(columns=["task"])).query("task == @task")


def _table(title: str, frame: pd.DataFrame, columns: Mapping[str, str], note: str) -> Table:
    columns = {"meaning": "Measure", **columns}
    return Table(title, frame[[*columns]].rename(columns=columns), note)


def retest_tables(tables: Tables, first: Group, second: Group) -> Iterator[Table]:
    def own(name: str) -> pd.DataFrame:
        frame = _rows(tables, name, first.task)
        return (
            frame[(frame[_SESSIONS] == [first.session, second.session]).all(axis=1)] if len(frame) else frame
        )

    if len(differences := own("session_differences")):
        means = {"mean_first": f"Session {first.session}", "mean_second": f"Session {second.session}"}
        yield _table(
            "Paired differences",
            differences,
            {"n": "n", **means, "estimate": "Difference", **INTERVAL, "t": "t", "p": "p", "dz": "dz"},
            f"Session {second.session} − session {first.session}, for those who have both, with a paired "
            "t-test.",
        )
    if len(reliability := own("reliability")) and reliability.n.max() >= FEWEST_TO_CORRELATE:
        yield _table(
            "Retest reliability",
            reliability,
            {
                "n": "n",
                "icc": "ICC, agreement",
                **INTERVAL,
                "icc_consistency": "ICC, consistency",
                "r": "Pearson's r",
                "rho": "Spearman's ρ",
            },
            "Intraclass correlations of single measures. Agreement, ICC(A,1), is lowered by a change that "
            "everyone shares, such as practice or a drug's effect. Consistency, ICC(C,1), is not.",
        )


def _main_measures(*groups: Group) -> list[str]:
    """Whole numbers are counts, such as that of the trials."""
    shown = [group.measures.select_dtypes("float").dropna(axis=1, how="all") for group in groups]
    return [name for name in shown[0] if all(name in other for other in shown)][:MOST_PANELS]


def retest_figures(first: Group, second: Group) -> Iterator[Figure]:
    if names := _main_measures(first, second):
        axes, labels = charts.panels(len(names)), (f"Session {first.session}", f"Session {second.session}")
        for panel, name in zip(axes, names, strict=True):
            x, y = first.measures[name], second.measures[name]
            charts.scatter(panel, name, x, y, labels)
            panel.axline((x.mean(),) * 2, slope=1, color=charts.GREY, linewidth=0.8)
        yield Figure("retest", axes[0], "Each dot is a participant. On the line, the two sessions are equal.")


def group_tables(tables: Tables, task: str) -> Iterator[Table]:
    for name, keys in (("group_differences", ["session"]), ("group_by_session", _SESSIONS)):
        if not len(frame := _rows(tables, name, task)):
            continue
        keys = [
            "first_group",
            "second_group",
            *(key for key in keys if key in frame and frame[key].notna().all()),
        ]
        for (first, second, *sessions), own in frame.groupby(keys, sort=False):
            title = f"{second} − {first}"
            note = "Welch's t-test. d is Cohen's, from the pooled standard deviation."
            if len(sessions) == 1:
                title += f", session {sessions[0]}"
            elif sessions:
                title += f", change from session {sessions[0]} to session {sessions[1]}"
                note = f"The interaction of group and session: each participant's change is compared. {note}"
            columns = {
                "n_first": f"n, {first}",
                "n_second": f"n, {second}",
                "mean_first": f"Mean, {first}",
                "mean_second": f"Mean, {second}",
            }
            yield _table(
                title,
                own,
                columns | {"estimate": "Difference", **INTERVAL, "t": "t", "p": "p", "d": "d"},
                note,
            )


def group_figures(
    groups: Sequence[Group], members: Mapping[str, str], order: Sequence[str]
) -> Iterator[Figure]:
    for group in groups:
        if names := _main_measures(group):
            axes, measures = charts.panels(len(names)), group.measures
            for panel, name in zip(axes, names, strict=True):
                own = {each: measures[name][measures.index.map(members.get) == each] for each in order}
                values = pd.DataFrame({each: column.reset_index(drop=True) for each, column in own.items()})
                charts.bars(panel, name, values, colour=charts.COLOURS)
            when = f"Session {group.session}. " if group.session else ""
            yield Figure(file_label("groups", group.session), axes[0], when + charts.BARS)
