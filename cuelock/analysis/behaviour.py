"""The behavioural analysis of a data folder, or of one Go/No-Go table."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import pandas as pd

from cuelock.analysis.foreign import read_foreign
from cuelock.analysis.journals import find_journals, read_runs
from cuelock.analysis.measures.effects import group_effects, stay_anova
from cuelock.analysis.measures.models import model_comparison, recovery_summary
from cuelock.analysis.results import TABLES, Results
from cuelock.analysis.run_tables import run_tables
from cuelock.analysis.runs import Row, Run
from tasks.errors import BadInput
from tasks.settings import leaves

# What a table has even when it is empty. Other columns follow as they come.
FIRST_COLUMNS = {
    "fits": ["participant", "task", "model", "nll", "aic"],
    "gonogo_measures": ["participant", "task", "ri", "ps", "ppb"],
    "recovery": ["participant", "task", "model", "parameter"],
    **dict.fromkeys(("model_comparison", "recovery_summary", "effects", "stay_anova", "power"), ("task",)),
}


def analyse(data: Path | str, *, progress: Callable[[int, int], object] | None = None) -> Results:
    """Measure and fit every run in `data`. `progress` is told how many runs of how many are done."""
    source, notes, excluded = Path(data), list[str](), dict[str, str]()
    pending: Iterable[Run]
    if source.is_dir():
        paths, excluded = find_journals(source)
        pending, count = read_runs(source, paths), len(paths)
    elif source.is_file():
        pending, notes = read_foreign(source)
        count = len(pending)
    else:
        raise BadInput(f"There is no {source}. Give a data folder, or a Go/No-Go table as CSV or TSV.")

    runs: list[Run] = []
    rows: dict[str, list[Row]] = defaultdict(list)
    for run in pending:
        runs.append(run)
        for name, own in run_tables(run).items():
            rows[name] += own
        if progress:
            progress(len(runs), count)
    notes += _pooling_notes(source, runs)

    tables = {name: _frame(name, rows.pop(name, [])) for name in TABLES}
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
    tables |= {name: _frame(name, list(own)) for name, own in group.items()}
    return Results(source, runs, notes, excluded, **tables)


def _frame(name: str, rows: list[Row]) -> pd.DataFrame:
    frame, first = pd.DataFrame(rows), FIRST_COLUMNS.get(name, ("participant", "task"))
    return frame.reindex(columns=[*first, *(column for column in frame if column not in first)])


def _pooling_notes(source: Path, runs: Sequence[Run]) -> list[str]:
    """Runs are pooled by their label. Say where their settings differ, and refuse different tasks."""
    first: dict[str, Run] = {}
    differing: dict[str, set[str]] = defaultdict(set)
    for run in runs:
        other = first.setdefault(run.task, run)
        if (other.kind, other.version) != (run.kind, run.version):
            raise BadInput(
                f"{source}: {other.participant} and {run.participant} did different tasks under the one "
                f"label {run.task}, which cannot be pooled. Exclude one, or keep them in separate folders."
            )
        own, usual = (dict(leaves(each.header.get("settings", {}))) for each in (run, other))
        differing[run.task] |= {name for name in own if own[name] != usual.get(name)}
    return [
        f"The runs of {task} differ in {', '.join(sorted(names))}, and are pooled all the same. To keep "
        "them apart, give a pilot's protocol a `label` of its own before you run it; to leave out runs "
        "already made, use `cuelock exclude`."
        for task, names in differing.items()
        if names
    ]
