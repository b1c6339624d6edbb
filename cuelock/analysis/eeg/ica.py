"""Independent components: fitting them at the data's rank, labelling them by ICLabel, and removing some."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mne
import numpy as np

from cuelock.analysis.eeg.channels import mne_info
from cuelock.analysis.eeg.continuous import Samples
from cuelock.analysis.eeg.epochs import Epochs
from cuelock.analysis.eeg.infomax import Floats, extended_infomax
from cuelock.analysis.settings import IcaSettings, ListedComponents
from cuelock.data.files import read_json, write_whole
from cuelock.data.tables import Row
from cuelock.errors import BadInput

# In the order of ICLabel's probabilities.
CLASSES = ("brain", "muscle", "eye", "heart", "line noise", "channel noise", "other")
# With fewer channels, a component mixes the eyes with the brain, and its map tells ICLabel too little.
FEWEST_CHANNELS, SHORTEST_S = 16, 60
# Samples for each of the unmixing matrix's weights: the least that ICA needs, and as many as improve it.
FEWEST_PER_WEIGHT, ENOUGH_PER_WEIGHT, ENOUGH_SAMPLES = 10, 30, 50_000
# A window with more than this is a movement or an amplifier's artifact, which would use up components.
GROSS_UV = 750
# Below either, a principal component is only rounding: its variance in µV², and its share of the largest.
SMALLEST_VARIANCE, SMALLEST_SHARE = 0.005, 1e-7
# The same data give variances that differ by less than this share on any two PCs.
SAME_VARIANCE = 1e-4
# ICLabel's spectra and autocorrelations hardly change with more windows than this.
LABELLED_WINDOWS = 100


class TooLittleData(Exception):
    """ICA cannot be trusted with this recording. Its arguments are the reason and any remedy."""


@dataclass(frozen=True, eq=False)
class Decomposition:
    """The components, from the largest to the smallest. Each map has a root mean square of 1.

    Attributes
    ----------
    rows : list of int
        The scalp channels that have a position, and so were decomposed.
    variances : array
        Those of the principal components, by which the same data are known again.
    unmixing : array
        Components × those channels.
    maps : array
        All channels × components. The other channels' rows come from a regression.
    variance_shares : array
        Each component's share of the variance in the decomposed channels.
    eye_correlations : dict
        For each eye channel, its absolute correlation with each component.
    """

    rows: list[int]
    rank: int
    variances: Floats
    unmixing: Floats
    maps: Floats
    variance_shares: Floats
    eye_correlations: dict[str, Floats]

    def save(self, path: Path) -> None:
        write_whole(
            path, json.dumps({"variances": self.variances.tolist(), "unmixing": self.unmixing.tolist()})
        )

    def remove(self, components: Sequence[int], epochs: Epochs) -> None:
        """Subtract these components from the scalp channels, in place."""
        maps, unmixing = self.maps[: len(epochs.scalp), components], self.unmixing[components]
        for epoch in epochs.scalp_data:
            epoch -= maps @ (unmixing @ epoch[self.rows])


def without_gross(windows: Epochs) -> Epochs:
    usable = np.array([np.abs(window).max() <= GROSS_UV for window in windows.scalp_data], bool)
    return windows if usable.all() else windows.subset(usable)


def decompose(
    windows: Epochs, positions: Mapping[str, Sequence[float]], most: int | None, earlier: Path | None = None
) -> Decomposition:
    """Fit as many components as the data's rank, or `most`, unless the file `earlier` has them already.

    The reference and each interpolated channel lower the rank by one, as does a bridge between electrodes.
    """
    rows = [n for n, name in enumerate(windows.scalp) if name in positions]
    seconds = len(windows.data) * windows.data.shape[2] / windows.rate_hz
    if len(rows) < FEWEST_CHANNELS:
        remedy = "If the cap has numbered electrodes, set `montage` under [channels] in analysis.toml."
        raise TooLittleData(
            f"it needs {FEWEST_CHANNELS} channels with known positions, and there are {len(rows)}.",
            remedy if len(windows.scalp) >= FEWEST_CHANNELS else "",
        )
    if seconds < SHORTEST_S:
        raise TooLittleData(f"it needs {SHORTEST_S} s of usable signal, and there are {seconds:.0f}.")
    covariance = _covariance(windows.data)
    # ICLabel was trained on the average reference, so the fit has it whatever the analysis has.
    centring = np.eye(len(rows)) - 1 / len(rows)
    variances, axes = np.linalg.eigh(centring @ covariance[np.ix_(rows, rows)] @ centring)
    rank = int((variances > max(SMALLEST_VARIANCE, SMALLEST_SHARE * variances[-1])).sum())
    count = min(rank, most or rank)
    if rank < FEWEST_CHANNELS / 2:
        raise TooLittleData(f"the {len(rows)} channels hold only {rank} different signals.")
    if seconds < (needed_s := FEWEST_PER_WEIGHT * count**2 / windows.rate_hz):
        raise TooLittleData(
            f"{count} components need {needed_s:.0f} s of usable signal, and there are {seconds:.0f}.",
            f"To use ICA, set `components = {int(count * (seconds / needed_s) ** 0.5)}` under [ica] in "
            "analysis.toml.",
        )
    unmixing = _saved_unmixing(earlier, variances, count) if earlier else None
    if unmixing is None:
        whitening = ((axes * _signs(axes))[:, -count:] / np.sqrt(variances[-count:])).T[::-1]
        unmixing = _fit(windows.data, rows, whitening)

    shared = covariance[:, rows] @ unmixing.T
    sources = unmixing @ shared[rows]
    maps = shared @ np.linalg.inv(sources)
    centred = centring @ maps[rows]
    sizes = (centred**2).sum(axis=0) * sources.diagonal()
    order = np.argsort(-sizes)
    scales = (_signs(centred) * np.sqrt((centred**2).mean(axis=0)))[order]
    correlations = np.abs(shared) / np.sqrt(np.outer(covariance.diagonal(), sources.diagonal())).clip(1e-12)
    return Decomposition(
        rows,
        rank,
        variances,
        unmixing[order] * scales[:, None],
        maps[:, order] / scales,
        sizes[order] / variances.sum(),
        dict(zip(windows.eyes, correlations[len(windows.scalp) :, order], strict=True)),
    )


def _fit(windows: Samples, rows: list[int], whitening: Floats) -> Floats:
    enough = max(ENOUGH_SAMPLES, ENOUGH_PER_WEIGHT * len(whitening) ** 2)
    windows = windows[:, :, :: max(1, windows[:, 0].size // enough)]
    # The samples that were skipped leave the others not quite white.
    covariance = whitening @ _covariance(windows)[np.ix_(rows, rows)] @ whitening.T
    whitening = np.linalg.inv(np.linalg.cholesky(covariance)) @ whitening
    return extended_infomax(_projected(windows, rows, whitening)) @ whitening


def _saved_unmixing(path: Path, variances: Floats, count: int) -> Floats | None:
    """A new fit on another PC could give the small components other numbers than those that a lab listed."""
    with suppress(BadInput, KeyError, TypeError, ValueError):
        saved = read_json(path)
        unmixing = np.array(saved["unmixing"], float).reshape(count, len(variances))
        if np.allclose(saved["variances"], variances, SAME_VARIANCE, SMALLEST_VARIANCE):
            return unmixing
    return None


def _covariance(pieces: Samples) -> Floats:
    """Each piece is channels × samples. After the high-pass filter, their mean is 0."""
    total = sum((exact := piece.astype(float)) @ exact.T for piece in pieces)
    return np.asarray(total / pieces[:, 0].size)


def _projected(windows: Samples, rows: list[int], matrix: Floats) -> Samples:
    """Return samples × the matrix's rows."""
    result = np.empty((len(windows), windows.shape[2], len(matrix)), np.float32)
    for target, window in zip(result, windows, strict=True):
        target[:] = (matrix @ window[rows]).T
    return result.reshape(-1, len(matrix))


def _signs(columns: Floats) -> Floats:
    """Return the sign of each column's largest value. A library's own choice of sign differs between PCs."""
    return np.asarray(np.sign(columns[np.abs(columns).argmax(axis=0), range(columns.shape[1])]))


def to_mne(found: Decomposition, windows: Epochs, positions: Mapping[str, Sequence[float]]) -> Any:
    """Return MNE's object for the components, made as MNE makes one from EEGLAB's matrices."""
    names, count = [windows.scalp[row] for row in found.rows], len(found.unmixing)
    ica = mne.preprocessing.ICA(count, method="infomax", fit_params={"extended": True})
    left, singular, ica.pca_components_ = np.linalg.svd(found.unmixing)
    ica.unmixing_matrix_ = left * singular
    ica.mixing_matrix_ = np.linalg.inv(ica.unmixing_matrix_)
    ica.pca_explained_variance_, ica.pca_mean_ = np.ones(len(names)), np.zeros(len(names))
    # MNE's signals are in volts.
    ica.pre_whitener_ = np.full((len(names), 1), 1e-6)
    ica.info, ica.ch_names = mne_info(names, positions, windows.rate_hz), names
    ica.current_fit, ica.reject_ = "epochs", None
    ica.n_components_, ica.n_samples_ = count, windows.data[:, 0].size
    return ica


def probabilities(ica: Any, found: Decomposition, windows: Epochs) -> Floats:
    """Return ICLabel's probabilities, as components × `CLASSES`."""
    # Otherwise ONNX Runtime reports its use over the network. It reads the variable when it is imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        import onnxruntime
    except ImportError:
        raise BadInput(
            "ICLabel cannot start, as its library ONNX Runtime does not load.",
            "On Windows, install the latest Microsoft Visual C++ Redistributable. Otherwise install cuelock "
            "again.",
        ) from None
    from mne_icalabel.iclabel import iclabel_label_components

    onnxruntime.disable_telemetry_events()
    some = windows.data[:: len(windows.data) // LABELLED_WINDOWS + 1]
    epochs = mne.EpochsArray(some[:, found.rows] * np.float64(1e-6), ica.info)
    return np.asarray(iclabel_label_components(epochs, ica, backend="onnx"), float)


def judge(
    found: Decomposition,
    by_class: Floats,
    eyes: Sequence[str],
    settings: IcaSettings,
    listed: ListedComponents,
) -> list[Row]:
    """Return a row for each component, from its `probabilities`: its label, and why it is removed, if so.

    ICLabel sometimes misses the blinks. So a component that follows one of `eyes` is an eye component too,
    unless it is labelled brain: an eye electrode that is not bipolar also has the EEG of its reference.
    """
    rows = []
    for number, own in enumerate(by_class):
        label = CLASSES[own.argmax()]
        correlation = max((float(found.eye_correlations[name][number]) for name in eyes), default=None)
        follows_eyes, reason = correlation is not None and correlation >= settings.min_eye_correlation, None
        if sum(own[CLASSES.index(name)] for name in {*settings.remove}) >= settings.min_probability:
            reason = "ICLabel"
        elif follows_eyes and "eye" in settings.remove and label != "brain":
            reason = "eye channel"
        if number in (*listed.keep, *listed.remove):
            reason = "listed"
        rows.append(
            {
                "component": number,
                "label": label,
                "probability": float(own.max()),
                "removed": int(bool(reason) and number not in listed.keep),
                "reason": reason,
                "variance_share": float(found.variance_shares[number]),
                "eye_correlation": correlation,
                **{f"p_{name.replace(' ', '_')}": float(p) for name, p in zip(CLASSES, own, strict=True)},
            }
        )
    return rows
