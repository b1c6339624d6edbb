"""The tables of an analysis, and writing them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import pandas as pd

from cuelock.analysis.hbayesdm import hbayesdm_rows
from cuelock.analysis.output import REPORT, write_results
from cuelock.analysis.runs import Run
from cuelock.analysis.settings import Inclusion
from cuelock.data.files import MISSING, escape_formula


@dataclass(frozen=True, repr=False, eq=False)
class Results:
    """Each frame is described in docs/analysis.md. One that does not apply to the data is empty.

    `notes` say how the data were interpreted; `excluded` has the reason for each exclusion.
    """

    source: Path
    runs: Sequence[Run]
    notes: Sequence[str]
    excluded: Mapping[str, str]
    inclusion: Inclusion

    left_out: pd.DataFrame
    quality: pd.DataFrame
    fits: pd.DataFrame
    model_comparison: pd.DataFrame
    effects: pd.DataFrame
    casino_measures: pd.DataFrame
    casino_curves: pd.DataFrame
    casino_values: pd.DataFrame
    stays: pd.DataFrame
    stay_anova: pd.DataFrame
    gonogo_measures: pd.DataFrame
    gonogo_conditions: pd.DataFrame
    gonogo_curves: pd.DataFrame
    gonogo_trials: pd.DataFrame
    gonogo_values: pd.DataFrame
    recovery: pd.DataFrame
    recovery_summary: pd.DataFrame
    power: pd.DataFrame

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The frames that have rows, by name."""
        return {name: frame for name in TABLES if len(frame := getattr(self, name))}

    def __repr__(self) -> str:
        return f"<Results of {len(self.runs)} runs: {', '.join(self.tables)}>"

    def write(self, out: Path | str) -> Path:
        """Write the tables and the report into the folder `out`, and return the report's path."""
        from cuelock.analysis.report.page import render  # matplotlib takes a second to import

        frames = {f"{name}.tsv": frame for name, frame in self.tables.items()} | dict(self._hbayesdm())
        files = {name: _text(frame) for name, frame in frames.items()}
        write_results(Path(out), files | {REPORT: render(self)}, self.source)
        return Path(out, REPORT)

    def _hbayesdm(self) -> Iterator[tuple[str, pd.DataFrame]]:
        """One file for each task, since the layout has no column for it."""
        taken: set[str] = set()
        for task in sorted({run.task for run in self.runs if run.kind == "gonogo" and not run.left_out}):
            name = re.sub("[^A-Za-z0-9]", "", task)[:40]
            while name.lower() in taken:
                name += "2"
            taken.add(name.lower())
            rows = [
                row
                for run in self.runs
                if run.task == task and not run.left_out
                for row in hbayesdm_rows(run)
            ]
            yield f"hbayesdm_task-{name}.txt", pd.DataFrame(rows)


TABLES = [field.name for field in fields(Results) if field.type is pd.DataFrame]


def included(tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Return the tables with only the runs that meet the inclusion rules."""
    return {
        name: frame[frame.included == 1].drop(columns="included") if "included" in frame else frame
        for name, frame in tables.items()
    }


def _text(frame: pd.DataFrame) -> str:
    quoted = {name: frame[name].map(escape_formula, "ignore") for name in frame.select_dtypes("str")}
    return str(
        frame.assign(**quoted).to_csv(
            sep="\t", na_rep=MISSING, index=False, float_format="%.10g", lineterminator="\n"
        )
    )
