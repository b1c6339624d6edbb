"""Running a model's own Python code on many draws at once, or on symbols that CasADi differentiates."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import casadi
import jax
import numpy as np

from cuelock.analysis.bayes.hierarchy import STATIC, link
from cuelock.analysis.bayes.sampling import Array
from cuelock.analysis.models.likelihood import scored_choices
from tasks.errors import TaskError
from tasks.models import Choice, Model, TrialValues

# Two numbers this close may compare either way: a value can reach its limit by rounding.
TIE = 1e-9
# NumPy's functions that a model may use, with CasADi's names for them.
FUNCTIONS = {name: name for name in ("exp", "expm1", "log", "log1p", "sqrt", "tanh", "sign")}
FUNCTIONS |= {"absolute": "fabs", "maximum": "fmax", "minimum": "fmin"}
OPERATORS = {"add": "add", "subtract": "sub", "multiply": "mul", "divide": "truediv", "power": "pow"}
COMPARISONS = {"greater": "gt", "greater_equal": "ge", "less": "lt", "less_equal": "le"}
COMPARISONS |= {"equal": "eq", "not_equal": "ne"}
NEEDS_FLOAT = (
    "it needs a learnt value or a parameter as a plain float",
    "Write np.exp for math.exp, and keep the values in a dict or a list instead of a NumPy array.",
)


def _function(name: str, *values: Any) -> Any:
    if any(isinstance(value, casadi.SX) for value in values):
        return getattr(casadi, FUNCTIONS[name])(*values)
    return getattr(np, name)(*values)


def every(number: Any) -> Any:
    """Return a traced number's draws or symbol. A plain number stays as it is."""
    return number.every if isinstance(number, Traced) else float(number)


def _apply(function: Callable[..., Any], *numbers: Any) -> "Traced":
    typical = (number.typical if isinstance(number, Traced) else number for number in numbers)
    return Traced(function(*typical), function(*map(every, numbers)))


class Traced:
    """A number that depends on the parameters. `every` is an array of draws, or a symbol.

    `typical` is its value in the middle of the priors, and decides each `if`. With draws, an `if` that goes
    the other way for any of them is refused.
    """

    __slots__ = ("difference", "every", "typical")

    def __init__(self, typical: Any, every: Any) -> None:
        self.typical, self.every = typical, every
        self.difference: Any = None

    def __bool__(self) -> bool:
        if isinstance(self.every, np.ndarray):
            difference = self.every if self.difference is None else self.difference
            if (abs(difference)[(self.every != 0) != bool(self.typical)] > TIE).any():
                raise TaskError(
                    "it compares numbers whose order depends on the parameters",
                    "Write np.where(condition, a, b) for that `if`, or np.maximum(a, b) for max(a, b).",
                )
        return bool(self.typical)

    def __float__(self) -> float:
        raise TaskError(*NEEDS_FLOAT)

    def __neg__(self) -> "Traced":
        return _apply(operator.neg, self)

    def __abs__(self) -> "Traced":
        return _apply(lambda value: _function("absolute", value), self)

    def __array_ufunc__(self, function: Any, method: str, *numbers: Any, **options: Any) -> Any:
        name = function.__name__
        if (
            method != "__call__"
            or options
            or any(np.ndim(each) for each in numbers if type(each) is np.ndarray)
        ):
            return float(self)
        if name in OPERATORS or name in COMPARISONS:
            return _operate((OPERATORS | COMPARISONS)[name], *numbers)
        if name not in FUNCTIONS:
            raise TaskError(f"it uses np.{name}", f"Use these: where, clip, {', '.join(FUNCTIONS)}.")
        return _apply(lambda *values: _function(name, *values), *numbers)

    def __array_function__(self, function: Any, _: Any, numbers: Sequence[Any], options: Any) -> Any:
        if function is np.where:
            return _apply(_where, *numbers)
        if function is np.clip:
            return _clip(*numbers, **{name.removeprefix("a_"): bound for name, bound in options.items()})
        return self.__array_ufunc__(function, "__call__")


def _where(condition: Any, a: Any, b: Any) -> Any:
    holds = (condition != 0) * 1.0
    return holds * a + (1 - holds) * b


def _clip(number: Any, min: Any = None, max: Any = None) -> Any:
    number = number if min is None else np.maximum(number, min)
    return number if max is None else np.minimum(number, max)


def _operate(name: str, left: Any, right: Any) -> Traced:
    function = getattr(operator, name)
    if name not in COMPARISONS.values():
        return _apply(function, left, right)
    result = _apply(lambda a, b: function(a, b) * 1.0, left, right)
    result.difference = every(left) - every(right)
    return result


for _name in (*OPERATORS.values(), *COMPARISONS.values()):
    setattr(Traced, f"__{_name}__", lambda self, other, name=_name: _operate(name, self, other))
for _name in OPERATORS.values():
    setattr(Traced, f"__r{_name}__", lambda self, other, name=_name: _operate(name, other, self))


def with_values(model: type[Model], values: Mapping[str, Any]) -> Model:
    """Return the model with an array of draws, or a symbol, for each parameter."""
    typical = {name: link(prior, prior.mean + prior.sd / np.pi) for name, prior in model.priors.items()}
    return model({name: Traced(typical[name], values[name]) for name in model.parameters})


def log_probabilities(choice: Choice) -> dict[Any, Any]:
    """Return what `Choice.log_probability` does for each option, as draws or as a symbol."""
    log_odds = {option: every(value) for option, value in choice.log_odds.items()}
    top = reduce(lambda a, b: _function("maximum", a, b), log_odds.values())
    total = top + _function("log", sum(_function("exp", value - top) for value in log_odds.values()))
    if not isinstance(choice.lapse, Traced) and not choice.lapse:
        return {option: value - total for option, value in log_odds.items()}
    lapse = every(choice.lapse)
    return {
        option: _function("log", (1 - lapse) * _function("exp", value - total) + lapse / len(log_odds))
        for option, value in log_odds.items()
    }


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class Symbolic:
    """The likelihood of any model, and its gradient, from a record of all that the model computes."""

    function: casadi.Function = field(metadata=STATIC)

    @classmethod
    def of(cls, model: type[Model], runs: Sequence[Sequence[TrialValues]]) -> "Symbolic":
        unlinked = casadi.SX.sym("unlinked", len(runs), len(model.parameters))
        totals = casadi.SX.zeros(len(runs))
        for person, trials in enumerate(runs):
            values = {
                name: link(model.priors[name], unlinked[person, place], casadi)
                for place, name in enumerate(model.parameters)
            }
            for choice, chosen in scored_choices(with_values(model, values), trials):
                totals[person] += log_probabilities(choice)[chosen]
        gradient = casadi.densify(casadi.gradient(casadi.sum1(totals), unlinked))
        return cls(casadi.Function("likelihood", [unlinked], [totals, gradient]))

    def __call__(self, unlinked: Array) -> Array:
        def evaluate(values: Array) -> tuple[Array, Array]:
            totals, gradient = self.function(np.asarray(values))
            return totals.full()[:, 0], gradient.full()

        fixed = jax.lax.stop_gradient(unlinked)
        totals, gradient = jax.pure_callback(evaluate, (fixed[:, 0], fixed), fixed)
        # The second term is 0, and gives JAX the gradient.
        return totals + (gradient * (unlinked - fixed)).sum(axis=1)
