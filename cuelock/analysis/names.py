"""What the report calls tasks, models and measures. The tables keep the short names."""

from collections import Counter
from collections.abc import Sequence

from cuelock.analysis.runs import Run

MODELS = {
    "M1": "Q-learning (M1)",
    "M2": "With go bias (M2)",
    "M3": "With go and Pavlovian bias (M3)",
    "flat": "Flat model",
    "hierarchical": "Hierarchical model",
}
INDICES = {
    "ri": "Reward Invigoration (ri)",
    "ps": "Punishment Suppression (ps)",
    "ppb": "Pavlovian Performance Bias (ppb)",
}
CONDITION_TITLES = {
    "go_to_win": "Go to win",
    "nogo_to_win": "No-go to win",
    "go_to_avoid": "Go to avoid",
    "nogo_to_avoid": "No-go to avoid",
}
MEASURES = INDICES | {
    "accuracy": "Accuracy",
    "go_rt": "Go reaction time (s)",
    "win_rt": "Go reaction time (s), win cues",
    "avoid_rt": "Go reaction time (s), avoid cues",
}
# The built-in protocols' labels, and a table's usual names, say no more than the title does.
PLAIN_LABELS = ("casino", "casinoreversed", "gonogo", "gonogomonetary", "gonogosocial", "monetary", "social")


def measure_title(name: str) -> str:
    """Spell out a name such as `go_rt/go_to_win`."""
    measure, _, condition = name.partition("/")
    return MEASURES[measure] + (f", {CONDITION_TITLES[condition].lower()}" if condition else "")


def task_titles(runs: Sequence[Run]) -> dict[str, str]:
    """Return a title for each label. It includes the label where that tells something."""
    titles = {run.task: _title(run) for run in runs}
    plain = {label: title for label, title in titles.items() if label.lower() in PLAIN_LABELS}
    uses = Counter(plain.values())
    return {
        label: title if label == title or (label in plain and uses[title] == 1) else f"{title} ({label})"
        for label, title in titles.items()
    }


def _title(run: Run) -> str:
    if run.kind == "casino":
        return "Casino" if run.header["settings"]["good_points"] else "Reversed casino"
    return f"{(run.version or '').title()} Go/No-Go".strip() if run.kind == "gonogo" else run.task
