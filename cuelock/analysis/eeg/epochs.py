"""A run's epochs, from all its recordings, each with its trial's columns."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import mne
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cuelock.analysis.eeg.averaging import within
from cuelock.analysis.eeg.channels import mne_info
from cuelock.analysis.eeg.continuous import Continuous, Samples
from cuelock.analysis.eeg.filed import EVENT_KEY, UNUSABLE, Filed
from cuelock.analysis.eeg.preprocessing import Preparation, Preprocessing, preprocess
from cuelock.data.journal import Journal
from cuelock.errors import BadInput

EYES = ("VEOG", "HEOG")
# ICA is fitted on windows of this length, if they are this near to an event: people move in a long rest.
WINDOW_S, NEAR_EVENT_S = 2, 8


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

    def cropped(self, window_s: Sequence[float]) -> "Epochs":
        """Return a view of the same data."""
        first, last = (round(time_s * self.rate_hz) - self.first_sample for time_s in window_s)
        return replace(self, data=self.data[:, :, first : last + 1], first_sample=self.first_sample + first)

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
    """`unusable` counts the events without an epoch. `notes` name the recordings that could not be used.

    `logged` has the trial and marker of each event in the journal. `for_ica` is the whole task, in windows.
    """

    epochs: Epochs
    preparations: list[Preparation]
    unusable: dict[str, int]
    notes: list[str]
    logged: list[tuple[int, str]]
    for_ica: Epochs | None

    @property
    def veog_from_scalp(self) -> bool:
        return any(each.veog_from_scalp for each in self.preparations)


def cut(
    continuous: Continuous, events: pd.DataFrame, epoch_s: Sequence[float], margin_s: float = 0
) -> tuple[Epochs, pd.DataFrame]:
    """Return the epochs of the usable events, and all events with their `problem`.

    Each epoch is longer by `margin_s` on both sides. Where a margin lacks signal, the signal is mirrored.
    """
    rate_hz, pieces, problems = round(continuous.rate_hz, 1), [], []
    first, last, margin = (round(time_s * rate_hz) for time_s in (*epoch_s, margin_s))
    end_s = continuous.segments[-1].start_s + continuous.segments[-1].data.shape[1] / continuous.rate_hz
    for onset_s, problem in zip(events.onset, events.problem, strict=True):
        places = ((s.data, round((onset_s - s.start_s) * continuous.rate_hz)) for s in continuous.segments)
        whole = [(data, at) for data, at in places if -first <= at < data.shape[1] - last]
        marked = any(
            a <= onset_s + epoch_s[1] and onset_s + epoch_s[0] <= b for a, b in continuous.bad_spans_s
        )
        # The signal's file has been cut short since it was aligned.
        if onset_s > end_s:
            problem = "not_recorded"
        problems.append(problem or ("pause" if not whole else "marked_bad" if marked else ""))
        if not problems[-1]:
            data, at = whole[0]
            pieces.append(_mirrored(data, at + first - margin, at + last + margin + 1))
    events = events.assign(problem=problems)
    shape = len(pieces), len(continuous.names), last - first + 2 * margin + 1
    scalp, eyes = ([name for name in continuous.names if (name in EYES) == eye] for eye in (False, True))
    usable = events[events.problem == ""].drop(columns="problem")
    epochs = Epochs(np.array(pieces, np.float32).reshape(shape), usable, scalp, eyes, rate_hz, first - margin)
    return epochs, events


def _mirrored(data: Samples, start: int, stop: int) -> Samples:
    piece, missing = data[:, max(0, start) : stop], (max(0, -start), max(0, stop - data.shape[1]))
    return np.pad(piece, ((0, 0), missing), "reflect") if any(missing) else piece


def _windows(continuous: Continuous, events: pd.DataFrame) -> Epochs:
    """Return the task in consecutive windows. Each has the `EVENT_KEY` that an event at its start would."""
    starts = pd.DataFrame({"start": np.arange(events.onset.min(), events.onset.max(), WINDOW_S)})
    near = pd.merge_asof(
        starts, events.sort_values("onset"), left_on="start", right_on="onset", direction="nearest"
    )
    near = near[(near.start - near.onset).abs() <= NEAR_EVENT_S]
    near = near.assign(onset=near.start, log_onset=near.log_onset + near.start - near.onset, problem="")
    return cut(continuous, near, (0, WINDOW_S - 1 / continuous.rate_hz))[0]


def run_epochs(
    journal: Journal,
    recordings: Sequence[Filed],
    markers: Collection[str],
    epoch_s: Sequence[float],
    steps: Preprocessing,
    margin_s: float = 0,
) -> RunEpochs:
    """Preprocess each recording by itself. One that cannot be used does not affect the others."""
    parts, windows, preparations, tables, failures = [], [], [], [], []
    for filed in recordings:
        try:
            if len(events := filed.events(markers, journal)):
                span_s = events.onset.min(), events.onset.max()
                continuous, for_ica, preparation = preprocess(filed, span_s, steps)
                epochs, events = cut(continuous, events.assign(recording=filed.stem.name), epoch_s, margin_s)
                del continuous
                if for_ica:
                    windows.append(_windows(for_ica, events))
                del for_ica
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
    logged = [
        (event["trial"], event["marker"])
        for event in journal.events
        if event.get("marker") in markers and event["event"] != "marker" and event["phase"] == "trial"
    ]
    unusable["not_recorded"] += max(0, len(logged) - len(problems))
    notes = [*failures, *(note for each in preparations for note in each.notes)]
    return RunEpochs(epochs, preparations, unusable, notes, logged, _joined(windows) if windows else None)


def _joined(parts: Sequence[Epochs]) -> Epochs:
    """Return the epochs in the order of the run, with the channels that all recordings have."""
    if len({part.rate_hz for part in parts}) > 1:
        raise BadInput(
            "The run's recordings differ in their sampling rate.",
            f"Set `rate_hz = {min(part.rate_hz for part in parts):g}` in analysis.toml.",
        )
    scalp = [name for name in parts[0].scalp if all(name in part.scalp for part in parts)]
    eyes = [name for name in parts[0].eyes if all(name in part.eyes for part in parts)]
    events = pd.concat([part.events for part in parts], ignore_index=True)
    events = events.drop_duplicates(EVENT_KEY).sort_values(EVENT_KEY)
    if len(parts) == 1 and events.index.equals(pd.RangeIndex(len(parts[0].data))):
        return replace(parts[0], events=events)
    # An epoch at a time, so that no further copy of all of them is needed.
    sources = []
    for part in parts:
        rows = [[*part.scalp, *part.eyes].index(name) for name in scalp + eyes]
        sources += [(epoch, rows) for epoch in part.data]
    data = np.empty((len(events), len(scalp + eyes), parts[0].data.shape[2]), np.float32)
    for target, (epoch, rows) in zip(data, (sources[n] for n in events.index), strict=True):
        target[:] = epoch[rows]
    return replace(parts[0], data=data, events=events.reset_index(drop=True), scalp=scalp, eyes=eyes)
