"""Taking a model through a run: the likelihood of the choices, and the regressors."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from cuelock.data.tables import FOCUS_LOST, KEYBOARD_LOST, Row
from tasks.errors import TaskError
from tasks.models import Choice, Model, NotReached, TrialValues


def steps(model: Model, trials: Sequence[TrialValues]) -> Iterator[tuple[TrialValues, Any]]:
    """Yield every choice that was made and all feedback seen, also in a trial that then ended early."""
    for trial in trials:
        try:
            for step in model.trial(trial):
                if type(step) is Choice and trial[step.column] not in step.log_odds:
                    raise TaskError(
                        f"The model {type(model).__name__} has no option {trial[step.column]!r}.",
                        f"Give its Choice a number for each value of the column {step.column}.",
                    )
                yield trial, step
        except NotReached:
            pass


def is_scored(model: Model, trial: TrialValues, choice: Choice) -> bool:
    """A response may have been lost, or may be the operator's. Its outcome is still learnt from."""
    if trial["status"] == KEYBOARD_LOST:
        return bool(trial[choice.column] != model.no_response)
    return bool(trial["status"] != FOCUS_LOST)


def scored_choices(model: Model, trials: Sequence[TrialValues]) -> list[tuple[Choice, Any]]:
    """Return each choice that enters the likelihood, with the option that was chosen."""
    return [
        (step, trial[step.column])
        for trial, step in steps(model, trials)
        if type(step) is Choice and is_scored(model, trial, step)
    ]


def typical_choices(model: type[Model], trials: Sequence[TrialValues]) -> list[tuple[Choice, Any]]:
    """Return the scored choices, with each parameter in the middle of its range."""
    middle = {name: (each.low + each.high) / 2 for name, each in model.parameters.items()}
    return scored_choices(model(middle), trials)


def negative_log_likelihood(model: Model, trials: Sequence[TrialValues]) -> float:
    return -sum([choice.log_probability(chosen) for choice, chosen in scored_choices(model, trials)])


def regressors(model: Model, trials: Sequence[TrialValues]) -> list[Row]:
    """Return a row for each trial with a choice: the probabilities, and whatever else the model yields."""
    return regressor_rows(model, steps(model, trials))


def regressor_rows(model: Model, taken: Iterable[tuple[TrialValues, Any]]) -> list[Row]:
    rows: dict[int, Row] = defaultdict(dict)
    columns: dict[str, dict[str, float]] = defaultdict(dict)
    made: list[tuple[Row, str]] = []
    for trial, step in taken:
        row = rows[trial["trial"]]
        if type(step) is not Choice:
            row.update(step)
            continue
        prefix, probabilities = f"{step.name}_p_" if step.name else "p_", step.probabilities()
        row[f"{prefix}choice"] = probabilities[trial[step.column]] if is_scored(model, trial, step) else None
        for option, probability in probabilities.items():
            row[name := f"{prefix}{model.option_names.get(option, option)}"] = probability
            columns[prefix][name] = 0.0
        made.append((row, prefix))
    # An option that only other trials offer has the probability 0.
    for row, prefix in made:
        row.update(columns[prefix] | row)
    return [{"trial": number} | row for number, row in rows.items()]
