"""Within-subject tests. Each effect of a 2 × 2 design is one contrast per participant, tested against 0."""

import math

import numpy as np
from scipy.special import stdtr, stdtrit

from cuelock.analysis.fitting.newton import Array

LEVEL = 0.05
STUDIES = 2000


def critical_t(n: int) -> float:
    return float(stdtrit(n - 1, 1 - LEVEL / 2))


def t_test(values: Array) -> dict[str, float]:
    """Return the mean with its 95% interval and two-sided test, as far as the values allow them."""
    n = len(values)
    estimate = float(values.mean()) if n else math.nan
    sd = float(values.std(ddof=1)) if n > 1 else 0
    if sd < 1e-12:
        return {"n": n, "estimate": estimate} | dict.fromkeys(("low", "high", "t", "df", "p", "dz"), math.nan)
    error = sd / math.sqrt(n)
    t, margin = estimate / error, critical_t(n) * error
    interval = {"n": n, "estimate": estimate, "low": estimate - margin, "high": estimate + margin}
    return interval | {"t": t, "df": n - 1, "p": 2 * float(stdtr(n - 1, -abs(t))), "dz": estimate / sd}


def found(values: Array, size: int, means: list[float]) -> list[float]:
    """Return the share of resampled studies of `size` that find the effect, at each of its `means`."""
    studies = np.random.default_rng(0).choice(values - values.mean(), (STUDIES, size))
    needed = critical_t(size) * studies.std(axis=1, ddof=1) / math.sqrt(size)
    seen = studies.mean(axis=1) + np.array(means)[:, None]
    return [*(seen > needed).mean(axis=1).tolist()]
