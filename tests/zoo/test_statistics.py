import numpy as np
import pytest
from scipy import stats

from baselines.zoo.report import statistics


def test_intervals_match_textbook_values():
    np.testing.assert_allclose(statistics.mean(np.array([1.0, 2, 3])), [2, 2 - 2.484, 2 + 2.484], atol=1e-3)
    np.testing.assert_allclose(statistics.share_of_seeds(np.ones(10)), [1, 10 / (10 + 1.96**2), 1], atol=1e-3)
    assert statistics.share(np.array([0.1, 0.5, 0.9])) == pytest.approx((0.5, 0, 1))


def coverage(intervals, truth):
    return np.mean([low <= truth <= high for low, high in intervals])


@pytest.mark.parametrize(
    ("sigma", "n_seeds", "least"), [(0.1, 10, 0.94), (1.5, 10, 0.87), (1.5, 30, 0.9), (1.5, 100, 0.92)]
)
def test_intervals_of_a_mean_cover_the_truth_where_students_do_not(sigma, n_seeds, least):
    samples, truth = np.random.default_rng(0).lognormal(0, sigma, (n_seeds, 500)), np.exp(sigma**2 / 2)
    ours = coverage(zip(*statistics.interval(samples), strict=True), truth)
    students = coverage(zip(*stats.ttest_1samp(samples, 0).confidence_interval(), strict=True), truth)
    assert least <= ours <= 0.985
    assert students < ours - 0.03 or sigma < 1


def test_paired_intervals_of_a_ratio_cover_the_truth_and_leave_out_what_seeds_share():
    rng, found = np.random.default_rng(0), []
    for _ in range(300):
        layout = rng.lognormal(0, 0.5, 30)  # a hard seed is hard for both arms
        found.append(statistics.ratio(3 * layout * rng.gamma(2, 0.5, 30), layout * rng.gamma(9, 1 / 9, 30))[1:])
    assert 0.92 <= coverage(found, 3) <= 0.99
    above, below = 1.1 * layout * rng.normal(1, 0.01, 30), layout
    assert statistics.ratio(above, below).low > 1.08
    assert statistics.ratio(above, rng.permutation(below)).low < 1


def test_one_odd_seed_gives_an_interval_like_that_of_a_rare_event():
    found = statistics.mean(np.array([1.0] + [0.0] * 99))
    exact = stats.binomtest(1, 100).proportion_ci()
    assert exact.high <= found.high <= 2.5 * exact.high


def test_a_ratio_with_no_regret_on_one_side_can_hold_and_fail():
    some, none = np.arange(5.0, 15), np.zeros(10)
    assert statistics.ratio(some, none).low == np.inf
    assert statistics.ratio(none, some).high == 0
    assert np.isnan(statistics.ratio(none, none)).all()
