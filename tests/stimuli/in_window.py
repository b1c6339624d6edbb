"""Saves screenshots of a real window: `python -m tests.stimuli.in_window WIDTH HEIGHT FOLDER`."""

import gc
import json
import sys
from pathlib import Path

from tasks.casino.rules import Doors, Machines
from tasks.gonogo.cues import ORIGINAL_SHAPES, SHAPES
from tasks.gonogo.rules import Cue, Outcome, Target
from tasks.screens import Page, Rest
from tests.stimuli.looks import look_of, px_per_deg

PLAYED = (("top_left", 5), ("bottom_right", 0))
SHOTS = {
    "casino": {
        "doors": Doors(False),
        "room": Machines(False, "left"),
        "other_room": Machines(False, "right"),
        "running": Machines(False, "left", "top_left"),
        "points": Machines(False, "left", "top_left", PLAYED[:1]),
        **{bar: Machines(False, "left", "bottom_right", PLAYED, bar) for bar in ("neutral", "green", "red")},
        "page": Page("bar", 3, 5),
        "rest": Rest(1, 4, 512),
    },
    "gonogo-monetary": {
        **{shape: Cue(shape) for shape in ORIGINAL_SHAPES},
        "target": Target(),
        **{name: Outcome(value, None) for name, value in {"win": 1, "nothing": 0, "loss": -1}.items()},
    },
    "gonogo-social": {"face": Outcome(1, "drawn_f01")},
}


def main(width, height, folder):
    from psychopy import visual

    from stimuli.renderer import Renderer

    size, notes = (int(width), int(height)), {}
    window = visual.Window(size, fullscr=True, units="pix", color="#404040", checkTiming=False, autoLog=False)

    def shoot(renderer, screen, name):
        window.clearBuffer()
        renderer.draw(screen)
        window.getMovieFrame(buffer="back").save(folder / f"{name}.bmp")
        window.movieFrames.clear()

    def sprites():
        return sum(type(thing) is visual.ImageStim for thing in gc.get_objects())

    for name, shots in SHOTS.items():
        renderer = Renderer(
            window, look_of(name, **({"women": 1, "men": 0} if "social" in name else {})), px_per_deg(size)
        )
        for shot, screen in shots.items():
            shoot(renderer, screen, shot)

    if size == (1024, 768):
        renderer = Renderer(window, look_of("gonogo-monetary"), px_per_deg(size))
        for shape in {*SHAPES} - {*ORIGINAL_SHAPES}:
            shoot(renderer, Cue(shape), shape)
        gc.disable()
        renderer = Renderer(window, look_of("casino"), px_per_deg(size))
        renderer.load([])
        notes["after_load"] = sprites()
        for screen in SHOTS["casino"].values():
            if isinstance(screen, Doors | Machines):
                renderer.draw(screen)
        notes["after_trials"] = sprites()
        for name, cents in (("after_some_rests", range(500, 580)), ("after_more_rests", range(580, 700))):
            for balance in cents:
                renderer.draw(Rest(1, 4, balance))
            notes[name] = sprites()
        shoot(renderer, SHOTS["casino"]["rest"], "rest_again")
        shoot(renderer, SHOTS["casino"]["room"], "room_again")
    (folder / "notes.json").write_text(json.dumps(notes))
    window.close()


if __name__ == "__main__":
    main(*sys.argv[1:3], Path(sys.argv[3]))
