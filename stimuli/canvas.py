"""Flat shapes with smooth edges: drawn several times too large, then averaged down."""

import math
from collections.abc import Sequence
from itertools import pairwise

from PIL import Image, ImageColor, ImageDraw

Point = tuple[float, float]


def mix(colour: str, other: str, share: float) -> str:
    """Return `colour` moved a `share` of the way to `other`."""
    pairs = zip(ImageColor.getrgb(colour)[:3], ImageColor.getrgb(other)[:3], strict=True)
    return "#" + "".join(f"{round(a + (b - a) * share):02X}" for a, b in pairs)


def shade(colour: str, amount: float) -> str:
    """Lighten a colour (up to 1, white) or darken it (down to −1, black)."""
    return mix(colour, "white" if amount > 0 else "black", abs(amount))


def arc(x: float, y: float, rx: float, ry: float, start: float = 0, end: float = 360) -> list[Point]:
    """Return points on an ellipse, between two angles in degrees anticlockwise from the right."""
    steps = max(2, round(abs(end - start) / 5))
    angles = (math.radians(start + (end - start) * step / steps) for step in range(steps + 1))
    return [(x + rx * math.cos(angle), y + ry * math.sin(angle)) for angle in angles]


def curve(*points: Point) -> list[Point]:
    """Return a chain of quadratic curves: a start, then a control point and an end for each."""
    path = [points[0]]
    for (ax, ay), (bx, by), (cx, cy) in zip(points[::2], points[1::2], points[2::2], strict=False):
        for t in (step / 12 for step in range(1, 13)):
            a, b, c = (1 - t) ** 2, 2 * t * (1 - t), t**2
            path.append((a * ax + b * bx + c * cx, a * ay + b * by + c * cy))
    return path


def mirrored(half: Sequence[Point]) -> list[Point]:
    """Close one half of an outline with its mirror image."""
    return [*half, *((-x, y) for x, y in reversed(half))]


def star(x: float, y: float, outer: float, inner: float, tips: int = 5) -> list[Point]:
    corners = [(math.pi * n / tips, inner if n % 2 else outer) for n in range(2 * tips)]
    return [(x + radius * math.sin(angle), y + radius * math.cos(angle)) for angle, radius in corners]


class Canvas:
    """Draws on `pixels` that span `extent` units, from the centre, with y up. The colour None erases."""

    def __init__(self, pixels: tuple[int, int], extent: Point, fineness: int = 4) -> None:
        self._fineness = fineness
        # Premultiplied alpha: averaging with empty pixels then thins an edge, and does not darken it.
        self._image = Image.new("RGBa", (pixels[0] * fineness, pixels[1] * fineness))
        self._draw = ImageDraw.Draw(self._image)
        self._scale = (self._image.width / extent[0], self._image.height / extent[1])

    def finish(self) -> Image.Image:
        return self._image.reduce(self._fineness).convert("RGBA")

    def polygon(self, points: Sequence[Point], colour: str | None) -> None:
        (sx, sy), (width, height) = self._scale, self._image.size
        ink = ImageColor.getcolor(colour, "RGBA") if colour else (0, 0, 0, 0)
        self._draw.polygon([(width / 2 + x * sx, height / 2 - y * sy) for x, y in points], ink)

    def disc(self, x: float, y: float, radius: float, colour: str | None) -> None:
        self.polygon(arc(x, y, radius, radius), colour)

    def box(
        self, x: float, y: float, width: float, height: float, colour: str | None, radius: float = 0
    ) -> None:
        radius = min(radius, width / 2, height / 2)
        dx, dy = width / 2 - radius, height / 2 - radius
        points = []
        for quarter, (right, up) in enumerate([(1, 1), (-1, 1), (-1, -1), (1, -1)]):
            corner = (x + right * dx, y + up * dy)
            points += arc(*corner, radius, radius, 90 * quarter, 90 * quarter + 90) if radius else [corner]
        self.polygon(points, colour)

    def line(self, points: Sequence[Point], width: float, colour: str | None) -> None:
        """Stroke a path, with round ends."""
        left, right = [], []
        for (ax, ay), (bx, by) in pairwise(points):
            reach = width / 2 / (math.hypot(bx - ax, by - ay) or 1)
            dx, dy = (ay - by) * reach, (bx - ax) * reach
            left += [(ax + dx, ay + dy), (bx + dx, by + dy)]
            right += [(ax - dx, ay - dy), (bx - dx, by - dy)]
        self.polygon(left + right[::-1], colour)
        for end in (points[0], points[-1]):
            self.disc(*end, width / 2, colour)
