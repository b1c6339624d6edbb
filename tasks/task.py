"""The interface between a task's own rules and the scheduler."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, ClassVar, Generic, TypeVar

from tasks.random_draws import RandomGenerator
from tasks.settings import Settings
from tasks.steps import Steps

S = TypeVar("S", bound=Settings)
# A rule of thumb for an average of feedback-locked epochs.
ENOUGH_TRIALS = 20


@dataclass(frozen=True)
class Marker:
    """A trigger code. A `cell` of a contrast is counted for the operator, who is warned below `enough`."""

    code: int
    meaning: str
    cell: bool = False
    enough: int = ENOUGH_TRIALS


@dataclass(frozen=True)
class Column:
    """A column of the trial table. `default` fills it in a trial that ends without setting it."""

    description: str
    units: str | None = None
    levels: Mapping[str, str] | None = None
    default: Any = None


@dataclass(frozen=True)
class Plan:
    """All that is decided before trial 1, as plain JSON data.

    `blocks` lists each trial's own values, and `given` those that all trials share. `luck` holds named
    piles from `RandomGenerator.luck`. The scheduler draws `jitters`.
    """

    blocks: Sequence[Sequence[Mapping[str, Any]]]
    given: Mapping[str, Any] = field(default_factory=dict)
    luck: Mapping[str, Sequence[float]] = field(default_factory=dict)
    jitters: Mapping[str, Sequence[float]] = field(default_factory=dict)


@dataclass(frozen=True)
class Setup:
    """What a plan is drawn from.

    `kept` is what stays with the participant from run to run: their counterbalancing cell, and whatever
    `keep` adds. `materials` is what the task's look found on disk, such as the faces.
    """

    participant: str
    chance: RandomGenerator
    kept: dict[str, Any]
    materials: Mapping[str, Any]

    def keep(self, name: str, draw: Callable[[RandomGenerator], Any]) -> Any:
        """Return the participant's `name`. It is drawn from their ID, so that two PCs agree on it."""
        return self.kept.setdefault(name, draw(RandomGenerator(f"{name} {self.participant}")))


@dataclass(frozen=True)
class Trial:
    """One trial's share of the plan: `trial["name"]`, and `trial.timing.name` in seconds."""

    values: Mapping[str, Any]
    timing: SimpleNamespace
    piles: Mapping[str, Iterator[float]]
    balance_cents: int

    def __getitem__(self, name: str) -> Any:
        return self.values[name]

    def happens(self, pile: str, probability: float) -> bool:
        """Take the next draw from a pile of the plan's luck."""
        return next(self.piles[pile]) < probability


class Task(ABC, Generic[S]):
    """The rules of one task. It holds no state: the scheduler has the piles and the bank."""

    settings_type: ClassVar[type[Settings]] = Settings
    markers: Mapping[str, Marker]
    columns: Mapping[str, Column]
    statuses: Mapping[str, str] = {}
    """The meaning of each status that a `Miss` can give."""
    factors: Mapping[str, Sequence[str]] = {}
    """What to counterbalance, and the levels. `Setup.kept` has the participant's."""
    factor_descriptions: Mapping[str, str] = {}
    display_name = ""
    demo_settings: Sequence[str] = ()
    pages: Sequence[str] = ()
    questions: Mapping[str, str] = {}
    """Each question's name, and its right answer: "left" or "right"."""
    first_shared_code = 1
    """The scheduler's own five markers are numbered from here."""
    pays = True
    once_per_person = False
    """Whether a second protocol of this task for one person needs a confirmation."""

    def __init__(self, settings: S) -> None:
        self.settings = settings

    @abstractmethod
    def plan(self, setup: Setup) -> Plan: ...

    @abstractmethod
    def play(self, trial: Trial) -> Steps: ...

    def plan_practice(self, setup: Setup) -> Plan:
        """Plan the practice, of which the first `practice_trials` are played."""
        return self.plan(setup)

    def debrief(self, plan: Plan) -> list[str]:
        """Say what there was to learn."""
        return []
