import numpy as np
import pytest

from baselines.zoo.report import statistics
from baselines.zoo.report.data import Data, verdict_of
from baselines.zoo.schema import Check


def test_intervals_match_textbook_values():
    np.testing.assert_allclose(statistics.mean(np.array([1.0, 2, 3])), [2, 2 - 2.484, 2 + 2.484], atol=1e-3)
    np.testing.assert_allclose(statistics.mean(np.ones(10), of_seeds=True), [1, 10 / (10 + 1.96**2), 1], atol=1e-3)
    assert statistics.interquartile_mean(np.array([[0, 1], [2, 3], [4, 5], [6, 900.0]])).value == 3.5
    assert statistics.probability_of_improvement(np.array([[1.0], [3]]), np.array([[1.0], [2]])).value == 0.625


def test_ratio_intervals_cover_the_truth_95_times_in_100():
    rng = np.random.default_rng(0)
    found = [statistics.ratio(rng.gamma(9, 3, 10), rng.gamma(9, 1, 10)) for _ in range(1000)]
    assert np.mean([estimate.low < 3 < estimate.high for estimate in found]) == pytest.approx(0.95, abs=0.02)


@pytest.mark.parametrize(
    ("values", "verdict"),
    [([5, 6, 7], "holds"), ([0, 0.1, 0.2], "does not hold"), ([0.5, 2, 9], "inconclusive"), ([9], "inconclusive")],
)
def test_a_check_needs_its_whole_interval(values, verdict):
    data = object.__new__(Data)
    data.mean = lambda arm, metric: statistics.mean(np.array(values, float))
    assert data.finding(Check(metric="m", arm="a", above=1)).verdict == verdict


def test_a_claim_joins_its_checks():
    assert verdict_of(["holds", "does not hold"]) == "holds in part"
    assert verdict_of(["inconclusive", "does not hold"]) == "does not hold"
