"""The Go/No-Go screens and the pictures in their instructions."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from statistics import median
from typing import Any

from stimuli.figures import Box, Cross, Disc, Drawing, Polygon, Scene
from stimuli.gonogo import cue_pictures, faces
from stimuli.gonogo.portraits import Portrait
from stimuli.gonogo.shapes import OUTLINES, Shape
from stimuli.gonogo.signs import YELLOW, MatchedSign, Money
from stimuli.layout import column, row
from stimuli.look import Look
from stimuli.pictures import Picture, luminance
from tasks.errors import TaskError
from tasks.gonogo.cues import PER_SESSION, PRACTICE_SHAPES
from tasks.gonogo.rules import Cue, GoNoGo, Outcome, Target
from tasks.gonogo.settings import CONDITIONS, GoNoGoSettings
from tasks.practice import MISTIMED
from tasks.screens import Goodbye, Mistimed, Rest
from tasks.steps import Screen
from tasks.task import Plan

CUE_COLOUR, PRACTICE_COLOUR = "#8CC8FF", "#D9A6F2"
LIGHTEST_BACKGROUND = 0.3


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
        cues = {"cue_pictures": cue_pictures.find(settings.cue_pictures)} if settings.cue_pictures else {}
        if settings.version == "monetary":
            return cues
        if real and not settings.faces:
            raise TaskError(
                "A real run of the social version needs faces.",
                "In the protocol, set faces = 'folder' to your copy of a face set, "
                'or faces = "drawn" to use the drawn faces.',
            )
        if settings.faces in ("", "drawn"):
            return cues | {"faces": faces.drawn(settings.women, settings.men)}
        return cues | {"faces": faces.find(settings.faces, settings.women, settings.men)}

    @classmethod
    def missing_folder(cls, settings: GoNoGoSettings) -> str | None:
        return "faces" if settings.version == "social" and not settings.faces else None

    def describe_materials(self) -> dict[str, str]:
        described = {}
        if people := self.materials.get("faces"):
            described["Faces"] = f"{len(people)} people, each happy and angry."
        if pictures := self.materials.get("cue_pictures"):
            described["Cues"] = f"{len(pictures)} pictures. A session needs {PER_SESSION} new ones."
        return described

    @classmethod
    def with_substitutes(cls, materials: Mapping[str, Any]) -> dict[str, Any]:
        substitutes = {"faces": faces.with_substitutes, "cue_pictures": cue_pictures.still_there}
        own = {name: replace(materials[name]) for name, replace in substitutes.items() if name in materials}
        return super().with_substitutes(materials) | own

    def debrief(self, plan: Plan) -> list[str]:
        """A lab's picture is called by the name of its file."""
        lines = [self.say("debrief.purpose")]
        for condition, cue in plan.given["shapes"].items():
            name = self.say(f"shape.{cue}") if cue in OUTLINES else cue
            lines.append(self.say(f"debrief.{condition}", shape=name))
        return lines

    def placeholders(self) -> dict[str, str]:
        misleading = 100 * self.settings.misleading_probability
        percents = {"reliable_percent": 100 - misleading, "misleading_percent": misleading}
        rounds = len(CONDITIONS) * self.settings.trials_per_condition
        return (
            super().placeholders()
            | {name: self.format_number(percent, ".3g") for name, percent in percents.items()}
            | {"total_rounds": str(rounds)}
        )

    def scene(self, screen: Screen) -> Scene:
        rules, size, font = self.settings, self.settings.stimulus_deg, self.wording["font"]
        match screen:
            case Cue() if screen.shape not in OUTLINES:
                # In a replay on another PC, the file's name stands in for a picture that is not there.
                picture = self.materials["cue_pictures"].get(screen.shape)
                return [Picture(picture["file"], size) if picture else self.text(screen.shape, wrap=size)]
            case Cue():
                colour = PRACTICE_COLOUR if screen.shape in PRACTICE_SHAPES else CUE_COLOUR
                return [Shape(screen.shape, size, colour)]
            case Target():
                return [Disc(size, "#FFFFFF")]
            case Outcome(face=None) if rules.match_luminance:
                return [MatchedSign(screen.value, rules.currency, size, font, rules.background)]
            case Outcome(value=0):
                return [Box(size, size / 7, YELLOW).at(0, side * size / 6) for side in (1, -1)]
            case Outcome(face=str(who)):
                return [self._face(who, screen.value > 0)]
            case Outcome():
                return [Money(screen.value > 0, rules.currency, size, font)]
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
        yield from (Target(), Outcome(0, None), Goodbye(balance))
        yield Rest(1, 2, balance if self.settings.balance_in_breaks else None)
        if self.settings.practice_trials:
            yield from map(Mistimed, MISTIMED)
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
        face = next(iter(self.materials.get("faces", [None]))) if value else None
        return self._small(Outcome(value, face), size)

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
