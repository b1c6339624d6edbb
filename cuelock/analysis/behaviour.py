"""The behavioural analysis of a data folder, or of one Go/No-Go table."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from cuelock.analysis.foreign import read_foreign
from cuelock.analysis.inclusion import separate_designs, unmet_rule
from cuelock.analysis.journals import find_journals, read_runs
from cuelock.analysis.measures.effects import group_effects, stay_anova
from cuelock.analysis.measures.models import model_comparison, recovery_summary
from cuelock.analysis.results import TABLES, Results, included
from cuelock.analysis.run_tables import run_tables
from cuelock.analysis.runs import LeftOut, Row
from cuelock.analysis.settings import load_settings
from cuelock.data.folder import DataFolder
from cuelock.errors import BadInput

# What a table has even when it is empty. Other columns follow as they come.
FIRST_COLUMNS = {
    "fits": ["participant", "task", "model", "nll", "aic"],
    "gonogo_measures": ["participant", "task", "ri", "ps", "ppb"],
    "recovery": ["participant", "task", "model", "parameter"],
    **dict.fromkeys(("model_comparison", "recovery_summary", "effects", "stay_anova", "power"), ("task",)),
}


def analyse(
    data: Path | str,
    *,
    settings: Path | None = None,
    columns: Mapping[str, str] | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Results:
    """Measure and fit every run in `data`. `progress` is told how many runs of how many are done."""
    source, rules = Path(data), load_settings(settings).inclusion
    left_out, excluded = list[LeftOut](), dict[str, str]()
    if source.is_dir():
        if columns:
            raise BadInput(f"--column is for a single table, and {source} is a folder. Leave it out.")
        paths, left_out, notes = find_journals(folder := DataFolder(source))
        excluded = {who: reason for who, reason in folder.excluded.items() if who in folder.ids}
        if not (every := list(read_runs(paths, left_out))):
            reasons = "".join(f"\n{each.participant}: {each.reason}." for each in left_out)
            raise BadInput(f"No run in {source} can be analysed.{reasons}")
    elif source.is_file():
        every, notes = read_foreign(source, columns or {})
    else:
        raise BadInput(f"There is no {source}. Give a data folder, or a Go/No-Go table as CSV or TSV.")
    every, designs = separate_designs([replace(run, left_out=unmet_rule(run, rules)) for run in every])
    left_out += [LeftOut(run.participant, run.task, run.left_out) for run in every if run.left_out]

    rows: dict[str, list[Row]] = defaultdict(list)
    for done, run in enumerate(every, 1):
        for name, own in run_tables(run).items():
            rows[name] += own
        if progress:
            progress(done, len(every))
    rows["left_out"] = [each._asdict() for each in sorted(left_out, key=lambda each: each.participant)]

    frames = {name: _frame(name, rows.pop(name, [])) for name in TABLES}
    tables, runs = included(frames), [run for run in every if not run.left_out]
    effects = group_effects(tables, runs)
    with_people = {run.task for run in runs if not run.header.get("player")}
    players = Counter(run.task for run in runs if run.task not in with_people)
    group = {
        "model_comparison": model_comparison(tables["fits"]),
        "recovery_summary": recovery_summary(tables["recovery"]),
        "effects": (effect.test() for effect in effects),
        "stay_anova": stay_anova(effects),
        "power": (row for each in effects if each.task in players for row in each.power(players[each.task])),
    }
    frames |= {name: _frame(name, list(own)) for name, own in group.items()}
    return Results(source, every, notes + designs, excluded, rules, **frames)


def _frame(name: str, rows: list[Row]) -> pd.DataFrame:
    frame, first = pd.DataFrame(rows), FIRST_COLUMNS.get(name, ("participant", "task"))
    rest = sorted((column for column in frame if column not in first), key=lambda name: name == "included")
    return frame.reindex(columns=[*first, *rest])
