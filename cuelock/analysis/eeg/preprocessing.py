"""From a filed recording to a filtered signal with good channels, a new reference and eye channels."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from cuelock.alignment.amplifier_files import read_amplifier_file
from cuelock.alignment.markers import Recording
from cuelock.alignment.signal_files import HEADERS
from cuelock.alignment.signals import Signal
from cuelock.analysis.eeg import bad_channels
from cuelock.analysis.eeg.channels import Channels, find, resolve_channels
from cuelock.analysis.eeg.continuous import Continuous, band_pass, read_continuous
from cuelock.analysis.eeg.filed import ALIGN_AGAIN, SIMULATOR, Filed
from cuelock.analysis.settings import ChannelSettings, ListedChannels
from cuelock.data.files import MISSING, read_json, read_table
from cuelock.errors import BadInput

FRONTAL_POLES = ("Fp1", "Fp2")
# The signal is read this many periods of the high-pass filter beyond the first and last event.
MARGIN_PERIODS = 3
# ICLabel was trained on signals from 1 to 100 Hz. At a low rate, the upper end is this share of the rate.
ICA_BAND_HZ, ICA_FILTER_ORDER, HIGHEST_SHARE = (1, 100), 4, 0.45


@dataclass(frozen=True)
class Preprocessing:
    """Each filter is a cutoff in Hz and an order. `reference` is "mastoids", "average" or "recorded".

    With `for_ica`, a copy of the signal goes through the same steps with the filters that ICA needs.
    """

    rate_hz: float
    highpass: tuple[float, int]
    lowpass: tuple[float, int]
    reference: str
    channels: ChannelSettings
    participant: ListedChannels
    for_ica: bool = False


@dataclass
class Preparation:
    """What was done to a recording.

    `eyes` has the channels that each eye signal was made from. `faults` has the bad channels, of which those
    that are not `interpolated` were left out.
    """

    recorded_hz: float
    added_reference: str | None
    reference: list[str]
    eyes: dict[str, list[str]]
    veog_from_scalp: bool
    faults: dict[str, str]
    interpolated: list[str]
    positions: dict[str, list[float]]
    simulated: bool
    notes: list[str]


def preprocess(
    filed: Filed, span_s: tuple[float, float], steps: Preprocessing
) -> tuple[Continuous, Continuous | None, Preparation]:
    """Return the scalp channels and then any "VEOG" and "HEOG" in `span_s`, and any copy of them for ICA."""
    sidecar, (recording, signal, table) = read_json(filed.path("_eeg.json")), _open(filed)
    types = {name: row["type"] for name, row in table.items()}
    channels = resolve_channels(types, steps.channels, str(sidecar.get("EEGReference", MISSING)))
    if steps.reference == "mastoids" and not channels.mastoids:
        raise BadInput(
            "The recording lacks a mastoid (M1 and M2, A1 and A2, TP9 and TP10, or LM and RM).",
            "Under [channels] in analysis.toml, set `online_reference` if that was a mastoid, or name both "
            "in `mastoids`.",
        )
    margin_s = MARGIN_PERIODS / steps.highpass[0] + 5
    wider_s = (span_s[0] - margin_s, span_s[1] + margin_s)
    continuous = read_continuous(
        signal, dict(channels.recorded), [*recording.breaks_s], wider_s, steps.rate_hz
    )
    if for_ica := deepcopy(continuous) if steps.for_ica else None:
        low_hz, high_hz = ica_band_hz(continuous.rate_hz)
        band_pass(for_ica, (low_hz, ICA_FILTER_ORDER), (high_hz, ICA_FILTER_ORDER))
    band_pass(continuous, steps.highpass, steps.lowpass)

    faults = _found_faults(continuous, channels, span_s, search=steps.channels.find_bad)
    faults |= {n: "marked bad" for n, own in channels.recorded.items() if table[own].get("status") == "bad"}
    # In a file that was re-referenced, the ground looks like any other channel. Only its name tells.
    if ground := find(steps.channels.ground or str(sidecar.get("EEGGround", MISSING)), continuous.names):
        faults[ground] = "the ground"
    notes = _apply_listed(faults, steps.participant, continuous.names)
    weights, interpolated = _good_channels(channels, continuous.names, faults)
    scalp = [name for name in channels.scalp if name in weights]
    reference = {"mastoids": [*channels.mastoids], "average": scalp, "recorded": []}[steps.reference]
    if lost := [name for name in reference if name not in weights]:
        raise BadInput(
            f"The mastoid {lost[0]} is {faults[lost[0]]}, and cannot be interpolated.",
            "If it is usable, list it in the participant's `good_channels` in analysis.toml.",
        )
    zero = np.mean([weights[name] for name in reference], axis=0) if reference else 0
    mixed = {name: weights[name] - zero for name in scalp}

    eyes = {role: [*names] for role, names in channels.eyes.items() if {*names} <= weights.keys()}
    mixed |= {
        role: weights[first] - sum(weights[name] for name in second)
        for role, (first, *second) in eyes.items()
    }
    poles = [name for name in FRONTAL_POLES if name in scalp]
    if veog_from_scalp := "VEOG" not in eyes and bool(poles):
        eyes["VEOG"], mixed["VEOG"] = poles, np.mean([mixed[name] for name in poles], axis=0)
    for each in filter(None, (continuous, for_ica)):
        each.mix([*mixed], np.array([*mixed.values()]))
    preparation = Preparation(
        recorded_hz=signal.rate_hz,
        added_reference=None if channels.online_reference in channels.recorded else channels.online_reference,
        reference=reference,
        eyes=eyes,
        veog_from_scalp=veog_from_scalp,
        faults=faults,
        interpolated=interpolated,
        positions={name: [*place] for name, place in channels.positions.items()},
        simulated=sidecar.get("Manufacturer") == SIMULATOR,
        notes=notes,
    )
    return continuous, for_ica, preparation


def ica_band_hz(rate_hz: float) -> tuple[float, float]:
    return ICA_BAND_HZ[0], min(ICA_BAND_HZ[1], round(HIGHEST_SHARE * rate_hz))


def _open(filed: Filed) -> tuple[Recording, Signal, dict[str, dict[str, str]]]:
    """Also return each channel's row of the channel table, which the lab may have edited."""
    columns, lines = read_table(filed.path("_channels.tsv"))
    rows = {cells[0]: dict(zip(columns, cells, strict=True)) for _, cells in lines}
    headers = [filed.path(f"_eeg{suffix}") for suffix in HEADERS]
    try:
        recording = read_amplifier_file(next(path for path in headers if path.exists()))
        assert recording.signal
        signal = recording.signal()
    # A damaged file makes the readers raise errors of every kind.
    except Exception:
        raise BadInput("The signal is missing or cannot be read.", ALIGN_AGAIN) from None
    return (
        recording,
        signal,
        {each.name: {"type": each.type} | rows.get(each.name, {}) for each in signal.channels},
    )


def _found_faults(
    continuous: Continuous, channels: Channels, span_s: tuple[float, float], *, search: bool
) -> dict[str, str]:
    windows = bad_channels.sample_windows(continuous, span_s)
    amplitudes = bad_channels.amplitudes_uv(windows)
    # A file may hold its online reference, which is flat by definition.
    scalp = [name for name in channels.scalp if name != channels.online_reference]
    bad_channels.require_plausible(amplitudes[:, np.isin(continuous.names, scalp)])
    faults = bad_channels.find_bad_channels(windows, amplitudes, continuous.names, scalp) if search else {}
    return {name: fault for name, fault in faults.items() if name != channels.online_reference}


def _apply_listed(faults: dict[str, str], listed: ListedChannels, names: Sequence[str]) -> list[str]:
    """Add the lab's bad channels to `faults` and remove its good ones. Return a note on each unknown name."""
    notes = []
    for name in (*listed.good_channels, *listed.bad_channels):
        if not (channel := find(name, names)):
            notes.append(f"analysis.toml lists {name}, which is not among the channels. Correct the name.")
        elif name in listed.bad_channels:
            faults[channel] = "listed as bad"
        else:
            faults.pop(channel, None)
    return notes


def _good_channels(
    channels: Channels, names: Sequence[str], faults: dict[str, str]
) -> tuple[dict[str, bad_channels.Floats], list[str]]:
    """Return each usable channel as weights of the recorded ones, and which of them are interpolated."""
    weights = {name: np.zeros(len(names)) for name in channels.scalp}
    weights |= zip(names, np.eye(len(names)), strict=True)
    weights = {name: row for name, row in weights.items() if name not in faults}
    splines = bad_channels.interpolation(channels.scalp, [*faults], channels.positions)
    for name, shares in splines.items():
        weights[name] = np.sum([share * weights[other] for other, share in shares.items()], axis=0)
    return weights, [*splines]
