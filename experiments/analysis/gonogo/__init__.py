"""The analysis of the social and monetary Go/No-Go tasks (Thompson and Westwater)."""

from collections.abc import Mapping, Sequence
from typing import Any

import cuelock as cl
from experiments.analysis.gonogo import bayes, hbayesdm, importer, paper, single_trial
from experiments.analysis.gonogo import group as group_results
from experiments.analysis.gonogo import measures as run_results
from experiments.analysis.gonogo.power import BAND_POWER
from tasks.gonogo.models import EEG_MODELS, GO, MODELS, NO_GO


class GoNoGoAnalysis(cl.Analysis):
    name, models = "gonogo", MODELS | EEG_MODELS
    analysis_methods, bayes_methods = paper.ANALYSIS, paper.BAYES
    responses = {"go": {GO: "go", NO_GO: "no-go"}}
    columns_in_order = ("condition", "outcome")
    table_names = ("gonogo_curves", "gonogo_conditions")
    band_power = BAND_POWER
    measures = staticmethod(run_results.summary)
    tables = staticmethod(run_results.tables)
    covariates = staticmethod(single_trial.covariates)
    bayes_tests = staticmethod(bayes.tests)
    prediction_figures = staticmethod(group_results.learning_figures)
    quality = staticmethod(run_results.quality)
    flags = staticmethod(run_results.flags)
    tests = staticmethod(group_results.tests)
    figures = staticmethod(group_results.figures)
    comparisons = staticmethod(group_results.comparisons)
    findings = staticmethod(paper.main_results)
    methods = staticmethod(paper.methods)
    departures = staticmethod(paper.departures)
    import_table = staticmethod(importer.import_table)
    exports = staticmethod(hbayesdm.exports)

    def title(self, run: cl.Run) -> str:
        return f"{(run_results.version(run) or '').title()} Go/No-Go".strip()

    def run_summary(self, run: cl.Run) -> Mapping[str, str | float]:
        row = run.quality
        presses = (
            {"Other presses": f"{row['early_presses']} early, {row['late_presses']} late"}
            if run.header
            else {}
        )
        return presses | {
            "Accuracy": run.measures["accuracy"],
            "Bias (ppb)": run.measures["ppb"],
            "P(commoner response)": row["same_response"],
            "p against chance": row["chance_p"],
        }

    def run_curves(self, run: cl.Run) -> Mapping[str, Sequence[float]]:
        return {
            f"P(go), {title.lower()}": [
                row["p_go"] for row in run.tables["gonogo_curves"] if row["condition"] == name
            ]
            for name, title in run_results.CONDITION_TITLES.items()
        }

    def citation(self, run: cl.Run) -> str:
        return f"The {run.settings['version']} Go/No-Go task (Thompson & Westwater; label {run.task})"

    def paper_values(self, run: cl.Run) -> Mapping[str, tuple[str, Any]]:
        return paper.VALUES[run.settings["version"]]
