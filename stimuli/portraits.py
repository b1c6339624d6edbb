"""Drawn stand-in faces."""

from dataclasses import dataclass

from stimuli.figures import Figure
from stimuli.pen import Pen, Point


@dataclass(frozen=True)
class Portrait(Figure):
    woman: bool
    number: int
    happy: bool
    height: float

    @property
    def size(self) -> Point:
        return self.height * 0.8, self.height

    def trace(self, pen: Pen) -> None:
        pen.disc(0, 0, 2, "yellow" if self.happy else "orange")
