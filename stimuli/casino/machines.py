"""The inside of a casino: its wall, its slot machines and their reels."""

from dataclasses import dataclass

from PIL import Image

from stimuli.canvas import Canvas, Point, arc, mirrored, mix, shade, star
from stimuli.figures import Figure
from stimuli.layout import overlaid
from stimuli.text import Text

EXTENT = (6.0, 3.9)
WINDOW = (3.3, 1.5)
GREY, INK, PAPER, STEEL = "#707070", "#1D1D22", "#F4F2EC", "#C6C8CE"
# The blurred lines on a running reel: each one's x, half its height, and its shift upwards.
STREAKS = ((-0.3, 0.3, 0.1), (-0.1, 0.5, -0.05), (0.1, 0.42, 0.12), (0.3, 0.3, -0.14))
TOPS = {
    "round": [*arc(0, 0.95, 2.35, 1.0, 0, 180)],
    "stepped": mirrored([(2.35, 0.9), (2.35, 1.3), (1.85, 1.3), (1.85, 1.63), (1.2, 1.63), (1.2, 1.95)]),
    "plain": mirrored([(2.35, 0.9), (2.0, 1.95)]),
}


@dataclass(frozen=True)
class Machine(Figure):
    """A slot machine, with its reel window at its centre. A `pulled` one has its lever down and runs."""

    width: float
    colour: str
    style: str
    pulled: bool = False
    fineness = 3
    sheet = EXTENT

    @property
    def size(self) -> Point:
        return self.width, self.width * EXTENT[1] / EXTENT[0]

    def trace(self, canvas: Canvas) -> None:
        colour, lit = self.colour, self.colour != GREY
        steel, paper, lamp = (STEEL, PAPER, "#FFF6D6") if lit else ("#858585", "#999999", "#999999")
        self._lever(canvas, steel)
        canvas.polygon(TOPS[self.style], colour)
        canvas.box(0, -0.35, 4.7, 2.64, colour)
        self._sign(canvas, lamp)
        for x in (-2.08, 2.08):
            for y in (-0.55, 0, 0.55):
                canvas.disc(x, y, 0.12, shade(colour, -0.4))
                canvas.disc(x, y, 0.08, lamp)
        canvas.box(0, 0, WINDOW[0] + 0.36, WINDOW[1] + 0.36, shade(colour, -0.5), 0.26)
        canvas.box(0, 0, WINDOW[0] + 0.24, WINDOW[1] + 0.24, steel, 0.2)
        canvas.box(0, 0, *WINDOW, INK if lit else "#4A4A4A", 0.1)
        for reel in (-1, 0, 1):
            self._reel(canvas, reel, paper, "#4B4F5C" if lit else "#606060")
        canvas.polygon(mirrored([(2.35, -1.04), (2.58, -1.42)]), shade(colour, 0.25 if lit else 0.1))
        canvas.box(0, -1.54, 5.16, 0.26, shade(colour, -0.4))
        for x in (-1.6, -1.0, -0.4):
            canvas.box(x, -1.23, 0.44, 0.18, shade(colour, -0.5), 0.09)
        canvas.box(1.3, -1.23, 1.0, 0.22, shade(colour, -0.5), 0.06)
        canvas.box(1.3, -1.23, 0.7, 0.06, steel, 0.03)
        canvas.box(0, -1.8, 6, 0.3, shade(colour, -0.12), 0.1)

    def _lever(self, canvas: Canvas, steel: str) -> None:
        knob = (2.72, -0.95 if self.pulled else 1.25)
        canvas.box(2.5, -0.15, 0.56, 0.7, shade(steel, -0.35), 0.12)
        canvas.line([(2.66, -0.15), knob], 0.13, steel)
        canvas.disc(*knob, 0.27, shade(self.colour, 0.15))
        canvas.disc(knob[0] - 0.08, knob[1] + 0.08, 0.08, shade(self.colour, 0.5))

    def _sign(self, canvas: Canvas, light: str) -> None:
        dark = shade(self.colour, -0.45)
        if self.style == "round":
            canvas.polygon(arc(0, 1.06, 1.85, 0.72, 0, 180), dark)
            for x, radius in ((-0.85, 0.19), (0, 0.29), (0.85, 0.19)):
                canvas.polygon(star(x, 1.12 + radius * 0.95, radius, radius * 0.45), light)
        elif self.style == "stepped":
            canvas.polygon(mirrored([(1.65, 1.06), (1.65, 1.47), (1.02, 1.47), (1.02, 1.79)]), dark)
            for x, radius in ((-1.25, 0.14), (-0.6, 0.2), (0, 0.29), (0.6, 0.2), (1.25, 0.14)):
                canvas.polygon(star(x, 1.13 + radius, radius, radius * 0.7, 2), light)
        else:
            canvas.box(0, 1.43, 3.4, 0.62, dark, 0.12)
            for x in (-1.2, -0.6, 0, 0.6, 1.2):
                canvas.disc(x, 1.43, 0.13, light)

    def _reel(self, canvas: Canvas, reel: int, paper: str, ink: str) -> None:
        x = 1.07 * reel
        for height, amount in ((1.38, -0.3), (1.2, -0.17), (1.0, -0.07), (0.76, 0)):
            canvas.box(x, 0, 0.98, height, shade(paper, amount))
        if self.pulled:
            for dx, half, lift in STREAKS:
                canvas.box(x + dx, lift * (reel or -0.5), 0.09, 2 * half, mix(ink, paper, 0.45), 0.045)
        elif reel == 0:
            canvas.polygon(star(x, -0.03, 0.38, 0.17), ink)
        elif reel < 0:
            canvas.polygon(star(x, 0, 0.36, 0.27, 2), ink)
        else:
            bell = [*arc(0, 0.1, 0.2, 0.23, 90, 0), (0.23, -0.1), (0.33, -0.22)]
            canvas.polygon([(x + dx, y) for dx, y in mirrored(bell)], ink)
            canvas.disc(x, -0.26, 0.08, ink)


@dataclass(frozen=True)
class Points(Figure):
    """The number that covers the reels of a machine `width` degrees wide."""

    width: float
    points: int
    sheet = WINDOW

    @property
    def size(self) -> Point:
        return WINDOW[0] * self.width / EXTENT[0], WINDOW[1] * self.width / EXTENT[0]

    def trace(self, canvas: Canvas) -> None:
        canvas.box(0, 0, *WINDOW, INK, 0.1)
        canvas.box(0, 0, WINDOW[0] - 0.12, WINDOW[1] - 0.12, PAPER, 0.06)

    def paint(self, px_per_deg: float) -> Image.Image:
        digit = Text(str(self.points), 0.98 * self.size[1], INK, bold=True)
        return overlaid(super().paint(px_per_deg), digit, px_per_deg)


@dataclass(frozen=True)
class Wall(Figure):
    """The room behind the machines: striped, latticed or bare, to go with their style."""

    width: float
    height: float
    colour: str
    style: str
    fineness = 2

    @property
    def size(self) -> Point:
        return self.width, self.height

    def trace(self, canvas: Canvas) -> None:
        pattern, edge = shade(self.colour, 0.09), shade(self.colour, 0.3)
        canvas.box(0, 0, *self.size, self.colour)
        step = self.width / 16
        for n in range(-24, 25):
            if self.style == "round":
                canvas.box(n * step, 0, step / 2, self.height, pattern)
            elif self.style == "stepped":
                for lean in (self.height / 3, -self.height / 3):
                    ends = [(n * step - lean, -self.height / 2), (n * step + lean, self.height / 2)]
                    canvas.line(ends, step / 12, pattern)
        for side in (-0.5, 0.5):
            canvas.box(side * self.width, 0, step / 5, self.height, edge)
            canvas.box(0, side * self.height, self.width, step / 5, edge)


@dataclass(frozen=True)
class Bar(Figure):
    """The casino's outcome, in a dark surround so that its contrast is the same in every room."""

    width: float
    colour: str
    sheet = (6, 1)

    @property
    def size(self) -> Point:
        return self.width, self.width / 6

    def trace(self, canvas: Canvas) -> None:
        canvas.box(0, 0, 6, 1, "#141414", 0.22)
        canvas.box(0, 0, 5.82, 0.82, self.colour, 0.14)
