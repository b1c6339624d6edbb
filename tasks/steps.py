"""What a trial can ask for. A trial is a generator: it yields steps and gets back what happened."""

import re
from collections.abc import Generator, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar, dataclass_transform


@dataclass_transform(frozen_default=True)
class Screen:
    """A still picture, described by what is visible in it. A subclass lists its fields."""

    kind: ClassVar[str]

    def __init_subclass__(cls) -> None:
        cls.kind = re.sub(r"(?<!^)(?=[A-Z])", "_", cls.__name__).lower()
        dataclass(frozen=True)(cls)


@dataclass(frozen=True, slots=True)
class Press:
    """The answer to an `Ask`. `rt` counts from the flip that showed the question."""

    choice: str
    time: float
    rt: float


@dataclass(frozen=True)
class Step:
    """A screen to present.

    `marker` names the trigger for its onset, and `facts` fill columns of the trial's row at that
    moment. A task key that answers nothing while the screen is up sets the column named by `stray`.
    """

    screen: Screen
    _: KW_ONLY
    marker: str | None = None
    facts: Mapping[str, Any] | None = None
    stray: str | None = None


@dataclass(frozen=True)
class Show(Step):
    """Show a screen for `seconds`, counted from its onset or else from the press `since`.

    `cents` go to the bank at the moment the screen appears.
    """

    seconds: float
    _: KW_ONLY
    since: Press | None = None
    cents: int = 0


@dataclass(frozen=True, slots=True)
class Miss:
    """What a missed window costs. It ends the trial, which gets this `status`."""

    status: str
    marker: str
    penalty_cents: int = 0


@dataclass(frozen=True)
class Ask(Step):
    """Show a screen and wait `within` seconds (None: for ever) for one of `options`, key → choice.

    The trial gets back a `Press`, or None if there was none and no `miss` is set. The press is marked
    `press_marker/choice`. `then` is a screen that follows whatever the answer: as it does not depend on
    the window, it can appear on the very frame that closes it.
    """

    options: Mapping[str, str] = field(hash=False)
    within: float | None = None
    _: KW_ONLY
    press_marker: str | None = None
    miss: Miss | None = None
    ends_on_press: bool = True
    then: Show | None = None


Steps = Generator[Show | Ask, Any, None]
