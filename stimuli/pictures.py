"""Reading image files, and the luminance of a colour."""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from PIL import Image, ImageColor, ImageOps

from stimuli.canvas import Point
from stimuli.figures import Drawing
from tasks.errors import TaskError

SUFFIXES = (".bmp", ".tif", ".tiff", ".jpg", ".jpeg", ".png")
SRGB_WEIGHTS = (0.2126, 0.7152, 0.0722)
LIGHT = [v / 255 / 12.92 if v <= 10 else ((v / 255 + 0.055) / 1.055) ** 2.4 for v in range(256)]


def luminance(colour: str) -> float:
    """Return a colour's sRGB luminance, from 0 to 1."""
    return sum(w * LIGHT[level] for w, level in zip(SRGB_WEIGHTS, ImageColor.getrgb(colour), strict=False))


def sha256(file: str | Path) -> str | None:
    """Return a file's hash, or None if it cannot be read."""
    try:
        return hashlib.sha256(Path(file).read_bytes()).hexdigest()
    except OSError:
        return None


def read_picture(file: str | Path, at_least_px: int) -> Image.Image:
    """Return an image upright, in RGBA. A large one is cheaply made smaller, but not below `at_least_px`."""
    try:
        with Image.open(file) as stored:
            stored.draft(None, (at_least_px, at_least_px))
            image = ImageOps.exif_transpose(stored)
            if image.mode.startswith("I;16"):  # converting would clip all but the darkest greys to white
                image = image.convert("I").point(lambda level: level / 257)
            if image.mode != "RGB":
                image = image.convert("RGBA")
            return image.reduce(max(1, min(image.size) // (2 * at_least_px))).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or "it is damaged, far too large, or not a picture"
        raise TaskError(f"{file} cannot be read: {cause}.", "Put a good copy there.") from None


@cache
def proportions(file: str | Path) -> float:
    """Return a picture's width over its height."""
    image = read_picture(file, 256)
    return image.width / image.height


@dataclass(frozen=True)
class Picture(Drawing):
    """An image file, in its own proportions.

    Parameters
    ----------
    file : str or Path
    longer_side : float
        In degrees.
    """

    file: str | Path
    longer_side: float = 6

    @property
    def size(self) -> Point:
        ratio = proportions(self.file)
        return self.longer_side * min(1, ratio), self.longer_side / max(1, ratio)

    def paint(self, px_per_deg: float) -> Image.Image:
        pixels = self.pixels(px_per_deg)
        return read_picture(self.file, max(pixels)).resize(pixels, Image.Resampling.LANCZOS)
