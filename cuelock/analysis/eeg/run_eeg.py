"""One run's EEG, whatever was measured in it: its quality and its problems."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cuelock.analysis.eeg.jobs import Job, Result
from cuelock.analysis.runs import Run
from cuelock.data.tables import Row

# Rules of thumb for a warning: the share of bad channels, and of rejected epochs.
MANY_BAD, MANY_REJECTED = 0.1, 0.25


@dataclass(frozen=True, eq=False)
class RunEeg(ABC):
    job: Job
    result: Result

    @abstractmethod
    def tables(self, run: Run) -> dict[str, Iterable[Row]]:
        """Return the rows of what was measured, by table."""

    @property
    @abstractmethod
    def vital_channels(self) -> list[str]:
        """The channels on which a measure depends so much that their interpolation needs a warning."""

    @property
    def simulated(self) -> bool:
        return any(each["simulated"] for each in self.result.preparations)

    @property
    def positions(self) -> dict[str, list[float]]:
        return dict(self.result.preparations[0]["positions"])

    @property
    def left_out(self) -> str | None:
        """Why it is in none of the group's EEG results."""
        if self.result.failure:
            return self.result.failure
        share, limit = self.result.quality["rejected_share"], self.job.settings.max_rejected_share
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
    def in_condition(self) -> dict[str, NDArray[np.bool_]]:
        return {name: np.isin(self.result.markers, own) for name, own in self.job.conditions.items()}

    def trial_count(self, condition: str) -> int:
        return int(self.in_condition[condition].sum())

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
            if empty := [name for name in self.job.markers.values() if not self.trial_count(name)]:
                yield (
                    f"No epoch is left for {', '.join(empty)}, so the tests that need it leave this run out. "
                    "More trials would prevent this."
                )
        if missing := result.quality["not_recorded"]:
            yield f"{missing} of the events are in no usable recording. If there is another one, align it."
        yield from self._channel_problems()
        yield from self._eye_problems()

    def _channel_problems(self) -> Iterator[str]:
        needed = {name.lower() for name in self.vital_channels}
        if self.job.settings.reference == "mastoids":
            needed |= {name.lower() for each in self.result.preparations for name in each["reference"]}
        if vital := [name for name in self.interpolated if name.lower() in needed]:
            yield (
                f"The measures depend on {' and '.join(vital)}, which had to be interpolated. Check the "
                "electrode. If it was the amplifier's reference, set `online_reference` in analysis.toml."
            )
        if len(self.faults) > max(2, MANY_BAD * self.result.quality["channels"]):
            yield f"{len(self.faults)} channels are bad. Check the cap, its gel and the impedances."

    def _eye_problems(self) -> Iterator[str]:
        if not self.job.settings.ocular_correction:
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
            "analysis": self.job.SECTION,
            "problems": " ".join(self.problems()) or None,
            "recordings": len(self.result.preparations),
            "bad_channels": ", ".join(faults) or None,
            "interpolated": ", ".join(self.interpolated) or None,
            **self.result.quality,
        }
