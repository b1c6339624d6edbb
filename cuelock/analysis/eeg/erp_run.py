"""One run's ERP results: its rows for the tables, and its problems."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cuelock.analysis.eeg.erp_result import ErpJob, ErpResult
from cuelock.analysis.erp_interface import Erp
from cuelock.analysis.runs import Run
from cuelock.analysis.stats import mean
from cuelock.data.tables import Row

Floats = NDArray[np.float64]
# Rules of thumb for a warning: the share of bad channels, and of rejected epochs.
MANY_BAD, MANY_REJECTED = 0.1, 0.25


@dataclass(frozen=True, eq=False)
class RunErp:
    erp: Erp
    job: ErpJob
    result: ErpResult

    @property
    def left_out(self) -> str | None:
        """Why it is in none of the group's EEG results."""
        if self.result.failure:
            return self.result.failure
        share, limit = self.result.quality["rejected_share"], self.job.erp.max_rejected_share
        if share > limit + 1e-9 or not self.result.trials:
            return f"{share:.0%} of the epochs were rejected, and the limit is {limit:.0%}. {self._at_fault}"
        return None

    @property
    def _at_fault(self) -> str:
        return (
            f"Most had an artifact at {self.result.quality['rejected_at']}. If one electrode is at fault, "
            "list it in the participant's `bad_channels` in analysis.toml."
        )

    @property
    def faults(self) -> dict[str, str]:
        return {name: fault for each in self.result.preparations for name, fault in each["faults"].items()}

    @property
    def interpolated(self) -> list[str]:
        return [*dict.fromkeys(name for each in self.result.preparations for name in each["interpolated"])]

    @cached_property
    def _in_condition(self) -> dict[str, NDArray[np.bool_]]:
        return {name: np.isin(self.result.markers, own) for name, own in self.job.conditions.items()}

    def trial_count(self, condition: str) -> int:
        return int(self._in_condition[condition].sum())

    def amplitudes(self, component: str, condition: str) -> Floats:
        """Return those of the condition's kept epochs, in their order. None if the site is missing."""
        if component not in self.result.amplitudes_uv:
            return np.empty(0)
        return np.array(self.result.amplitudes_uv[component])[self._in_condition[condition]]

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

    def problems(self) -> Iterator[str]:
        """Yield what the lab should know about this run, each with its remedy."""
        result = self.result
        if self.left_out:
            yield f"It is in no EEG result. {self.left_out}"
        yield from result.notes
        if result.failure:
            return
        if not self.left_out:
            if result.quality["rejected_share"] > MANY_REJECTED:
                yield f"{result.quality['rejected_share']:.0%} of the epochs were rejected. {self._at_fault}"
            if empty := [marker for marker in self.job.markers if not self.trial_count(marker)]:
                yield (
                    f"No epoch is left for {', '.join(empty)}, so the tests that need it leave this run out. "
                    "More trials would prevent this."
                )
        if missing := result.quality["not_recorded"]:
            yield f"{missing} of the events are in no usable recording. If there is another one, align it."
        yield from self._channel_problems()
        yield from self._eye_problems()

    def _channel_problems(self) -> Iterator[str]:
        needed = {site.lower() for each in self.job.components.values() for site in each.site_names}
        if self.job.erp.reference == "mastoids":
            needed |= {name.lower() for each in self.result.preparations for name in each["reference"]}
        if vital := [name for name in self.interpolated if name.lower() in needed]:
            yield (
                f"The amplitudes depend on {' and '.join(vital)}, which had to be interpolated. Check the "
                "electrode. If it was the amplifier's reference, set `online_reference` in analysis.toml."
            )
        if len(self.faults) > max(2, MANY_BAD * self.result.quality["channels"]):
            yield f"{len(self.faults)} channels are bad. Check the cap, its gel and the impedances."

    def _eye_problems(self) -> Iterator[str]:
        if not self.job.erp.ocular_correction:
            return
        remedy = "If there is one, name it as `veog` under [channels] in analysis.toml."
        poles = [each["eyes"]["VEOG"] for each in self.result.preparations if each["veog_from_scalp"]]
        if not self.result.quality["ocular_factors"]:
            yield f"Blinks were not corrected, as no usable vertical eye channel was found. {remedy}"
        elif poles:
            yield (
                f"Blinks were estimated from {' and '.join(poles[0])}, as no usable vertical eye channel was "
                f"found. This also removes some frontal EEG. {remedy}"
            )

    def quality_row(self) -> Row:
        faults = [f"{name} ({fault})" for name, fault in self.faults.items()]
        return {
            "problems": " ".join(self.problems()) or None,
            "recordings": len(self.result.preparations),
            "bad_channels": ", ".join(faults) or None,
            "interpolated": ", ".join(self.interpolated) or None,
            **self.result.quality,
        }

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
