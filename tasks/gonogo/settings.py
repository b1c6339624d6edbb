"""What a Go/No-Go protocol can set. The values, each with its meaning, are in `gonogo-monetary.toml`."""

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
    Location,
    Probability,
    Settings,
    Timing,
)

CONDITIONS = ("go_to_win", "nogo_to_win", "go_to_avoid", "nogo_to_avoid")
# Here the Pavlovian bias, to go for a reward and not to go under threat, works against the right response.
CONFLICT = ("nogo_to_win", "go_to_avoid")
OUTCOMES = {1: "reward", 0: "neutral", -1: "punishment"}


class GoNoGoTiming(Timing):
    cue: Duration
    wait: Gap
    target: Duration
    delay: Gap
    outcome: Duration
    iti: Gap


class GoNoGoKeys(Keys):
    go: Key


class GoNoGoSettings(Settings):
    version: Literal["monetary", "social"]
    trials_per_condition: Count
    break_every: Count
    misleading_probability: Probability
    target_ends_on_press: bool
    reward_cents: Cents
    punishment_cents: Cents
    shapes: Annotated[Literal["neutral", "original"], ADDED] = "original"
    cue_pictures: Annotated[Location, ADDED] = ""
    match_luminance: Annotated[bool, ADDED] = False
    balance_in_breaks: Annotated[bool, ADDED] = True
    faces: Location
    women: Annotated[int, Field(ge=0, le=200)]
    men: Annotated[int, Field(ge=0, le=200)]
    timing: GoNoGoTiming
    keys: GoNoGoKeys

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self.require_few_enough(len(CONDITIONS) * self.trials_per_condition, "trials_per_condition")
        self.require_whole_cards([self.misleading_probability])
        if not self.women + self.men:
            raise ValueError("women and men are both 0: the social version needs at least one face")
        return self
