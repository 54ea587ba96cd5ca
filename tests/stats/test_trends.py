from itertools import combinations, permutations, product

import numpy as np
import pytest
from scipy import stats

from veracity.stats.estimates import Estimate
from veracity.stats.trends import over_seeds, trend


def exactly(value, width=0.0):
    return Estimate(value=value, low=value - width, high=value + width)


@pytest.mark.parametrize("points", [3, 5, 9, 30])
def test_one_seed_is_scipys_exact_kendall_test(points):
    random = np.random.default_rng(points)
    x = random.normal(size=points)
    y = random.normal(size=points) - x
    expected, found = stats.kendalltau(x, y, method="exact"), trend(x, y, [0] * points)
    assert found.p_value == pytest.approx(expected.pvalue)
    assert found.direction == np.sign(expected.statistic)


@pytest.mark.parametrize("case", range(10))
def test_seeds_and_ties_match_a_count_of_every_reordering(case):
    seeds = [np.random.default_rng([case, size]).integers(3, size=size) for size in (2, 3, 4)]

    def score(blocks):
        return sum(np.sign(later - earlier) for block in blocks for earlier, later in combinations(block, 2))

    scores = np.array([score(blocks) for blocks in product(*map(permutations, seeds))])
    found = trend([0, 1, 0, 1, 2, 0, 1, 2, 3], np.concatenate(seeds), [7, 7, 1, 1, 1, 4, 4, 4, 4])
    assert found.p_value == pytest.approx(np.mean(abs(scores) >= abs(score(seeds))))
    assert found.direction == np.sign(score(seeds))


def test_a_difference_between_seeds_is_no_trend():
    assert trend(range(9), [1, 1, 1, 2, 2, 2, 3, 3, 3], [0, 0, 0, 1, 1, 1, 2, 2, 2]).p_value == 1


def test_repeating_a_point_adds_no_evidence():
    assert trend([0, 0, 0, 1, 1, 1], [1, 2, 3, 4, 5, 6], [0] * 6) == trend([0, 1], [2, 5], [0, 0])


@pytest.mark.parametrize(("points", "seeds"), [(5, 1), (3, 3), (2, 6)])
def test_the_fewest_runs_that_can_show_a_trend(points, seeds):
    def perfect(points, seeds):
        x = np.tile(range(points), seeds)
        return trend(x, x, np.repeat(range(seeds), points))

    assert perfect(points, seeds).testable
    assert perfect(points, seeds).p_value < 0.05
    assert not perfect(points - 1, seeds).testable
    assert not perfect(points, seeds - 1).testable


def test_without_sampling_error_the_interval_is_students():
    values = [0.4, 0.45, 0.52]
    found = over_seeds([exactly(value) for value in values])
    assert (found.low, found.high) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


def test_seeds_that_agree_keep_their_sampling_error():
    found = over_seeds([exactly(0.5, 0.1)] * 4)
    assert (found.low, found.high) == pytest.approx((0.4, 0.6))


def test_bounds():
    runs = [exactly(0.1), exactly(0.9)]
    assert over_seeds(runs) == Estimate(value=0.5, low=0, high=1)
    assert over_seeds(runs, most=np.inf).high > 5
    assert over_seeds([exactly(-0.02, 0.01), exactly(-0.01, 0.01)]).low < -0.015


@pytest.mark.parametrize(("seeds", "rows"), [(0.05, 0.005), (0.02, 0.02), (0.005, 0.05)])
def test_the_interval_covers_when_seeds_share_their_test_rows(seeds, rows):
    random = np.random.default_rng(0)
    draws = 0.5 + random.normal(0, seeds, (2000, 3)) + random.normal(0, rows, (2000, 1))
    found = [over_seeds([exactly(value, 1.96 * rows) for value in draw]) for draw in draws]
    assert np.mean([each.low <= 0.5 <= each.high for each in found]) > 0.935
