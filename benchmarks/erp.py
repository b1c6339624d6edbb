"""Time `cuelock analyse` against mne-bids-pipeline, on 40 minutes of 64 channels at 1000 Hz.

    uv venv --python 3.11 ~/peer && uv pip install --python ~/peer mne-bids-pipeline==1.10.1
    python -m benchmarks.erp --peer ~/peer

It needs Linux or macOS, 2 GB of disk, and 4 GB of memory for the peer.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

SCALP = (
    "Fp1 Fp2 AF7 AF3 AF4 AF8 F7 F5 F3 F1 Fz F2 F4 F6 F8 FT7 FC5 FC3 FC1 FCz FC2 FC4 FC6 FT8 T7 C5 C3 C1 Cz "
    "C2 C4 C6 T8 TP7 CP5 CP3 CP1 CPz CP2 CP4 CP6 TP8 P7 P5 P3 P1 Pz P2 P4 P6 P8 PO7 PO3 POz PO4 PO8 O1 Oz "
    "O2 Iz M1 M2"
)
# These give a run of 40 minutes.
TRIALS, RATE_HZ = 244, 1000
# The same steps, as far as the peer has them. It has no step limit, window amplitudes or search for bad EEG
# channels, and its regression on the eye channels stops with an error on EEG. Decoding and sources are off.
PEER_SETTINGS = """
bids_root, deriv_root = "peer-data", "peer-results"
task, ch_types, n_jobs = "casino", ["eeg"], 1
eeg_template_montage, eeg_reference = "colin27_1005", ["M1", "M2"]
l_freq, h_freq, raw_resample_sfreq = 0.1, 30, 250
epochs_tmin, epochs_tmax, baseline = -0.2, 0.6, (None, 0)
reject = {"eeg": 200e-6}
conditions = ["slot1/good", "slot1/bad", "slot2/good", "slot2/bad", "casino/win", "casino/loss"]
contrasts = [("slot1/bad", "slot1/good"), ("slot2/bad", "slot2/good"), ("casino/loss", "casino/win")]
decode, run_source_estimation = False, False
"""
PEER_STEPS = "init,preprocessing,sensor/make_evoked"
HEADING = "| | Clock | CPU | Memory |\n| --- | --- | --- | --- |"


class Usage(NamedTuple):
    clock_s: float
    cpu_s: float
    gigabytes: float


def make_data(root: Path) -> float:
    """Return the recording's minutes."""
    import numpy as np

    from cuelock.eeg_simulation.background import spoil_channel
    from cuelock.eeg_simulation.recordings import file_simulated
    from tests.eeg import studies

    (journal,) = studies.journals(root, trials=TRIALS, changes=())
    eeg, events = studies.planted(journal, rate_hz=RATE_HZ, scalp=SCALP.split())
    spoil_channel(eeg, ["FCz", "Pz", "M1", "M2"], np.random.default_rng(1))
    file_simulated(journal, eeg, events)
    return eeg.data.shape[1] / RATE_HZ / 60


def copy_participant(root: Path, who: str) -> None:
    for path in [path for path in root.glob("**/sub-01_*") if "derivatives" not in path.parts]:
        copy = root / path.relative_to(root).as_posix().replace("sub-01", f"sub-{who}")
        copy.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".eeg":
            os.link(path, copy)
        else:
            content = path.read_bytes().replace(b"sub-01", f"sub-{who}".encode())
            copy.write_bytes(content.replace(b'"01"', f'"{who}"'.encode(), 1))


def measure(name: str, command: list[str], folder: Path) -> Usage:
    """Print and return what a command took. The memory is that of the largest process."""
    with (folder / "output.txt").open("w") as output:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        clock_s, cpu_s = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    if process.returncode:
        sys.exit(f"{name} failed:\n{(folder / 'output.txt').read_text()[-3000:]}")
    gigabytes = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    print(f"| {name} | {clock_s:.1f} s | {cpu_s:.1f} s | {gigabytes:.2f} GB |", flush=True)
    return Usage(clock_s, cpu_s, gigabytes)


def run_peer(peer: Path, settings: str, folder: Path) -> Usage:
    # The peer takes a folder beh/ for more recordings.
    unwanted = shutil.ignore_patterns("derivatives", "sourcedata", "beh")
    shutil.copytree(folder / "data", folder / "peer-data", ignore=unwanted, copy_function=os.link)
    (folder / "peer.py").write_text(settings)
    program = str(peer.absolute() / "bin/mne_bids_pipeline")
    subprocess.run([program, "--version"], check=True, capture_output=True)
    return measure("mne-bids-pipeline", [program, "peer.py", f"--steps={PEER_STEPS}"], folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--peer", type=Path, help="the virtual environment that has mne-bids-pipeline")
    peer = parser.parse_args().peer
    # Both programs get compiled modules, as they have once they are installed.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # A child's memory counts its parent's, so this process must stay small.
        with ProcessPoolExecutor(1) as pool:
            minutes = pool.submit(make_data, folder / "data").result()
        print(f"{minutes:.1f} minutes\n\n{HEADING}")
        analyse = [sys.executable, "-m", "cuelock", "analyse", "data"]
        measure("cuelock, without the EEG", [*analyse, "--no-eeg"], folder)
        own = measure("cuelock", analyse, folder)
        measure("cuelock, repeated", analyse, folder)
        if peer:
            theirs = run_peer(peer, PEER_SETTINGS, folder)
        shutil.rmtree(folder / "data/derivatives")
        for who in ("02", "03", "04", "05", "06"):
            copy_participant(folder / "data", who)
        measure("cuelock, 6 recordings", analyse, folder)
        if peer:
            print(f"\nShare of the peer's time: {own[0] / theirs[0]:.0%} (CPU: {own[1] / theirs[1]:.0%})")


if __name__ == "__main__":
    main()
