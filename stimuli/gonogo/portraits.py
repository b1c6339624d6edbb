"""Drawn stand-ins for a set of photographs: 18 women and 18 men, each happy and angry with an open mouth."""

from dataclasses import dataclass
from random import Random

from PIL import Image

from stimuli.canvas import Canvas, Point, arc, curve, mirrored, mix, shade
from stimuli.figures import Figure
from stimuli.gonogo import hair
from stimuli.gonogo.faces import FACE_LUMINANCE, with_luminance

EXTENT = (4.8, 6.0)
LINE, TEETH, THROAT = "#241612", "#FAF7F0", "#45151A"
SHIRTS = ("#41598A", "#5C5F68", "#3D6B78", "#6B5588", "#7A6A55")


@dataclass(frozen=True)
class Complexion:
    """The backdrop is darker behind lighter skin, so that matching their luminance changes them little."""

    skin: str
    backdrop: str
    iris: str
    hair: tuple[str, str, str]


COMPLEXIONS = (
    Complexion("#EBC2A4", "#5F646E", "#4A7396", ("#B88A3E", "#4A2E1C", "#9A4A22")),
    Complexion("#96603E", "#B4B8C0", "#3A2214", ("#1C1512", "#2E1E16", "#56565A")),
    Complexion("#DDB088", "#787D87", "#3A2214", ("#1C1819", "#38261C", "#1C1819")),
    Complexion("#7C4D33", "#C0C4CB", "#2A180E", ("#171211", "#241813", "#171211")),
    Complexion("#E5B497", "#666B75", "#5A7048", ("#5E3A20", "#A9A9AD", "#2E2019")),
    Complexion("#BE8A5E", "#969BA4", "#4A2C16", ("#211815", "#4A2E1C", "#33221A")),
)


def _symmetric_curve(half: list[Point], middle_y: float) -> list[Point]:
    return curve(*half, (0, middle_y), *((-x, y) for x, y in reversed(half)))


@dataclass(frozen=True)
class Portrait(Figure):
    woman: bool
    number: int
    happy: bool
    height: float
    fineness = 3
    sheet = EXTENT

    @property
    def size(self) -> Point:
        return self.height * EXTENT[0] / EXTENT[1], self.height

    @property
    def _complexion(self) -> Complexion:
        return COMPLEXIONS[self.number % len(COMPLEXIONS)]

    @property
    def _beard(self) -> float:
        return 0 if self.woman else {1: 0.6, 3: 0.25}.get(self.number % 5, 0)

    def _varied(self, feature: str, low: float, high: float) -> float:
        """Return a measure that is this person's own, whatever their expression."""
        return low + (high - low) * Random(f"{feature} {self.woman} {self.number}").random()

    def paint(self, px_per_deg: float) -> Image.Image:
        return with_luminance(super().paint(px_per_deg).convert("RGB"), FACE_LUMINANCE).convert("RGBA")

    def trace(self, canvas: Canvas) -> None:
        # Each complexion comes three times, with another style and colour of hair each time.
        turn, skin = self.number // len(COMPLEXIONS), self._complexion.skin
        styles = hair.WOMEN if self.woman else hair.MEN
        style, colour = styles[(self.number + 2 * turn + 3) % len(styles)], self._complexion.hair[turn]
        canvas.box(0, 0, *EXTENT, self._complexion.backdrop)
        for outline in style.behind:
            canvas.polygon(outline, shade(colour, -0.15 if self.woman else 0))
        self._body(canvas, skin)
        self._head(canvas, skin, colour)
        for side in (-1, 1):
            self._eye(canvas, side, skin)
            self._brow(canvas, side, mix(colour, LINE, 0.6))
        self._nose(canvas, skin)
        self._mouth(canvas, skin)
        for outline in style.over:
            canvas.polygon(outline, colour)

    def _body(self, canvas: Canvas, skin: str) -> None:
        neck, shoulder = (0.56, 2.05) if self.woman else (0.76, 2.35)
        shirt = SHIRTS[(self.number + 2 * self.woman) % len(SHIRTS)]
        canvas.polygon(mirrored(curve((neck, -2.15), (shoulder - 0.15, -2.35), (shoulder, -3.05))), shirt)
        canvas.polygon(arc(0, -2.2, neck + 0.14, 0.6, 175, 365), shade(shirt, -0.3))
        canvas.polygon([(-neck, -1), *arc(0, -2.2, neck, 0.46, 180, 360), (neck, -1)], shade(skin, -0.17))

    def _head(self, canvas: Canvas, skin: str, hair_colour: str) -> None:
        jaw = self._varied("jaw", 1.0, 1.22) + 0.2 * (not self.woman)
        chin = -self._varied("chin", 1.82, 1.98)
        cheek = curve((1.45, 0.4), (1.48, -0.55), (jaw - 0.02, -1.1), (jaw - 0.42, chin), (0, chin))
        for side in (-1, 1):
            canvas.polygon(arc(side * 1.47, 0, 0.22, 0.38), shade(skin, -0.07))
            canvas.polygon(arc(side * 1.5, 0, 0.1, 0.22), shade(skin, -0.2))
            if self.woman and self.number % 2:
                canvas.disc(side * 1.52, -0.42, 0.09, "#D9D9DE")
        canvas.polygon(mirrored([*arc(0, 0.6, 1.45, 1.5, 90, 0), *cheek]), skin)
        if self._beard:
            edge = curve((0, -0.52), (0.6, -0.45), (0.85, -0.66), (1.25, -0.6), (1.45, 0.2))
            canvas.polygon(mirrored([*edge, *cheek]), mix(skin, hair_colour, self._beard))
        elif self.woman:
            for side in (-1, 1):
                canvas.polygon(arc(side * 0.95, -0.33, 0.28, 0.2), mix(skin, "#D4574F", 0.18))

    def _eye(self, canvas: Canvas, side: int, skin: str) -> None:
        x, half = side * self._varied("eyes", 0.58, 0.66), self._varied("eye width", 0.29, 0.33)
        inner, outer = (x - side * half, 0.2), (x + side * half, 0.22 if self.happy else 0.36)
        lid = curve(inner, (x, 0.66 if self.happy else 0.4), outer)
        lower = curve(outer, (x + side * 0.05, 0.12 if self.happy else -0.04), inner)
        canvas.polygon(lid + lower, TEETH)
        canvas.disc(x, 0.27, 0.15, self._complexion.iris)
        canvas.disc(x, 0.27, 0.08, "#0C0808")
        canvas.disc(x - 0.05, 0.3 if self.happy else 0.25, 0.035, TEETH)
        # The lids cover what of the iris lies outside the eye.
        canvas.polygon([*lid, (outer[0], 0.6), (inner[0], 0.6)], skin)
        canvas.polygon([*lower, (inner[0], 0.03), (outer[0], 0.03)], skin)
        canvas.line(lower, 0.03, shade(skin, -0.4))
        canvas.line(lid, 0.075 if self.woman else 0.055, LINE)
        if self.woman:
            canvas.line([outer, (outer[0] + side * 0.09, outer[1] + 0.07)], 0.05, LINE)
        crease = curve((x - 0.2, 0.02), (x, 0.06 if self.happy else -0.08), (x + 0.2, 0.02))
        canvas.line(crease, 0.03, shade(skin, -0.15))

    def _brow(self, canvas: Canvas, side: int, colour: str) -> None:
        thick = self._varied("brow", 0.1, 0.14) + 0.06 * (not self.woman)
        start, bend, end = (
            ((0.3, 0.8), (0.7, 1.04), (1.04, 0.74))
            if self.happy
            else ((0.17, 0.36), (0.6, 0.66), (1.08, 0.82))
        )
        upper = curve((end[0], end[1] + 0.04), (bend[0], bend[1] + 1.3 * thick), (start[0], start[1] + thick))
        canvas.polygon([(side * x, y) for x, y in curve(start, bend, end) + upper], colour)
        if not self.happy:
            furrow = curve((side * 0.08, 0.45), (side * 0.06, 0.7), (side * 0.15, 0.92))
            canvas.line(furrow, 0.04, shade(self._complexion.skin, -0.35))

    def _nose(self, canvas: Canvas, skin: str) -> None:
        half, crease = self._varied("nose", 0.2, 0.29) + 0.03 * (not self.woman), shade(skin, -0.33)
        canvas.polygon(
            curve((0.08, 0.2), (0.14, -0.1), (half, -0.32), (0.1, -0.45), (0.05, -0.3)), shade(skin, -0.1)
        )
        tip = _symmetric_curve([(-half, -0.24), (-half - 0.06, -0.4), (-0.13, -0.4)], -0.48)
        canvas.line(tip, 0.05, crease)
        fold = (
            ((0.42, -0.3), (0.8, -0.42), (0.92, -0.74))
            if self.happy
            else ((0.4, -0.28), (0.78, -0.55), (0.84, -1.1))
        )
        for side in () if self._beard else (-1, 1):
            canvas.line([(side * x, y) for x, y in curve(*fold)], 0.035, shade(skin, -0.22))

    def _mouth(self, canvas: Canvas, skin: str) -> None:
        """Both mouths show teeth, so that teeth do not signal the outcome."""
        half = self._varied("mouth", 0.68, 0.76)
        if self.happy:
            upper = curve((-half, -0.68), (0, -0.86), (half, -0.68))
            lower = _symmetric_curve([(half, -0.68), (half - 0.14, -1.46)], -1.46)
            teeth = [curve((half - 0.05, -0.86), (0, -1.18), (0.05 - half, -0.86)) + upper]
        else:
            half -= 0.08
            upper = _symmetric_curve([(-half, -1.38), (0.03 - half, -0.72)], -0.72)
            lower = _symmetric_curve([(half, -1.38), (half - 0.04, -1.5), (0.4, -1.44)], -1.36)
            teeth = [
                [p for p in upper if p[1] > -0.99],
                [(half - 0.14, -1.24), *lower[10:-10], (0.14 - half, -1.24)],
            ]
        canvas.polygon(upper + lower, THROAT)
        if self.happy:
            canvas.polygon(arc(0, -1.33, 0.34, 0.14), "#B5504F")
        for row in teeth:
            canvas.polygon(row, TEETH)
        lips = mix(shade(skin, -0.25), "#B03540", 0.6 if self.woman else 0.25)
        for lip in (upper, lower):
            canvas.line(lip, 0.11 if self.woman else 0.07, lips)
