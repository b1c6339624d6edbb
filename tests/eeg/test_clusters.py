"""The cluster tests, against MNE's and against a plain version. `benchmarks/` has whole null studies."""

from itertools import permutations

import mne
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage, sparse, stats

from cuelock.analysis.eeg import clusters
from cuelock.analysis.eeg.channels import neighbours_of, template_positions
from cuelock.eeg_simulation.background import CAP

POSITIONS = template_positions("colin27_1005")
NEIGHBOURS = neighbours_of(CAP, POSITIONS)


def smooth_noise(random, people, channels=32, times=20):
    return ndimage.gaussian_filter1d(random.standard_normal((people, channels, times)), 1.5)


def in_a_row(count):
    return np.abs(np.subtract.outer(range(count), range(count))) == 1


def by_mne(values, threshold_p, count):
    threshold = stats.t.isf(threshold_p / 2, len(values) - 1)
    t, masks, p, _ = mne.stats.spatio_temporal_cluster_1samp_test(
        values.mT,
        threshold,
        count,
        adjacency=sparse.coo_array(NEIGHBOURS),
        out_type="mask",
        rng=1,
        verbose="error",
    )
    return sorted(
        ((t[mask].sum(), mask.T, own) for mask, own in zip(masks, p, strict=True)),
        key=lambda each: -abs(each[0]),
    )


@settings(max_examples=8)
@given(st.integers(0, 1000), st.integers(4, 7), st.sampled_from([0.01, 0.05, 0.3]))
def test_the_difference_test_has_the_clusters_and_exact_p_of_mne(seed, people, threshold_p):
    values = smooth_noise(np.random.default_rng(seed), people)
    values[:, 8:11, 5:12] += 0.6
    result = clusters.difference_test(values, NEIGHBOURS, threshold_p, 2000)
    assert result.permutations == 2 ** (people - 1)
    for own, (mass, members, p) in zip(result.clusters, by_mne(values, threshold_p, 2000), strict=True):
        assert (own.mass, own.p) == pytest.approx((mass, p)) and (own.members == members).all()


def test_with_random_permutations_p_is_that_of_mne_within_its_sampling_error():
    values = smooth_noise(np.random.default_rng(0), 20)
    values[:, 8:11, 5:12] -= 0.2
    own = clusters.difference_test(values, NEIGHBOURS, 0.05, 1000).clusters
    assert [each.p for each in own] == pytest.approx([p for *_, p in by_mne(values, 0.05, 1000)], abs=0.07)


def plain_masses(values, scores):
    """The channels are in a row, so an image's connected parts are the clusters."""
    rho, p = stats.spearmanr(scores, values.reshape(len(values), -1))
    rho, p = (each[0, 1:].reshape(values.shape[1:]) for each in (rho, p))
    t = rho * np.sqrt((len(values) - 2) / (1 - rho**2))
    masses = []
    for sign in (1, -1):
        labels, count = ndimage.label((p < 0.2) & (sign * rho > 0))
        masses += [t[labels == label].sum() for label in range(1, count + 1)]
    return sorted(masses, key=abs, reverse=True)


@settings(max_examples=4)
@given(st.integers(0, 1000))
def test_the_correlation_test_is_spearmans_in_every_order_of_the_participants(seed):
    random = np.random.default_rng(seed)
    # Two scores are tied, as estimates at a bound are.
    values, scores = smooth_noise(random, 5, 4, 8), random.permutation([1.0, 2, 5, 5, 90])
    result = clusters.correlation_test(values, scores, in_a_row(4), 0.2, 2000)
    observed = np.array(plain_masses(values, scores))
    largest = np.array(
        [max(map(abs, plain_masses(values, order)), default=0) for order in permutations(scores)]
    )
    assert sorted(each.mass for each in result.clusters) == pytest.approx(sorted(observed))
    assert [each.p for each in result.clusters] == [np.mean(largest > abs(mass) - 1e-6) for mass in observed]


def test_without_an_effect_each_test_is_significant_in_about_one_study_of_twenty():
    random, found = np.random.default_rng(0), []
    for _ in range(300):
        values, rules = smooth_noise(random, 12, 6, 15), (in_a_row(6), 0.05, 200)
        tests = (
            clusters.difference_test(values, *rules),
            clusters.correlation_test(values, random.random(12), *rules),
        )
        found.append([any(cluster.p < 0.05 for cluster in test.clusters) for test in tests])
    assert all(0.02 <= share <= 0.09 for share in np.mean(found, axis=0))


def test_missing_and_constant_values_form_no_cluster():
    values = np.random.default_rng(0).normal(5, 1, (8, 3, 4))
    values[:, 0], values[3, 1] = 0, np.nan
    (cluster,) = clusters.difference_test(values, in_a_row(3), 0.05, 200).clusters
    assert [*cluster.members.all(axis=1)] == [False, False, True] and cluster.p == 1 / 128
    assert not clusters.correlation_test(values, np.ones(8), in_a_row(3), 0.05, 200).clusters


def test_neighbours_are_near_each_other_and_a_channel_without_a_position_has_none():
    names = [*CAP, "EXG7"]
    neighbours = neighbours_of(names, POSITIONS)
    of_fcz = {names[n] for n in np.flatnonzero(neighbours[names.index("FCz")])}
    assert of_fcz == {"Fz", "FC1", "FC2", "Cz"} and (neighbours == neighbours.T).all()
    assert neighbours[:-1].any(axis=1).all() and not neighbours[-1].any()
    assert not neighbours[names.index("M1"), names.index("Fp1")]
    assert not neighbours_of(["Fz", "Cz", "Pz"], POSITIONS).any()
