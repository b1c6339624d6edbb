"""The social and the monetary Go/No-Go task. Press Run, or type `python experiments/gonogo.py`.

The rules are in tasks/gonogo/rules.py, the stimuli in stimuli/gonogo/, and every number in
protocols/gonogo-monetary.toml.
"""

import cuelock
from stimuli.gonogo import GoNoGoLook
from tasks.gonogo.players import PLAYERS
from tasks.gonogo.rules import GoNoGo

# Both versions. Or "gonogo-monetary", "gonogo-social", or the path of your own protocol file.
PROTOCOL = "gonogo"

experiment = cuelock.Experiment(
    rules=GoNoGo, look=GoNoGoLook, players=PLAYERS, analysis="experiments.analysis.gonogo:GoNoGoAnalysis"
)

if __name__ == "__main__":
    cuelock.launch(PROTOCOL)
