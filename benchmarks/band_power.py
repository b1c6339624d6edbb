"""Time `cuelock analyse` with ICA and cluster tests, and measure its memory.

    uv venv --python 3.11 ~/peer && uv pip install --python ~/peer mne-bids-pipeline==1.10.1
    python -m benchmarks.band_power peer --peer ~/peer
    python -m benchmarks.band_power clusters
    python -m benchmarks.band_power memory

It needs Linux or macOS, and 3 GB of disk. Making the recording for `memory` takes 8 GB of memory.
Each fails if the result is outside its limit.
"""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.erp import HEADING, SCALP, measure, run_peer

COMPONENTS, LARGE_CAP = 30, 122
MOST_OF_PEER, MOST_CLUSTERS_S, MOST_GB = 0.5, 60, 2
ANALYSE = [sys.executable, "-m", "cuelock", "analyse", "data"]
# The peer's default ICA, Picard, is its fastest. It finds eye components by the eye channels, and here it is
# spared ICLabel and the time-frequency analysis.
PEER_SETTINGS = f"""
bids_root, deriv_root = "peer-data", "peer-results"
task, ch_types, n_jobs = "gonogomonetary", ["eeg"], 1
eeg_template_montage, eeg_reference = "colin27_1005", "average"
l_freq, h_freq, raw_resample_sfreq = 0.1, 40, 250
epochs_tmin, epochs_tmax, baseline = -1, 1.5, (None, 0)
spatial_filter, ica_n_components, ica_use_ecg_detection = "ica", {COMPONENTS}, False
reject = {{"eeg": 300e-6}}
conditions = ["cue/go_to_win", "cue/nogo_to_win", "cue/go_to_avoid", "cue/nogo_to_avoid"]
decode, run_source_estimation = False, False
"""


def large_cap() -> list[str]:
    """Return the 64 channels of the ERP benchmark, and positions of the 10-05 system between them."""
    rows = ("AFF", "FFC", "FCC", "CCP", "CPP", "PPO")
    between = [f"{row}{n}h" for n in range(1, 7) for row in rows]
    outer = [f"{row}{n}h" for n in (7, 8) for row in ("AFF", "FFT", "FTT", "TTP", "TPP", "PPO")]
    rim = "Fpz AFz F9 F10 FT9 FT10 P9 P10 PO9 PO10 POO1 POO2"
    return [*SCALP.split(), *between, *outer, *rim.split()][:LARGE_CAP]


def one_run(root: Path) -> None:
    from cuelock.eeg_simulation.recordings import file_simulated
    from tests.eeg.power_studies import gonogo_journals, with_rhythms

    (journal,) = gonogo_journals(root, 1, 45, changes=())
    file_simulated(journal, *with_rhythms(journal, rate_hz=1000, scalp=SCALP.split()))


def many_short_runs(root: Path) -> None:
    """A cluster test takes as long whatever the number of trials."""
    from cuelock.eeg_simulation.recordings import file_simulated
    from tests.eeg.power_studies import gonogo_journals, with_rhythms

    for seed, journal in enumerate(gonogo_journals(root, 20, 5, protocol="gonogo")):
        file_simulated(journal, *with_rhythms(journal, seed, scalp=large_cap()))


def both_tasks_in_one_recording(root: Path) -> None:
    from dataclasses import replace

    import numpy as np
    import pandas as pd

    from cuelock.eeg_simulation.recordings import file_simulated
    from tests.eeg.power_studies import gonogo_journals, with_rhythms

    journals = gonogo_journals(root, 1, 45, protocol="gonogo", changes=())
    (first, early), (second, late) = (
        with_rhythms(journal, seed, rate_hz=1000, scalp=large_cap()) for seed, journal in enumerate(journals)
    )
    events = pd.concat([early, late.assign(onset=late.onset + first.data.shape[1] / first.rate_hz)])
    eeg = replace(first, data=np.hstack([first.data, second.data]))
    del first, second
    print(f"{len(eeg.scalp)} channels, {eeg.data.shape[1] / eeg.rate_hz / 60:.0f} minutes")
    for journal in journals:
        file_simulated(journal, eeg, events)


def against_peer(folder: Path, peer: Path) -> bool:
    (folder / "few.toml").write_text(f"[ica]\ncomponents = {COMPONENTS}")
    measure("cuelock, without the EEG", [*ANALYSE, "--no-eeg"], folder)
    own = measure(f"cuelock, {COMPONENTS} components", [*ANALYSE, "--settings=few.toml"], folder)
    theirs = run_peer(peer, PEER_SETTINGS, folder)
    measure("cuelock, all components", ANALYSE, folder)
    share = own.clock_s / theirs.clock_s
    print(f"\nShare of the peer's time: {share:.0%} (CPU: {own.cpu_s / theirs.cpu_s:.0%})")
    return share <= MOST_OF_PEER


def cluster_tests(folder: Path) -> bool:
    measure("The first analysis", ANALYSE, folder)
    repeated = measure("Repeated: the fits, all cluster tests and the report", ANALYSE, folder)
    rows = [
        line.split("\t")
        for line in (folder / "data/derivatives/report/clusters.tsv").read_text().splitlines()
    ]
    print(
        f"\n{len({tuple(row[:3]) for row in rows[1:]})} tests, n = {rows[1][-2]}, {rows[1][-1]} permutations"
    )
    return repeated.clock_s < MOST_CLUSTERS_S


def memory(folder: Path) -> bool:
    """The two runs may be processed at once, so the memory of all processes is added up."""
    together_gb = 0.0
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(measure, "cuelock", ANALYSE, folder)
        while not wait([running], 0.05).done:
            with suppress(psutil.Error):
                children = psutil.Process().children(recursive=True)
                together_gb = max(together_gb, sum(each.memory_info().rss for each in children) / 1e9)
        running.result()
    components = (folder / "data/derivatives/report/ica_components.tsv").read_text().count("\n") - 1
    print(f"\n{components} components in the two runs. All processes together: {together_gb:.2f} GB")
    return together_gb < MOST_GB


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    makers = {"peer": one_run, "clusters": many_short_runs, "memory": both_tasks_in_one_recording}
    parser.add_argument("check", choices=makers)
    parser.add_argument("--peer", type=Path, help="the virtual environment that has mne-bids-pipeline")
    chosen = parser.parse_args()
    if chosen.check == "peer" and not chosen.peer:
        parser.error("peer needs --peer")
    # Both programs get compiled modules, as they have once they are installed.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # A child's memory counts its parent's, so this process must stay small.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(makers[chosen.check], folder / "data").result()
        print(HEADING)
        if chosen.check == "peer":
            return against_peer(folder, chosen.peer)
        return cluster_tests(folder) if chosen.check == "clusters" else memory(folder)


if __name__ == "__main__":
    sys.exit(0 if main() else "Outside the limit.")
