"""Finding the analysis that belongs to a journal, or to another program's table."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from cuelock.analysis.interface import Analysis
from cuelock.analysis.runs import Run, remove_fast_reaction_time
from cuelock.built_in import BUILT_IN_TASKS
from cuelock.data.locations import file_name, locate
from cuelock.data.tables import FAST_RESPONSE
from cuelock.errors import BadInput
from cuelock.experiment import load_experiment
from tasks.settings import Settings


def find_task(journal: Path, task: str) -> str | None:
    """Return a journal's task as `load_experiment` takes it, or None if the lab's script is not here."""
    if task in BUILT_IN_TASKS:
        return task
    script = locate(journal, task)
    return str(script) if script.suffix.lower() == ".py" and script.is_file() else None


def analysis_of(journal: Path, task: str) -> Analysis:
    return _analysis(find_task(journal, task), Path(file_name(task)).stem)


@cache
def _analysis(task: str | None, name: str) -> Analysis:
    declared = (task and load_experiment(task).analysis) or Analysis
    kind = resolve_name(declared) if isinstance(declared, str) else declared
    if not (isinstance(kind, type) and issubclass(kind, Analysis)):
        raise BadInput(f"{task}: `analysis` is not an analysis.", "Give a subclass of cuelock.Analysis.")
    analysis = kind()
    analysis.name = re.sub(r"\W", "_", analysis.name or name)
    return analysis


def built_in_analyses() -> list[Analysis]:
    return [_analysis(task, task) for task in BUILT_IN_TASKS]


def import_table(path: Path, columns: Mapping[str, str]) -> tuple[list[Run], list[str]]:
    for analysis in built_in_analyses():
        if imported := analysis.import_table(path, columns):
            for run in imported[0]:
                run.analysis = analysis
                for row in run.all_rows:
                    row[FAST_RESPONSE] = 0
                    if row.get("rt") is not None:
                        remove_fast_reaction_time(row, row["rt"], ["rt"])
            return imported
    raise BadInput(f"No built-in task can read {path}.", "Give a data folder.")


def values_before_added(journal: Path, task: str) -> dict[str, Any]:
    """Return what an older journal's run used for the settings that it lacks."""
    found = find_task(journal, task)
    return (load_experiment(found).rules.settings_type if found else Settings).values_before_added()
