"""The outcome signs: + $, - $ and =, and their versions that add equal light to the screen."""

from dataclasses import dataclass
from functools import cache

from PIL import Image, ImageColor

from stimuli.canvas import Point, shade
from stimuli.figures import Box, Drawing
from stimuli.pictures import LIGHT, SRGB_WEIGHTS, luminance
from stimuli.text import Text

GREEN, RED, YELLOW = "#2FC24F", "#FF4A3D", "#F2D230"
# On a light background the red is made lighter, until its luminance is this far above the background's.
LEAST_RED_CONTRAST = 0.2
# Dark yellow looks brown. So the = is matched mostly by thin bars, with this share of the area of - $.
EQUALS_AREA = 0.42


@dataclass(frozen=True)
class Money(Drawing):
    """A plus or minus and the currency's sign, together exactly `width` degrees wide."""

    gain: bool
    currency: str
    width: float
    font: str

    @property
    def size(self) -> Point:
        return self.width, self.width * 0.75

    def paint(self, px_per_deg: float) -> Image.Image:
        width, height = self.pixels(px_per_deg)
        colour = GREEN if self.gain else RED
        text = Text(self.currency, self.width, colour, bold=True, wrap=1000, font=self.font)
        letters = text.paint(px_per_deg)
        letters = letters.crop(letters.getbbox())
        letters.thumbnail((0.48 * width, height), Image.Resampling.LANCZOS)
        arm, image = 0.42 * self.width, Image.new("RGBA", (width, height))
        image.paste(letters, (width - letters.width, (height - letters.height) // 2))
        for stroke in [Box(arm, arm / 4.5, colour), Box(arm / 4.5, arm, colour)][: 1 + self.gain]:
            part = stroke.paint(px_per_deg)
            image.paste(part, ((round(arm * px_per_deg) - part.width) // 2, (height - part.height) // 2))
        return image


@dataclass(frozen=True)
class MatchedSign(Drawing):
    """The sign of an outcome (1, 0 or −1), in a colour with which it adds as much light as the - $.

    The light is counted in the pixels as they are painted, so the match holds for any currency and screen.
    """

    value: int
    currency: str
    width: float
    font: str
    background: str

    @property
    def size(self) -> Point:
        return self.width, self.width * (0.75 if self.value else 0.25)

    def paint(self, px_per_deg: float) -> Image.Image:
        loss = _money_mask(Money(False, self.currency, self.width, self.font), px_per_deg)
        least = _area(loss) * LEAST_RED_CONTRAST
        light = max(least, _added_light(loss.histogram(), RED, self.background))
        if self.value:
            mask = _money_mask(Money(self.value > 0, self.currency, self.width, self.font), px_per_deg)
        else:
            width, height = self.pixels(px_per_deg)
            mask, thickness = (
                Image.new("L", (width, height)),
                max(1, round(EQUALS_AREA * _area(loss) / width / 2)),
            )
            for top in (0, height - thickness):
                mask.paste(255, (0, top, width, top + thickness))
        colour = _shade_that_adds(light, mask, {1: GREEN, 0: YELLOW, -1: RED}[self.value], self.background)
        image = Image.new("RGBA", mask.size, colour)
        image.putalpha(mask)
        return image


@cache
def _money_mask(money: Money, px_per_deg: float) -> Image.Image:
    return money.paint(px_per_deg).getchannel("A")


def _area(mask: Image.Image) -> float:
    return sum(alpha * count for alpha, count in enumerate(mask.histogram())) / 255


def _added_light(counts: list[int], colour: str, background: str) -> float:
    """Sum the sRGB luminance above the background's, given the number of pixels of each opacity."""
    channels = list(zip(SRGB_WEIGHTS, ImageColor.getrgb(colour), ImageColor.getrgb(background), strict=False))
    light = sum(
        count * weight * LIGHT[round(behind + (level - behind) * alpha / 255)]
        for alpha, count in enumerate(counts)
        for weight, level, behind in channels
    )
    return light - sum(counts) * luminance(background)


def _shade_that_adds(light: float, mask: Image.Image, colour: str, background: str) -> str:
    """Search between black and white, through `colour`, by halving the range."""
    counts, darker, lighter = mask.histogram(), -1.0, 1.0
    for _ in range(11):
        middle = (darker + lighter) / 2
        if _added_light(counts, shade(colour, middle), background) < light:
            darker = middle
        else:
            lighter = middle
    ends = (shade(colour, darker), shade(colour, lighter))
    return min(ends, key=lambda end: abs(_added_light(counts, end, background) - light))
