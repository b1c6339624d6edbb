"""Puts screens in a PsychoPy window, from sprites that are painted and uploaded ahead of time."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from PIL import Image
from psychopy import visual
from pyglet import gl

from stimuli.composition import NOTICES, arrange
from stimuli.figures import Drawing, Placed
from stimuli.look import Look
from tasks.steps import Screen

SPARE_SPRITES = 64
REMEMBERED_SCREENS = 1024
KEPT_NOTICES = 4


class Renderer:
    """Draws a look's screens in a window that has units="pix" and the protocol's background."""

    def __init__(self, window: Any, look: Look[Any], px_per_deg: float) -> None:
        self._window, self._look, self._px_per_deg = window, look, px_per_deg
        self._width_px, self._height_px = (int(side) for side in window.size)
        self._kept: dict[Placed, Any] = {}
        self._spare: dict[Placed, Any] = {}
        """Sprites that `load` did not ask for, the least recently used first."""
        self._ready: dict[Screen, list[Any]] = {}
        self._notices: Counter[type] = Counter()

    def load(self, screens: Iterable[Screen]) -> None:
        """Paint and upload what these screens need. This clears the back buffer."""
        painted: dict[tuple[Drawing, float], Image.Image] = {}
        for screen in dict.fromkeys((*self._look.preloaded_screens(), *screens)):
            if isinstance(screen, NOTICES):
                # There may be thousands of rests, each with its own numbers. A few bring what all share.
                self._notices[type(screen)] += 1
                if self._notices[type(screen)] > KEPT_NOTICES:
                    continue
            for part in self._arrange(screen):
                if part not in self._kept:
                    key = (part.drawing, part.scale)
                    painted[key] = painted.get(key) or self._paint(part)
                    self._kept[part] = self._sprite(part, painted[key])
                    # The first draw compiles shaders and moves the texture to the graphics card.
                    self._kept[part].draw()
            self._sprites(screen)
        gl.glFinish()
        self._window.clearBuffer()

    def draw(self, screen: Screen) -> None:
        """Draw a screen into the back buffer."""
        sprites = self._ready.get(screen)
        for sprite in self._sprites(screen) if sprites is None else sprites:
            sprite.draw()

    def _arrange(self, screen: Screen) -> list[Placed]:
        field = (self._width_px / self._px_per_deg, self._height_px / self._px_per_deg)
        return arrange(self._look, screen, *field)

    def _sprites(self, screen: Screen) -> list[Any]:
        parts = self._arrange(screen)
        sprites = [self._kept.get(part) or self._spare_sprite(part, len(parts)) for part in parts]
        if len(self._ready) >= REMEMBERED_SCREENS:
            del self._ready[next(iter(self._ready))]
        self._ready[screen] = sprites
        return sprites

    def _spare_sprite(self, part: Placed, needed: int) -> Any:
        """Return a spare sprite. Reusing old ones keeps memory flat without the garbage collector."""
        sprite = self._spare.pop(part, None)
        if sprite is None:
            if len(self._spare) >= max(SPARE_SPRITES, needed):
                sprite = self._spare.pop(next(iter(self._spare)))
                self._ready = {screen: all_ for screen, all_ in self._ready.items() if sprite not in all_}
            sprite = self._sprite(part, self._paint(part), sprite)
        self._spare[part] = sprite
        return sprite

    def _paint(self, part: Placed) -> Image.Image:
        return part.drawing.paint(self._px_per_deg * part.scale)

    def _sprite(self, part: Placed, image: Image.Image, reused: Any = None) -> Any:
        # With its edges on whole pixels, each pixel of the image is exactly one of the screen.
        left = round((self._width_px - image.width) / 2 + part.x * self._px_per_deg)
        bottom = round((self._height_px - image.height) / 2 + part.y * self._px_per_deg)
        centre = (left + (image.width - self._width_px) / 2, bottom + (image.height - self._height_px) / 2)
        # On a Retina screen the window's size counts real pixels, but PsychoPy's "pix" are two of them.
        pos, size = ([side / (1 + self._window.useRetina) for side in pair] for pair in (centre, image.size))
        if reused is None:
            return visual.ImageStim(self._window, image, units="pix", pos=pos, size=size, autoLog=False)
        reused.image, reused.size, reused.pos = image, size, pos
        return reused
