"""The rules: learn for each of four shapes whether to press, to win or to avoid a loss."""

from collections.abc import Sequence
from typing import Any

from tasks.gonogo import labels
from tasks.gonogo.cues import PRACTICE_SHAPES, cues_of
from tasks.gonogo.settings import CONDITIONS, OUTCOMES, GoNoGoSettings
from tasks.screens import Blank, Fixation
from tasks.steps import Ask, Screen, Show, Steps
from tasks.task import Plan, Setup, Task, Trial


class Cue(Screen):
    shape: str


class Target(Screen):
    pass


class Outcome(Screen):
    """A reward (1), nothing (0) or a punishment (−1). With a `face`, that person looks happy or angry."""

    value: int
    face: str | None


class GoNoGo(Task[GoNoGoSettings]):
    settings_type = GoNoGoSettings
    columns, statuses, mistimed = labels.COLUMNS, labels.STATUSES, labels.MISTIMED
    pages = ("shapes", "circle", "outcomes", "learning", "eyes")
    demo_settings = ("trials_per_condition=2", "practice_trials=0")

    def __init__(self, settings: GoNoGoSettings) -> None:
        super().__init__(settings)
        self.display_name = f"{settings.version.capitalize()} Go/No-Go"
        self.factor_descriptions = {"gonogo_order": "the Go/No-Go version that came first"}
        self.markers = labels.markers(settings.version)
        self.first_shared_code = labels.BASE_CODE[settings.version] + 1
        self.pays = settings.version == "monetary"
        self.balance_in_rests = settings.balance_in_breaks
        if settings.cue_pictures:
            self.columns = {**self.columns, "shape": labels.PICTURE_COLUMN}
        # when: the circle is on the right. reward: it is on the left. luck: "not always" is on the right.
        self.questions = {"when": "right", "reward": "left"}
        if settings.misleading_probability:
            self.questions["luck"] = "right"

    def plan(self, setup: Setup) -> Plan:
        rules = self.settings
        # Whichever version someone meets first is their order, also when it is run by itself.
        setup.kept.setdefault("gonogo_order", f"{rules.version}_first")
        order = setup.chance.shuffled(CONDITIONS * rules.trials_per_condition)
        return self._plan(setup, cues_of(setup, rules), order, rules.break_every)

    def plan_practice(self, setup: Setup) -> Plan:
        rounds = self.settings.practice_trials // len(CONDITIONS) + 1
        order = [condition for _ in range(rounds) for condition in setup.chance.shuffled(CONDITIONS)]
        return self._plan(setup, setup.chance.shuffled(PRACTICE_SHAPES), order, len(order))

    def _plan(self, setup: Setup, shapes: Sequence[str], order: Sequence[str], per_block: int) -> Plan:
        people = [None] if self.pays else list(setup.materials["faces"])
        trials: list[dict[str, Any]] = [
            {"condition": condition, "face": setup.chance.choice(people)} for condition in order
        ]
        return Plan(
            blocks=[trials[start : start + per_block] for start in range(0, len(trials), per_block)],
            given={"shapes": dict(zip(CONDITIONS, shapes, strict=True))},
            luck={name: setup.chance.luck(order.count(name), self.settings) for name in CONDITIONS},
        )

    def play(self, trial: Trial) -> Steps:
        rules, timing, condition = self.settings, trial.timing, trial["condition"]
        shape = trial["shapes"][condition]
        misleading = trial.happens(condition, rules.misleading_probability)

        facts = {"condition": condition, "shape": shape}
        yield Show(Cue(shape), timing.cue, marker=f"cue/{condition}", facts=facts, stray="early_press")
        yield Show(Fixation(), timing.wait, stray="early_press")
        press = yield Ask(
            Target(),
            {rules.keys.go: "go"},
            timing.target,
            marker="target",
            press_marker="press",
            ends_on_press=rules.target_ends_on_press,
            then=Show(Blank(), timing.delay, stray="late_press"),
        )

        go = press is not None
        correct = go == condition.startswith("go")
        better, worse = (1, 0) if condition.endswith("win") else (0, -1)
        outcome = better if correct != misleading else worse
        face = trial["face"] if outcome else None
        facts = {"go": int(go), "rt": press.rt if go else None, "correct": int(correct)}
        yield Show(
            Outcome(outcome, face),
            timing.outcome,
            marker=f"outcome/{condition}/{OUTCOMES[outcome]}",
            cents={1: rules.reward_cents, 0: 0, -1: -rules.punishment_cents}[outcome] if self.pays else 0,
            facts=facts | {"misleading": int(misleading), "outcome": outcome, "face": face},
            stray="late_press",
        )
        yield Show(Fixation(), timing.iti, stray="late_press")
