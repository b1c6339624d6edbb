"""The lowest point of a negative log-likelihood (NLL) with several minima. Each parameter runs from 0 to 1.

L-BFGS-B finds the minimum that is near its start, but a fast and a slow learning rate can both fit. So each
parameter is then moved across its range while the others adapt, which gives its profile likelihood. L-BFGS-B
starts again from each further minimum of that profile.
"""

import math
from collections.abc import Callable, Iterator
from itertools import cycle
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.stats import qmc

Function = Callable[[np.ndarray], float]

# The search starts from the best few of these many points, which are spread evenly and are always the same.
SCREENED_POINTS, STARTS = 64, 2
# L-BFGS-B ends when a step improves the likelihood by less than this share: 0.00001 of an NLL of 100.
TOLERANCE = 1e-7
# A profile's places. They stay just inside the bounds, since a model may divide by a parameter.
PLACES = np.linspace(0.001, 0.999, 13)
# A profile ends this far above the best NLL. Its minima are tried if they are within the second number.
HIGHEST_RISE_NLL, PROMISING_NLL = 15.0, 3.0
# A smaller difference is taken as none.
FLAT_NLL = 0.001
# The distance at which a slope and a curvature are measured, and the longest step that they are trusted for.
PROBE, LONGEST_STEP = 0.002, 0.1


class Point(NamedTuple):
    values: np.ndarray
    nll: float


def lowest_point(nll: Function, count: int) -> Point | None:
    """Search over `count` parameters. Return None if the function has no finite value."""
    screened = qmc.Sobol(count, rng=0).random(SCREENED_POINTS)
    starts = screened[np.argsort([nll(values) for values in screened])[:STARTS]]
    found = [_descend(nll, start, [(0, 1)] * count) for start in starts]
    if not (found := [point for point in found if math.isfinite(point.nll)]):
        return None
    best, profiles_left, parameters = min(found, key=attrgetter("nll")), count, cycle(range(count))
    while profiles_left:
        parameter, profiles_left = next(parameters), profiles_left - 1
        for other in _other_minima(nll, best, parameter):
            if other.nll < best.nll - FLAT_NLL:
                best = min(other, _descend(nll, other.values, [(0, 1)] * count), key=attrgetter("nll"))
                # The other parameters' profiles may differ there.
                profiles_left = count - 1
    return best


def _descend(nll: Function, start: np.ndarray, bounds: list[tuple[float, float]]) -> Point:
    result = minimize(nll, start, bounds=bounds, options={"ftol": TOLERANCE})
    return Point(result.x, result.fun)


def _other_minima(nll: Function, best: Point, parameter: int) -> Iterator[Point]:
    own = best.values[parameter]
    for places, end in ((PLACES[own < PLACES], 1.0), (PLACES[own > PLACES][::-1], 0.0)):
        profile = [best, *_profile(nll, best, parameter, places)]
        heights = [point.nll for point in profile] + [math.inf]
        for before, point, after_nll in zip(profile, profile[1:], heights[2:], strict=False):
            if point.nll < before.nll - FLAT_NLL and point.nll <= min(after_nll, best.nll + PROMISING_NLL):
                # The first step of L-BFGS-B is long, and must not lead back to the known minimum.
                bounds, limit = [(0.0, 1.0)] * len(best.values), before.values[parameter]
                bounds[parameter] = min(limit, end), max(limit, end)
                yield _descend(nll, point.values, bounds)


def _profile(nll: Function, best: Point, parameter: int, places: np.ndarray) -> Iterator[Point]:
    point = best
    for place in places:
        values = point.values.copy()
        values[parameter] = place
        point = Point(values, nll(values))
        for other in range(len(values)):
            if other != parameter and math.isfinite(point.nll):
                point = _newton_step(nll, point, other)
        if not point.nll < best.nll + HIGHEST_RISE_NLL:
            return
        yield point


def _newton_step(nll: Function, point: Point, parameter: int) -> Point:
    """Return the point after one step of this parameter, if that is lower."""
    probe = np.eye(len(point.values))[parameter] * (PROBE if point.values[parameter] < 0.5 else -PROBE)
    near, far = nll(point.values + probe), nll(point.values + 2 * probe)
    if not math.isfinite(near + far):
        return point
    slope, curvature = (4 * near - 3 * point.nll - far) / 2, far - 2 * near + point.nll
    most = LONGEST_STEP / PROBE
    probes = np.clip(-slope / curvature, -most, most) if curvature > 0 else -np.sign(slope) * most
    if -slope * probes < FLAT_NLL:
        return point
    values = (point.values + probes * probe).clip(PLACES[0], PLACES[-1])
    return min(point, Point(values, nll(values)), key=attrgetter("nll"))
