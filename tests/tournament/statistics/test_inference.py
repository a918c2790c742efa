import random

import numpy as np
import pytest
from scipy import stats

from tournament.statistics.inference import critical_value, infer

# Each draws scores whose true mean is 0.
SCORES = {
    "normal": lambda rng, shape: rng.normal(0, 1, shape),
    "flat": lambda rng, shape: rng.uniform(-1, 1, shape),
    "two kinds of luck": lambda rng, shape: rng.choice([-1, 1], shape) + rng.normal(0, 0.7, shape),
    "skewed": lambda rng, shape: rng.gamma(9, 1, shape) - 9,
}


def by_seed(**players):
    return {name: dict(enumerate(scores)) for name, scores in players.items()}


@pytest.mark.parametrize("seeds", [2, 3, 4, 5, 20])
@pytest.mark.parametrize("kind", SCORES)
def test_intervals_cover_the_true_mean(kind, seeds):
    trials = SCORES[kind](np.random.default_rng(0), (200_000, seeds))
    means, margins = trials.mean(axis=1), critical_value(seeds) * stats.sem(trials, axis=1)
    for scores, mean, margin in zip(trials[:20].tolist(), means, margins, strict=False):
        assert infer(by_seed(a=scores)).intervals["a"] == pytest.approx((mean - margin, mean + margin))
    assert 0.93 <= np.mean(abs(means) <= margins) <= 0.97


@pytest.mark.parametrize("players", [2, 8])
def test_equal_players_are_seldom_told_apart_however_many_there_are(players):
    rng, trials, false_claims = random.Random(0), 1000, 0
    for _ in range(trials):
        luck = [rng.gauss(0, 3) for _ in range(5)]
        found = infer(by_seed(**{str(n): [seed + rng.gauss(0, 1) for seed in luck] for n in range(players)}))
        false_claims += any(len(rivals) < players - 1 for rivals in found.not_apart.values())
    assert false_claims / trials <= 0.065  # 5%, and twice this simulation's standard error


def test_two_players_are_told_apart_exactly_when_a_paired_t_test_says_so():
    rng, verdicts = random.Random(0), set()
    for _ in range(100):
        a, b = ([rng.gauss(mean, 1) for _ in range(6)] for mean in (0, 1.5))
        verdicts.add(apart := not infer(by_seed(a=a, b=b)).not_apart["a"])
        assert apart == (stats.ttest_rel(a, b).pvalue <= 0.05)
    assert verdicts == {True, False}


def test_a_small_steady_lead_shows_through_luck_that_both_share():
    found = infer(by_seed(a=[1010, 2012, 511, 3009], b=[1000, 2000, 500, 3000]))
    assert found.intervals["a"][0] < found.intervals["b"][1]
    assert found.not_apart == {"a": [], "b": []}


def test_ties_constant_scores_and_missing_seeds_give_no_nan_and_no_false_claim():
    samples = by_seed(a=[0.3] * 3, twin=[0.1 + 0.2] * 3, low=[0] * 3, once=[9], never=[]) | {"late": {7: 5, 8: 5}}
    found = infer(samples)
    assert found.intervals["low"] == (0, 0)
    assert (found.not_apart["a"], found.not_apart["low"]) == (["twin", "once", "late"], ["once", "late"])
    assert found.intervals.keys() == found.not_apart.keys() == {"a", "twin", "low", "late"}
