"""The rules: sit still for some minutes, with the eyes open or closed."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from tasks import settings
from tasks.screens import Fixation, WithTone
from tasks.steps import Show, Steps
from tasks.task import Column, Marker, Plan, Setup, Task, Trial

# Markers at random times let `align` tell one rest from another, and measure the clocks' drift.
BETWEEN_MARKERS_S = (4, 8)
Period = Annotated[float, Field(gt=0, le=3600)]


class RestTiming(settings.Timing):
    announcement: settings.Duration
    eyes_open: Period
    eyes_closed: Period
    ending: settings.Duration


class RestSettings(settings.Settings):
    eyes: Annotated[list[Literal["open", "closed"]], Field(min_length=1, max_length=100)]
    tone: bool
    # A visit's `start_cents` reaches all of its runs, and is not meant to be paid again for a rest.
    start_cents: Annotated[settings.Cents, AfterValidator(lambda _: 0)]
    timing: RestTiming


class Announcement(WithTone):
    eyes: str


class Ending(WithTone):
    eyes: str


class RestingState(Task[RestSettings]):
    settings_type = RestSettings
    display_name = "Resting state"
    pays = False
    pages = ("resting",)
    first_shared_code = 46
    markers = {
        "eyes/open": Marker(51, "A period with open eyes starts"),
        "eyes/closed": Marker(52, "A period with closed eyes starts"),
        "period_continues": Marker(53, "The period goes on. Nothing changes on the screen"),
        "period_ends": Marker(54, "The period ends; after closed eyes, with the tone"),
        "announcement": Marker(55, "The next period is announced; for closed eyes, with the tone"),
    }
    columns = {
        "eyes": Column("The period's instruction", levels={"open": "Eyes open", "closed": "Eyes closed"}),
    }

    def plan(self, setup: Setup) -> Plan:
        periods = []
        for eyes in self.settings.eyes:
            left_s, intervals_s = getattr(self.settings.timing, f"eyes_{eyes}"), []
            while left_s > sum(BETWEEN_MARKERS_S):
                # In tenths of a second, which are whole frames at most refresh rates.
                intervals_s.append(round(setup.chance.uniform(*BETWEEN_MARKERS_S), 1))
                left_s -= intervals_s[-1]
            periods.append({"eyes": eyes, "intervals_s": [*intervals_s, round(left_s, 6)]})
        return Plan([periods])

    def play(self, trial: Trial) -> Steps:
        eyes, timing = trial["eyes"], trial.timing
        tone = self.settings.tone and eyes == "closed"
        yield Show(Announcement(tone, eyes), timing.announcement, marker="announcement", facts={"eyes": eyes})
        for number, seconds in enumerate(trial["intervals_s"]):
            yield Show(Fixation(), seconds, marker="period_continues" if number else f"eyes/{eyes}")
        yield Show(Ending(tone, eyes), timing.ending, marker="period_ends")

    def needed_keys(self) -> set[str]:
        return {self.settings.keys.next}
