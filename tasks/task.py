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
    """A coded event, which is sent as a trigger.

    Parameters
    ----------
    code : int
        From 6 to 125. In practice trials 128 is added.
    meaning : str
    cell : bool
        True for a condition of an EEG contrast, whose usable trials are counted for the operator.
    enough : int
        The operator is warned if such a condition has fewer trials than this.
    """

    code: int
    meaning: str
    cell: bool = False
    enough: int = ENOUGH_TRIALS


@dataclass(frozen=True)
class Column:
    """A column of the trial table, as its BIDS sidecar describes it.

    Parameters
    ----------
    description : str
    units : str, optional
        Such as "s".
    levels : dict of str to str, optional
        The meaning of each value.
    default : optional
        The value in a trial that does not set it.
    """

    description: str
    units: str | None = None
    levels: Mapping[str, str] | None = None
    default: Any = None


@dataclass(frozen=True)
class Plan:
    """Everything that is decided before the first trial, as JSON values.

    Parameters
    ----------
    blocks : list of list of dict
        For each block, each trial's own values. A trial reads one as `trial["name"]`.
    given : dict
        The values that all trials share, read in the same way.
    luck : dict of str to list of float
        Named lists of outcome draws from `setup.chance.luck`, for `trial.happens`.
    jitters : dict
        The drawn durations, in seconds. The scheduler fills this.
    """

    blocks: Sequence[Sequence[Mapping[str, Any]]]
    given: Mapping[str, Any] = field(default_factory=dict)
    luck: Mapping[str, Sequence[float]] = field(default_factory=dict)
    jitters: Mapping[str, Sequence[float]] = field(default_factory=dict)


@dataclass(frozen=True)
class Setup:
    """What a plan is drawn from. `chance` is the run's random generator.

    `kept` is what all of a participant's runs share: their counterbalancing levels, and whatever `keep`
    adds. `materials` is what the task's look found on disk. `session` counts the participant's sessions,
    from 1.
    """

    participant: str
    chance: RandomGenerator
    kept: dict[str, Any]
    materials: Mapping[str, Any]
    session: int = 1

    def keep(self, name: str, draw: Callable[[RandomGenerator], Any]) -> Any:
        """Return the participant's `name`. It is drawn from their ID, so that two PCs agree on it."""
        return self.kept.setdefault(name, draw(RandomGenerator(f"{name} {self.participant}")))


@dataclass(frozen=True)
class Trial:
    """One trial's part of the plan: `trial["name"]`, and `trial.timing.name` in seconds."""

    values: Mapping[str, Any]
    timing: SimpleNamespace
    draws: Mapping[str, Iterator[float]]
    balance_cents: int

    def __getitem__(self, name: str) -> Any:
        return self.values[name]

    def happens(self, name: str, probability: float) -> bool:
        """Return True with this probability, using the next of the plan's outcome draws `luck[name]`."""
        return next(self.draws[name]) < probability


class Task(ABC, Generic[S]):
    """The rules of a task. A subclass defines `plan` and `play`, which read `self.settings`.

    Attributes
    ----------
    settings_type : subclass of `Settings`
    markers : dict of str to Marker
    columns : dict of str to Column
    statuses : dict of str to str
        The meaning of each status that a `Miss` can give.
    factors : dict of str to list of str
        The levels of each factor to counterbalance. `setup.kept[factor]` is the participant's.
    factor_descriptions : dict of str to str
        What each factor is, for participants.json.
    display_name : str
        The task's name in the launcher. The default is made from the script's name.
    demo_settings : list of str
        The KEY=VALUE changes that shorten a built-in task for `cuelock demo`. With none, it has no demo.
    pages : list of str
        The names of the instruction pages, in order.
    questions : dict of str to str
        Each comprehension question's name and correct answer: "left" or "right".
    first_shared_code : int
        The first code of the five markers that every task has.
    pays : bool
        Whether the task has a balance.
    balance_in_rests : bool
        Whether the rests show that balance.
    mistimed : dict of str to str
        The `stray` columns that stand for "too_early" or "too_slow". In the practice, such a press ends the
        trial with that message and that status.
    once_per_person : bool
        Whether a second protocol of this task for one person needs a confirmation.
    """

    settings_type: ClassVar[type[Settings]] = Settings
    markers: Mapping[str, Marker]
    columns: Mapping[str, Column]
    statuses: Mapping[str, str] = {}
    factors: Mapping[str, Sequence[str]] = {}
    factor_descriptions: Mapping[str, str] = {}
    display_name = ""
    demo_settings: Sequence[str] = ()
    pages: Sequence[str] = ()
    questions: Mapping[str, str] = {}
    first_shared_code = 1
    pays = True
    balance_in_rests = True
    mistimed: Mapping[str, str] = {}
    once_per_person = False

    def __init__(self, settings: S) -> None:
        self.settings = settings

    @abstractmethod
    def plan(self, setup: Setup) -> Plan:
        """Make every random draw of a run, and return the `Plan`.

        Parameters
        ----------
        setup : Setup
            It has `chance` (the random generator), `kept` (the counterbalancing levels) and `participant`.
        """

    @abstractmethod
    def play(self, trial: Trial) -> Steps:
        """Yield the `Show` and `Ask` steps of one trial, using no clock and no random numbers.

        Parameters
        ----------
        trial : Trial
            It has `trial["name"]`, `timing` (seconds), `happens(name, probability)` and `balance_cents`.
        """

    def plan_practice(self, setup: Setup) -> Plan:
        """Return the practice's `Plan`, as `plan` does. Its first `practice_trials` trials are used."""
        return self.plan(setup)

    def needed_keys(self) -> set[str]:
        """Return the keys without which the participant cannot finish a run."""
        keys = self.settings.keys
        return {
            *keys.for_trials(),
            keys.next,
            *((keys.left_answer, keys.right_answer) if self.questions else ()),
        }

    def debrief(self, plan: Plan) -> list[str]:
        """Return the sentences that tell the participant afterwards what there was to learn in `plan`.

        A debrief that can be translated belongs in the look's `debrief`.
        """
        return []
