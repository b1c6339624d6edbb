"""The Go/No-Go cues. They are outlines, because only so can they all have one size and one area."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from PIL import Image, ImageChops, ImageDraw

from stimuli.canvas import Point, arc, curve, mirrored, star
from stimuli.figures import Drawing
from tasks.gonogo.cues import ORIGINAL_SHAPES, PRACTICE_SHAPES

AREA = 0.25  # of the square on a shape's longer side
FINENESS = 3


def _around(part: list[Point], times: int) -> list[Point]:
    """Repeat a part of an outline clockwise around the centre."""
    angles = [2 * math.pi * n / times for n in range(times)]
    return [
        (x * math.cos(a) + y * math.sin(a), y * math.cos(a) - x * math.sin(a))
        for a in angles
        for x, y in part
    ]


def _band(line: list[Point], height: float) -> list[Point]:
    """Close a line with a copy of it that lies `height` lower."""
    return [*line, *((x, y - height) for x, y in reversed(line))]


OUTLINES: dict[str, list[Point]] = {
    "pentagon": _around([(0, 1)], 5),
    "semicircle": arc(0, 0, 1, 1, 90, 270),
    "tee": mirrored([(1, 1), (1, 0.3), (0.35, 0.3), (0.35, -1)]),
    "zigzag": _band([(0, 0), (0.5, 0.6), (1, 0), (1.5, 0.6), (2, 0)], 0.85),
    "parallelogram": [(0, 0), (0.6, 1.3), (2, 1.3), (1.4, 0)],
    "peanut": mirrored(arc(0, 0.48, 0.56, 0.52, 90, -45) + arc(0, -0.48, 0.56, 0.52, 45, -90)),
    "tripod": _around([(-0.3, 1), (0.3, 1), (0.3, 0.173)], 3),
    "stairs": [(0, 0), (0, 3), (1, 3), (1, 2), (2, 2), (2, 1), (3, 1), (3, 0)],
    "trapezoid": mirrored([(0.5, 1.3), (1, 0)]),
    "lens": _around(curve((-1, 1), (0.9, 0.9), (1, -1)), 2),
    "aitch": mirrored([(0.35, 0.3), (0.35, 1), (1, 1), (1, -1), (0.35, -1), (0.35, -0.3)]),
    "puzzle": [(-1, -0.7), (-1, 0.7), (0.3, 0.7), *arc(0.6, 0, 0.4, 0.4, 138, -138), (0.3, -0.7)],
    "rectangle": [(0, 0), (0, 2), (0.9, 2), (0.9, 0)],
    "wave": _band([(n / 18, 0.3 * math.sin(n * math.pi / 18)) for n in range(37)], 0.8),
    "cog": _around([(-0.25, 0.62), (-0.22, 1), (0.22, 1), (0.25, 0.62)], 6),
    "hook": [(0, 0), (0, 7), (7, 7), (7, 0), (3, 0), (3, 2), (5, 2), (5, 5), (2, 5), (2, 0)],
    "wedge": [(0, 0), (2, 1.3), (2, 0)],
    "capsule": _around(arc(0.52, 0.52, 0.48, 0.48, 135, -45), 2),
    "comb": mirrored([(0.22, -0.8), (0.22, 0.2), (0.56, 0.2), (0.56, -0.8), (1, -0.8), (1, 0.8)]),
    "cushion": _around(curve((-1, 1), (0, 0.3), (1, 1)), 4),
    "notch": [(0, 0), (0, 1.6), (2, 1.6), (2, 1.15), (1.1, 0.8), (2, 0.45), (2, 0)],
    "fan": [(0, 0), *arc(0, 0, 1, 1, 40, 140)],
    "zed": _around([(-1, 0.35), (-1, 1), (0.33, 1), (0.33, -0.35)], 2),
    "keyhole": mirrored([*arc(0, 0.45, 0.55, 0.55, 90, -55), (0.6, -1)]),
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
        else:
            # The original shapes stay as they were, pixel for pixel, for the studies that use them.
            if self.name not in (*ORIGINAL_SHAPES, *PRACTICE_SHAPES):
                mask = _with_area(whole, points, thickness, AREA * side**2)
        image = Image.new("RGBA", (width, height), self.colour)
        image.putalpha(mask.reduce(FINENESS))
        return image


def _with_area(whole: Image.Image, points: list[Point], thickness: float, area: float) -> Image.Image:
    """Upright lines grow by whole pixels, and may skip the area. Blend a thinner and a thicker outline."""
    thin, thick = (ImageChops.darker(whole, _near(points, thickness + by, whole.size)) for by in (-1.5, 1.5))
    least, most = thin.histogram()[255], thick.histogram()[255]
    return Image.blend(thin, thick, (area - least) / (most - least or 1))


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
