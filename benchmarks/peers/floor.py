"""The trial with nothing in the way: the best that a PsychoPy window can do on the bench.

Screens are static, so the next one is drawn ahead and the wait is one loop over keys and pulse ends.
With --sleep it reads no keys, and sleeps instead: a loop that spins uses up its share of a busy PC.
"""

import os
import sys
import time

import parallel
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
from psychopy import visual
from psychtoolbox import hid

now = time.perf_counter
window = visual.Window((1280, 1024), fullscr=True, units="pix", color="black", checkTiming=False)
port, sleeps = parallel.Parallel("/dev/parport0"), "--sleep" in sys.argv
if not sleeps:
    keys = hid.Keyboard(hid.get_keyboard_indices()[0][0])
    keys.queue_start()
cue, target = (
    visual.Rect(window, size=250, fillColor="white"),
    visual.Circle(window, radius=125, fillColor="white"),
)
cross = visual.Rect(window, size=10, fillColor="white")
pictures = [visual.ImageStim(window, p, size=(220, 280)) for p in faces()]
period, pulse_end = 1 / float(os.environ.get("LABBENCH_HZ", 60)), None


def trial(n):
    return [
        (cue, CUE, CUE_CODE),
        (None, WAIT, 0),
        (target, TARGET, TARGET_CODE),
        (None, DELAY, 0),
        (pictures[n % 36], FEEDBACK, FEEDBACK_CODE),
        (cross, ITI, 0),
    ]


def send(code):
    global pulse_end
    if code:
        port.setData(code)
        pulse_end = now() + PULSE


due, listening = now(), False
for stimulus, seconds, code in (step for n in range(TRIALS) for step in trial(n)):
    if stimulus:
        stimulus.draw()
    while now() < due - 0.9 * period:
        if pulse_end and now() >= pulse_end:
            port.setData(0)
            pulse_end = None
        if sleeps:
            time.sleep(max(0, (pulse_end or due - 0.9 * period) - now()))
        elif keys.flush(0) and keys.queue_get_event()[0]["Pressed"] and listening:
            send(RESPONSE_CODE)
            listening = False
    window.callOnFlip(send, code)
    window.flip()
    due, listening = now() + seconds, code == TARGET_CODE
