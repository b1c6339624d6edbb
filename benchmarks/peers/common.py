"""The trial that every peer runs: a short Go/No-Go with a new photograph-sized image as feedback."""

import os
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

TRIALS = int(os.environ.get("TRIALS", 50))
CUE, WAIT, TARGET, DELAY, FEEDBACK, ITI = 0.2, 0.15, 0.4, 0.1, 0.2, 0.15
CUE_CODE, TARGET_CODE, RESPONSE_CODE, FEEDBACK_CODE = 11, 20, 30, 40
PULSE = 0.010
FOLDER = Path(tempfile.gettempdir(), "peer-faces")


def faces():
    FOLDER.mkdir(exist_ok=True)
    paths = [f"{FOLDER}/{n}.bmp" for n in range(36)]
    for n, path in enumerate(paths):
        if not Path(path).exists():
            Image.fromarray(np.random.default_rng(n).integers(0, 255, (650, 506, 3), "uint8")).save(path)
    return paths
