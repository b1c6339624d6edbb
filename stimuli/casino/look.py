"""The casino's screens and the pictures in its instructions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from stimuli.casino.machines import EXTENT, GREY, Bar, Machine, Points, Wall
from stimuli.doors import Door
from stimuli.figures import Cross, Placed, Scene
from stimuli.layout import column, resized, row
from stimuli.look import Look
from stimuli.wording import fill
from tasks.casino.rules import Casino, Doors, Machines
from tasks.casino.settings import POINTS, SIDES, SLOTS, CasinoSettings
from tasks.errors import TaskError
from tasks.screens import Goodbye, Rest, TooSlow
from tasks.steps import Screen
from tasks.task import Plan

# Equal in sRGB luminance, so that the outcome changes the bar's hue and nothing else.
BARS = {"neutral": "#868686", "green": "#009C10", "red": "#FF3232"}
DOOR_COLOURS = {False: "#8A5632", True: "#56708F"}
# The room that the machines need around them and for the bar, in machine widths.
MARGIN, BAR_ROOM = 0.05, 0.2


@dataclass(frozen=True)
class Decor:
    """A room, with the colours of its machines, which colour-blind people can tell apart."""

    style: str
    wall: str
    machines: tuple[str, str, str, str]


DECOR = {
    "left": Decor("round", "#1B2440", ("#2F66E8", "#F5DC3C", "#B36F1E", "#D9B8FF")),
    "right": Decor("stepped", "#33231A", ("#F0962A", "#56C8F5", "#FFF3C4", "#8234D6")),
    "practice": Decor("plain", "#262626", ("#F4F4F4", "#2A3FA8", "#C77DF0", "#C9AE4E")),
}
# With these, the whole machines of a casino have equal mean sRGB luminance. The practice is not analysed.
MATCHED_DECOR = DECOR | {
    "left": replace(DECOR["left"], machines=("#84A5C6", "#F28714", "#BA9F5D", "#C684FF")),
    "right": replace(DECOR["right"], machines=("#ED8A1E", "#48AEC6", "#9996FF", "#C39C66")),
}
# The paper has index fingers on the first two and thumbs on the others.
PAPER_KEYS = dict(zip(SLOTS + SIDES, "fjcmfj", strict=True))


class CasinoLook(Look[CasinoSettings]):
    section = "casino"
    rules = Casino

    @classmethod
    def load_materials(cls, settings: CasinoSettings, real: bool) -> dict[str, Any]:
        width = settings.stimulus_deg * (2 + 2 * MARGIN)
        height = settings.stimulus_deg * (2 * EXTENT[1] / EXTENT[0] + 2 * MARGIN + BAR_ROOM)
        if width > settings.scene_deg[0] + 1e-9 or height > settings.scene_deg[1] + 1e-9:
            raise TaskError(
                f"Four machines of stimulus_deg = {settings.stimulus_deg:g} do not fit in scene_deg = "
                f"{settings.scene_deg}.",
                f"Make the scene at least [{width:g}, {height:g}], or the machines smaller.",
            )
        return {}

    def placeholders(self) -> dict[str, str]:
        good, bad = self.settings.good_points, POINTS - self.settings.good_points
        numbers = {"points": POINTS, "bad_points": bad, "best_total": 2 * good, "worst_total": 2 * bad}
        numbers["total_rounds"] = self.settings.blocks * self.settings.trials_per_block
        colours = {"win_colour": self.settings.win_colour, "loss_colour": self.settings.loss_colour}
        values = super().placeholders()
        if PAPER_KEYS.items() <= dict(self.settings.keys).items():
            values["finger_positions"] = fill(self.wording["casino.finger_positions"], values)
        return (
            values
            | {name: str(number) for name, number in numbers.items()}
            | {name: self.wording[f"casino.{colour}"] for name, colour in colours.items()}
        )

    def debrief(self, plan: Plan) -> list[str]:
        def percent(probability: float) -> str:
            return self.format_number(100 * probability, ".3g")

        rules = self.settings
        odds = {
            "better": percent(rules.better_casino_probability),
            "worse": percent(rules.worse_casino_probability),
        }
        lines = [
            self.say("debrief.purpose"),
            self.say(f"debrief.better_{plan.given['better_casino']}", **odds),
        ]
        for side, machines in plan.given["odds"].items():
            lines.append(
                self.say(f"debrief.machines_{side}", **{slot: percent(p) for slot, p in machines.items()})
            )
        return lines

    def scene(self, screen: Screen) -> Scene:
        size = self.settings.stimulus_deg
        match screen:
            case Doors():
                x, colour = self._place("top_right")[0], DOOR_COLOURS[screen.practice]
                left, right = (Door(size, colour, screen.chosen == side) for side in SIDES)
                return [left.at(-x, 0), right.at(x, 0), Cross(colour=self.ink)]
            case Machines():
                return list(self._room(screen))
        return super().scene(screen)

    def _place(self, slot: str) -> tuple[float, float]:
        size, (width, height) = self.settings.stimulus_deg, self.settings.scene_deg
        x = width / 2 - size * (MARGIN + 0.5)
        y = height / 2 - size * (MARGIN + EXTENT[1] / EXTENT[0] / 2)
        return -x if slot.endswith("left") else x, y if slot.startswith("top") else -y

    def _room(self, screen: Machines) -> Iterator[Placed]:
        size, (width, height) = self.settings.stimulus_deg, self.settings.scene_deg
        rooms = MATCHED_DECOR if self.settings.match_luminance else DECOR
        decor, points = rooms["practice" if screen.practice else screen.casino], dict(screen.points)
        yield Wall(width, height, decor.wall, decor.style).at()
        for slot, colour in zip(SLOTS, decor.machines, strict=True):
            lit, pulled = screen.playing in (None, slot), slot == screen.playing or slot in points
            yield Machine(size, colour if lit else GREY, decor.style, pulled).at(*self._place(slot))
            if slot in points:
                yield Points(size, points[slot]).at(*self._place(slot))
        yield Bar(size, BARS[screen.bar]).at()

    def trial_keys(self) -> Scene:
        def pair(*names: str) -> Scene:
            return row(*([self.keycap(name)] for name in names), gap=0.5)

        groups = {
            "door_keys": pair(*SIDES),
            "machine_keys": column(pair(*SLOTS[:2]), pair(*SLOTS[2:]), gap=0.25),
        }
        named = (
            row([self.text(self.say(name), 0.55, self.muted)], keys, gap=0.4) for name, keys in groups.items()
        )
        return row(*named, gap=2)

    def preloaded_screens(self) -> Iterator[Screen]:
        yield from (TooSlow(self.settings.door_penalty_cents), TooSlow(self.settings.slot_penalty_cents))
        yield from (Rest(1, self.settings.blocks, 0), Goodbye(0))
        rooms = [(False, side) for side in SIDES]
        if self.settings.practice_trials:
            rooms.append((True, "left"))
        for practice, side in rooms:
            yield from (Doors(practice, chosen) for chosen in (None, *SIDES))
            yield from (Machines(practice, side, bar=bar) for bar in BARS)
            for slot, before in zip(SLOTS, SLOTS[::-1], strict=True):
                yield Machines(practice, side, slot)
                yield Machines(practice, side, slot, ((before, 0), (slot, POINTS)))

    def illustration(self, name: str) -> Scene:
        rules, good = self.settings, self.settings.good_points
        doors = [[Door(4.2, DOOR_COLOURS[True])]] * 2
        match name:
            case "doors":
                keyed = (column(door, [self.keycap(side)]) for door, side in zip(doors, SIDES, strict=True))
                return row(*keyed, gap=2.5)
            case "machines":
                top_left, top_right, bottom_left, bottom_right = ([self.keycap(slot)] for slot in SLOTS)
                left, right = column(top_left, bottom_left, gap=2.7), column(top_right, bottom_right, gap=2.7)
                return row(left, self._example(7), right, gap=0.6)
            case "bar":
                outcomes = [
                    (good, rules.win_colour, "+" + self.money(rules.win_cents)),
                    (POINTS - good, rules.loss_colour, self.money(-rules.loss_cents)),
                ]
                rooms = (
                    column(self._example(5.6, points, bar), [self.text(money, 0.8, bold=True)], gap=0.2)
                    for points, bar, money in outcomes
                )
                return row(*rooms, gap=1.5)
            case "goals":
                machine = Machine(6, DECOR["practice"].machines[2], "plain", pulled=True)
                return row(
                    resized(row(*doors, gap=0.6), 4.6), resized([machine, Points(6, good)], 4.6), gap=3
                )
        return row([Cross(1.0, self.ink)], self._example(6, good), gap=3.5)

    def _example(self, height: float, points: int | None = None, bar: str = "neutral") -> Scene:
        """Return the practice room in small: waiting for a choice, or with two machines played."""
        if points is None:
            return resized(self.scene(Machines(True, "left")), height)
        played = (("top_left", points), ("bottom_right", points))
        return resized(self.scene(Machines(True, "left", "bottom_right", played, bar)), height)

    def answers(self, name: str) -> tuple[Scene, Scene]:
        if name == "points":
            left, right = (
                column(
                    row(*[[Points(5, points)]] * 2, gap=0.4),
                    [self.text(self.say("total", total=2 * points), 0.8)],
                )
                for points in (0, POINTS)
            )
            return left, right
        rules = self.settings
        colours = ("red", "green") if name == "colour" else (rules.win_colour, rules.loss_colour)
        return [Bar(6, BARS[colours[0]])], [Bar(6, BARS[colours[1]])]
