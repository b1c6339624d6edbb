"""Arranging drawings into rows, columns and pages."""

from dataclasses import dataclass

from PIL import Image

from stimuli.canvas import Canvas, Point
from stimuli.figures import Drawing, Figure, Placed, Scene, span
from stimuli.text import Text

PAGE_HEIGHT = 15.0


def row(*scenes: Scene, gap: float = 1.0) -> list[Placed]:
    """Put scenes side by side, centred."""
    widths = [span(scene)[0] for scene in scenes]
    left, placed = -(sum(widths) + gap * (len(scenes) - 1)) / 2, []
    for scene, width in zip(scenes, widths, strict=True):
        placed += [part.at(left + width / 2, 0) for part in scene]
        left += width + gap
    return placed


def column(*scenes: Scene, gap: float = 0.5) -> list[Placed]:
    """Put scenes one under another, centred. An empty one takes no room."""
    heights = [(scene, span(scene)[1]) for scene in scenes if scene]
    top, placed = (sum(height + gap for _, height in heights) - gap) / 2, []
    for scene, height in heights:
        placed += [part.at(0, top - height / 2) for part in scene]
        top -= height + gap
    return placed


def resized(scene: Scene, height: float) -> list[Placed]:
    factor = height / span(scene)[1]
    return [part.at().scaled(factor) for part in scene]


def page(title: Scene, picture: Scene, text: Scene, foot: Scene) -> list[Placed]:
    """Keep the title and the foot in the same place on every page, unless what is between needs more room."""
    body = column(picture, text, gap=0.8)
    half = max(PAGE_HEIGHT / 2, span(body)[1] / 2 + max(span(title)[1], span(foot)[1]) + 0.3)
    above, below = half - span(title)[1] / 2, span(foot)[1] / 2 - half
    return [*(part.at(0, above) for part in title), *body, *(part.at(0, below) for part in foot)]


@dataclass(frozen=True)
class Keycap(Figure):
    label: Text

    @property
    def size(self) -> Point:
        return max(1.1, self.label.size[0] + 0.5), 1.1

    def trace(self, canvas: Canvas) -> None:
        canvas.box(0, 0, *self.size, "#9A9CA3", 0.2)
        canvas.box(0, 0.06, self.size[0] - 0.1, 0.9, "#F2F2F4", 0.16)

    def paint(self, px_per_deg: float) -> Image.Image:
        return overlaid(super().paint(px_per_deg), self.label, px_per_deg, 0.06)


def overlaid(image: Image.Image, drawing: Drawing, px_per_deg: float, y: float = 0) -> Image.Image:
    """Paint a drawing onto the middle of an image, `y` degrees up."""
    top = drawing.paint(px_per_deg)
    corner = ((image.width - top.width) // 2, round((image.height - top.height) / 2 - y * px_per_deg))
    image.alpha_composite(top, corner)
    return image
