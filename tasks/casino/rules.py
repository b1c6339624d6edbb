"""The rules: choose a casino, play two of its four machines, and win or lose money on the points."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from typing import Any

from tasks.casino import labels
from tasks.casino.settings import POINTS, SIDES, SLOTS, CasinoSettings
from tasks.screens import Fixation
from tasks.steps import Ask, Miss, Press, Screen, Show, Steps
from tasks.task import Plan, Setup, Task, Trial


class Doors(Screen):
    practice: bool
    chosen: str | None = None


class Machines(Screen):
    """Inside a casino. While one machine is `playing` the others are grey, and it runs until it has points.

    `points` lists (machine, points) in the order played. `bar` is neutral, green or red.
    """

    practice: bool
    casino: str
    playing: str | None = None
    points: tuple[tuple[str, int], ...] = ()
    bar: str = "neutral"


@dataclass(frozen=True)
class Pull:
    """A played machine: the press, the screen with its points, and whether they are good or bad."""

    press: Press
    room: Machines
    points: int
    result: str


class Casino(Task[CasinoSettings]):
    settings_type = CasinoSettings
    markers, columns, statuses = labels.MARKERS, labels.COLUMNS, labels.STATUSES
    pages = ("doors", "machines", "bar", "goals", "eyes")
    once_per_person = True
    demo_settings = ("blocks=1", "trials_per_block=4", "practice_trials=0")

    def __init__(self, settings: CasinoSettings) -> None:
        super().__init__(settings)
        self.factors = {"better_casino": SIDES}
        self.factor_descriptions = {"better_casino": "the side of the better casino in the first session"}
        # colour: green is on the right. points: 0 is on the left, 10 on the right. bar: win is on the left.
        self.questions = {"colour": "right", "points": "right" if settings.good_points else "left"}
        self.questions["bar"] = "left"
        self._doors = {getattr(settings.keys, side): side for side in SIDES}
        self._slots = {getattr(settings.keys, slot): slot for slot in SLOTS}

    def plan(self, setup: Setup) -> Plan:
        rules = self.settings
        odds = {
            side: dict(zip(SLOTS, setup.chance.shuffled(rules.machine_probabilities), strict=True))
            for side in SIDES
        }
        # The debrief names the better side, so after the first session it must not be predictable.
        better = setup.kept["better_casino"] if setup.session == 1 else setup.chance.choice(SIDES)
        given = {"practice": False, "better_casino": better, "odds": odds}
        return self._plan(setup, rules.blocks, rules.trials_per_block, given)

    def plan_practice(self, setup: Setup) -> Plan:
        """No practice machine or casino is better than another, so that nothing carries over."""
        odds = dict.fromkeys(SIDES, dict.fromkeys(SLOTS, 0.5))
        given = {"practice": True, "better_casino": None, "odds": odds}
        return self._plan(setup, 1, max(1, self.settings.practice_trials), given)

    def _plan(self, setup: Setup, blocks: int, trials: int, given: dict[str, Any]) -> Plan:
        sources = [*SIDES, *(f"{side}/{slot}" for side in SIDES for slot in SLOTS)]
        luck = {name: setup.chance.luck(blocks * trials, self.settings) for name in sources}
        return Plan([[{}] * trials] * blocks, given, luck)

    def play(self, trial: Trial) -> Steps:
        rules, timing, practice = self.settings, trial.timing, trial["practice"]
        yield Show(Fixation(), timing.iti, facts={"better_casino": trial["better_casino"]})

        miss = Miss("door_timeout", "timeout/door", rules.door_penalty_cents)
        door = yield Ask(
            Doors(practice), self._doors, timing.door_window, marker="doors", press_marker="door", miss=miss
        )
        facts = {"casino": door.choice, "door_rt": door.rt}
        yield Show(Doors(practice, door.choice), timing.door_delay, since=door, facts=facts)

        first = yield from self._pull(trial, Machines(practice, door.choice), 1, "machines/first")
        facts = {"slot1_points": first.points, "slot1_result": first.result}
        yield Show(first.room, timing.points, marker=f"slot1/{first.result}", facts=facts)

        second = yield from self._pull(trial, replace(first.room, playing=None), 2, "machines/second")
        facts = {"slot2_points": second.points, "slot2_result": second.result}
        marker = f"slot2/{second.result}/after_{first.result}"
        yield Show(second.room, timing.outcome_delay, since=second.press, marker=marker, facts=facts)

        predictable = first.result == second.result
        win = first.result == "good" if predictable else trial.happens(door.choice, self._odds(trial, door))
        yield Show(
            replace(second.room, bar=rules.win_colour if win else rules.loss_colour),
            timing.outcome,
            marker=f"casino/{'win' if win else 'loss'}/{'predictable' if predictable else 'unpredictable'}",
            cents=rules.win_cents if win else -rules.loss_cents,
            facts={"predictable": int(predictable), "win": int(win)},
        )

    def _pull(self, trial: Trial, room: Machines, n: int, marker: str) -> Generator[Show | Ask, Any, Pull]:
        """Offer the unplayed machines, and run the chosen one until its points are due."""
        played = dict(room.points)
        options = {key: slot for key, slot in self._slots.items() if slot not in played}
        miss = Miss("slot_timeout", f"timeout/slot{n}", self.settings.slot_penalty_cents)
        within = trial.timing.slot_window
        press = yield Ask(room, options, within, marker=marker, press_marker=f"pull{n}", miss=miss)

        slot, running = press.choice, replace(room, playing=press.choice)
        facts = {f"slot{n}": slot, f"slot{n}_rt": press.rt}
        yield Show(running, trial.timing.points_delay, since=press, facts=facts)

        points = POINTS if trial.happens(f"{room.casino}/{slot}", trial["odds"][room.casino][slot]) else 0
        result = "good" if points == self.settings.good_points else "bad"
        return Pull(press, replace(running, points=(*room.points, (slot, points))), points, result)

    def _odds(self, trial: Trial, door: Press) -> float:
        """Return the probability that one good and one bad machine win in the chosen casino."""
        if trial["practice"]:
            return 0.5
        better = door.choice == trial["better_casino"]
        return self.settings.better_casino_probability if better else self.settings.worse_casino_probability
