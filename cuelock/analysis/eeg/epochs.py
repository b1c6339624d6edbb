"""A run's epochs, from all its recordings, each with its trial's columns."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import mne
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cuelock.analysis.eeg.channels import mne_info
from cuelock.analysis.eeg.continuous import Continuous, Samples
from cuelock.analysis.eeg.filed import EVENT_KEY, UNUSABLE, Filed
from cuelock.analysis.eeg.preprocessing import Preparation, Preprocessing, preprocess
from cuelock.data.journal import Journal
from cuelock.errors import BadInput

EYES = ("VEOG", "HEOG")


@dataclass(frozen=True, eq=False)
class Epochs:
    """`data` is epochs × channels × samples in µV, scalp channels first. `events` has a row for each."""

    data: Samples
    events: pd.DataFrame
    scalp: list[str]
    eyes: list[str]
    rate_hz: float
    first_sample: int

    @property
    def times_s(self) -> NDArray[np.float64]:
        return np.asarray((self.first_sample + np.arange(self.data.shape[2])) / self.rate_hz)

    @property
    def scalp_data(self) -> Samples:
        return self.data[:, : len(self.scalp)]

    def within(self, window_s: Sequence[float]) -> NDArray[np.bool_]:
        """Return which samples lie in a window, with both its ends."""
        return within(self.times_s, window_s)

    def subset(self, chosen: NDArray[np.bool_]) -> "Epochs":
        return replace(self, data=self.data[chosen], events=self.events[chosen].reset_index(drop=True))

    def to_mne(self, positions: dict[str, list[float]]) -> Any:
        """An event's sample is its place in the list, since samples of two recordings cannot be compared."""
        codes = self.events.value.astype(int)
        return mne.EpochsArray(
            self.data.astype(float) * 1e-6,
            mne_info(self.scalp, positions, self.rate_hz, self.eyes),
            np.column_stack([np.arange(len(codes)), np.zeros_like(codes), codes]),
            self.times_s[0],
            dict(zip(self.events.trial_type, codes, strict=True)),
            metadata=self.events,
            verbose="error",
        )


@dataclass(frozen=True, eq=False)
class RunEpochs:
    """`unusable` counts the events without an epoch. `notes` name the recordings that could not be used."""

    epochs: Epochs
    preparations: list[Preparation]
    unusable: dict[str, int]
    notes: list[str]


def within(times_s: NDArray[np.float64], window_s: Sequence[float]) -> NDArray[np.bool_]:
    return (times_s > window_s[0] - 1e-6) & (times_s < window_s[1] + 1e-6)


def cut(
    continuous: Continuous, events: pd.DataFrame, epoch_s: Sequence[float]
) -> tuple[Epochs, pd.DataFrame]:
    """Return the epochs of the usable events, and all events with their `problem`."""
    rate_hz, pieces, problems = round(continuous.rate_hz, 1), [], []
    first, last = (round(time_s * rate_hz) for time_s in epoch_s)
    end_s = continuous.segments[-1].start_s + continuous.segments[-1].data.shape[1] / continuous.rate_hz
    for onset_s, problem in zip(events.onset, events.problem, strict=True):
        places = ((s.data, round((onset_s - s.start_s) * continuous.rate_hz)) for s in continuous.segments)
        whole = [d[:, at + first : at + last + 1] for d, at in places if -first <= at < d.shape[1] - last]
        marked = any(
            a <= onset_s + epoch_s[1] and onset_s + epoch_s[0] <= b for a, b in continuous.bad_spans_s
        )
        # The signal's file has been cut short since it was aligned.
        if onset_s > end_s:
            problem = "not_recorded"
        problems.append(problem or ("pause" if not whole else "marked_bad" if marked else ""))
        if not problems[-1]:
            pieces.append(whole[0])
    events = events.assign(problem=problems)
    data = np.array(pieces, np.float32).reshape(len(pieces), len(continuous.names), last - first + 1)
    scalp, eyes = ([name for name in continuous.names if (name in EYES) == eye] for eye in (False, True))
    return Epochs(
        data, events[events.problem == ""].drop(columns="problem"), scalp, eyes, rate_hz, first
    ), events


def run_epochs(
    journal: Journal,
    recordings: Sequence[Filed],
    markers: Collection[str],
    epoch_s: Sequence[float],
    steps: Preprocessing,
) -> RunEpochs:
    """Preprocess each recording by itself. One that cannot be used does not affect the others."""
    parts, preparations, tables, failures = [], [], [], []
    for filed in recordings:
        try:
            if len(events := filed.events(markers, journal)):
                continuous, preparation = preprocess(filed, (events.onset.min(), events.onset.max()), steps)
                epochs, events = cut(continuous, events.assign(recording=filed.stem.name), epoch_s)
                del continuous
                parts.append(epochs)
                preparations.append(preparation)
                tables.append(events)
        except BadInput as error:
            # The report gets shared, so it names no folder.
            problem = str(error).replace(str(filed.stem), filed.stem.name)
            which = filed.stem.name.rpartition("_")[2]
            failures.append(f"Recording {which} is not used. {problem}" if len(recordings) > 1 else problem)
    if not parts:
        raise BadInput(
            " ".join(failures) or "No recording holds a trial. Align the recording of the task itself."
        )
    epochs = _joined(parts)
    # Where two recordings overlap, an event counts once, and as usable if it is so in either.
    problems = pd.concat(tables).sort_values("problem").drop_duplicates(EVENT_KEY).problem
    unusable = {reason: int((problems == reason).sum()) for reason in UNUSABLE}
    logged = sum(
        event.get("marker") in markers and event["event"] != "marker" and event["phase"] == "trial"
        for event in journal.events
    )
    unusable["not_recorded"] += max(0, logged - len(problems))
    return RunEpochs(epochs, preparations, unusable, [*failures, *(n for p in preparations for n in p.notes)])


def _joined(parts: Sequence[Epochs]) -> Epochs:
    """Return the epochs in the order of the run, with the channels that all recordings have."""
    if len({part.rate_hz for part in parts}) > 1:
        raise BadInput(
            "The run's recordings differ in their sampling rate.",
            f"Set `rate_hz = {min(part.rate_hz for part in parts):g}` in analysis.toml.",
        )
    scalp = [name for name in parts[0].scalp if all(name in part.scalp for part in parts)]
    eyes = [name for name in parts[0].eyes if all(name in part.eyes for part in parts)]
    data = np.concatenate(
        [part.data[:, [[*part.scalp, *part.eyes].index(name) for name in scalp + eyes]] for part in parts]
    )
    events = pd.concat([part.events for part in parts], ignore_index=True)
    events = events.drop_duplicates(EVENT_KEY).sort_values(EVENT_KEY)
    return replace(
        parts[0], data=data[events.index], events=events.reset_index(drop=True), scalp=scalp, eyes=eyes
    )
