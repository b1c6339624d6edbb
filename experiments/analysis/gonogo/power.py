"""The Go/No-Go band power after the cue: the paper's tests, and what a simulation plants."""

import math
from functools import partial

from cuelock import BandContrast, BandPower, Correlate, Run, SimulatedRhythm
from tasks.gonogo.settings import CONDITIONS, CONFLICT

# The mean and SD of each measure of bias among simulated players.
USUAL_PPB, USUAL_PI = (0.6, 0.06), (0.32, 0.22)
# The paper gives no sizes. Ours are large, so that a study of 20 shows its pattern. A cue multiplies a
# rhythm's power by CUE_GAIN. The other two are the shares by which the least biased players' power is higher
# in conflict than without, and by which one SD of a trial's E raises it.
CUE_GAIN, CONFLICT_SHARE, TRIAL_SHARE = 2.0, 0.6, 0.5
THETA_UV, ALPHA_UV = 15.0, 17.0


def _bias(run: Run) -> float:
    """Return how biased the player's choices were, from −1 to 1. It is 0 for the usual player."""
    pi = next((fit["pi"] for fit in run.tables["fits"] if fit["model"] == "M3"), math.nan)
    scores = ((run.measures["ppb"], USUAL_PPB), (pi, USUAL_PI))
    known = [math.tanh((value - mean) / sd / 2) for value, (mean, sd) in scores if not math.isnan(value)]
    return sum(known) / len(scores)


def _gain(version: str, run: Run, trial: int, marker: str) -> float:
    """As in the paper, conflict has no effect on average, and raises the power of less biased players."""
    if run.settings["version"] != version:
        return CUE_GAIN
    conflict = marker.removeprefix("cue/") in CONFLICT
    eeg: float = run.header["player"].get("eeg", {}).get(str(trial), 0.0)
    return (
        CUE_GAIN * math.exp(CONFLICT_SHARE * _bias(run) * (-1 if conflict else 1)) * (1 + TRIAL_SHARE * eeg)
    )


BAND_POWER = BandPower(
    contrasts={"conflict": BandContrast("conflict − no conflict", {"conflict": 1, "no_conflict": -1})},
    correlates={
        "ppb": Correlate("ppb", "conflict", lambda group: group.measures.ppb),
        "pi": Correlate("π (M3)", "conflict", lambda group: group.fitted("pi").M3),
    },
    conditions={
        "conflict": [f"cue/{name}" for name in CONFLICT],
        "no_conflict": [f"cue/{name}" for name in CONDITIONS if name not in CONFLICT],
        **{name: [f"cue/{name}"] for name in CONDITIONS},
    },
    simulated=[
        SimulatedRhythm("theta", "frontocentral", "late", THETA_UV, partial(_gain, "monetary")),
        SimulatedRhythm("alpha", "frontocentral", "early", ALPHA_UV, partial(_gain, "social")),
    ],
)
