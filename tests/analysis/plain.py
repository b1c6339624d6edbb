"""The five likelihoods written out from their definitions, and the usual way to fit them.

Nothing here comes from the product, so that tests and the benchmark can hold it against this.
"""

from collections import defaultdict
from math import exp, log

import numpy as np
from scipy.optimize import minimize

RATE, GAIN, BIAS = (0.001, 1), (0, 50), (-5, 5)
DOORS = ["left", "right"]
MACHINES = ["top_left", "top_right", "bottom_left", "bottom_right"]


def surprise(h, options, chosen, gain):
    scores = [gain * h[option] for option in options]
    top = max(scores)
    return top + log(sum(exp(score - top) for score in scores)) - gain * h[chosen]


def gonogo(rows, alpha, beta, b=0.0, pi=0.0):
    nll, q, v = 0.0, defaultdict(lambda: [0.0, 0.0]), defaultdict(float)
    for row in rows:
        cue, go, r = row["shape"], row["go"], row["outcome"]
        if r is None:
            continue
        against = beta * (q[cue][1] + b + pi * v[cue] - q[cue][0]) * (-1 if go else 1)
        nll += max(against, 0) + log(1 + exp(-abs(against)))
        q[cue][go] += alpha * (r - q[cue][go])
        v[cue] += alpha * (r - v[cue])
    return nll


def flat(rows, alpha, gain):
    nll, v, h = 0.0, defaultdict(float), defaultdict(lambda: defaultdict(float))
    for row in rows:
        state = "start"
        for action, result, options in (
            (row["casino"], row["casino"], DOORS),
            (row["slot1"], row["slot1_result"], MACHINES),
            (row["slot2"], row["slot2_result"], [m for m in MACHINES if m != row["slot1"]]),
        ):
            if action:
                nll += surprise(h[state], options, action, gain)
            if result:
                delta = v[state + result] - v[state]
                v[state] += alpha * delta
                h[state][action] += delta
                state += result
        if row["win"] is not None:
            v[state] += alpha * (2 * row["win"] - 1 - v[state])
    return nll


def hierarchical(rows, alpha_slots, gain_slots, alpha_doors, gain_doors):
    nll, v, h = 0.0, defaultdict(float), defaultdict(lambda: defaultdict(float))
    for row in rows:
        if casino := row["casino"]:
            nll += surprise(h["doors"], DOORS, casino, gain_doors)
        for slot, result, options in (
            (row["slot1"], row["slot1_result"], MACHINES),
            (row["slot2"], row["slot2_result"], [m for m in MACHINES if m != row["slot1"]]),
        ):
            if slot:
                nll += surprise(h[casino], options, slot, gain_slots)
            if result:
                delta = (result == "good") - v[casino]
                v[casino] += alpha_slots * delta
                h[casino][slot] += delta
        if row["win"] is not None:
            delta = 2 * row["win"] - 1 - v["doors"]
            v["doors"] += alpha_doors * delta
            h["doors"][casino] += delta
    return nll


MODELS = {
    "M1": (gonogo, [RATE, GAIN]),
    "M2": (gonogo, [RATE, GAIN, BIAS]),
    "M3": (gonogo, [RATE, GAIN, BIAS, BIAS]),
    "flat": (flat, [RATE, GAIN]),
    "hierarchical": (hierarchical, [RATE, GAIN, RATE, GAIN]),
}


def nll(model, rows, parameters):
    return MODELS[model][0](rows, *parameters)


def fit(model, rows, starts=10):
    """Return the lowest NLL that `scipy.optimize.minimize` reaches from random starts.

    They lie where estimates usually do, which serves it better than the whole of the bounds.
    """
    bounds, chance = MODELS[model][1], np.random.default_rng(0)
    usual = {RATE: (0.01, 0.9), GAIN: (0.5, 10) if model.startswith("M") else (0.05, 1), BIAS: (-1, 1)}
    points = chance.uniform(*zip(*map(usual.get, bounds), strict=True), (starts, len(bounds)))
    return min(minimize(lambda x: nll(model, rows, x.tolist()), x0, bounds=bounds).fun for x0 in points)
