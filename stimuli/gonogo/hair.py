"""The drawn faces' hair. Each style is what hangs behind the head and what lies over the brow.

Units are those of a portrait: the head is 3 wide, from −1.9 at the chin to 2.1 at the crown.
"""

from dataclasses import dataclass

from stimuli.canvas import Point, arc, curve, mirrored

Outline = list[Point]


@dataclass(frozen=True)
class Hair:
    behind: tuple[Outline, ...]
    over: tuple[Outline, ...]


def _cap(width: float, top: float, *hairline: Point) -> Outline:
    """Return the hair on the skull, down to a hairline that runs from the left temple to the right."""
    return [*arc(0, 0.7, width, top - 0.7, -10, 190), *curve((-1.42, 0.2), *hairline, (1.42, 0.2))]


def _curls(width: float, height: float, y: float, radius: float, start: int, end: int) -> tuple[Outline, ...]:
    centres = arc(0, y, width, height, start, end)[::4]
    return (arc(0, y, width, height, start, end), *(arc(*centre, radius, radius) for centre in centres))


def _both_sides(outline: Outline) -> tuple[Outline, Outline]:
    return outline, [(-x, y) for x, y in outline]


_PARTED = _cap(1.7, 2.42, (-1.2, 1.35), (0, 1.8), (1.2, 1.35))
_SWEPT = _cap(1.7, 2.42, (-1.3, 1.4), (-0.65, 1.75), (0.1, 1.25), (1.1, 1.15), (1.35, 0.9))
_TIED = _cap(1.6, 2.3, (-1.35, 1.7), (0, 1.7), (1.35, 1.7))
_FRINGE = _cap(1.72, 2.42, (-1.36, 0.8), (-1.25, 1.3), (0, 1.48), (1.25, 1.3), (1.36, 0.8))
_SHORT = ((-1.28, 0.8), (-1.15, 1.4), (-1.0, 1.65), (0, 1.6), (1.0, 1.65), (1.15, 1.4), (1.28, 0.8))
_RECEDING = ((-1.3, 0.9), (-1.05, 1.7), (-0.5, 1.85), (0, 1.55), (0.5, 1.85), (1.05, 1.7), (1.3, 0.9))
_WAVES = curve((1.7, 0.8), (1.75, 0.1), (1.98, -0.4), (2.15, -0.9), (1.95, -1.3), (2.2, -2.1), (1.2, -2.4))

WOMEN = (
    Hair((mirrored(curve((1.7, 0.8), (1.9, -0.8), (1.9, -2.7))),), (_PARTED,)),
    Hair((mirrored(curve((1.72, 0.8), (2.0, -0.7), (1.8, -1.3), (1.6, -1.75), (0.6, -1.65))),), (_FRINGE,)),
    Hair((arc(0, 2.35, 0.75, 0.56),), (_TIED,)),
    Hair((mirrored(_WAVES),), (_SWEPT,)),
    Hair(_curls(1.75, 1.95, 0.45, 0.48, -50, 230), (_TIED,)),
    Hair(tuple(o for n in range(5) for o in _both_sides(arc(1.4, -0.6 - 0.45 * n, 0.38, 0.34))), (_PARTED,)),
)
MEN = (
    Hair((), (_cap(1.58, 2.3, *_SHORT),)),
    Hair((), (_cap(1.64, 2.42, (-1.3, 1.3), (-0.8, 1.7), (0.2, 1.25), (1.15, 1.4), (1.3, 0.9)),)),
    Hair(_curls(1.32, 1.25, 1.0, 0.4, -10, 190), (_cap(1.58, 2.3, *_SHORT),)),
    Hair((), _both_sides(curve((1.42, 0.1), (1.75, 0.9), (1.12, 1.68), (1.38, 0.9), (1.36, 0.1)))),
    Hair(
        (curve((-1.45, 1.3), (-1.4, 2.5), (0, 2.55), (0.6, 2.6), (1.05, 2.5), (1.6, 2.25), (1.45, 1.3)),),
        (_cap(1.56, 2.3, *_SHORT),),
    ),
    Hair((), (_cap(1.52, 2.2, *_RECEDING),)),
)
