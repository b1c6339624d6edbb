"""Simulating a run's recording, and filing it as `cuelock align` files a real one."""

import tempfile
import warnings
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pybv

from cuelock.alignment.align_files import align_files
from cuelock.alignment.logs import read_log
from cuelock.analysis.eeg.channels import MASTOIDS, find, template_positions
from cuelock.analysis.eeg.filed import SIMULATOR
from cuelock.analysis.eeg.parallel import map_recordings
from cuelock.analysis.journals import read_run
from cuelock.analysis.loading import analysis_of
from cuelock.analysis.run_tables import analyse_run
from cuelock.analysis.runs import Run
from cuelock.analysis.settings import ChannelSettings
from cuelock.data.folder import DataFolder
from cuelock.data.journal import read_header
from cuelock.data.names import sourcedata_of
from cuelock.eeg_simulation.background import CAP, Simulated, background, spoil_channel
from cuelock.eeg_simulation.erps import add_erps
from cuelock.eeg_simulation.rhythms import add_rhythms
from cuelock.errors import BadInput

# The recording starts and ends this long before and after the run.
MARGIN_S = 5.0
RESOLUTION_UV = 0.1
LARGEST_UV = 3000


def simulate_recordings(journals: Sequence[Path]) -> Iterator[None]:
    """Yield once for each journal, when its recording is filed."""
    return map_recordings(_simulate_recording, journals, parallel=True)


def _simulate_recording(journal: Path) -> None:
    header = read_header(journal)
    random = np.random.default_rng(zlib.crc32(f"{header['seed']} {journal.name}".encode()))
    analysis, events = analysis_of(journal, header["task"]), marked_events(journal)
    erp, power = analysis.erp, analysis.band_power
    sites = [site for each in erp.components.values() for site in each.site_names] if erp else []
    if power:
        sites += [site for region in power.regions for site in power.sites(region)]
    sites = [*filter(None, (find(site, template_positions(ChannelSettings().montage)) for site in sites))]
    eeg = background(events.onset.max() + MARGIN_S, random, [*dict.fromkeys([*CAP, *sites])])
    if erp:
        person = _generator_of_person(journal, header["participant"], header["label"])
        add_erps(eeg, erp, header["markers"], [*events.trial_type], events.onset.to_numpy(), person)
    if power and power.simulated:
        add_rhythms(eeg, power, analysed_run(journal), events, random)
    spoil_channel(eeg, [*sites, *MASTOIDS[0]], random)
    file_simulated(journal, eeg, events)


def analysed_run(journal: Path) -> Run:
    """Return a simulated run with its measures and fits, on which its rhythms may depend."""
    run = read_run(journal, read_header(journal)["task"])
    if not isinstance(run, Run):
        raise BadInput(f"{journal.name} cannot be read: {run.reason}.", "Simulate it again.")
    return analyse_run(run)


def _generator_of_person(journal: Path, participant: str, label: str) -> np.random.Generator:
    """A participant keeps the effects of their first session, so that a retest measures the same person."""
    first, *_ = DataFolder(sourcedata_of(journal).parent).headers_of(participant, label)
    return np.random.default_rng(zlib.crc32(f"{first['seed']} {participant} {label}".encode()))


def marked_events(journal: Path) -> pd.DataFrame:
    """Return the run's events that have a marker, with `onset` in the time of its simulated recording."""
    events = pd.DataFrame(read_log(journal).rows)
    return events.assign(onset=events.onset + MARGIN_S)


def file_simulated(journal: Path, eeg: Simulated, events: pd.DataFrame) -> None:
    with tempfile.TemporaryDirectory() as name, warnings.catch_warnings(action="ignore"):
        folder = Path(name)
        pybv.write_brainvision(
            data=eeg.data.clip(-LARGEST_UV, LARGEST_UV) * np.float32(1e-6),
            sfreq=eeg.rate_hz,
            ch_names=eeg.names,
            fname_base="simulated",
            folder_out=folder,
            events=np.column_stack([(events.onset * eeg.rate_hz).round(), events.value]).astype(int),
            resolution=RESOLUTION_UV,
            fmt="binary_int16",
        )
        # The lab's own rig file describes another amplifier.
        (rig := folder / "rig.toml").write_text(f'triggers = []\n[eeg]\nmanufacturer = "{SIMULATOR}"\n')
        align_files(
            journal, folder / "simulated.vhdr", None, None, say=lambda _: None, at_light=False, rig=rig
        )
