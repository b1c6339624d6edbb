"""Learning models. One definition serves simulated players, the fits, and the regressors for the EEG."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from tasks.errors import TaskError
from tasks.random_draws import RandomGenerator

Number = Any
"""A float, or in a fit something that computes like one, such as an array of many parameter values."""

LEARNING_RATE, INVERSE_TEMPERATURE, BIAS = (0.001, 1.0), (0.0, 50.0), (-5.0, 5.0)


@dataclass(frozen=True)
class Parameter:
    """A parameter of a model or of a simulated player.

    Parameters
    ----------
    low, high : float
        The bounds, for fits and for players.
    mean, sd : float, optional
        How simulated players differ. Without them, each value between the bounds is equally likely.
    """

    low: float
    high: float
    mean: float | None = None
    sd: float | None = None

    def __post_init__(self) -> None:
        if not -math.inf < self.low < self.high < math.inf:
            raise TaskError(f"{self} has no finite range.", "Give the lower bound first, and then the upper.")
        if (self.mean, self.sd) != (None, None) and not (
            self.mean is not None
            and self.sd
            and self.sd**2 < (self.mean - self.low) * (self.high - self.mean)
        ):
            raise TaskError(f"{self} is impossible.", "Give a mean between the bounds, and a smaller sd.")

    def draw(self, generator: RandomGenerator) -> float:
        """Draw from a beta distribution, which keeps the mean and SD exact inside the bounds."""
        width, shape = self.high - self.low, (1.0, 1.0)
        if self.mean is not None and self.sd:
            mean = (self.mean - self.low) / width
            weight = mean * (1 - mean) / (self.sd / width) ** 2 - 1
            shape = mean * weight, (1 - mean) * weight
        return min(max(round(self.low + width * generator.betavariate(*shape), 4), self.low), self.high)


@dataclass(frozen=True)
class Prior:
    """The prior of a parameter in a hierarchical fit.

    A participant's value is link(μ + σ z), with z ~ N(0, 1), μ ~ N(mean, sd) and σ ~ half-normal(spread).

    Parameters
    ----------
    link : "logistic", "exp" or "none"
        For a parameter between 0 and 1, above 0, or of any sign.
    mean, sd, spread : float
        All are on the scale before the link.
    """

    link: Literal["logistic", "exp", "none"]
    mean: float = 0.0
    sd: float = 1.0
    spread: float = 1.0

    def __post_init__(self) -> None:
        if self.link not in ("logistic", "exp", "none"):
            raise TaskError(f"{self} has an unknown link.", 'Give "logistic", "exp" or "none".')
        if not (math.isfinite(self.mean) and 0 < self.sd < math.inf and 0 < self.spread < math.inf):
            raise TaskError(f"{self} is impossible.", "Give a finite mean, and an sd and spread above 0.")


LEARNING_RATE_PRIOR, BIAS_PRIOR = Prior("logistic", -1.0, 1.5), Prior("none")


@dataclass(slots=True)
class Choice:
    """A choice that a model predicts.

    Parameters
    ----------
    column : str
        The column of the trial table that holds the chosen option.
    log_odds : dict
        A number for each option, such as ``beta * value``. The probabilities are their softmax.
    lapse : float
        The share of choices that are made at random.
    name : str
        Where a trial has several choices, the prefix of this one's regressors.
    """

    column: str
    log_odds: Mapping[Any, Number]
    lapse: float = 0.0
    name: str = ""

    def log_probability(self, option: Any) -> float:
        own, total = self.log_odds[option], 0.0
        try:
            for value in self.log_odds.values():
                total += math.exp(value - own)
            log_p = -math.log(total)
        except OverflowError:
            log_p = own - max(self.log_odds.values())
        if self.lapse:
            return math.log((1 - self.lapse) * math.exp(log_p) + self.lapse / len(self.log_odds))
        return log_p

    def probabilities(self) -> dict[Any, float]:
        return {option: math.exp(self.log_probability(option)) for option in self.log_odds}


ModelSteps = Iterator[Choice | Mapping[str, Number]]


class NotReached(Exception):
    """A trial ended before it got as far as the value that a model asks for."""


class TrialValues(dict[str, Any]):
    """The columns of one trial that have a value. Reading an empty one ends the trial for the model."""

    def __init__(self, row: Mapping[str, Any], columns: Collection[str] | None = None) -> None:
        super().__init__((name, value) for name, value in row.items() if value is not None)
        self.columns = columns

    def __missing__(self, name: str) -> Any:
        if self.columns is not None and name not in self.columns:
            raise TaskError(f"A model reads the column {name!r}.", "Add it to the task's `columns`.")
        raise NotReached


class Model(ABC):
    """A learning model. Each of its parameters is an attribute, such as ``self.alpha``.

    Attributes
    ----------
    parameters : dict of Parameter
        The free parameters, by name.
    priors : dict of Prior, optional
        One for each parameter, for `cuelock analyse --bayes`.
    title : str
        What the report calls the model.
    k : int, optional
        The number of parameters that AIC counts, if it is not the number fitted.
    no_response : optional
        The option that is chosen by not responding, if there is one.
    option_names : dict
        Names for options that are numbers, for the columns of the regressors.
    covariates : sequence of str
        Values of each trial that come from the analysis, such as its EEG power. The model is fitted only to
        runs that have them.
    regressions : sequence of tuple
        An optional speed-up. Each tuple names a learning rate, an inverse temperature and any biases. It
        promises that at a fixed rate the log-odds are the temperature times a linear function of the biases,
        and that no choice depends on two tuples. The model must work on NumPy arrays.
    """

    parameters: ClassVar[Mapping[str, Parameter]]
    priors: ClassVar[Mapping[str, Prior]] = {}
    title: ClassVar[str] = ""
    k: ClassVar[int | None] = None
    no_response: ClassVar[Any] = None
    option_names: ClassVar[Mapping[Any, str]] = {}
    covariates: ClassVar[Sequence[str]] = ()
    regressions: ClassVar[Sequence[tuple[str, ...]]] = ()

    def __init__(self, values: Mapping[str, Number]) -> None:
        for name in self.parameters:
            setattr(self, name, values[name])
        self.start()

    @abstractmethod
    def start(self) -> None:
        """Set the values with which a run begins."""

    @abstractmethod
    def trial(self, trial: TrialValues) -> ModelSteps:
        """Predict one trial's choices, and learn from its outcomes.

        Parameters
        ----------
        trial : dict
            The trial's columns. Where one is empty, as after a timeout, reading it ends the trial.

        Yields
        ------
        Choice or dict
            A `Choice` before each response. A dict holds regressors, such as a prediction error.
        """
