"""The resting state, with eyes open and closed. Press Run, or type `python experiments/rest.py`.

The rules are in tasks/rest/rules.py, the screens in stimuli/rest/, and every number in protocols/rest.toml.
"""

import cuelock
from stimuli.rest import RestLook
from tasks.rest.rules import RestingState

# Or the path of your own protocol file.
PROTOCOL = "rest"

experiment = cuelock.Experiment(
    rules=RestingState, look=RestLook, analysis="experiments.analysis.rest:RestAnalysis"
)

if __name__ == "__main__":
    cuelock.launch(PROTOCOL)
