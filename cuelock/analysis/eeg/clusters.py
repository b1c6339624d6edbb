"""Cluster permutation tests over electrodes and time (Maris and Oostenveld, 2007): two-sided, by mass.

MNE has no such test for a correlation. Both tests here are a correlation r of the data with a row of a
design, which holds signs or ranks. So one product of matrices tests many permutations at once.
"""

import itertools
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, stats

Floats = NDArray[np.float64]
Neighbours = NDArray[np.bool_]
"""Channels × channels."""
# The permutations of one batch have this many values together.
BATCH_VALUES = 2**20
# The same data always get the same permutations.
SEED = 0


@dataclass(frozen=True, eq=False)
class Cluster:
    """`members` marks its channels × times. `mass` is the sum of their t values."""

    members: NDArray[np.bool_]
    mass: float
    p: float


@dataclass(frozen=True)
class ClusterTest:
    """The clusters from the largest to the smallest. `permutations` includes the data as they are."""

    clusters: list[Cluster]
    permutations: int


def difference_test(
    values: Floats, neighbours: Neighbours, threshold_p: float, permutations: int
) -> ClusterTest:
    """Test participants × channels × times against 0, by flipping each participant's sign."""
    count = len(values)
    if 2 ** (count - 1) <= permutations:
        # Flipping all signs changes no two-sided result, so the first participant keeps theirs.
        signs = np.array([(1, *rest) for rest in itertools.product((1, -1), repeat=count - 1)])
    else:
        signs = np.random.default_rng(SEED).choice((1, -1), (permutations, count))
        signs[0] = 1
    return _test(signs, values, count - 1, neighbours, threshold_p)


def correlation_test(
    values: Floats, scores: Floats, neighbours: Neighbours, threshold_p: float, permutations: int
) -> ClusterTest:
    """Test Spearman's correlation of participants × channels × times with scores, by permuting those."""
    count, ranks = len(values), centred_ranks(scores)
    if math.factorial(count) <= permutations:
        orders = np.array([*itertools.permutations(ranks)])
    else:
        orders = np.random.default_rng(SEED).permuted(np.tile(ranks, (permutations, 1)), axis=1)
        orders[0] = ranks
    return _test(orders, centred_ranks(values), count - 2, neighbours, threshold_p)


def centred_ranks(values: Floats) -> Floats:
    return np.asarray(stats.rankdata(values, axis=0) - (len(values) + 1) / 2)


def unit_length(values: Floats) -> Floats:
    """Scale along the first axis. Where all values are 0, or one is missing, all become 0."""
    lengths = np.linalg.norm(values, axis=0)
    return np.asarray(np.divide(values, lengths, out=np.zeros(values.shape), where=lengths > 0))


def _test(
    design: NDArray[np.number], values: Floats, df: int, neighbours: Neighbours, threshold_p: float
) -> ClusterTest:
    """The design's first row is the observed one."""
    channels, times = values.shape[1:]
    # An empty sample after each channel keeps a cluster from running on into the next channel.
    data = np.pad(unit_length(values), ((0, 0), (0, 0), (0, 1))).reshape(len(values), -1)
    rows = unit_length(design.T.astype(float)).T
    threshold_t = stats.t.isf(threshold_p / 2, df)
    search = _Search(
        sparse.csr_array(neighbours), times + 1, df, threshold_t / math.sqrt(df + threshold_t**2)
    )

    largest, step = np.zeros(len(rows)), max(1, BATCH_VALUES // data.shape[1])
    for at in range(0, len(rows), step):
        places, labels, masses = search.clusters(rows[at : at + step] @ data)
        np.maximum.at(largest, at + places // data.shape[1], np.abs(masses)[labels])
    places, labels, masses = search.clusters(rows[:1] @ data)
    clusters = []
    for label in np.argsort(-np.abs(masses), kind="stable"):
        members = np.zeros((channels, times + 1), bool)
        members.flat[places[labels == label]] = True
        # A permutation that equals the data may differ from them in the last digits.
        p = np.mean(largest >= abs(masses[label]) * (1 - 1e-9))
        clusters.append(Cluster(members[:, :-1], float(masses[label]), float(p)))
    return ClusterTest(clusters, len(rows))


@dataclass(frozen=True, eq=False)
class _Search:
    neighbours: sparse.csr_array
    times: int
    df: int
    threshold_r: float

    def clusters(self, r: Floats) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
        """Return the flat places beyond the threshold, the cluster of each, and each cluster's mass.

        Consecutive samples of a channel with one sign are a span. Two spans of neighbouring channels
        overlap if, and only if, one starts within the other. So only the starts need to be looked at.
        """
        r = r.ravel()
        places = np.flatnonzero(np.abs(r) > self.threshold_r)
        own = r[places]
        is_start = (np.diff(places, prepend=-2) > 1) | (own * np.roll(own, 1) < 0)
        starts, spans = places[is_start], is_start.cumsum() - 1

        channels = starts // self.times % self.neighbours.shape[0]
        first, others = self.neighbours[channels].nonzero()
        beside = starts[first] + (others - channels[first]) * self.times
        joined = r[beside] * np.sign(r[starts[first]]) > self.threshold_r
        second = np.searchsorted(starts, beside[joined], side="right") - 1
        links = sparse.coo_array((np.ones(len(second), bool), (first[joined], second)), (len(starts),) * 2)
        labels = sparse.csgraph.connected_components(links, directed=False)[1][spans]
        t = own * np.sqrt(self.df / (1 - own**2).clip(1e-12))
        return places, labels, np.bincount(labels, t).astype(float)
