"""The report's tables that any task gets, made from the results' own tables."""

from collections.abc import Iterator, Mapping

import pandas as pd

from cuelock.analysis.interface import Table
from cuelock.analysis.runs import Group
from cuelock.analysis.stats import LEVEL, STUDIES
from cuelock.data.names import SESSION

Tables = Mapping[str, pd.DataFrame]
INTERVAL = {"low": "95% from", "high": "to"}
# For each table of the results: its title, the columns to show with their headings, and a note.
LAYOUTS = {
    "effects": (
        "Effects",
        {"meaning": "Effect", "n": "n", "estimate": "Mean", **INTERVAL, "t": "t", "p": "p", "dz": "dz"},
        "",
    ),
    "correlations": (
        "Correlations",
        {
            "meaning": "Correlation",
            "n": "n",
            "r": "Pearson's r",
            **INTERVAL,
            "p": "p",
            "rho": "Spearman's ρ",
            "rho_p": "p of ρ",
        },
        "One extreme value, such as an estimate at a bound, moves r much more than ρ.",
    ),
    "model_comparison": (
        "Models",
        {
            "model": "Model",
            "aic": "Summed AIC",
            "aic_over_best": "AIC − lowest AIC",
            "best_for": "Best for",
            "n": "of",
        }
        | {"over_chance": "Mean fit over chance", "at_bound": "Fits at a bound"},
        "AIC weighs a model's fit against its number of parameters: lower is better. Fit over chance is the "
        "log-likelihood above that of random choice.",
    ),
    "parameters": (
        "Fitted parameters",
        {"model": "Model", "parameter": "Parameter", "n": "n", "mean": "Mean", "sd": "SD", "median": "Median"}
        | {"lower_quartile": "Quartiles from", "upper_quartile": "to", "at_bound": "At a bound"},
        "An estimate at a bound is at the end of its range, and should not be interpreted.",
    ),
    "recovery_summary": (
        "True against fitted parameters",
        {"model": "Model", "parameter": "Parameter", "n": "n", "rank_correlation": "Rank correlation"}
        | {"median_true": "Median true", "median_error": "Median error"}
        | {"median_absolute_error": "Median |error|", "at_bound": "At a bound"},
        "",
    ),
}


def of_session(tables: Tables, session: str | None) -> Tables:
    """Return the tables of group results with only this session's rows. None is the pooled sessions'."""
    frames = {name: frame for name, frame in tables.items() if "participant" not in frame}
    for name, frame in frames.items():
        if SESSION in frame:
            frames[name] = frame[frame[SESSION].fillna("") == (session or "")]
    return frames


def layout_tables(
    layouts: Mapping[str, tuple[str, Mapping[str, str], str]], tables: Tables, task: str
) -> Iterator[Table]:
    for name, (title, columns, note) in layouts.items():
        if name in tables and len(frame := tables[name][tables[name].task == task]):
            yield Table(title, frame[[*columns]].rename(columns=columns), note)


def result_tables(tables: Tables, task: str, titles: Mapping[str, str], shown: set[str]) -> Iterator[Table]:
    """`titles` name the models. `shown` are the effects that the analysis's own tables hold."""
    tables = dict(tables)
    for name in tables.keys() & {"effects", "correlations"}:
        tables[name] = tables[name][(tables[name].n > 1) & ~tables[name].meaning.isin(shown)]
    if "model_comparison" in tables:
        tables["model_comparison"] = tables["model_comparison"].replace({"model": titles})
    yield from layout_tables(LAYOUTS, tables, task)
    if "power" in tables and len(power := tables["power"].query("task == @task")):
        cells = power.apply(lambda row: f"{row.found:.0%} ({100 * row.low:.0f}–{100 * row.high:.0f})", axis=1)
        wide = (
            power.assign(cell=cells)
            .pivot_table("cell", "meaning", "n", "first", sort=False)
            .add_prefix("n = ")
        )
        note = (
            f"The share of {STUDIES:,} studies, resampled from these players, with p < {LEVEL} in the "
            "expected direction. In brackets is the range over the effect's 95% interval; simulate more "
            "players to narrow it. It holds for people only as far as they are like the players."
        )
        yield Table("How often a study finds the effects", wide.reset_index(names="Effect"), note)


def measures_table(group: Group) -> Iterator[Table]:
    if len((measures := group.measures.select_dtypes("number")).columns):
        rows = measures.describe().T[["count", "mean", "std", "min", "max"]].astype({"count": int})
        yield Table(
            "Measures",
            rows.set_axis(["n", "Mean", "SD", "Lowest", "Highest"], axis=1).reset_index(names="Measure"),
        )
