"""One run's ERP results, and its rows for their tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cuelock.analysis.eeg.erp_result import ErpJob, ErpResult
from cuelock.analysis.eeg.run_eeg import RunEeg
from cuelock.analysis.erp_interface import Erp
from cuelock.analysis.runs import Run
from cuelock.analysis.stats import mean
from cuelock.data.tables import Row

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class RunErp(RunEeg):
    job: ErpJob
    result: ErpResult
    erp: Erp

    def amplitudes(self, component: str, condition: str) -> Floats:
        """Return those of the condition's kept epochs, in their order. None if the site is missing."""
        if component not in self.result.amplitudes_uv:
            return np.empty(0)
        return np.array(self.result.amplitudes_uv[component])[self.in_condition[condition]]

    def contrast(self, name: str, epochs: slice = slice(None)) -> float:
        """`epochs` chooses among each condition's. The result is NaN if a condition has none."""
        contrast = self.erp.contrasts[name]
        return sum(
            weight * mean(self.amplitudes(contrast.component, condition)[epochs].tolist())
            for condition, weight in contrast.weights.items()
        )

    def average(self, by_marker: Mapping[str, Sequence[float]], condition: str) -> Floats:
        """Return a condition's wave or map from its markers', so that each epoch counts the same."""
        markers = [marker for marker in self.job.conditions[condition] if marker in by_marker]
        counts = [*map(self.trial_count, markers)]
        return np.asarray(np.average([by_marker[marker] for marker in markers], axis=0, weights=counts))

    @property
    def vital_channels(self) -> list[str]:
        return [site for each in self.job.components.values() for site in each.site_names]

    def tables(self, run: Run) -> dict[str, Iterable[Row]]:
        return {"erp_amplitudes": self.amplitude_rows(), "erp_trials": self.trial_rows(run)}

    def amplitude_rows(self) -> Iterator[Row]:
        for component in self.job.components if not self.result.failure else ():
            for condition in self.job.conditions:
                values = self.amplitudes(component, condition)
                yield {
                    "component": component,
                    "condition": condition,
                    "amplitude_uv": mean(values.tolist()),
                    "trials": len(values),
                    "sme_uv": values.std(ddof=1) / np.sqrt(len(values)) if len(values) > 1 else np.nan,
                }

    def errors(self, run: Run, columns: Mapping[str, str], model: str) -> Floats:
        """Return the model's prediction error for each kept epoch, from the regressor for its condition."""
        regressors = {row["trial"]: row for row in run.predictions.get(model, ())}
        column = {
            m: name
            for condition, name in columns.items()
            for m in self.erp.select(condition, run.header["markers"])
        }
        epochs = zip(self.result.trials, self.result.markers, strict=True)
        return np.array(
            [regressors.get(trial, {}).get(column.get(marker, "")) for trial, marker in epochs], float
        )

    def trial_rows(self, run: Run) -> Iterator[Row]:
        columns = {name: column for each in self.erp.slopes.values() for name, column in each.errors.items()}
        errors = {f"error_{model}": self.errors(run, columns, model) for model in run.predictions if columns}
        for component, amplitudes in self.result.amplitudes_uv.items():
            for n, amplitude in enumerate(amplitudes):
                yield {
                    "component": component,
                    "condition": self.result.markers[n],
                    "trial": self.result.trials[n],
                    "amplitude_uv": amplitude,
                    **{name: values[n] for name, values in errors.items()},
                }
