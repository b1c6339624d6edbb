"""A task's stimuli and wording: the class that each task extends."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, ClassVar, Generic

from stimuli import wording
from stimuli.figures import WHITE, Scene
from stimuli.layout import Keycap, row
from stimuli.pictures import luminance
from stimuli.text import Text
from tasks.errors import TaskError
from tasks.settings import ends
from tasks.steps import Screen
from tasks.task import Plan, S, Task

# The colours of text, titles and hints.
ON_DARK, ON_LIGHT = (WHITE, "#FFD98A", "#C8C8C8"), ("#000000", "#14143C", "#1E1E1E")


class Look(Generic[S]):
    """A task's stimuli and instructions. A subclass overrides `scene`.

    Attributes
    ----------
    pages : dict of str to str
        The text of each instruction page. `{key_left}` and the like are filled from the protocol.
    words : dict of str to str
        Other text, for `say`. A comprehension question x needs x_question.text, .left, .right and .why.
    section : str
        The table of a wording file that holds this task's entries.
    rules : subclass of `Task`, optional
        If given, the correct answer to a comprehension question is marked after the response.
    """

    pages: ClassVar[Mapping[str, str]] = {}
    words: ClassVar[Mapping[str, str]] = {}
    section: ClassVar[str] = wording.OWN
    rules: ClassVar[type[Task[Any]] | None] = None

    def __init__(self, settings: S, materials: Mapping[str, Any]) -> None:
        self.settings, self.materials = settings, materials
        self.wording: Mapping[str, str] = materials["wording"]
        self.ink, self.accent, self.muted = ON_DARK if luminance(settings.background) < 0.18 else ON_LIGHT
        self.values = self.placeholders()

    @classmethod
    def _built_in_wording(cls, language: str = "") -> dict[str, str]:
        own = {f"{name}.text": text for name, text in cls.pages.items()} | dict(cls.words)
        return wording.defaults(cls.section, own, language)

    @classmethod
    def make_wording(
        cls, settings: S, changes: Mapping[str, Any], begun_with: Mapping[str, str] | None = None
    ) -> dict[str, str]:
        """Return the checked wording, with the `changes` of the lab's file in place of the built-in text.

        A resumed run keeps the wording that it has `begun_with`. Its font is found through the file again.
        """
        original = cls._built_in_wording(settings.language) | {**(begun_with or {}), "font": ""}
        texts = wording.replaced(original, changes, settings.wording)
        wording.check(texts, original, cls(settings, {"wording": texts}).values, settings.wording)
        return texts

    @classmethod
    def untranslated(cls, settings: S, changes: Mapping[str, Any]) -> list[str]:
        """Return the entries that are in neither the protocol's language nor the lab's file."""
        return wording.untranslated(cls._built_in_wording(), changes, settings.language)

    @classmethod
    def load_materials(cls, settings: S, real: bool) -> dict[str, Any]:
        """Check the task's stimulus files, and return JSON values for `self.materials` and the journal.

        Parameters
        ----------
        settings : Settings
        real : bool
            False in a dry run or a simulation, where a substitute may be used.
        """
        return {}

    @classmethod
    def missing_folder(cls, settings: S) -> str | None:
        """Return the name of a folder setting that a real run still needs. The launcher asks for it."""
        return None

    def describe_materials(self) -> dict[str, str]:
        """Return a name and a sentence for each material that the rig check should list."""
        return {}

    @classmethod
    def with_substitutes(cls, materials: Mapping[str, Any]) -> dict[str, Any]:
        """Return a journal's materials with substitutes for missing files and entries of the wording."""
        texts = cls._built_in_wording() | materials["wording"]
        font = texts["font"] if Path(texts["font"]).is_file() else ""
        return {**materials, "wording": texts | {"font": font}}

    def scene(self, screen: Screen) -> Scene:
        """Return the drawings of one of the task's screens, from back to front.

        Parameters
        ----------
        screen : Screen
            As `Task.play` yielded it. cuelock draws `Fixation`, `Blank` and the text screens itself.
        """
        raise TaskError(f"{type(self).__name__} cannot draw {screen}.", "Add that screen to its `scene`.")

    def illustration(self, name: str) -> Scene:
        """Return the drawings on the instruction page `name`, up to about 22° by 7°."""
        return []

    def answers(self, name: str) -> tuple[Scene, Scene]:
        """Return the drawings of the left and the right answer to the comprehension question `name`."""
        left, right = (self.say(f"{name}_question.{side}") for side in ("left", "right"))
        return [self.text(left, 0.9, wrap=7)], [self.text(right, 0.9, wrap=7)]

    def trial_keys(self) -> Scene:
        """Return a picture of the keys that the trials use."""
        used = self.settings.keys.for_trials()
        names = {key: name for name, key in self.settings.keys if key in used}
        return row(*([self.keycap(name)] for name in names.values()), gap=0.4)

    def preloaded_screens(self) -> Iterable[Screen]:
        """Return screens to load before the run even if the preflight check does not show them."""
        return []

    def debrief(self, plan: Plan) -> list[str]:
        """Return the sentences that tell the participant afterwards what there was to learn in `plan`."""
        return []

    def placeholders(self) -> dict[str, str]:
        """Return what the wording can name: each setting, `x_cents` as money `x`, `keys.x` as `key_x`."""
        values = {"finger_positions": ""}
        values |= {name: str(value) for name, value in self.settings if isinstance(value, int | str)}
        values |= {
            name: self.format_number(value, "") for name, value in self.settings if isinstance(value, float)
        }
        for name, value in self.settings:
            if name.endswith("_cents") and isinstance(value, int):
                values[name.removesuffix("_cents")] = self.money(value)
        for name, seconds in self.settings.timing:
            number = "–".join(self.format_number(end) for end in sorted(set(ends(seconds))))
            unit = self.wording["shared.second" if number == "1" else "shared.seconds"]
            values = {name: number, f"{name}_seconds": wording.fill(unit, {"number": number})} | values
        for name, key in self.settings.keys:
            values[f"key_{name}"] = self.wording.get(f"keys.{key}", key.upper())
        return values

    def format_number(self, value: float, form: str = "g") -> str:
        """Return a number with the wording's decimal sign. `form` is as in Python's `format`."""
        return format(value, form).replace(".", self.wording["shared.decimal_sign"])

    def money(self, cents: int) -> str:
        """Return an amount, given in hundredths of the currency, in the wording's form."""
        whole, hundredths = divmod(abs(cents), 100)
        parts = {"currency": self.settings.currency, "whole": whole, "hundredths": f"{hundredths:02}"}
        return ("–" if cents < 0 else "") + wording.fill(self.wording["shared.money"], parts)

    def say(self, key: str, **values: object) -> str:
        """Return the wording's entry `key`, with its placeholders filled from the protocol and `values`."""
        text = self.wording.get(f"{self.section}.{key}", self.wording.get(key))
        if text is None:
            name = type(self).__name__
            raise TaskError(f"{name} has no text for {key!r}.", "Add it to its `pages` or `words`.")
        return wording.fill(text, {**self.values, **values}).strip()

    def text(
        self, text: str, height: float = 0.62, colour: str = "", bold: bool = False, wrap: float = 23
    ) -> Text:
        """Return a `Text` in the wording's font. `height` and `wrap` are in degrees."""
        return Text(text, height, colour or self.ink, bold, wrap, self.wording["font"])

    def keycap(self, name: str) -> Keycap:
        """Return a picture of the key that the protocol sets as `keys.name`."""
        return Keycap(self.text(self.values[f"key_{name}"], 0.52, "#26262B", bold=True))

    def instructions(self, name: str) -> str:
        """Return the text of the instruction page `name`."""
        return self.say(f"{name}.text")
