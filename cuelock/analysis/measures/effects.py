"""The group's effects: their tests, the stay ANOVAs, and how often a study would find them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from cuelock.analysis.measures.casino import CELLS, STAY_TABLES
from cuelock.analysis.measures.statistics import found, t_test
from cuelock.analysis.names import INDICES, measure_title
from cuelock.analysis.runs import Row, Run
from tasks.gonogo.settings import CONDITIONS

STUDY_SIZES = (12, 24, 48, 96)
FEWEST_FOR_POWER = 8
# The weight of each cell of a 2 × 2 table, read row by row.
ROWS, COLUMNS, INTERACTION = (0.5, 0.5, -0.5, -0.5), (0.5, -0.5, 0.5, -0.5), (1, -1, -1, 1)
STAY_FACTORS = {"slot_result": ROWS, "casino_result": COLUMNS, "interaction": INTERACTION}
STAY_TITLES = dict(zip(STAY_TABLES, ("Casino stay", "Machine stay", "Machine stay, 5 points"), strict=True))
STAY_CONTRASTS = {"slot_result": "good − bad", "casino_result": "win − loss", "interaction": "interaction"}


@dataclass(frozen=True)
class Effect:
    """One value per participant. The theory has it "positive" or "absent", or is silent (None)."""

    task: str
    name: str
    meaning: str
    values: pd.Series
    expected: str | None = "positive"

    @property
    def row(self) -> Row:
        return {"task": self.task, "effect": self.name, "meaning": self.meaning}

    def test(self) -> Row:
        return self.row | {"expected": self.expected} | t_test(self.values.dropna().to_numpy(float))

    def power(self, size_here: int) -> Iterator[Row]:
        """The effect is itself estimated, so each share comes with those at the ends of its interval."""
        test, values = self.test(), self.values.dropna().to_numpy(float)
        if self.expected != "positive" or test["n"] < FEWEST_FOR_POWER or np.isnan(test["p"]):
            return
        means = [test["estimate"], test["low"], test["high"]]
        for size in sorted({*STUDY_SIZES, size_here}):
            share, low, high = found(values, size, means)
            yield self.row | {"n": size, "found": share, "low": low, "high": high}


def group_effects(tables: Mapping[str, pd.DataFrame], runs: Sequence[Run]) -> list[Effect]:
    effects: list[Effect] = []
    for task, stays in tables["stays"].groupby("task"):
        effects += _stay_effects(task, stays)
    measures = {task: _gonogo_measures(tables, task) for task in sorted({*tables["gonogo_measures"].task})}
    for task, own in measures.items():
        effects += _gonogo_effects(task, own)
    for task, fits in tables["fits"].groupby("task"):
        aic = fits.pivot(index="participant", columns="model", values="aic")
        for simple, rich in (("flat", "hierarchical"), ("M1", "M2"), ("M2", "M3")):
            if rich in aic:
                effects.append(
                    Effect(task, f"aic/{rich}", f"AIC: {simple} − {rich}", aic[simple] - aic[rich])
                )
    versions = [sorted({run.task for run in runs if run.version == name}) for name in ("social", "monetary")]
    for social, monetary in product(*versions):
        for name, values in (measures[social] - measures[monetary]).items():
            if values.notna().any():
                meaning = f"{measure_title(name)}: social − monetary"
                effects.append(Effect(f"{social} - {monetary}", name, meaning, values, None))
    return sorted(effects, key=lambda effect: effect.task)


def _stay_effects(task: str, stays: pd.DataFrame) -> Iterator[Effect]:
    """A participant with an empty cell is left out of that table."""
    for table, own in stays.groupby("table"):
        cells = own.pivot(index="participant", columns=["slot_result", "casino_result"], values="p_stay")
        driver, bystander = ("casino_result", "slot_result")[:: 1 if table == "casino" else -1]
        # In the whole machine table, one pull's win tells of the other pull.
        expected = {driver: "positive", bystander: None if table == "machine" else "absent"}
        for factor, weights in STAY_FACTORS.items():
            meaning = f"{STAY_TITLES[table]}: {STAY_CONTRASTS[factor]}"
            values = cells[list(CELLS)] @ np.array(weights)
            yield Effect(task, f"stay/{table}/{factor}", meaning, values, expected.get(factor))


def _gonogo_measures(tables: Mapping[str, pd.DataFrame], task: str) -> pd.DataFrame:
    """Return one task's measures with a row for each participant."""
    overall, conditions = (
        table[table.task == task] for table in (tables["gonogo_measures"], tables["gonogo_conditions"])
    )
    wide = conditions.pivot(index="participant", columns="condition", values=["accuracy", "go_rt"])
    wide.columns = wide.columns.map("/".join)
    return overall.set_index("participant").drop(columns=["task", "trials"]).join(wide).astype(float)


def _gonogo_effects(task: str, own: pd.DataFrame) -> Iterator[Effect]:
    for name, title in INDICES.items():
        yield Effect(task, name, f"{title} − 0.5", own[name] - 0.5)
    accuracy = own[[f"accuracy/{condition}" for condition in CONDITIONS]]
    for name, meaning, weights, expected in (
        ("action", "go − no-go", COLUMNS, "positive"),
        ("stake", "win − avoid", ROWS, None),
        ("interaction", "action × stake", INTERACTION, "positive"),
    ):
        yield Effect(task, f"accuracy/{name}", f"Accuracy: {meaning}", accuracy @ np.array(weights), expected)
    if own.go_rt.notna().any():
        yield Effect(task, "rt/stake", "Go reaction time (s): avoid − win", own.avoid_rt - own.win_rt)


def stay_anova(effects: Sequence[Effect]) -> Iterator[Row]:
    """With two levels to each factor, F is the square of its contrast's t."""
    for effect in effects:
        if effect.name.startswith("stay/"):
            test, (_, table, factor) = effect.test(), effect.name.split("/")
            f = test["t"] ** 2
            yield {
                "task": effect.task,
                "table": table,
                "effect": factor,
                "n": test["n"],
                "difference": test["estimate"],
                "F": f,
                "df1": 1,
                "df2": test["df"],
                "p": test["p"],
                "partial_eta_squared": f / (f + test["df"]),
            }
