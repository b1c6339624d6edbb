"""Composing a whole screen: the screens that all tasks share, and fitting any screen to the display."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from stimuli.figures import Box, Cross, Placed, Scene, span
from stimuli.layout import column, page, row
from stimuli.look import Look
from tasks import screens
from tasks.errors import TaskError
from tasks.steps import Screen

# Text screens may shrink to fit. All other screens keep their exact degrees.
NOTICES = (screens.Rest, screens.Goodbye, screens.Paused)
INSTRUCTION_SCREENS = (
    screens.Page,
    screens.Question,
    screens.OneKeyQuestion,
    screens.QuestionFeedback,
    screens.PracticeStarts,
    screens.TaskStarts,
    screens.PracticeRepeats,
    screens.OperatorCalled,
    screens.OperatorChooses,
)
TEXT_SCREENS = (*NOTICES, *INSTRUCTION_SCREENS, screens.Ready)
WITHOUT_KEYS = (screens.PassivePracticeStarts, screens.PassiveTaskStarts, screens.PassiveRest)
SMALLEST_TEXT_SCALE = 0.35


def compose(look: Look[Any], screen: Screen) -> list[Placed]:
    """Return everything on a screen, from back to front."""
    parts: Scene | None
    match screen:
        case screens.Blank():
            parts = []
        case screens.Fixation():
            parts = [Cross(colour=look.ink)]
        case screens.TooSlow():
            cost = [look.text(look.money(-screen.penalty_cents), 0.8)] if screen.penalty_cents else []
            parts = column(_message(look, "too_slow"), cost, gap=0)
        case screens.Mistimed():
            reminder = TextScreens(look).own(f"{screen.mistake}_reminder", wrap=13)
            parts = column(_message(look, screen.mistake), reminder, gap=0.2)
        case _:
            parts = (
                TextScreens(look).compose(screen) if isinstance(screen, TEXT_SCREENS) else look.scene(screen)
            )
    # A `match` in a task's `scene` returns None for a screen that it has no case for.
    return [part.at() for part in (Look.scene(look, screen) if parts is None else parts)]


def _message(look: Look[Any], key: str) -> Scene:
    return [look.text(look.say(f"shared.{key}"), 1.1, bold=True, wrap=13)]


def arrange(look: Look[Any], screen: Screen, width_deg: float, height_deg: float) -> list[Placed]:
    """Compose a screen for a display of this size. A text screen shrinks, to leave the edges empty."""
    scene = compose(look, screen)
    width, height = span(scene)
    if not isinstance(screen, TEXT_SCREENS) or not scene:
        return scene
    factor = max(SMALLEST_TEXT_SCALE, min(1, 0.86 * width_deg / width, 0.92 * height_deg / height))
    # In coarse steps, so that screens which differ only in a number share their other sprites.
    return [part.scaled(int(factor * 20 + 1e-9) / 20) for part in scene]


def require_fit(look: Look[Any], screens: Iterable[Screen], width_deg: float, height_deg: float) -> None:
    """Refuse a display that would cut off part of any of these screens."""
    for screen in (*look.preloaded_screens(), *screens):
        width, height = span(arrange(look, screen, width_deg, height_deg))
        if width > width_deg or height > height_deg:
            remedy = "shorten the wording" if isinstance(screen, TEXT_SCREENS) else "use smaller stimuli"
            raise TaskError(
                f"The {screen.kind.replace('_', ' ')} screen does not fit: it needs {width:.1f}° × "
                f"{height:.1f}°, and the display gives {width_deg:.1f}° × {height_deg:.1f}°.",
                f"Check the rig's diagonal_inch and distance_cm, seat the participant closer, or {remedy}.",
            )


@dataclass(frozen=True)
class TextScreens:
    """Lays out instructions, comprehension questions and notices from a look's wording and pictures."""

    look: Look[Any]

    def compose(self, screen: Screen) -> Scene:
        look = self.look
        match screen:
            case screens.Page():
                return self._page(screen)
            case screens.Question():
                keys: dict[str, Scene] = {side: [look.keycap(f"{side}_answer")] for side in ("left", "right")}
                return page(self._title("shared.question"), self._question(screen.name, keys), [], [])
            case screens.OneKeyQuestion():
                body = self._question(screen.name, {"left": [], "right": []}, screen.framed)
                how = [look.text(look.say("shared.one_key.text"))]
                hint = self._hint("shared.one_key.choose" if screen.framed else "shared.one_key.start")
                return page(self._title("shared.question"), body, how, hint)
            case screens.QuestionFeedback():
                return self._feedback(screen)
            case screens.PracticeStarts():
                return self._notice(
                    "shared.practice", "shared.onward", self.own("afresh"), self._keys(screen)
                )
            case screens.PracticeRepeats():
                advice = column(*map(self._advice, screen.mistakes), gap=0.4)
                return self._notice("shared.practice_repeats", "shared.onward", advice, self._keys(screen))
            case screens.OperatorCalled():
                return self._notice("operator.called", "")
            case screens.OperatorChooses():
                return self._notice("operator.chooses", "")
            case screens.TaskStarts() if look.settings.practice_trials:
                return self._notice("shared.start", "shared.onward", self.own("afresh"), self._keys(screen))
            case screens.PassiveTaskStarts():
                return self._notice("shared.start_without_keys", "shared.onward")
            case screens.TaskStarts():
                return self._notice("shared.start_without_practice", "shared.onward", self._keys(screen))
            case screens.Rest():
                done = look.say("shared.rest.progress", block=screen.block, blocks=screen.blocks)
                extra = column([look.text(done)], self._balance(screen.balance_cents), gap=0.3)
                return self._notice(
                    "shared.rest", "shared.onward", extra, self._keys(screen, "shared.rest.keys")
                )
            case screens.Goodbye():
                return self._notice("shared.goodbye", "", self._balance(screen.balance_cents))
            case screens.Paused():
                problem = [look.text(screen.problem[:1000], 0.55, look.accent, wrap=20)]
                return self._notice("operator.paused", "", problem if screen.problem else [])
        return self._notice("operator.ready", "operator.ready.keys")

    def _has(self, key: str) -> bool:
        return f"{self.look.section}.{key}" in self.look.wording

    def own(self, key: str, wrap: float = 23) -> Scene:
        """Return an entry that a task need not have."""
        return [self.look.text(self.look.say(key), wrap=wrap)] if self._has(key) else []

    def _advice(self, mistake: str) -> Scene:
        what = self.look.text(self.look.say(f"shared.practice_repeats.{mistake}"), bold=True)
        return column([what], self.own(f"{mistake}_reminder"), gap=0)

    def _title(self, key: str, height: float = 1.0) -> Scene:
        return [self.look.text(self.look.say(key), height, self.look.accent, bold=True)]

    def _hint(self, key: str) -> Scene:
        return [self.look.text(self.look.say(key), 0.55, self.look.muted)] if key else []

    def _balance(self, cents: int | None) -> Scene:
        look = self.look
        if cents is None:
            return []
        return [look.text(look.say("shared.balance", balance=look.money(cents)), 0.85, bold=True)]

    def _keys(self, screen: Screen, key: str = "shared.fingers") -> Scene:
        if isinstance(screen, WITHOUT_KEYS):
            return []
        return column([self.look.text(self.look.say(key))], self.look.trial_keys(), gap=0.4)

    def _notice(self, key: str, foot: str, *extra: Scene) -> Scene:
        text = [self.look.text(self.look.say(f"{key}.text"))]
        return column(self._title(f"{key}.title"), text, *extra, self._hint(foot), gap=0.8)

    def _question(self, name: str, below: dict[str, Scene], marked: str | None = None) -> Scene:
        """Return a question over its two cards. `below` has what stands under each side's card."""
        look, cards = self.look, []
        answers = look.answers(name)
        width = max(8, *(span(answer)[0] + 1 for answer in answers))
        height = max(5.4, *(span(answer)[1] + 0.8 for answer in answers))
        for (side, under), answer in zip(below.items(), answers, strict=True):
            colour, line = (look.accent, 0.2) if side == marked else ("#777777", 0.05)
            cards.append(column([Box(width, height, colour, radius=0.4, line=line), *answer], under))
        return column([look.text(look.say(f"{name}_question.text"), 0.85)], row(*cards, gap=1.5), gap=1)

    def _feedback(self, screen: screens.QuestionFeedback) -> Scene:
        look, name = self.look, screen.name
        title, foot = ("right", "onward") if screen.correct else ("wrong", "again")
        marked = look.rules(look.settings).questions[name] if look.rules else None
        label = look.text(look.say("shared.right_card"), 0.62, look.accent, bold=True, wrap=7)
        # The same space under both cards keeps them level.
        room = Box(*label.size, look.settings.background)
        below: dict[str, Scene] = {side: [label if side == marked else room] for side in ("left", "right")}
        help_ = [] if screen.correct else self.own(f"{name}_question.help")
        why = column([look.text(look.say(f"{name}_question.why"))], help_, gap=0)
        body = self._question(name, below, marked)
        return page(self._title(f"shared.{title}"), body, why, self._hint(f"shared.{foot}"))

    def _page(self, screen: screens.Page) -> Scene:
        look, heading = self.look, f"{screen.name}.title"
        back, onward = (
            row([look.keycap(key)], self._hint(f"shared.{key}"), gap=0.3) for key in ("back", "next")
        )
        aside = 2 + max(span(back)[0], span(onward)[0]) / 2
        number = look.say("shared.page_number", number=screen.number, count=screen.count)
        foot = [*(part.at(aside, 0) for part in onward), look.text(number, 0.55, look.muted).at()]
        picture, text = look.illustration(screen.name), [look.text(look.instructions(screen.name))]
        if screen.number > 1:
            if look.settings.keys.back != look.settings.keys.next:
                foot += [part.at(-aside, 0) for part in back]
            return page(self._title(heading) if self._has(heading) else [], picture, text, foot)
        entries = ("length", "text") if "total_rounds" in look.values else ("text",)
        welcome = [look.text(" ".join(look.say(f"shared.welcome.{entry}") for entry in entries))]
        own = column(self._title(heading, 0.75) if self._has(heading) else [], picture, text, gap=0.5)
        return page(self._title("shared.welcome.title"), welcome, own, foot)
