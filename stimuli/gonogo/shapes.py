"""The Go/No-Go cues. They are outlines, because only so can they all have one size and one area."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from PIL import Image, ImageChops, ImageDraw

from stimuli.canvas import Point, arc, curve, mirrored, star
from stimuli.figures import Drawing

AREA = 0.25  # of the square on a shape's longer side
FINENESS = 3

OUTLINES: dict[str, list[Point]] = {
    "triangle": [(0, 1.732), (1, 0), (-1, 0)],
    "square": [(0, 0), (0, 1), (1, 1), (1, 0)],
    "diamond": star(0, 0, 1, 0.78, 2),
    "star": star(0, 0, 1, 0.5),
    "hexagon": [(math.cos(n * math.pi / 3), math.sin(n * math.pi / 3)) for n in range(6)],
    "heart": mirrored([*arc(0.48, 0.42, 0.52, 0.52, 157, -40), (0, -0.95)]),
    "crescent": arc(0, 0, 1, 1, 50, 310) + arc(0.643, 0, 0.72, 0.766, 270, 90),
    "hourglass": mirrored([(0.8, 1), (0.26, 0), (0.8, -1)]),
    "arch": mirrored([*arc(0, 0, 1, 1, 90, 0), (1, -1), (0.34, -1), *arc(0, -0.1, 0.34, 0.34, 0, 90)]),
    "bolt": [(-0.35, 1), (0.7, 1), (0.3, 0.3), (0.85, 0.3), (-0.5, -1), (-0.22, -0.2), (-0.8, -0.2)],
    "drop": mirrored(curve((0, 1.1), (0.25, 0.65), (0.6, 0.15)) + arc(0, -0.25, 0.72, 0.72, 33, -90)),
    "ell": [(0, 0), (0, 2), (0.8, 2), (0.8, 0.8), (1.8, 0.8), (1.8, 0)],
}


@cache
def _unit(name: str) -> tuple[list[Point], Point]:
    """Return an outline from its top left corner, with y down and its longer side 1, and its size."""
    xs, ys = zip(*OUTLINES[name], strict=True)
    width, height = max(xs) - min(xs), max(ys) - min(ys)
    side = max(width, height)
    points = [((x - min(xs)) / side, (max(ys) - y) / side) for x, y in OUTLINES[name]]
    return points, (width / side, height / side)


@dataclass(frozen=True)
class Shape(Drawing):
    name: str
    longer_side: float
    colour: str

    @property
    def size(self) -> Point:
        width, height = _unit(self.name)[1]
        return width * self.longer_side, height * self.longer_side

    def paint(self, px_per_deg: float) -> Image.Image:
        width, height = self.pixels(px_per_deg)
        side = max(width, height) * FINENESS
        points = [(x * (side - 1) + 0.5, y * (side - 1) + 0.5) for x, y in _unit(self.name)[0]]
        whole = Image.new("L", (width * FINENESS, height * FINENESS))
        ImageDraw.Draw(whole).polygon(points, 255)
        # The area grows almost in step with the line's thickness, so a few corrections find it.
        thickness = 0.09 * side
        for _ in range(8):
            mask = ImageChops.darker(whole, _near(points, thickness, whole.size))
            excess = mask.histogram()[255] / (AREA * side**2)
            if abs(excess - 1) < 0.003:
                break
            thickness /= excess**1.2
        image = Image.new("RGBA", (width, height), self.colour)
        image.putalpha(mask.reduce(FINENESS))
        return image


def _near(points: list[Point], reach: float, size: tuple[int, int]) -> Image.Image:
    """Return a mask of all that is within `reach` of a closed outline."""
    mask = Image.new("L", size)
    draw = ImageDraw.Draw(mask)
    for (ax, ay), (bx, by) in pairwise([*points, points[0]]):
        share = reach / (math.hypot(bx - ax, by - ay) or 1)
        dx, dy = (ay - by) * share, (bx - ax) * share
        draw.polygon([(ax + dx, ay + dy), (bx + dx, by + dy), (bx - dx, by - dy), (ax - dx, ay - dy)], 255)
        draw.circle((ax, ay), reach, 255)
    return mask
