"""Things to put on a screen. Sizes and places are degrees from the centre, with x right and y up.

A drawing is a frozen value that knows its size. Only `paint` makes pixels.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from PIL import Image

from stimuli.canvas import Canvas, Point, arc

WHITE = "#F2F2F2"


class Drawing(ABC):
    @property
    @abstractmethod
    def size(self) -> Point:
        """The width and height in degrees."""

    @abstractmethod
    def paint(self, px_per_deg: float) -> Image.Image:
        """Return an RGBA image of the size that `pixels` gives."""

    def pixels(self, px_per_deg: float) -> tuple[int, int]:
        # PsychoPy takes no image that is a single pixel wide or high.
        return max(2, round(self.size[0] * px_per_deg)), max(2, round(self.size[1] * px_per_deg))

    def at(self, x: float = 0, y: float = 0) -> "Placed":
        """Return the drawing with its centre `x` degrees right of and `y` degrees above the screen's."""
        return Placed(self, x, y)


@dataclass(frozen=True)
class Placed:
    """A drawing with its centre at x, y, at `scale` times its own size."""

    drawing: Drawing
    x: float = 0
    y: float = 0
    scale: float = 1

    def at(self, x: float = 0, y: float = 0) -> "Placed":
        """Move it by this much more."""
        return Placed(self.drawing, self.x + x, self.y + y, self.scale)

    def scaled(self, factor: float) -> "Placed":
        """Scale it about the centre of the screen."""
        return Placed(self.drawing, self.x * factor, self.y * factor, self.scale * factor)

    @property
    def reach(self) -> Point:
        """How far it extends from the centre of the screen, sideways and vertically."""
        width, height = self.drawing.size
        return abs(self.x) + width * self.scale / 2, abs(self.y) + height * self.scale / 2


Scene = Sequence[Drawing | Placed]


def span(scene: Iterable[Drawing | Placed]) -> Point:
    """Return the size of the smallest centred field that holds a scene."""
    reaches = [part.at().reach for part in scene] or [(0, 0)]
    return 2 * max(x for x, _ in reaches), 2 * max(y for _, y in reaches)


class Figure(Drawing):
    """A drawing made of flat shapes, traced in degrees or else on a `sheet` that is scaled to its size."""

    sheet: ClassVar[Point | None] = None
    fineness = 4

    @abstractmethod
    def trace(self, canvas: Canvas) -> None: ...

    def paint(self, px_per_deg: float) -> Image.Image:
        canvas = Canvas(self.pixels(px_per_deg), self.sheet or self.size, self.fineness)
        self.trace(canvas)
        return canvas.finish()


@dataclass(frozen=True)
class Box(Figure):
    """A rectangle.

    Parameters
    ----------
    width, height : float
        In degrees.
    colour : str
        A name or "#RRGGBB", as in every drawing.
    radius, line : float
        The radius of the corners, and the width of the outline (0 fills the box), in degrees.
    """

    width: float
    height: float
    colour: str = WHITE
    radius: float = 0
    line: float = 0

    @property
    def size(self) -> Point:
        return self.width, self.height

    def trace(self, canvas: Canvas) -> None:
        canvas.box(0, 0, self.width, self.height, self.colour, self.radius)
        if self.line:
            inner = (self.width - 2 * self.line, self.height - 2 * self.line)
            canvas.box(0, 0, *inner, None, max(0, self.radius - self.line))


@dataclass(frozen=True)
class Disc(Figure):
    """A filled circle.

    Parameters
    ----------
    diameter : float
        In degrees.
    colour : str
    """

    diameter: float
    colour: str = WHITE

    @property
    def size(self) -> Point:
        return self.diameter, self.diameter

    def trace(self, canvas: Canvas) -> None:
        radius = self.diameter / 2
        # Two staggered outlines, so that a large disc shows no facets.
        for start in (0, 2.5):
            canvas.polygon(arc(0, 0, radius, radius, start, start + 360), self.colour)


@dataclass(frozen=True)
class Polygon(Figure):
    """A filled polygon.

    Parameters
    ----------
    corners : sequence of (x, y)
        In degrees from the point where it is placed.
    colour : str
    """

    corners: Sequence[Point]
    colour: str = WHITE

    def __post_init__(self) -> None:
        object.__setattr__(self, "corners", tuple((x, y) for x, y in self.corners))

    @property
    def size(self) -> Point:
        return 2 * max(abs(x) for x, _ in self.corners), 2 * max(abs(y) for _, y in self.corners)

    def trace(self, canvas: Canvas) -> None:
        canvas.polygon(self.corners, self.colour)


@dataclass(frozen=True)
class Cross(Figure):
    """A fixation cross.

    Parameters
    ----------
    width : float
        Its width and height, in degrees.
    colour : str
    """

    width: float = 0.6
    colour: str = WHITE

    @property
    def size(self) -> Point:
        return self.width, self.width

    def trace(self, canvas: Canvas) -> None:
        canvas.box(0, 0, self.width, self.width / 7, self.colour)
        canvas.box(0, 0, self.width / 7, self.width, self.colour)
