"""The settings that every protocol has, and the kinds of value that a task builds its own from."""

import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from pathlib import PurePath
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationInfo,
    model_validator,
)

LONGEST_S = 60
MOST_TRIALS = 100_000
CONTINUE_KEY, PAUSE_KEY = "return", "escape"
# Two swapped letters in a word of four are this similar. Unrelated names are less so.
MISSPELLING_SIMILARITY = 0.75
LANGUAGES = {"en": "English", "de": "German", "fr": "French", "es": "Spanish", "nl": "Dutch"}
# Marks a setting that is newer than the first release. Its default in the class is what cuelock did before
# the setting existed, and serves the journals that lack it. Today's value is in the built-in protocol.
ADDED = object()

Span = float | list[float]


def flatten(values: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each setting under its dotted name."""
    if not isinstance(values, Mapping):
        yield prefix, values
        return
    for name, value in values.items():
        yield from flatten(value, f"{prefix}.{name}" if prefix else name)


def nearest_name(typed: str, names: Iterable[str]) -> str | None:
    """Return the name that `typed` is a part of or a misspelling of, if there is one."""
    typed, names = typed.lower(), list(names)
    longer = [name for name in names if len(typed) > 2 and re.search(rf"(^|[_.-]){re.escape(typed)}", name)]
    longer = [name for name in longer if name.startswith(typed)] or longer
    found = get_close_matches(typed, longer or names, 1, 0 if longer else MISSPELLING_SIMILARITY)
    return found[0] if found else None


def _matching(pattern: str, advice: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(advice)
        return text

    return AfterValidator(check)


def ends(span: Span) -> tuple[float, float]:
    """Return the shortest and the longest value of a fixed or jittered duration."""
    return (span[0], span[-1]) if isinstance(span, list) else (span, span)


def format_money(cents: int, currency: str) -> str:
    """Write an amount for the operator, like -$0.25. The participant's form is in the wording."""
    return f"{'-' if cents < 0 else ''}{currency}{abs(cents) / 100:.2f}"


def _gap(value: Any) -> Span:
    numbers = value if isinstance(value, list) and len(value) == 2 else [value]
    if any(type(number) not in (int, float) for number in numbers):
        raise ValueError("give seconds as a number, like 1.5, or as a range, like [1, 2]")
    if not all(0 <= number <= LONGEST_S for number in numbers):
        raise ValueError(f"give seconds (not milliseconds) from 0 to {LONGEST_S}")
    if numbers[0] > numbers[-1]:
        raise ValueError(f"a range is [min, max]: write {numbers[::-1]}")
    return [float(number) for number in numbers] if len(numbers) == 2 else float(value)


def _duration(value: Any) -> Span:
    span = _gap(value)
    if ends(span)[0] == 0:
        raise ValueError("this screen must last longer than 0 seconds")
    return span


def _key(value: Any) -> str:
    name = str(value).strip().lower()
    if name in (CONTINUE_KEY, PAUSE_KEY):
        raise ValueError("this key is reserved for the operator")
    return name


def _language(value: Any) -> str:
    name = str(value).strip().lower()
    if name not in ("", *LANGUAGES):
        codes = ", ".join(f'"{code}" ({language})' for code, language in LANGUAGES.items())
        raise ValueError(f"choose {codes}, or name a file for another language in `wording`")
    return name


def _locate(name: str, info: ValidationInfo) -> str:
    """A relative path counts from the folder of the file that set it."""
    folder = (info.context or {}).get(info.field_name)
    return str(PurePath(folder, name)) if folder and name not in ("", "drawn") else name


Gap = Annotated[Span, PlainValidator(_gap)]
Duration = Annotated[Span, PlainValidator(_duration)]
Probability = Annotated[float, Field(ge=0, le=1)]
Degrees = Annotated[float, Field(ge=0.1, le=90)]
Size = Annotated[list[Degrees], Field(min_length=2, max_length=2)]
Cents = Annotated[int, Field(ge=0, le=1_000_000)]
Count = Annotated[int, Field(ge=1)]
Key = Annotated[str, PlainValidator(_key)]
_LOCATED = AfterValidator(_locate)
Location = Annotated[str, _LOCATED]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, strict=True, allow_inf_nan=False, validate_default=True, defer_build=True
    )


class Timing(Section):
    """A task's durations, in seconds. A subclass adds fields of the types `Duration` and `Gap`.

    Each is a number, or [min, max] for a uniform draw on each trial. Only a `Gap` may be 0.

    Attributes
    ----------
    settle, too_slow, unattended_rest, goodbye
        The fixation before a block or after a pause, the timeout message, a rest under
        `--unattended`, and the last screen.
    """

    settle: Gap
    too_slow: Duration
    unattended_rest: Duration
    goodbye: Duration


class Keys(Section):
    """A task's keys. A subclass adds fields of the type `Key`. Other keys are ignored.

    Attributes
    ----------
    next, back : str
        These turn the instruction pages.
    left_answer, right_answer : str
        These answer the comprehension questions, and serve the trials if the task adds no keys.
    """

    next: Key
    back: Key
    left_answer: Key
    right_answer: Key

    def for_trials(self) -> set[str]:
        """Return the keys that a task has added, or else the two answers."""
        return {*self._trial_keys()}

    def _trial_keys(self) -> list[str]:
        own = [key for name, key in self if name not in Keys.model_fields]
        return [*dict.fromkeys(own or [self.left_answer, self.right_answer])]

    def from_trial_keys(self) -> dict[str, str]:
        """Return keys for the pages and the questions that need no button but those of the trials."""
        left, right, *_ = self._trial_keys() * 2
        return {"back": left, "next": right, "left_answer": left, "right_answer": right}

    def require_distinct(self, *names: str) -> None:
        """Refuse one key for two of `names`, which are offered at the same time."""
        if len({getattr(self, name) for name in names}) < len(names):
            raise ValueError(f"{', '.join(names)} each need a key of their own")

    @model_validator(mode="after")
    def _pages_and_questions_can_be_answered(self) -> Self:
        if len({key for _, key in self}) == 1 and len(type(self).model_fields) > len(Keys.model_fields):
            # A box with a single button: pages do not turn back, and a frame moves between the answers.
            return self
        self.require_distinct("next", "back")
        self.require_distinct("left_answer", "right_answer")
        return self


class Settings(Section):
    """A task's settings. A subclass adds typed fields with defaults, which a protocol can change.

    Attributes
    ----------
    timing : Timing
    keys : Keys
    start_cents, hourly_cents : int
        The first balance and the hourly pay, in hundredths of the `currency`.
    stimulus_deg : float
        A stimulus's size, in degrees. `shared.toml` explains the other settings and gives their values.
    """

    label: Annotated[str, _matching("[A-Za-z0-9]{1,40}", "use 1 to 40 letters (A to Z) and digits")]
    outcomes: Literal["independent", "deck"]
    deck_size: Annotated[int, Field(ge=0, le=MOST_TRIALS)]
    start_cents: Cents
    hourly_cents: Cents
    currency: Annotated[str, Field(min_length=1, max_length=8)]
    practice_trials: Annotated[int, Field(ge=0, le=100)]
    practice_rounds: Annotated[int, Field(ge=0, le=20), ADDED] = 0
    practice_criterion: Annotated[Probability, ADDED] = 0.75
    max_silent_trials: Count
    stimulus_deg: Degrees
    background: Annotated[str, _matching("#[0-9A-Fa-f]{6}", 'write a colour like "#404040"')]
    language: Annotated[str, PlainValidator(_language), ADDED] = ""
    wording: Location
    timing: Timing
    keys: Keys

    @classmethod
    def locations(cls) -> list[str]:
        """Return the settings that name a file or a folder."""
        return [name for name, field in cls.model_fields.items() if _LOCATED in field.metadata]

    @classmethod
    def values_before_added(cls) -> dict[str, Any]:
        """Return the value of each `ADDED` setting for a journal that lacks it, whatever a subclass sets."""
        fields = (item for base in cls.__mro__ for item in getattr(base, "model_fields", {}).items())
        return {name: field.default for name, field in fields if ADDED in field.metadata}

    def require_whole_cards(self, probabilities: Iterable[float]) -> None:
        """Refuse a deck that cannot hold each probability exactly."""
        for probability in probabilities if self.outcomes == "deck" else ():
            cards = probability * self.deck_size
            if abs(cards - round(cards)) > 1e-9:
                raise ValueError(
                    f"deck_size = {self.deck_size} cannot hold a probability of {probability}: that is "
                    f"{cards:g} cards. Choose a size that makes it a whole number"
                )

    def require_few_enough(self, trials: int, names: str) -> None:
        if trials > MOST_TRIALS:
            raise ValueError(f"{trials:,} trials are over the limit of {MOST_TRIALS:,}: lower {names}")
