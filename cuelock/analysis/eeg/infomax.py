"""Extended Infomax (Lee, Girolami and Sejnowski, 1999), maximised by SciPy's L-BFGS.

The search is preconditioned as in Picard (Ablin, Cardoso and Gramfort, 2018). MNE's solvers reach the same
optimum, but hold several 64-bit copies of the signal, which a cap of 128 channels has no memory for.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from cuelock.analysis.eeg.continuous import Samples

Floats = NDArray[np.float64]
# A block of this many values fits into the processor's cache.
BLOCK_VALUES = 2**16
# The sources' kinds and the preconditioner are renewed after each round.
ROUNDS, STEPS_PER_ROUND = 20, 15
# The search ends when no part of the gradient is above this share of its sampling error.
TOLERANCE = 0.1
LEAST_CURVATURE = 0.05


@dataclass(frozen=True)
class _Moments:
    """Means over the samples, of the sources y: log cosh(y), tanh(y)², and tanh(y) times each source."""

    log_cosh: Floats
    tanh_squared: Floats
    products: Floats


def _moments(unmixing: Floats, white: Samples) -> _Moments:
    count, weights = len(unmixing), unmixing.astype(np.float32)
    log_cosh, tanh_squared, products = np.zeros(count), np.zeros(count), np.zeros((count, count))
    step = max(BLOCK_VALUES // count, 4 * count)
    for at in range(0, len(white), step):
        sources = weights @ white[at : at + step].T
        tanh = np.tanh(sources)
        products += tanh @ sources.T
        tanh_squared += np.vecdot(tanh, tanh)
        # cosh(y) = exp|y| / (1 + tanh|y|), and this form cannot overflow.
        np.abs(tanh, out=tanh)
        tanh += 1
        np.abs(sources, out=sources)
        sources -= np.log(tanh, out=tanh)
        log_cosh += sources.sum(axis=1)
    return _Moments(log_cosh / len(white), tanh_squared / len(white), products / len(white))


def extended_infomax(white: Samples) -> Floats:
    """Return the unmixing matrix of whitened samples × channels. It draws no random number."""
    unmixing = np.eye(white.shape[1])
    for _ in range(ROUNDS):
        moments, covariance = _moments(unmixing, white), unmixing @ unmixing.T
        slopes = 1 - moments.tanh_squared
        # 1 for a source with heavy tails, such as blinks, and −1 for one with light tails, such as the mains.
        signs = np.where(slopes * covariance.diagonal() >= moments.products.diagonal(), 1.0, -1.0)
        if np.abs(_gradient(unmixing, signs, moments)).max() < TOLERANCE / np.sqrt(len(white)):
            break
        unmixing = _improved(unmixing, white, signs, np.outer(1 + signs * slopes, covariance.diagonal()))
    return unmixing


def _gradient(unmixing: Floats, signs: Floats, moments: _Moments) -> Floats:
    """Return the relative gradient of the negative log-likelihood."""
    return np.asarray(unmixing @ unmixing.T + signs[:, None] * moments.products - np.eye(len(unmixing)))


def _improved(start: Floats, white: Samples, signs: Floats, curvature: Floats) -> Floats:
    """Take one round of steps, in coordinates in which the approximate Hessian is the identity."""
    # That Hessian couples each element of the matrix only with its mirror image, in a block of 2 × 2.
    blocks = np.ones((*curvature.shape, 2, 2))
    blocks[..., 0, 0], blocks[..., 1, 1] = curvature, curvature.T
    values, vectors = np.linalg.eigh(blocks)
    roots = (vectors / np.sqrt(values.clip(LEAST_CURVATURE))[..., None, :]) @ vectors.mT

    def scaled(matrix: Floats) -> Floats:
        return np.asarray(roots[..., 0, 0] * matrix + roots[..., 0, 1] * matrix.T)

    def change(flat: Floats) -> Floats:
        return np.eye(len(start)) + scaled(flat.reshape(start.shape))

    def loss(flat: Floats) -> tuple[float, Floats]:
        unmixing = change(flat) @ start
        moments = _moments(unmixing, white)
        value = (unmixing**2).sum() / 2 + signs @ moments.log_cosh - np.linalg.slogdet(unmixing)[1]
        gradient = np.linalg.solve(change(flat), _gradient(unmixing, signs, moments).T).T
        return value, scaled(np.asarray(gradient, float)).ravel()

    options = {"maxiter": STEPS_PER_ROUND, "maxfun": 2 * STEPS_PER_ROUND, "ftol": 0, "gtol": 0}
    return (
        change(minimize(loss, np.zeros(start.size), jac=True, method="L-BFGS-B", options=options).x) @ start
    )
