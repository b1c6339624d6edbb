"""Runs with recordings, filed through `align`: on simulated background, or on a real person's EEG."""

import json
import tempfile
import warnings
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import mne
import numpy as np
import pybv

import cuelock
from cuelock import SimulatedEffect
from cuelock.alignment.align_files import align_files
from cuelock.data.journal import read_header
from cuelock.eeg_simulation.background import CAP, Simulated, add_blinks, background
from cuelock.eeg_simulation.erps import add_erps
from cuelock.eeg_simulation.recordings import MARGIN_S, marked_events
from cuelock.running import simulation
from experiments.analysis.casino.erp import ERP
from tests.lab import ROOT

DOORS = str(ROOT / "docs/examples/doors.py")
SAMPLES = ROOT.parent / "shared" / "data" / "eeg"
VARIANTS = (
    *("real background", "M1 as the reference", "FCz as the reference", "blinks after bad outcomes"),
    *("1000 Hz", "resumed", "no eye channel"),
)
REWP_UV, P3_UV = 4.0, 5.0
PLANTED = replace(
    ERP,
    simulated=[
        SimulatedEffect("rewp", {"slots/good": 1}, REWP_UV, 0),
        SimulatedEffect("p3", {"casino/unpredictable": 1}, P3_UV, 0),
    ],
)
QUICK = ("timing.iti=0.1", "timing.door_delay=0.1", "timing.points_delay=0.2", "timing.outcome_delay=1.2")


def journals(root, count=1, trials=24, *, seed=1, protocol="casino", changes=QUICK):
    job = simulation.Simulation(protocol, ("blocks=1", f"trials_per_block={trials}", *changes), root, seed)
    list(simulation.simulate(job, simulation.assign_participants(job, count)))
    return sorted(root.glob("sourcedata/sub-*/*.jsonl"))


def planted(journal, seed=1, *, noise=1.0, erp=PLANTED, rate_hz=250, scalp=CAP):
    """Return a simulated recording and its events. `noise` scales the background, with its blinks."""
    events, random = marked_events(journal), np.random.default_rng(seed)
    eeg = background(events.onset.max() + MARGIN_S, random, scalp, rate_hz)
    eeg.data[:] *= noise
    add_erps(eeg, erp, read_header(journal)["markers"], [*events.trial_type], events.onset.to_numpy(), random)
    return eeg, events


def channels_of(eeg, reference=None):
    """Return the channels by name, as an amplifier with this online reference saves them."""
    channels = dict(zip(eeg.names, eeg.data, strict=True))
    if reference:
        zero = channels.pop(reference)
        channels = {name: row - zero if name in eeg.scalp else row for name, row in channels.items()}
    return channels


def write_recording(folder, channels, rate_hz, events, span_s=(0, None), marks=()):
    """Write µV as BrainVision. `marks` are further markers, as (type, onset in s, duration in s)."""
    first, last = (None if end is None else round(end * rate_hz) for end in span_s)
    data = np.array([row[first:last] for row in channels.values()])
    samples = (events.onset * rate_hz).round().astype(int) - first
    codes = np.column_stack([samples, events.value.astype(int)])[samples.between(0, data.shape[1] - 1)]
    pybv.write_brainvision(
        data=data * 1e-6,
        sfreq=rate_hz,
        ch_names=[*channels],
        fname_base="eeg",
        folder_out=folder,
        events=codes,
    )
    with Path(folder, "eeg.vmrk").open("a") as file:
        for n, (kind, onset_s, duration_s) in enumerate(marks, len(codes) + 2):
            file.write(
                f"Mk{n}={kind},,{round(onset_s * rate_hz) + 1},{max(1, round(duration_s * rate_hz))},0\n"
            )
    return Path(folder, "eeg.vhdr")


def file(journal, *recording, **options):
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        path = write_recording(folder, *recording, **options)
        align_files(journal, path, None, None, say=lambda _: None, at_light=False)


def edit_events(journal, change):
    """`change` gets the list of a journal's events, to change in place."""
    header, *lines = journal.read_text("utf-8").splitlines()
    change(events := [json.loads(line) for line in lines])
    journal.write_text("\n".join([header, *map(json.dumps, events), ""]), "utf-8")


def doors_at(root, onsets_s, script=DOORS):
    """Return a journal and its events, with the feedback at these times and all of it a win."""
    (journal,) = journals(root, trials=len(onsets_s) + 20, protocol=script, changes=())

    def retime(events):
        feedback = [event for event in events if event.get("marker", "").startswith("feedback")]
        feedback, start_s = feedback[: len(onsets_s)], events[0]["t"]
        old_s = [event["t"] for event in feedback]
        del events[events.index(feedback[-1]) + 3 :]
        for event in events:
            if event.get("code") == 22:
                event |= {"code": 21} | ({"marker": "feedback/win"} if "marker" in event else {})
            if "t" in event:
                event["t"] = float(
                    np.interp(event["t"], [start_s, *old_s, old_s[-1] + 9], [0, *onsets_s, onsets_s[-1] + 1])
                )

    edit_events(journal, retime)
    events = marked_events(journal)
    return journal, events.assign(onset=events.onset - MARGIN_S)


def real_background(journal, seed, noise):
    """Return `planted` on the EEGLAB sample. It lacks FCz and mastoids, so three channels are relabelled."""
    raw = mne.io.read_raw(SAMPLES / "eeglab-sample/eeglab_data.set", verbose="error")
    rows = dict(zip(raw.ch_names, noise * 1e6 * raw.get_data(), strict=True))
    upper, lower, side = rows["FPz"], rows.pop("EOG1"), rows.pop("EOG2")
    labels = {"FPz": "Fpz", "FC1": "FCz", "T7": "M1", "T8": "M2"}
    data = np.array([*rows.values(), upper - lower, side - lower], np.float32)
    eeg, events = Simulated([labels.get(name, name) for name in rows], 128, data), marked_events(journal)
    markers, random = read_header(journal)["markers"], np.random.default_rng(seed)
    add_erps(eeg, PLANTED, markers, [*events.trial_type], events.onset.to_numpy(), random)
    return eeg, events


def resume_at(journal, trial):
    """Make the journal that of a run that crashed in this trial, and was resumed a minute later."""

    def crash(events):
        cut = next(
            n for n, e in enumerate(events) if e.get("trial") == trial and "slot1/" in e.get("marker", "")
        )
        rest = next(n for n, e in enumerate(events) if e.get("trial") == trial + 1)
        wall = datetime.fromisoformat(events[0]["wall"]) + timedelta(
            seconds=events[rest]["t"] - events[0]["t"] + 60
        )
        events[cut + 1 : rest] = [
            events[0] | {"t": events[rest]["t"], "wall": wall.isoformat(), "events_before": cut + 1}
        ]

    edit_events(journal, crash)


def file_variant(variant, journal, seed, noise):
    """File a recording with PLANTED in one of the VARIANTS, and return its analysis.toml."""
    if variant == "resumed":
        resume_at(journal, read_header(journal)["trials"] // 2)
    if variant == "real background":
        eeg, events = real_background(journal, seed, noise)
    else:
        eeg, events = planted(journal, seed, noise=noise, rate_hz=1000 if variant == "1000 Hz" else 250)
    if variant == "blinks after bad outcomes":
        random, bad = np.random.default_rng(seed), events.trial_type.str.match("slot./bad|casino/loss")
        add_blinks(eeg, events.onset[bad].to_numpy() + random.normal(0.3, 0.05, bad.sum()), random)
    reference = {"M1 as the reference": "M1", "FCz as the reference": "FCz"}.get(variant)
    channels = channels_of(eeg, reference)
    if variant == "no eye channel":
        del channels["VEOG"], channels["HEOG"]
    for _, own in events.groupby("stretch"):
        span_s = (own.onset.min() - 3, own.onset.max() + 3) if variant == "resumed" else (0, None)
        file(journal, channels, eeg.rate_hz, own, span_s=span_s)
    return f'[channels]\nonline_reference = "{reference}"' if reference else ""


def recovered(variant, folder, people, trials, noise=1.0):
    """Return the reward positivity and the P3 effect as shares of what was planted, and the last results.

    Each person is recorded twice, once with the background inverted. Its noise then cancels in the mean, and
    what is left is the pipeline's bias.
    """
    effects = []
    for sign in (1, -1):
        root = folder / f"background {sign}"
        for seed, journal in enumerate(journals(root, people, trials)):
            (folder / "analysis.toml").write_text(file_variant(variant, journal, seed, sign * noise))
        results = cuelock.analyse(root, settings=folder / "analysis.toml")
        effects.append(
            results.effects.set_index("effect").estimate[["erp/rewp/slots", "erp/p3/predictability"]]
        )
    return np.mean(effects, axis=0) / [-REWP_UV, P3_UV], results
