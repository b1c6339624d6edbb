"""What a casino protocol can set. The values, each with its meaning, are in `casino.toml`."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from tasks.settings import (
    ADDED,
    Cents,
    Count,
    Duration,
    Gap,
    Key,
    Keys,
    Probability,
    Settings,
    Size,
    Timing,
    ends,
)

SIDES = ("left", "right")
SLOTS = ("top_left", "top_right", "bottom_left", "bottom_right")
POINTS = 5


class CasinoTiming(Timing):
    iti: Gap
    door_window: Duration
    door_delay: Duration
    slot_window: Duration
    points_delay: Duration
    points: Duration
    outcome_delay: Duration
    outcome: Duration

    @model_validator(mode="after")
    def _points_come_before_the_bar(self) -> Self:
        if ends(self.outcome_delay)[0] <= ends(self.points_delay)[1]:
            raise ValueError(
                "outcome_delay must be longer than points_delay: both count from the second press, "
                "and the points come before the bar"
            )
        return self


class CasinoKeys(Keys):
    left: Key
    right: Key
    top_left: Key
    top_right: Key
    bottom_left: Key
    bottom_right: Key

    @model_validator(mode="after")
    def _choices_differ(self) -> Self:
        self.require_distinct(*SIDES)
        self.require_distinct(*SLOTS)
        return self


class CasinoSettings(Settings):
    blocks: Count
    trials_per_block: Count
    machine_probabilities: Annotated[list[Probability], Field(min_length=4, max_length=4)]
    better_casino_probability: Probability
    worse_casino_probability: Probability
    good_points: Annotated[int, Field(ge=0, le=POINTS, multiple_of=POINTS)]
    win_colour: Literal["green", "red"]
    win_cents: Cents
    loss_cents: Cents
    door_penalty_cents: Cents
    slot_penalty_cents: Cents
    scene_deg: Size
    match_luminance: Annotated[bool, ADDED] = False
    timing: CasinoTiming
    keys: CasinoKeys

    @property
    def loss_colour(self) -> str:
        return "red" if self.win_colour == "green" else "green"

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self.require_few_enough(self.blocks * self.trials_per_block, "blocks or trials_per_block")
        casinos = [self.worse_casino_probability, self.better_casino_probability]
        if casinos != sorted(casinos):
            raise ValueError("better_casino_probability is below worse_casino_probability: swap them")
        self.require_whole_cards([*self.machine_probabilities, *casinos])
        return self
