"""A panelled door in its frame."""

from dataclasses import dataclass

from stimuli.canvas import Canvas, Point, arc, shade
from stimuli.figures import Figure

BRASS, STONE, GLOW = "#E3B95B", "#B9B4AA", "#FFE9A8"
EXTENT = (3.8, 6.0)


@dataclass(frozen=True)
class Door(Figure):
    """A door in its frame.

    Parameters
    ----------
    height : float
        In degrees.
    colour : str
    chosen : bool
        If True, the door is half open and its frame is lit.
    """

    height: float = 6
    colour: str = "#8A5632"
    chosen: bool = False
    sheet = EXTENT

    @property
    def size(self) -> Point:
        return self.height * EXTENT[0] / EXTENT[1], self.height

    def trace(self, canvas: Canvas) -> None:
        frame = "#FFD45E" if self.chosen else STONE
        for half, colour in ((1.7, frame), (1.46, shade(frame, -0.3)), (1.36, "#1E1A18")):
            canvas.polygon([(half, -2.8), *arc(0, 1.3, half, half, 0, 180), (-half, -2.8)], colour)
        canvas.polygon([(-0.2, 2.66), (0.2, 2.66), (0.28, 3), (-0.28, 3)], shade(frame, 0.35))
        canvas.polygon(arc(0, 1.44, 1.26, 1.14, 0, 180), GLOW if self.chosen else "#C9AE74")
        for spoke in arc(0, 1.44, 1.3, 1.18, 0, 180)[9:-1:9]:
            canvas.line([(0, 1.44), spoke], 0.07, "#1E1A18")
        canvas.polygon(arc(0, 1.42, 0.4, 0.38, 0, 180), "#1E1A18")
        if self.chosen:
            canvas.box(0, -0.69, 2.6, 4.02, GLOW)
        self._leaf(canvas)
        canvas.box(0, -2.85, 3.8, 0.3, shade(frame, -0.15), 0.04)
        canvas.box(0, -2.73, 3.8, 0.07, shade(frame, 0.3), 0.03)

    def _leaf(self, canvas: Canvas) -> None:
        def swung(x: float, y: float) -> Point:
            """The leaf turns inwards on its left edge, so that its right edge is nearer and shorter."""
            share = (x + 1.3) / 2.6 if self.chosen else 0
            return x - 0.95 * share, -0.4 + (y + 0.4) * (1 - 0.14 * share)

        def plank(x: float, y: float, width: float, height: float, colour: str) -> None:
            corners = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
            canvas.polygon([swung(x + dx * width / 2, y + dy * height / 2) for dx, dy in corners], colour)

        plank(0, -0.69, 2.6, 4.02, self.colour)
        for x in (-0.57, 0.57):
            for y, height in ((0.3, 1.5), (-1.72, 1.3)):
                plank(x, y, 0.86, height, shade(self.colour, -0.4))
                plank(x + 0.02, y - 0.02, 0.8, height - 0.06, shade(self.colour, -0.16))
                plank(x, y, 0.56, height - 0.3, shade(self.colour, 0.12))
        x, y = swung(1.03, -0.76)
        canvas.disc(x, y - 0.03, 0.17, shade(self.colour, -0.5))
        canvas.disc(x, y, 0.15, BRASS)
        canvas.disc(x - 0.04, y + 0.04, 0.05, shade(BRASS, 0.6))
