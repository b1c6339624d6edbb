"""The interface between a paradigm's own analysis and the generic one.

A task's script imports this module in every run, so it imports no numerical library.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal

from cuelock.analysis.erp_interface import Erp
from cuelock.analysis.power_interface import BandPower
from cuelock.analysis.runs import DataFrame, Group, Run
from cuelock.data.tables import Row
from tasks.models import Model

Series = Any
# A text column with more values than this, such as a picture's name, is not taken for a condition.
MOST_CONDITIONS = 10


@dataclass(frozen=True)
class Flag:
    """A quality check of one run. A flag points the run out, and excludes nothing.

    Parameters
    ----------
    name : str
        A few words, for the column `problems`.
    rule : str
        When it is raised, for the report.
    raised : bool
        Whether this run has the problem.
    """

    name: str
    rule: str
    raised: bool


@dataclass(frozen=True)
class Effect:
    """A contrast that is tested against 0 by a two-sided t-test.

    Parameters
    ----------
    name, meaning : str
        A short name for the table `effects`, and words for the report.
    values : pandas.Series
        One value for each participant.
    expected : "positive", "negative", "absent" or None
        What the theory predicts. Simulations give the power to find a positive or negative effect.
    """

    name: str
    meaning: str
    values: Series
    expected: Literal["positive", "negative", "absent"] | None = "positive"


@dataclass(frozen=True)
class Mean:
    """A group mean whose posterior is estimated with `--bayes`.

    Parameters
    ----------
    name, meaning : str
        A short name for the table `bayes_means`, and words for the report.
    values : pandas.Series
        One value for each participant.
    errors : pandas.Series, optional
        Each value's standard error.
    null : float
        The mean if there is no effect.
    """

    name: str
    meaning: str
    values: Series
    errors: Series = None
    null: float = 0.0


@dataclass(frozen=True)
class Correlation:
    """A correlation across participants.

    Parameters
    ----------
    name, meaning : str
        A short name for the table `correlations`, and words for the report.
    x, y : pandas.Series
        The two measures, indexed by participant.
    x_errors, y_errors : pandas.Series, optional
        Each value's standard error, for `Analysis.bayes_tests`.
    labels : tuple of str, optional
        The names of x and y, for the figure of a Bayesian estimate.
    """

    name: str
    meaning: str
    x: Series
    y: Series
    x_errors: Series = None
    y_errors: Series = None
    labels: tuple[str, str] = ("", "")


@dataclass(frozen=True)
class Finding:
    """One of the main results, for the top of the report. `cuelock.findings` makes them from the tables.

    Parameters
    ----------
    meaning : str
        What was tested.
    estimate : str
        This study's result, in a few words and numbers.
    sign : 1, 0 or -1
        The effect's direction in this study, or 0 if it was not found.
    paper : str
        The paper's result, if there is a paper.
    expected_sign : 1, 0 or -1
        The direction that the paper found, or that the theory predicts.
    """

    meaning: str
    estimate: str
    sign: int
    paper: str
    expected_sign: int


@dataclass(frozen=True)
class Figure:
    """A figure for the report, which is also saved as SVG and PNG.

    Parameters
    ----------
    name : str
        The end of its file name.
    axes : matplotlib.axes.Axes
        Any of its panels. `cuelock.charts.panels` makes them.
    caption : str
        The text under it.
    keep_layout : bool
        Whether the panels stay where they are. Otherwise they are moved to fit their labels.
    """

    name: str
    axes: Any
    caption: str
    keep_layout: bool = False


@dataclass(frozen=True)
class Table:
    """A table for the report. A column `p` is written as p values, and makes a significant row bold.

    An effect whose meaning is in the first column is not listed again among the report's effects.

    Parameters
    ----------
    title : str
        The heading above it.
    frame : pandas.DataFrame
        The cells, under the column names to show.
    note : str
        The text under it.
    """

    title: str
    frame: DataFrame
    note: str = ""


@dataclass(frozen=True)
class Comparison:
    """A section of the report that compares two tasks.

    Parameters
    ----------
    name, title : str
        Its `task` in the tables of tests, and its heading.
    tests : sequence of Effect and Correlation
    figures : callable
        Returns its figures. It is called only when the report is written.
    session : str, optional
        cuelock fills this in, where it compares the tasks in each session.
    bayes_tests : callable, optional
        Returns tests as `Analysis.bayes_tests` does. It is called only with `--bayes`.
    """

    name: str
    title: str
    tests: Sequence[Effect | Correlation]
    figures: Callable[[], Iterable[Figure]]
    session: str | None = None
    bayes_tests: Callable[[], Iterable[Mean | Correlation]] = tuple


class Analysis:
    """What only a paradigm knows about its data. Every attribute and method is optional.

    By itself it gives the pooled trials, and the reaction time and the means of all numeric columns, over
    the run and by condition.

    Attributes
    ----------
    name : str
        How the names of its tables begin. By default it is the script's name.
    models : dict of Model subclasses
        The models to fit, from the simplest to the richest. Each is tested against the last one before it
        that has no covariates.
    conditions : sequence of str
        The columns by which to average. By default, all that hold text or 0 and 1.
    responses : dict
        For a column, the responses that a run must have, and their names: ``{"go": {1: "go", 0: "no-go"}}``.
    columns_in_order : sequence of str
        Columns that every trial fills in this order. A gap in them shows that a journal has lost a line.
    table_names : sequence of str
        The further tables that `tables` and `group_tables` give.
    analysis_methods : str
        The methods text for its measures and models.
    bayes_methods : str
        What to add to the methods text of the Bayesian fits.
    erp : Erp
        The event-related potentials to measure in each aligned recording.
    band_power : BandPower
        The contrasts of band power to measure and test in them.
    """

    name = ""
    models: ClassVar[Mapping[str, type[Model]]] = {}
    conditions: ClassVar[Sequence[str]] = ()
    responses: ClassVar[Mapping[str, Mapping[Any, str]]] = {}
    columns_in_order: ClassVar[Sequence[str]] = ()
    table_names: ClassVar[Sequence[str]] = ()
    analysis_methods = ""
    bayes_methods = ""
    erp: ClassVar[Erp | None] = None
    band_power: ClassVar[BandPower | None] = None

    def title(self, run: Run) -> str:
        """Return what the report calls the run's task."""
        return run.task

    def measures(self, run: Run) -> Row:
        """Return the run's measures by name, such as ``{"accuracy": run.trials.correct.mean()}``."""
        return _means(run, run.rows)

    def tables(self, run: Run) -> Mapping[str, Iterable[Row]]:
        """Return the run's rows for further tables, by table. The models have been fitted by now."""
        rows = []
        for column in self.conditions or _condition_columns(run):
            levels = defaultdict(list)
            for row in run.rows:
                levels[row[column]].append(row)
            for level, own in sorted(levels.items(), key=lambda item: str(item[0])):
                if level is not None:
                    rows.append(
                        {"column": column, "condition": str(level), "trials": len(own)} | _means(run, own)
                    )
        return {f"{self.name}_conditions": rows}

    def covariates(self, run: Run) -> Mapping[str, Mapping[int, float]]:
        """Return the models' covariates, each by trial. `run.tables` has the EEG's tables by now."""
        return {}

    def quality(self, run: Run) -> Row:
        """Return further columns for the run's row of the table `quality`."""
        return {}

    def flags(self, run: Run) -> Iterable[Flag]:
        """Yield each further quality check, raised or not. `run.measures` and `run.quality` are filled."""
        return ()

    def run_summary(self, run: Run) -> Mapping[str, str | float]:
        """Return what the report lists for the run."""
        return run.measures

    def run_curves(self, run: Run) -> Mapping[str, Sequence[float]]:
        """Return up to four learning curves, with values from 0 to 1, for the report's box on the run."""
        return {}

    def tests(self, group: Group) -> Iterable[Effect | Correlation]:
        """Yield the group's tests."""
        return ()

    def bayes_tests(self, group: Group) -> Iterable[Mean | Correlation]:
        """Yield the group means and robust correlations to estimate with `--bayes`, after the fits."""
        return ()

    def prediction_figures(self, group: Group) -> Iterable[Figure]:
        """Yield figures of the data beside the models. Here the predictions are the Bayesian fits'."""
        return ()

    def findings(self, group: Group, tables: Mapping[str, DataFrame]) -> Iterable[Finding] | None:
        """Yield the main results. `tables` has the task's rows of `effects` and the other group tables.

        With None, they are the effects that have an expected direction.
        """
        return None

    def group_tables(self, group: Group) -> Mapping[str, Iterable[Row]]:
        """Return the group's rows for further tables, by table."""
        return {}

    def figures(self, group: Group) -> Iterable[Figure]:
        """Yield the group's figures."""
        return ()

    def report_tables(self, group: Group) -> Iterable[Table]:
        """Yield further tables for the report."""
        if len(rows := group[f"{self.name}_conditions"]) and "column" in rows:
            means = rows.groupby(["column", "condition"], sort=False).mean(numeric_only=True)
            yield Table("By condition", means.reset_index(), "The mean of the participants' means.")

    def comparisons(self, groups: Sequence[Group]) -> Iterable[Comparison]:
        """Yield comparisons between the tasks that have this analysis."""
        return ()

    def methods(self, runs: Sequence[Run], everyone: Sequence[Run]) -> Iterable[str]:
        """Yield the methods text for `runs`, which share their settings. `everyone` has all included runs."""
        return ()

    def citation(self, run: Run) -> str:
        """Return how the methods text names the task."""
        return f"The lab's own task {run.task} ({run.planned} trials)"

    def paper_values(self, run: Run) -> Mapping[str, tuple[str, Any]]:
        """Return words and the paper's value for each setting: ``{"blocks": ("the blocks were", 4)}``."""
        return {}

    def departures(self, runs: Sequence[Run], everyone: Sequence[Run]) -> Iterable[str]:
        """Yield any departures from the paper that are not a setting's value."""
        return ()

    def import_table(self, path: Path, columns: Mapping[str, str]) -> tuple[list[Run], list[str]] | None:
        """Read another program's table: return its runs, and notes on how it was read. None if it cannot.

        A row's reaction time belongs in `rt`, in seconds.
        """
        return None

    def exports(self, groups: Sequence[Group]) -> Mapping[str, DataFrame]:
        """Return tables in other programs' layouts, by file name."""
        return {}


def _means(run: Run, rows: Sequence[Row]) -> Row:
    means = {}
    for name in ("response_time", *run.header.get("columns", ())):
        values = [row[name] for row in rows if row.get(name) is not None]
        if values and all(isinstance(value, int | float) for value in values):
            means[name] = sum(values) / len(values)
    return means


def _condition_columns(run: Run) -> Iterator[str]:
    for name, column in run.header.get("columns", {}).items():
        values = [row[name] for row in run.rows if row[name] is not None]
        named = column["levels"] or name == "condition"
        if (
            all(
                isinstance(value, str | int | float) and (named or isinstance(value, str) or value in (0, 1))
                for value in values
            )
            and len({*values}) <= MOST_CONDITIONS
        ):
            yield name
