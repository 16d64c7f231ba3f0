"""Made-up scores of two arms on the same games, where the true difference is known."""

from functools import partial

import numpy as np

from scoring.intervals import estimate

LEVELS = 6


def _normal(random, games):
    ease = random.normal(45, 12, games)
    return ease + random.normal(0, 8, games), ease + 10 + random.normal(0, 8, games)


def _rhae(random, advantage):
    """Each level is harder than the last, and a stronger player is also quicker."""
    weights = np.arange(1, LEVELS + 1)
    chances = 1 / (1 + np.exp(0.25 * np.arange(LEVELS) - advantage[:, None]))
    cleared = np.cumprod(random.random(chances.shape) < chances, axis=1)
    pace = np.exp(random.normal(0.1 * advantage[:, None] - 0.4, 0.4, chances.shape))
    earned = (np.minimum(1.15, pace**2) * cleared) @ weights
    return 100 * np.minimum(earned, cleared @ weights) / weights.sum()


def _by_levels(skills, random, games):
    difficulty = random.normal(0, 1.5, games)
    return [_rhae(random, skill - difficulty) for skill in skills]


def _all_or_nothing(random, games):
    chance = 0.8 * random.random(games)
    return [100.0 * (random.random(games) < chance + gain) for gain in (0, 0.2)]


SCENARIOS = {
    "normal": _normal,
    "levels": partial(_by_levels, (2.5, 3.5)),
    "levels, equal arms": partial(_by_levels, (3, 3)),
    "levels, far apart": partial(_by_levels, (2.5, 7)),
    "levels, both near 0": partial(_by_levels, (0, 1)),
    "levels, both near 100": partial(_by_levels, (6, 8)),
    "all or nothing": _all_or_nothing,
}


def coverage(scenario, games, experiments):
    """The share of experiments whose interval holds the true difference."""
    a, b = scenario(np.random.default_rng(1), 200_000)
    truth, samples = (b - a).mean(), (b - a)[: games * experiments].reshape(experiments, games)
    intervals = [estimate(sample, -100, 100, paired=True) for sample in samples]
    return sum(low <= truth <= high for _, low, high in intervals) / experiments
