"""Text in any language, set from a font file so that every PC shows the same."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from stimuli.canvas import Point
from stimuli.figures import WHITE, Drawing

LEADING = 1.4
# Lines are broken at this size, so that they break at the same words on every screen.
MEASURING_PX = 200
# The scripts of South and South-East Asia reorder their letters, which only Pillow's Raqm engine can do.
NEEDS_RAQM = re.compile("[\u0900-\u0dff\u0f00-\u109f\u1780-\u17ff]")


@cache
def built_in_font(bold: bool) -> str:
    # Importing PsychoPy takes seconds, and finding it does not.
    spec = find_spec("psychopy")
    assert spec is not None and spec.origin is not None
    name = f"NotoSans-{'Bold' if bold else 'Regular'}.ttf"
    return str(Path(spec.origin).parent / "assets" / "fonts" / name)


@lru_cache(maxsize=64)
def _font(file: str, size_px: float, raqm: bool = False) -> ImageFont.FreeTypeFont:
    engine = ImageFont.Layout.RAQM if raqm else ImageFont.Layout.BASIC
    return ImageFont.truetype(file, size_px, layout_engine=engine)


def right_to_left(text: str) -> bool:
    """Whether most of the letters are those of a right-to-left script."""
    kinds = [unicodedata.bidirectional(letter) for letter in text]
    return kinds.count("R") + kinds.count("AL") > kinds.count("L")


def _as_shown(line: str, paragraph: str) -> str:
    """Join Arabic letters, and put right-to-left runs in the order in which they are painted."""
    if not any(map(right_to_left, set(line))):
        return line
    from arabic_reshaper import reshape
    from bidi import get_display

    return str(get_display(reshape(line), base_dir="R" if right_to_left(paragraph) else "L"))


@cache
def _glyph(file: str, letter: str) -> bytes:
    return bytes(_font(file, 24).getmask(letter))


def missing_letters(text: str, font: str) -> list[str]:
    """Return the letters for which a font has only its empty box."""
    letters = {letter for line in text.splitlines() for letter in _as_shown(line, line)}
    visible = (letter for letter in letters if unicodedata.category(letter) not in ("Zs", "Cf"))
    file = font or built_in_font(False)
    return sorted(letter for letter in visible if _glyph(file, letter) == _glyph(file, "\U0010ffff"))


@dataclass(frozen=True)
class Text(Drawing):
    """Centred lines of text.

    Parameters
    ----------
    text : str
    height : float
        The font size, in degrees.
    colour : str
    bold : bool
    wrap : float
        The longest line, in degrees.
    font : str
        The path of a font file; "" is Noto Sans.
    """

    text: str
    height: float = 0.7
    colour: str = WHITE
    bold: bool = False
    wrap: float = 22
    font: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", str(self.text))

    @property
    def size(self) -> Point:
        lines, width = _set(self)
        return width, LEADING * self.height * sum(1 if line else 0.5 for line in lines)

    def font_at(self, size_px: float) -> ImageFont.FreeTypeFont:
        return _font(self.font or built_in_font(self.bold), size_px, bool(NEEDS_RAQM.search(self.text)))

    def paint(self, px_per_deg: float) -> Image.Image:
        width, height = self.pixels(px_per_deg)
        # Hinting snaps letters to whole pixels: at twice the size, their spacing stays even.
        mask = Image.new("L", (2 * width, 2 * height))
        size_px, top = max(1, 2 * self.height * px_per_deg), 0.0
        lines = _set(self)[0]
        font, draw = self.font_at(size_px), ImageDraw.Draw(mask)
        while font.size > 1 and max(map(font.getlength, lines)) > mask.width:
            font = self.font_at(font.size - 0.5)
        for line in lines:
            draw.text((mask.width / 2, top + 1.06 * size_px), line, 255, font, anchor="ms")
            top += LEADING * size_px * (1 if line else 0.5)
        image = Image.new("RGBA", (width, height), self.colour)
        image.putalpha(mask.reduce(2))
        return image


@lru_cache(maxsize=256)
def _set(text: Text) -> tuple[tuple[str, ...], float]:
    """Return the lines as painted, and the width that holds them. An empty line is a half-height gap."""
    font = text.font_at(MEASURING_PX)
    lines = []
    for paragraph in text.text.split("\n"):

        def width(line: str, paragraph: str = paragraph) -> float:
            return font.getlength(_as_shown(line.rstrip(), paragraph)) * text.height / MEASURING_PX

        line = ""
        for word in [paragraph] if width(paragraph) <= text.wrap else re.findall("[^ ]+ *", paragraph):
            # A long path, or a language without spaces, breaks between any two letters.
            for piece in [word] if width(word) <= text.wrap else word:
                if line and width(line + piece) > text.wrap:
                    lines.append(_as_shown(line.rstrip(), paragraph))
                    line = ""
                line += piece
        lines.append(_as_shown(line.rstrip(), paragraph))
    widest = max(map(font.getlength, lines)) * text.height / MEASURING_PX
    return tuple(lines), widest * 1.02 + 0.2 * text.height
