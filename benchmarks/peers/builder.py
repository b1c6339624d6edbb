"""Write the script that PsychoPy Builder generates for the trial: python builder.py OUT.py"""

import sys
from pathlib import Path

from common import (
    CUE,
    CUE_CODE,
    DELAY,
    FEEDBACK,
    FEEDBACK_CODE,
    ITI,
    PULSE,
    RESPONSE_CODE,
    TARGET,
    TARGET_CODE,
    TRIALS,
    WAIT,
    faces,
)
from psychopy import experiment

exp = experiment.Experiment()
for name, value in {
    "Show info dlg": False,
    "Full-screen window": True,
    "Units": "pix",
    "color": "black",
    "Window size (pixels)": [1280, 1024],
    "keyboardBackend": "PsychToolbox",
}.items():
    exp.settings.params[name].val = value
kinds = experiment.getAllComponents()
routine = exp.addRoutine("trial")


def add(kind, name, start, duration, **params):
    part = kinds[kind + "Component"](exp, "trial", name=name)
    for key, value in {"startVal": start, "stopVal": duration, **params}.items():
        part.params[key].val = value
    routine.addComponent(part)
    return part


target, feedback = CUE + WAIT, CUE + WAIT + TARGET + DELAY
add("Polygon", "cue", 0, CUE, size=(250, 250))
add("Polygon", "target", target, TARGET, size=(250, 250), shape="circle")
add("Keyboard", "key", target, TARGET, allowedKeys="'space'", forceEndRoutine=False, store="first key")
face = add("Image", "face", feedback, FEEDBACK, size=(220, 280), image=f"${faces()}[trials.thisN % 36]")
face.params["image"].updates = "set every repeat"
add("Text", "iti", feedback + FEEDBACK, ITI, text="+", letterHeight=30)
for name, start, code in [("a", 0, CUE_CODE), ("b", target, TARGET_CODE), ("c", feedback, FEEDBACK_CODE)]:
    # Without syncScreenRefresh (the default) each trigger comes one frame after its picture.
    add(
        "ParallelOut",
        "port_" + name,
        start,
        PULSE,
        address="/dev/parport0",
        startData=code,
        syncScreenRefresh=True,
    )
code = kinds["CodeComponent"](exp, "trial", name="response_trigger")
code.params["Begin Routine"].val = "sent = None"
code.params["Each Frame"].val = f"""if sent is None and key.keys:
    port_a.setData({RESPONSE_CODE}); sent = frameN
elif sent is not None and frameN == sent + 1:
    port_a.setData(0)"""
routine.addComponent(code)
exp.flow.addRoutine(routine, 0)
exp.flow.addLoop(experiment.loops.TrialHandler(exp, "trials", nReps=TRIALS), 0, 1)
script = exp.writeScript(expPath=sys.argv[1])
# One handle on the port: ppdev claims it exclusively.
for name in "bc":
    script = script.replace(
        f"port_{name} = parallel.ParallelPort(address='/dev/parport0')",
        f"import copy; port_{name} = copy.copy(port_a)",
    )
# A frame buffer object is free on a GPU but not under software rendering.
Path(sys.argv[1]).write_text(script.replace("useFBO=True", "useFBO=False"))
