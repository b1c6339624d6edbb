"""The casino's event-related potentials: the paper's components and tests, and what a simulation plants."""

from cuelock import Component, Contrast, Erp, SimulatedEffect, Slope


def _bad_minus_good(pattern: str, weight: float = 1) -> dict[str, float]:
    """The paper subtracts good from bad, so its reward positivity is negative."""
    bad, good = ("loss", "win") if pattern.startswith("casino") else ("bad", "good")
    return {pattern.format(bad): weight, pattern.format(good): -weight}


FIRST, SECOND = "slot1/{}", "slot2/{}"
AFTER_BAD, AFTER_GOOD = "slot2/{}/after_bad", "slot2/{}/after_good"
UNPREDICTABLE, PREDICTABLE = "casino/{}/unpredictable", "casino/{}/predictable"
CASINO_CELLS = [cell.format(result) for cell in (UNPREDICTABLE, PREDICTABLE) for result in ("loss", "win")]


def _rewp(
    meaning: str, pattern: str, *, minus: str = "", found: bool = False, figure: bool = True
) -> Contrast:
    """`found` is True for an effect that the paper found."""
    weights = _bad_minus_good(pattern) | (_bad_minus_good(minus, -1) if minus else {})
    return Contrast(meaning, "rewp", weights, "negative" if found else "absent", figure)


def _p3(meaning: str, weights: tuple[float, ...], *, found: bool = False) -> Contrast:
    cells = dict(zip(CASINO_CELLS, weights, strict=True))
    return Contrast(meaning, "p3", cells, "positive" if found else "absent", figure=found)


CONTRASTS = {
    "rewp/slots": _rewp("both machines, bad − good", "slots/{}", found=True),
    "rewp/casino": _rewp("casino, loss − win", "casino/{}"),
    "rewp/slot1": _rewp("first machine, bad − good", FIRST, found=True),
    "rewp/slot2": _rewp("second machine, bad − good", SECOND, found=True),
    "rewp/second_first": _rewp("second − first machine", SECOND, minus=FIRST, figure=False),
    "rewp/after_bad": _rewp("second machine after a bad first", AFTER_BAD, found=True, figure=False),
    "rewp/after_good": _rewp("second machine after a good first", AFTER_GOOD, found=True, figure=False),
    "rewp/after_good_bad": _rewp("after a good − after a bad first", AFTER_GOOD, minus=AFTER_BAD, found=True),
    "rewp/unpredictable": _rewp("unpredictable casino, loss − win", UNPREDICTABLE, figure=False),
    "rewp/predictable": _rewp("predictable casino, loss − win", PREDICTABLE, figure=False),
    "rewp/predictability": _rewp("unpredictable − predictable casino", UNPREDICTABLE, minus=PREDICTABLE),
    "p3/predictability": _p3("casino, unpredictable − predictable", (0.5, 0.5, -0.5, -0.5), found=True),
    "p3/valence": _p3("casino, loss − win", (0.5, -0.5, 0.5, -0.5)),
    "p3/interaction": _p3("casino, predictability × valence", (1, -1, -1, 1)),
}

_FIRST, _AFTER_BAD, _AFTER_GOOD = (pattern.format("good") for pattern in (FIRST, AFTER_BAD, AFTER_GOOD))
# The means are the paper's. The SDs are smaller than its own, which include the measurement error that the
# simulated background adds again.
SIMULATED = (
    SimulatedEffect("rewp", {_FIRST: 1}, 4.0, 1.45),
    SimulatedEffect("rewp", {_AFTER_BAD: 1}, 3.11, 1.3),
    SimulatedEffect("rewp", {_AFTER_GOOD: 1}, 6.18, 1.95),
    # What a person's three effects share. It gives their differences the paper's SDs.
    SimulatedEffect("rewp", {_FIRST: 1.8, _AFTER_BAD: 2.6, _AFTER_GOOD: 3.8}, 0, 1),
    SimulatedEffect("rewp", {UNPREDICTABLE.format("win"): 1}, 0.81, 2.75),
    SimulatedEffect("rewp", {PREDICTABLE.format("win"): 1}, -0.04, 2.45),
    # The paper gives no P3 in µV. These are our sizes, which give its F(1, 23) = 77.5.
    SimulatedEffect("p3", {"slot1": 1, "slot2": 1, "casino": 1}, 7, 3),
    SimulatedEffect("p3", {"casino/unpredictable": 1}, 5, 2.35),
)

ERP = Erp(
    components={
        "rewp": Component("Reward positivity", "FCz", (0.24, 0.34)),
        "p3": Component("P3", "Pz", (0.34, 0.44)),
    },
    contrasts=CONTRASTS,
    conditions={
        **{f"slots/{result}": [FIRST.format(result), SECOND.format(result)] for result in ("good", "bad")},
        **{f"casino/{kind}": [f"casino/{kind}"] for kind in ("win", "loss", "predictable", "unpredictable")},
    },
    slopes={
        "slope/slots": Slope("machines", "rewp", {"slot1": "slot1_error", "slot2": "slot2_error"}),
        "slope/casino": Slope("casino", "rewp", {"casino": "outcome_error"}),
    },
    simulated=SIMULATED,
)
