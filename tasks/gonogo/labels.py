"""The Go/No-Go marker codes and the columns of its table."""

from tasks.gonogo.cues import PRACTICE_SHAPES, SHAPES
from tasks.gonogo.settings import CONDITIONS, OUTCOMES
from tasks.practice import TOO_EARLY, TOO_SLOW
from tasks.task import Column, Marker

BASE_CODE = {"monetary": 60, "social": 90}
RULES = {
    "go_to_win": "Press to win",
    "nogo_to_win": "Hold back to win",
    "go_to_avoid": "Press to avoid a loss",
    "nogo_to_avoid": "Hold back to avoid a loss",
}


def markers(version: str) -> dict[str, Marker]:
    base = BASE_CODE[version]
    table = {
        "target": Marker(base + 15, "The circle appears"),
        "press/go": Marker(base + 16, "Press, while the window is open"),
    }
    for n, condition in enumerate(CONDITIONS):
        table[f"cue/{condition}"] = Marker(base + 11 + n, f"Cue: {RULES[condition].lower()}", cell=True)
        kinds = ("reward", "neutral") if condition.endswith("win") else ("neutral", "punishment")
        for code, kind in enumerate(kinds, base + 21 + 2 * n):
            # By design, a good learner meets the worse outcome only about 9 times.
            meaning = f"Outcome: {kind}, {condition}"
            table[f"outcome/{condition}/{kind}"] = Marker(code, meaning, cell=True, enough=5)
    return table


def _yes_no(description: str, default: int | None = None) -> Column:
    return Column(description, levels={"0": "No", "1": "Yes"}, default=default)


COLUMNS = {
    "condition": Column("The shape's correct action and valence", levels=RULES),
    "shape": Column("The cue", levels={shape: shape.capitalize() for shape in SHAPES + PRACTICE_SHAPES}),
    "go": _yes_no("Whether the key was pressed while the window was open"),
    "rt": Column("From the circle to the press", "s"),
    "correct": _yes_no("Whether the action was the one that the shape asks for"),
    "misleading": _yes_no("Whether the outcome was the one that usually follows the other action"),
    "outcome": Column("The outcome", levels={str(n): kind.capitalize() for n, kind in OUTCOMES.items()}),
    "face": Column("The person whose face was shown as the outcome"),
    "early_press": _yes_no("Whether the key was pressed before the circle", default=0),
    "late_press": _yes_no("Whether the key was pressed after the circle had gone", default=0),
}
PICTURE_COLUMN = Column("The cue: the file name of the lab's picture, or a shape in the practice")

MISTIMED = {"early_press": TOO_EARLY, "late_press": TOO_SLOW}
STATUSES = {
    TOO_EARLY: "In the practice only: ended by a press before the circle",
    TOO_SLOW: "In the practice only: ended by a press just after the circle had gone",
}
