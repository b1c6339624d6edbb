"""The trial in Expyriment, written as its manual advises: preloaded stimuli, MarkerOutput."""

import ctypes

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
from expyriment import control, design, io, misc, stimuli

# PyOpenGL reaches glFinish through libOpenGL, past the bench's emulated refresh.
io._screen.ogl.glFinish = ctypes.CDLL("libGL.so.1").glFinish
control.defaults.initialise_delay = 0
control.defaults.audiosystem_autostart = False
control.defaults.auto_create_subject_id = True
control.defaults.fast_quit = True
exp = control.initialise(design.Experiment())
marker = io.MarkerOutput(io.ParallelPort("/dev/parport0"), default_duration=PULSE * 1000)
cue, target = stimuli.Rectangle((250, 250)), stimuli.Circle(125)
blank, cross, pictures = stimuli.BlankScreen(), stimuli.FixCross(), [stimuli.Picture(p) for p in faces()]
for stimulus in [cue, target, blank, cross, *pictures]:
    stimulus.preload()


def show(stimulus, seconds, code=None, listen=False):
    stimulus.present()
    clock = misc.Clock()
    until = seconds * 1000 - 12  # ask for the next screen within the frame before it is due
    if code:
        marker.send(code)
    if listen and exp.keyboard.wait(misc.constants.K_SPACE, duration=until - clock.time)[0]:
        marker.send(RESPONSE_CODE)
    clock.wait(max(0, until - clock.time))


for trial in range(TRIALS):
    show(cue, CUE, CUE_CODE)
    show(blank, WAIT)
    show(target, TARGET, TARGET_CODE, listen=True)
    show(blank, DELAY)
    show(pictures[trial % 36], FEEDBACK, FEEDBACK_CODE)
    show(cross, ITI)
control.end(goodbye_delay=0)
