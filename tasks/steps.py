"""The steps of a trial. A trial is a generator: it yields steps and gets back responses."""

import re
from collections.abc import Generator, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar, dataclass_transform


@dataclass_transform(frozen_default=True)
class Screen:
    """A static screen. A subclass lists what is visible as typed fields, like `up: bool`.

    The fields are numbers, text or tuples. The journal stores them, with the class's name as its `kind`.
    """

    kind: ClassVar[str]

    def __init_subclass__(cls, kind: str = "") -> None:
        cls.kind = kind or re.sub(r"(?<!^)(?=[A-Z])", "_", cls.__name__).lower()
        dataclass(frozen=True)(cls)


@dataclass(frozen=True, slots=True)
class Press:
    """The response to an `Ask`. `rt` is the reaction time, in seconds from the screen's onset."""

    choice: str
    time: float
    rt: float


@dataclass(frozen=True)
class Step:
    """What `Show` and `Ask` have in common."""

    screen: Screen
    _: KW_ONLY
    marker: str | None = None
    facts: Mapping[str, Any] | None = None
    stray: str | None = None


@dataclass(frozen=True)
class Show(Step):
    """A step that shows a screen for a fixed time.

    Parameters
    ----------
    screen : Screen
    seconds : float
        The duration, from the screen's onset. It is rounded to whole frames.
    marker : str, optional
        The name of the marker to send at the onset.
    facts : dict, optional
        Values for the columns of this trial's row, recorded at the onset.
    stray : str, optional
        A column that is set to 1 if a task key is pressed on this screen and is not a response.
    since : Press, optional
        Count `seconds` from this response instead.
    cents : int
        The money won (or lost, if negative) at the onset, in hundredths of the currency.
    """

    seconds: float
    _: KW_ONLY
    since: Press | None = None
    cents: int = 0


@dataclass(frozen=True, slots=True)
class Miss:
    """What happens on a timeout: the message "Too slow" appears, and the trial ends.

    Parameters
    ----------
    status : str
        The trial's status in the table. Describe it in `Task.statuses`.
    marker : str
        The name of the marker to send with the message.
    penalty_cents : int
        The money lost, in hundredths of the currency.
    """

    status: str
    marker: str
    penalty_cents: int = 0


@dataclass(frozen=True)
class Ask(Step):
    """A step that shows a screen and waits for a response.

    The trial gets back an object with `choice` and `rt` (seconds), or None after a timeout.

    Parameters
    ----------
    screen : Screen
    options : dict of str to str
        The choice that each key stands for.
    within : float, optional
        The response window, in seconds. None waits without a limit.
    marker, facts, stray
        As in `Show`.
    press_marker : str, optional
        A response sends the marker named "press_marker/choice".
    miss : Miss, optional
        End the trial on a timeout.
    ends_on_press : bool
        If False, the screen stays until the response window closes.
    then : Show, optional
        The next screen, with or without a response. It is drawn ahead, so a timeout costs no frame.
    """

    options: Mapping[str, str] = field(hash=False)
    within: float | None = None
    _: KW_ONLY
    press_marker: str | None = None
    miss: Miss | None = None
    ends_on_press: bool = True
    then: Show | None = None


Steps = Generator[Show | Ask, Any, None]
