"""Go/No-Go runs with recordings, and a lab's own task with a band contrast."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from cuelock.eeg_simulation.background import CAP, background
from cuelock.eeg_simulation.recordings import MARGIN_S, analysed_run, marked_events
from cuelock.eeg_simulation.rhythms import add_rhythms
from cuelock.running import simulation
from experiments.analysis.gonogo.power import BAND_POWER
from tasks.gonogo.settings import CONFLICT
from tests.eeg.studies import DOORS
from tests.lab import ROOT

# A trial then takes about 2.7 s, which is just longer than an epoch.
QUICK = ("timing.wait=0.25", "timing.delay=0.2", "timing.outcome=0.3", "timing.iti=0.3")
MANUAL = ROOT / "docs/band-power.md"


def gonogo_journals(root, count, per_condition, *, protocol="gonogo-monetary", seed=1, changes=QUICK):
    changes = (f"trials_per_condition={per_condition}", *changes)
    job = simulation.Simulation(protocol, changes, root, seed, eeg=True)
    list(simulation.simulate(job, simulation.assign_participants(job, count)))
    return sorted(root.glob("sourcedata/sub-*/*.jsonl"))


def with_rhythms(journal, seed=1, *, rate_hz=250, scalp=CAP):
    """Return a simulated recording with the paper's pattern, and its events."""
    events, random = marked_events(journal), np.random.default_rng(seed)
    eeg = background(events.onset.max() + MARGIN_S, random, scalp, rate_hz)
    add_rhythms(eeg, BAND_POWER, analysed_run(journal), events, random)
    return eeg, events


def doors_with_band_power(folder):
    """Return the two-door task's script, with the manual's lines in place of its analysis."""
    lines = re.search(r"```python\n(class Analysis.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1]
    before, _, rest = Path(DOORS).read_text("utf-8").partition("class Analysis")
    (script := Path(folder, "doors.py")).write_text(
        before + lines + rest[rest.index("\nexperiment =") :], "utf-8"
    )
    return str(script.resolve())


def single_trial_correlations(run):
    """Return how the frontocentral power on conflict trials follows the player's E, by band and window."""
    rows = pd.DataFrame(run.tables["band_power_trials"])
    rows = rows[(rows.region == "frontocentral") & rows.condition.isin(CONFLICT)]
    planted = rows.trial.astype(str).map(run.header["player"]["eeg"])
    return rows.groupby(["band", "window"]).percent_change.corr(planted)
