"""The tables of an analysis, and writing them with the report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from cuelock.analysis.interface import Comparison
from cuelock.analysis.loading import built_in_analyses
from cuelock.analysis.output import DRAWS, unused_stem, write_results
from cuelock.analysis.runs import EEG_TABLES, Group, Run
from cuelock.analysis.settings import Inclusion
from cuelock.data.files import MISSING, escape_formula

COMMON_TABLES = (
    *("findings", "left_out", "quality", "fits", "model_comparison", "parameters", "effects", "correlations"),
    *("recovery", "recovery_summary", "power"),
    *("session_differences", "reliability", "group_differences", "group_by_session"),
    *("posterior", "participant_posterior", "bayes_comparison", "bayes_diagnostics", "bayes_values"),
    *("bayes_means", "bayes_correlations", "bayes_model_pairs", "bayes_recovery_summary"),
)
PARADIGM_TABLES = ("measures", "trials", "values")


@dataclass(frozen=True, repr=False, eq=False)
class Results:
    """The results of `cuelock.analyse`. Each table is a pandas frame, such as ``results.fits``.

    Attributes
    ----------
    tables : dict
        The tables that have rows, by name. Any other table of the manual is an empty frame.
    runs : list of Run
        Every run that was read, also those that are in no group result.
    notes : list of str
        How the data were interpreted.
    excluded : dict
        The lab's reason for each exclusion.
    participant_groups : dict
        Each participant's group, if the settings name a column of participants.tsv for that.
    groups : list of Group
        The included runs of each task, with their `posteriors`.
    """

    source: Path
    runs: Sequence[Run]
    groups: Sequence[Group]
    comparisons: Sequence[Comparison]
    tables: Mapping[str, pd.DataFrame]
    notes: Sequence[str]
    excluded: Mapping[str, str]
    inclusion: Inclusion
    participant_groups: Mapping[str, str]
    bayes: Any = None

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name in (tables := vars(self).get("tables", {})):
            return tables[name]
        known = [*COMMON_TABLES, *EEG_TABLES, "erp_reliability", "clusters"]
        for analysis in built_in_analyses():
            known += [*analysis.table_names, *(f"{analysis.name}_{table}" for table in PARADIGM_TABLES)]
        if name not in known:
            raise AttributeError(f"There is no table {name}. These results have: {', '.join(tables)}.")
        return pd.DataFrame(columns=["participant", "task"])

    def __repr__(self) -> str:
        return f"<Results of {len(self.runs)} runs: {', '.join(self.tables)}>"

    def write(self, out: Path | str) -> Path:
        """Write the tables, the figures and the report into the folder `out`. Return the report's path."""
        from cuelock.analysis.report.page import render  # matplotlib takes a second to import

        frames = {f"{name}.tsv": frame for name, frame in self.tables.items()}
        for analysis in dict.fromkeys(group.analysis for group in self.groups):
            frames |= analysis.exports([group for group in self.groups if group.analysis is analysis])
        files = {name: _tsv(frame) for name, frame in frames.items()}
        for group in self.groups:
            for model, posterior in group.posteriors.items():
                files[f"{unused_stem(files, DRAWS, group.name, model, '.nc')}.nc"] = posterior.netcdf()
        return write_results(Path(out), files | render(**vars(self)), self.source)


def _tsv(frame: pd.DataFrame) -> bytes:
    for name in frame.select_dtypes(["str", "object"]):
        quoted = {text: escape_formula(text) for text in frame[name].dropna().astype(str).unique()}
        if changed := {text: safe for text, safe in quoted.items() if safe != text}:
            frame = frame.replace({name: changed})
    text = frame.to_csv(sep="\t", na_rep=MISSING, index=False, float_format="%.10g", lineterminator="\n")
    return str(text).encode(errors="backslashreplace")
