"""The Go/No-Go screens and the pictures in their instructions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import Any

from PIL import Image

from stimuli.canvas import Point
from stimuli.figures import Box, Cross, Disc, Drawing, Polygon, Scene
from stimuli.gonogo import faces
from stimuli.gonogo.portraits import Portrait
from stimuli.gonogo.shapes import Shape
from stimuli.layout import column, row
from stimuli.look import Look
from stimuli.pictures import luminance
from stimuli.text import Text
from tasks.errors import TaskError
from tasks.gonogo.rules import Cue, GoNoGo, Outcome, Target
from tasks.gonogo.settings import CONDITIONS, PRACTICE_SHAPES, GoNoGoSettings
from tasks.screens import Goodbye, Rest
from tasks.steps import Screen

CUE_COLOUR, PRACTICE_COLOUR = "#8CC8FF", "#D9A6F2"
GREEN, RED, YELLOW = "#2FC24F", "#FF4A3D", "#F2D230"
LIGHTEST_BACKGROUND = 0.3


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


class GoNoGoLook(Look[GoNoGoSettings]):
    section = "gonogo"
    rules = GoNoGo

    @classmethod
    def load_materials(cls, settings: GoNoGoSettings, real: bool) -> dict[str, Any]:
        if luminance(settings.background) > LIGHTEST_BACKGROUND:
            raise TaskError(
                f"The shapes and the white circle would hardly show on background = {settings.background!r}.",
                'Choose one no lighter than "#949494".',
            )
        if settings.version == "monetary":
            return {}
        if real and not settings.faces:
            raise TaskError(
                "A real run of the social version needs faces.",
                "In the protocol, set faces = 'folder' to your copy of a face set, "
                'or faces = "drawn" to use the drawn faces.',
            )
        if settings.faces in ("", "drawn"):
            return {"faces": faces.drawn(settings.women, settings.men)}
        return {"faces": faces.find(settings.faces, settings.women, settings.men)}

    @classmethod
    def missing_folder(cls, settings: GoNoGoSettings) -> str | None:
        return "faces" if settings.version == "social" and not settings.faces else None

    def describe_materials(self) -> dict[str, str]:
        people = self.materials.get("faces")
        return {"Faces": f"{len(people)} people, each happy and angry."} if people else {}

    @classmethod
    def with_substitutes(cls, materials: Mapping[str, Any]) -> dict[str, Any]:
        people = {"faces": faces.with_substitutes(materials["faces"])} if "faces" in materials else {}
        return super().with_substitutes(materials) | people

    def placeholders(self) -> dict[str, str]:
        percent = 100 * (1 - self.settings.misleading_probability)
        rounds = len(CONDITIONS) * self.settings.trials_per_condition
        return super().placeholders() | {"reliable_percent": f"{percent:.3g}", "total_rounds": str(rounds)}

    def scene(self, screen: Screen) -> Scene:
        size = self.settings.stimulus_deg
        match screen:
            case Cue():
                colour = PRACTICE_COLOUR if screen.shape in PRACTICE_SHAPES else CUE_COLOUR
                return [Shape(screen.shape, size, colour)]
            case Target():
                return [Disc(size, "#FFFFFF")]
            case Outcome(value=0):
                return [Box(size, size / 7, YELLOW).at(0, side * size / 6) for side in (1, -1)]
            case Outcome(face=str(who)):
                return [self._face(who, screen.value > 0)]
            case Outcome():
                return [Money(screen.value > 0, self.settings.currency, size, self.wording["font"])]
        return super().scene(screen)

    def _face(self, who: str, happy: bool) -> Drawing:
        face, height = self.materials["faces"][who], self.settings.stimulus_deg
        if "drawn" in face:
            return Portrait(face["sex"] == "f", face["drawn"], happy, height)
        picture = face["happy" if happy else "angry"]
        return faces.Photograph(picture["file"], picture["sha256"], height * self._proportions, height)

    @cached_property
    def _proportions(self) -> float:
        """The set's usual width over height. Wide photographs lose their sides, which are only backdrop."""
        people = self.materials["faces"].values()
        return float(min(1, median(face["happy"]["proportions"] for face in people if "happy" in face)))

    def preloaded_screens(self) -> Iterator[Screen]:
        balance = 0 if self.settings.version == "monetary" else None
        yield from (Target(), Outcome(0, None), Rest(1, 2, balance), Goodbye(balance))
        for who in self.materials.get("faces", [None]):
            yield from (Outcome(1, who), Outcome(-1, who))

    def instructions(self, name: str) -> str:
        if name == "outcomes":
            return self.say(f"outcomes.{self.settings.version}")
        return super().instructions(name)

    def _small(self, screen: Screen, size: float) -> Scene:
        """Return a screen in small, on a square of `size` degrees so that a row of them lines up."""
        parts = [part.at().scaled(size / self.settings.stimulus_deg) for part in self.scene(screen)]
        return [Box(size, size, self.settings.background), *parts]

    def _outcome(self, value: int, size: float) -> Scene:
        return self._small(Outcome(value, next(iter(self.materials.get("faces", [None])))), size)

    def _captioned(self, scene: Scene, key: str) -> Scene:
        return column(scene, [self.text(self.say(key), 0.7, bold=True, wrap=7)], gap=0.2)

    def illustration(self, name: str) -> Scene:
        cue, circle = self._small(Cue(PRACTICE_SHAPES[2]), 3.4), self._small(Target(), 3.4)
        arrow = [Polygon([(-0.3, 0.4), (0.3, 0), (-0.3, -0.4)], self.muted)]
        press_or_not = column(
            [self.keycap("go")],
            [self.text(self.say("or"), colour=self.muted)],
            [self.text(self.say("hold_back"), 0.7, bold=True, wrap=6)],
            gap=0.3,
        )
        match name:
            case "shapes":
                return row(*(self._small(Cue(shape), 3.8) for shape in PRACTICE_SHAPES), gap=1.4)
            case "circle":
                return row(cue, arrow, [Cross(colour=self.ink)], arrow, circle, press_or_not, gap=1.3)
            case "outcomes":
                kinds = {1: "good", 0: "neutral", -1: "bad"}
                outcomes = (self._captioned(self._outcome(n, 4.4), key) for n, key in kinds.items())
                return row(*outcomes, gap=2.4)
            case "learning":
                return row(cue, arrow, press_or_not, arrow, [self.text("?", 3, bold=True)], gap=1.5)
        return [Box(9, 6, self.muted, radius=0.3, line=0.08), Cross(colour=self.ink)]

    def answers(self, name: str) -> tuple[Scene, Scene]:
        if name == "when":
            cue, circle = self._small(Cue(PRACTICE_SHAPES[2]), 3.2), self._small(Target(), 3.2)
            return self._captioned(cue, "when_question.left"), self._captioned(circle, "when_question.right")
        if name == "reward":
            return self._outcome(1, 4.4), self._outcome(-1, 4.4)
        return super().answers(name)
