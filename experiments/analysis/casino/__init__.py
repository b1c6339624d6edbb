"""The analysis of the casino task (Shahnazian, Shulver and Holroyd, 2018)."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import cuelock as cl
from experiments.analysis.casino import group as group_results
from experiments.analysis.casino import measures as run_results
from experiments.analysis.casino import paper
from experiments.analysis.casino.erp import ERP
from tasks.casino.models import MODELS


class CasinoAnalysis(cl.Analysis):
    name, models, analysis_methods = "casino", MODELS, paper.ANALYSIS
    responses = {"casino": {"left": "left door", "right": "right door"}}
    columns_in_order = ("better_casino", "casino", "slot1", "slot1_result", "slot2", "slot2_result", "win")
    table_names = ("casino_curves", "stays", "stay_anova")
    erp = ERP
    measures = staticmethod(run_results.summary)
    quality = staticmethod(run_results.quality)
    flags = staticmethod(run_results.flags)
    tests = staticmethod(group_results.tests)
    figures = staticmethod(group_results.figures)
    prediction_figures = staticmethod(group_results.prediction_figures)
    findings = staticmethod(paper.main_results)
    report_tables = staticmethod(group_results.report_tables)

    def title(self, run: cl.Run) -> str:
        return "Casino" if run.settings["good_points"] else "Reversed casino"

    def tables(self, run: cl.Run) -> Mapping[str, Iterable[cl.Row]]:
        return {"casino_curves": run_results.curves(run), "stays": run_results.stays(run)}

    def run_summary(self, run: cl.Run) -> Mapping[str, str | float]:
        row = run.quality
        places = f"door {row['door_timeouts']}, first machine {row['slot1_timeouts']}"
        after = f"after good {row['timeouts_after_good']}, after bad {row['timeouts_after_bad']}"
        return {
            "Timeouts": f"{places}, {after}" if row["missed"] else "none",
            "P(better casino)": run.measures["better_casino"],
            "P(better machine)": run.measures["better_machine"],
            "P(commonest key)": row["same_response"],
            "p against chance": row["chance_p"],
        }

    def run_curves(self, run: cl.Run) -> Mapping[str, Sequence[float]]:
        curves = run.tables["casino_curves"]
        return {
            f"P(better {name})": [row[f"better_{name}"] for row in curves] for name in ("casino", "machine")
        }

    def group_tables(self, group: cl.Group) -> Mapping[str, Iterable[cl.Row]]:
        return {"stay_anova": group_results.stay_anova(group)}

    def citation(self, run: cl.Run) -> str:
        return f"The casino task (Shahnazian, Shulver & Holroyd, 2018; label {run.task})"

    def paper_values(self, run: cl.Run) -> Mapping[str, tuple[str, Any]]:
        return paper.EXPERIMENT_1 if run.settings["good_points"] else paper.EXPERIMENT_2

    def methods(self, runs: Sequence[cl.Run], everyone: Sequence[cl.Run]) -> Iterable[str]:
        return paper.methods(runs)

    def departures(self, runs: Sequence[cl.Run], everyone: Sequence[cl.Run]) -> Iterable[str]:
        return paper.departures(runs)
