"""A run and a group of runs, as an analysis gets them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from cuelock.data.names import SESSION, file_label
from cuelock.data.tables import FAST_RESPONSE, FASTEST_RT_S, FIRST_COLUMNS, KEY_FAULTS, LAST_COLUMNS, Row
from tasks.models import Model, TrialValues

DataFrame = Any
"""A pandas frame. A task's script imports this module in every run, so pandas is imported only when used."""
# A run's rows of these have their own `included`, since its EEG can be left out while its behaviour is not.
EEG_TABLES = (
    "eeg_quality",
    "erp_amplitudes",
    "erp_trials",
    "band_power",
    "band_power_trials",
    "ica_components",
)


class LeftOut(NamedTuple):
    """A participant, or one of their runs, that is in none of the group's results."""

    participant: str
    task: str | None
    reason: str
    session: str | None = None


@dataclass(eq=False)
class Run:
    """One participant's run of one task, without the practice.

    Attributes
    ----------
    participant, task : str
        The participant's ID, and the protocol's label.
    session : str or None
        The session's label, where the study has sessions.
    all_rows : list of dict
        Every trial that began, with the columns of the trial table.
    planned : int
        The number of trials in a whole run.
    header : dict
        The journal's first line, with the plan's `given` in place of the plans. Empty for an imported table.
    quality, measures : dict
        The run's rows of the tables of those names.
    predictions : dict
        For each fitted model, a row of regressors for each trial.
    covariates : dict
        For each covariate of the models that the run has, its value by trial.
    eeg_regressor : dict
        What the analysis settings say of the task's single-trial power: any of `band`, `region` and `window`.
    tables : dict
        All the rows that the run adds to the results, by table.
    """

    participant: str
    task: str
    all_rows: Sequence[Row]
    planned: int = 0
    header: Mapping[str, Any] = field(default_factory=dict)
    quality: Row = field(default_factory=dict)
    measures: Row = field(default_factory=dict)
    predictions: dict[str, list[Row]] = field(default_factory=dict)
    tables: dict[str, list[Row]] = field(default_factory=dict)
    covariates: Mapping[str, Mapping[int, float]] = field(default_factory=dict, kw_only=True)
    eeg_regressor: Mapping[str, str] = field(default_factory=dict, kw_only=True)
    journal: Path | None = field(default=None, kw_only=True)
    erp: Any = field(default=None, kw_only=True)
    band_power: Any = field(default=None, kw_only=True)
    flags: list[Any] = field(default_factory=list)
    analysis: Any = None
    left_out: str | None = None
    session: str | None = None

    @cached_property
    def rows(self) -> list[Row]:
        """The trials to measure: not those in which a response may be lost, or may be the operator's."""
        return [row for row in self.all_rows if row["status"] not in KEY_FAULTS.values()]

    @property
    def trials(self) -> DataFrame:
        """The same as a pandas frame."""
        import pandas as pd

        names = [
            *FIRST_COLUMNS,
            *self.header.get("columns", ()),
            *LAST_COLUMNS,
            FAST_RESPONSE,
            "response_time",
        ]
        frame = pd.DataFrame(self.rows, columns=None if self.rows else [*dict.fromkeys(names)])
        return frame.astype({name: float for name in frame if frame[name].isna().all() and name != "status"})

    @property
    def model_trials(self) -> list[TrialValues]:
        """Every trial that began, as a model reads it."""
        rows = (
            row | {name: values.get(row["trial"]) for name, values in self.covariates.items()}
            for row in self.all_rows
        )
        return [TrialValues(row, row.keys()) for row in rows]

    @property
    def settings(self) -> Mapping[str, Any]:
        """The protocol's settings."""
        return self.header.get("settings", {})  # type: ignore[no-any-return]


def remove_fast_reaction_time(row: Row, rt_s: float, columns: Iterable[str]) -> None:
    """If a response was too fast, empty the columns that hold its time, so that no mean has it."""
    if rt_s < FASTEST_RT_S:
        row.update({name: None for name in columns if row[name] == rt_s} | {FAST_RESPONSE: 1})


def pool(runs: Sequence[Run], table: str) -> DataFrame:
    """Return one table for all runs, with `participant`, `task` and any `session` as its first columns."""
    import pandas as pd

    rows = [run.tables.get(table, []) for run in runs]
    keys = pd.DataFrame(
        {"participant": [run.participant for run in runs], "task": [run.task for run in runs]}
    )
    if any(run.session for run in runs):
        keys[SESSION] = [run.session for run in runs]
    keys["included"] = [int(not run.left_out) for run in runs]
    keys = keys.loc[keys.index.repeat([*map(len, rows)])].reset_index(drop=True)
    frame = pd.DataFrame([row for own in rows for row in own])
    if table in EEG_TABLES and len(frame):
        keys["included"] &= frame.included
    frame = frame.drop(columns=[*keys], errors="ignore")
    return pd.concat([keys.drop(columns="included"), frame, keys.included], axis=1)


@dataclass(frozen=True, eq=False)
class Group:
    """The runs of one task that meet the inclusion rules. ``group["fits"]`` is any of their tables.

    Attributes
    ----------
    task : str
        The protocol's label.
    runs : list of Run
        One for each participant. A task that anyone did in several sessions has a group for each session.
    posteriors : dict of Posterior
        With `--bayes`, each model's hierarchical fit, if it converged.
    """

    task: str
    runs: Sequence[Run]
    posteriors: dict[str, Any] = field(default_factory=dict)

    @property
    def session(self) -> str | None:
        """The session of its runs. None if the study has no sessions, or if the runs are from several."""
        first, *others = {run.session for run in self.runs}
        return None if others else first

    @property
    def name(self) -> str:
        """What tells it from the other groups in file names: "doors", or "doors_ses-2"."""
        return file_label(self.task, self.session)

    def __getitem__(self, table: str) -> DataFrame:
        frame = pool(self.runs, table)
        return frame[frame.included == 1].drop(columns="included")

    @property
    def analysis(self) -> Any:
        return self.runs[0].analysis

    @property
    def models(self) -> dict[str, type[Model]]:
        """The analysis's models, without those whose covariates no run has."""
        return {
            name: model
            for name, model in self.analysis.models.items()
            if any({*model.covariates} <= run.covariates.keys() for run in self.runs)
        }

    @property
    def trials(self) -> DataFrame:
        """A pandas frame with a row for each trial of each participant."""
        return self[f"{self.analysis.name}_trials"]

    @property
    def measures(self) -> DataFrame:
        """A pandas frame with a column for each measure, indexed by participant."""
        keys = ["task", SESSION] if self.runs[0].session else ["task"]
        return self[f"{self.analysis.name}_measures"].set_index("participant").drop(columns=keys)

    def fitted(self, column: str) -> DataFrame:
        """Return a column of `fits`, such as "aic", as a frame of participants by models."""
        return self["fits"].pivot(index="participant", columns="model", values=column)
