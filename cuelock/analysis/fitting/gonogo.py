"""Fits M1, M2 and M3 to a Go/No-Go run, and traces what a model makes of each trial."""

import math
from collections.abc import Iterator, Mapping, Sequence
from operator import mul
from typing import Any

import numpy as np

from cuelock.analysis.fitting.newton import Array, Choices
from cuelock.analysis.fitting.search import Fit, search
from cuelock.data.tables import KEYBOARD_LOST
from tasks.gonogo.models import BOUNDS, MODELS, Learner, go_probability, weights

Rows = Sequence[Mapping[str, Any]]


def answered(rows: Rows) -> Rows:
    """Return the trials that reached their outcome. Only there is the response known."""
    return [row for row in rows if row["outcome"] is not None]


def _is_choice(row: Mapping[str, Any]) -> bool:
    """Without a keyboard a no-go may be a lost go. It is not scored, but its outcome was seen."""
    return bool(row["go"] or row["status"] != KEYBOARD_LOST)


def fit(rows: Rows) -> dict[str, Fit]:
    trials = [row for row in answered(rows) if _is_choice(row)]
    if not trials:
        return {}
    away = np.array([-1.0 if row["go"] else 1.0 for row in trials])

    def learn(rates: Array) -> dict[str, Choices]:
        learner, drives = Learner(rates), list[Array]()
        for row in answered(rows):
            if _is_choice(row):
                drives += learner.drives(row["shape"])
            learner.learn(row["shape"], bool(row["go"]), row["outcome"])
        leads = np.concatenate(drives).reshape(len(trials), 1, -1, len(rates)).T * away
        return {model: Choices(leads[:, : len(names) - 1].copy()) for model, names in MODELS.items()}

    return {
        model: Fit(
            dict(zip(MODELS[model], (best.rate, best.gain, *best.biases), strict=True)),
            BOUNDS,
            best.nll,
            len(trials) * math.log(2),
            len(trials),
            len(MODELS[model]),
        )
        for model, best in search(learn).items()
    }


def trace(rows: Rows, model: str, parameters: Mapping[str, float]) -> Iterator[dict[str, Any]]:
    """Yield each trial's values and probabilities before its outcome, and that outcome's errors."""
    learner, gains = Learner(parameters["alpha"]), weights({name: parameters[name] for name in MODELS[model]})
    for row in answered(rows):
        cue, go = row["shape"], bool(row["go"])
        log_odds = sum(map(mul, gains, learner.drives(cue)))
        before = {
            "trial": row["trial"],
            "q_go": learner.q[cue, True],
            "q_nogo": learner.q[cue, False],
            "v": learner.v[cue],
            "p_go": go_probability(log_odds),
            "p_choice": go_probability(log_odds if go else -log_odds) if _is_choice(row) else None,
        }
        q_error, v_error = learner.learn(cue, go, row["outcome"])
        yield before | {"q_error": q_error, "v_error": v_error}
