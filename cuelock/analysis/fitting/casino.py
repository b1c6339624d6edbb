"""Fits the flat and the hierarchical model to a casino run, and traces what each makes of each trial."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from cuelock.analysis.fitting.newton import Array, Choices
from cuelock.analysis.fitting.search import Fit, search
from tasks.casino.models import MODELS, Model, Number, Seen, softmax
from tasks.casino.settings import SIDES, SLOTS

Rows = Sequence[Mapping[str, Any]]
RIVALS = len(SLOTS) - 1


class Move(NamedTuple):
    """A choice, with the option taken first, or the bar, with no options. `result` is None if unseen."""

    trial: int
    stage: str
    seen: Seen
    options: tuple[str, ...]
    result: Any


def moves(rows: Rows) -> Iterator[Move]:
    """Yield every choice made and all feedback seen, also in a trial that then timed out or was cut."""
    for row in rows:
        if (casino := row["casino"]) is None:
            continue
        yield Move(row["trial"], "door", (), (casino, *(side for side in SIDES if side != casino)), casino)
        seen: Seen = (casino,)
        unplayed = list(SLOTS)
        for stage in ("slot1", "slot2"):
            if row[stage] is not None:
                unplayed.remove(row[stage])
                result = row[f"{stage}_result"] and row[f"{stage}_result"] == "good"
                yield Move(row["trial"], stage, seen, (row[stage], *unplayed), result)
                seen += (result,)
        if row["win"] is not None:
            yield Move(row["trial"], "outcome", seen, (), 1 if row["win"] else -1)


def _learn(model: Model, move: Move) -> Number | None:
    if not move.options:
        return model.settle(move.seen, move.result)
    return None if move.result is None else model.step(move.seen, move.options[0], move.result)


def fit(rows: Rows) -> dict[str, Fit]:
    played = list(moves(rows))
    return {name: _fit(model_type, played) for name, model_type in MODELS.items() if played}


def _fit(model_type: type[Model], played: Sequence[Move]) -> Fit:
    """No level's choices depend on another's parameters, so each level is a regression of its own."""
    counts = [len(move.options) for move in played if move.options]

    def learn(rates: Array) -> dict[str, Choices]:
        model = model_type({f"alpha{level}": rates for level in model_type.levels})
        found: dict[str, list[Array]] = {}
        absent = np.full_like(rates, np.nan)
        for move in played:
            if move.options:
                level, preferences = model.preferences(move.seen, move.options)
                found.setdefault(level, []).extend(preferences + [absent] * (1 + RIVALS - len(preferences)))
            _learn(model, move)
        return {level: _choices(preferences, len(rates)) for level, preferences in found.items()}

    optima, parameters = search(learn), dict[str, float]()
    for level in filter(optima.__contains__, model_type.levels):
        parameters |= {f"alpha{level}": optima[level].rate, f"beta_over_tau{level}": optima[level].gain}
    nll, chance_nll = sum(best.nll for best in optima.values()), sum(map(math.log, counts))
    return Fit(parameters, model_type.bounds(), nll, chance_nll, len(counts), model_type.k)


def _choices(preferences: list[Array], rates: int) -> Choices:
    table = np.concatenate(preferences).reshape(-1, 1 + RIVALS, 1, rates).T
    leads = table[:, :, 1:] - table[:, :, :1]
    absent = np.isnan(leads[0, 0])
    used = ~absent.all(axis=1)
    return Choices(np.nan_to_num(leads[:, :, used]).copy(), np.where(absent[used], -np.inf, 0))


def trace(rows: Rows, model: str, parameters: Mapping[str, float]) -> Iterator[dict[str, Any]]:
    """Yield for each trial the value, choice probabilities and prediction error of each stage."""
    # A level that never came to choose has no parameters, and does not use these.
    learner = MODELS[model](dict.fromkeys(MODELS[model].bounds(), 0.0) | dict(parameters))
    trials: dict[int, dict[str, Any]] = {}
    for move in moves(rows):
        row, stage = trials.setdefault(move.trial, {"trial": move.trial}), move.stage
        if move.options:
            level, preferences = learner.preferences(move.seen, move.options)
            chances = softmax(preferences, parameters[f"beta_over_tau{level}"])
            row[f"{stage}_value"] = learner.critics[level].v[learner.place(move.seen)[1]]
            row[f"{stage}_p_choice"] = chances[0]
            by_option = dict(zip(move.options, chances, strict=True))
            row |= {f"{stage}_p_{name}": by_option.get(name, 0.0) for name in (SLOTS if move.seen else SIDES)}
        row[f"{stage}_error"] = error = _learn(learner, move)
        if not move.options:
            row["outcome_value"] = move.result - error
    yield from trials.values()
