import numpy as np
import pytest
from scipy import stats

from scoring.intervals import estimate
from tests.kit.simulated_arms import SCENARIOS, coverage


@pytest.mark.parametrize(("scenario", "games"), [("normal", 8), ("levels", 8), ("levels", 25)])
def test_the_interval_covers_the_true_difference_about_95_times_in_100(scenario, games):
    assert 0.92 <= coverage(SCENARIOS[scenario], games, experiments=300) <= 0.985


def test_an_even_sample_gets_students_interval_and_a_skewed_one_reaches_further():
    even = [35, 40, 45, 50, 55, 60]
    student = stats.t.interval(0.95, 5, 47.5, stats.sem(even))
    assert estimate(even, 0, 100) == pytest.approx((47.5, *student), abs=0.5)
    mean, low, high = estimate([20] * 20 + [21, 22, 30, 60, 90], 0, 100)
    assert high - mean > 1.5 * (mean - low)


def test_the_order_of_the_games_makes_no_difference():
    scores = np.random.default_rng(0).exponential(10, 12).tolist()
    assert estimate(scores, 0, 100) == estimate(scores[::-1], 0, 100)


def test_an_interval_stays_within_what_is_possible():
    assert estimate([0, 100], 0, 100) == (50, 0, 100)
    assert estimate([-100, 100], -100, 100, paired=True) == (0, -100, 100)


def test_equal_scores_do_not_give_an_interval_of_no_width():
    exact = stats.binomtest(8, 8).proportion_ci()
    assert estimate([100] * 8, 0, 100) == pytest.approx((100, 100 * exact.low, 100))
    assert estimate([0] * 8, -100, 100, paired=True) == pytest.approx((0, -36.94, 36.94), abs=0.01)


@pytest.mark.parametrize("games", range(1, 9))
def test_an_equal_difference_is_told_from_zero_when_a_sign_test_tells_it(games):
    told = stats.binomtest(games, games).pvalue < 0.05
    assert (estimate([20] * games, -100, 100, paired=True).low > 0) == told
    assert (estimate([-20] * games, -100, 100, paired=True).high < 0) == told


def test_an_interval_has_no_end_where_the_metric_has_none_or_a_score_passes_it():
    assert estimate([5] * 8, 0, np.inf).high == np.inf
    assert estimate([5] * 8, -100, 10).low < -30
    assert estimate([1, 2, 30], 0, 10).high > 30
    assert np.isfinite(estimate([-3, 4, 9], -np.inf, np.inf)).all()
