"""Image files, as they are or matched to one another in size and luminance."""

import hashlib
from bisect import bisect
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from PIL import Image, ImageColor, ImageOps

from stimuli.canvas import Point
from stimuli.figures import Drawing
from tasks.errors import TaskError

FACE_LUMINANCE = 0.25
SRGB_WEIGHTS = (0.2126, 0.7152, 0.0722)
LIGHT = [v / 255 / 12.92 if v <= 10 else ((v / 255 + 0.055) / 1.055) ** 2.4 for v in range(256)]
_BETWEEN_LEVELS = [(LIGHT[v] + LIGHT[v + 1]) / 2 for v in range(255)]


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
        raise TaskError(f"{file} cannot be read: {cause}. Put a good copy there.") from None


@cache
def proportions(file: str | Path) -> float:
    """Return a picture's width over its height."""
    image = read_picture(file, 256)
    return image.width / image.height


def exposed(image: Image.Image, target: float) -> Image.Image:
    """Return an RGB image with its light multiplied so that its mean sRGB luminance is `target`."""
    counts, pixels = image.histogram(), image.width * image.height
    shares = [
        sum(weight * counts[256 * band + level] for band, weight in enumerate(SRGB_WEIGHTS)) / pixels
        for level in range(256)
    ]
    gain = 1.0
    # One round is enough unless highlights clip, or the picture has only a few levels.
    for _ in range(30):
        levels = [bisect(_BETWEEN_LEVELS, light * gain) for light in LIGHT]
        mean = sum(share * LIGHT[level] for share, level in zip(shares, levels, strict=True))
        if not mean or abs(mean / target - 1) < 0.002:
            break
        gain *= target / mean
    return image.point(levels * 3)


@dataclass(frozen=True)
class Picture(Drawing):
    """An image file in its own proportions, with `longer_side` degrees."""

    file: str | Path
    longer_side: float = 6

    @property
    def size(self) -> Point:
        ratio = proportions(self.file)
        return self.longer_side * min(1, ratio), self.longer_side / max(1, ratio)

    def paint(self, px_per_deg: float) -> Image.Image:
        pixels = self.pixels(px_per_deg)
        return read_picture(self.file, max(pixels)).resize(pixels, Image.Resampling.LANCZOS)


@dataclass(frozen=True)
class Photograph(Drawing):
    """A face from a set: trimmed, never stretched, to the set's one size, and at its one luminance."""

    file: str
    sha256: str
    width: float
    height: float

    @property
    def size(self) -> Point:
        return self.width, self.height

    def paint(self, px_per_deg: float) -> Image.Image:
        pixels = self.pixels(px_per_deg)
        if sha256(self.file) != self.sha256:
            raise TaskError(
                f"{self.file} is gone or has changed since this run began. Put the original back."
            )
        image = ImageOps.fit(read_picture(self.file, max(pixels)), pixels, Image.Resampling.LANCZOS)
        backed = Image.alpha_composite(Image.new("RGBA", pixels, "grey"), image)
        return exposed(backed.convert("RGB"), FACE_LUMINANCE).convert("RGBA")
