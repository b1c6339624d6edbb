"""The casino task. Press Run, or type `python experiments/casino.py`.

The rules are in tasks/casino/rules.py, the stimuli in stimuli/casino/, and every number in
protocols/casino.toml.
"""

import cuelock
from stimuli.casino import CasinoLook
from tasks.casino.players import PLAYERS
from tasks.casino.rules import Casino

# Or "casino-reversed", or the path of your own protocol file.
PROTOCOL = "casino"

experiment = cuelock.Experiment(
    rules=Casino, look=CasinoLook, players=PLAYERS, analysis="experiments.analysis.casino:CasinoAnalysis"
)

if __name__ == "__main__":
    cuelock.launch(PROTOCOL)
