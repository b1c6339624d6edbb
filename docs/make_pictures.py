"""Makes images/shapes.png, and images/tasks.png from screenshots of a real PsychoPy window.

Without a screen, run it under xvfb-run.
"""

from pathlib import Path

from PIL import Image
from psychopy import visual

from cuelock.config.protocols import load_protocol
from stimuli.drawing import Text
from stimuli.gonogo.look import CUE_COLOUR
from stimuli.gonogo.shapes import Shape
from stimuli.renderer import Renderer
from tasks.casino.rules import Doors, Machines
from tasks.gonogo.cues import NEUTRAL_SHAPES
from tasks.gonogo.rules import Cue, Outcome, Target
from tasks.steps import Screen

PX_PER_DEG = 50
WINDOW, TILE = (760, 560), (380, 280)
GAP, CAPTION, SHAPE_TILE = 12, 40, 150
FIRST, BOTH = (("top_right", 5),), (("top_right", 5), ("bottom_left", 0))
PANELS: list[tuple[str, Screen, str]] = [
    ("casino", Doors(False, "left"), "Casino: choose a door"),
    ("casino", Machines(False, "left", None, FIRST), "Play two of four machines"),
    ("casino", Machines(False, "left", "bottom_left", BOTH, "green"), "The bar gives the outcome"),
    ("casino", Machines(False, "right"), "The other casino"),
    ("gonogo-monetary", Cue("pentagon"), "Go/No-Go: a shape"),
    ("gonogo-monetary", Target(), "Press, or hold back"),
    ("gonogo-monetary", Outcome(1, None), "A monetary outcome"),
    ("gonogo-social", Outcome(1, "drawn_f06"), "A social outcome"),
]


def screenshot(window: visual.Window, protocol_name: str, screen: Screen) -> Image.Image:
    (protocol,) = load_protocol(protocol_name).protocols
    kind, settings = protocol.experiment.look, protocol.settings
    window.color = settings.background
    window.clearBuffer()
    Renderer(window, kind(settings, protocol.materials(real=False)), PX_PER_DEG).draw(screen)
    return window.getMovieFrame(buffer="back")


def shapes_sheet() -> Image.Image:
    """A row for each session, with a gap between its two sets of four."""
    sheet = Image.new("RGBA", (8 * SHAPE_TILE + SHAPE_TILE // 2, 3 * SHAPE_TILE), "#404040")
    for line, names in enumerate(NEUTRAL_SHAPES):
        for place, name in enumerate(names):
            x, y = round((place + 0.5 + place // 4 / 2) * SHAPE_TILE), line * SHAPE_TILE + 62
            shape, words = Shape(name, 6, CUE_COLOUR).paint(16), Text(name, 1).paint(15)
            sheet.alpha_composite(shape, (x - shape.width // 2, y - shape.height // 2))
            sheet.alpha_composite(words, (x - words.width // 2, y + 54))
    return sheet.convert("RGB")


def main() -> None:
    shapes_sheet().save(Path(__file__).parent / "images" / "shapes.png", optimize=True)
    window = visual.Window(WINDOW, units="pix", checkTiming=False, autoLog=False)
    across, down = TILE[0] + GAP, TILE[1] + CAPTION + GAP
    sheet = Image.new("RGB", (4 * across + GAP, 2 * down + GAP), "#1C1C1E")
    for index, (protocol_name, screen, caption) in enumerate(PANELS):
        left, top = GAP + index % 4 * across, GAP + index // 4 * down
        sheet.paste(screenshot(window, protocol_name, screen).reduce(2), (left, top))
        words = Text(caption, 1).paint(22)
        sheet.paste(words, (left + (TILE[0] - words.width) // 2, top + TILE[1] + 6), words)
    window.close()
    sheet.save(Path(__file__).parent / "images" / "tasks.png", optimize=True)


if __name__ == "__main__":
    main()
