import random
from itertools import product

import pytest
from scipy import stats

from tournament.statistics.inference import infer, seeds_to_tell_apart

# How to draw a score, and its true mean.
SCORES = {
    "bell-shaped": (lambda rng: rng.gauss(100, 3), 100),
    "around zero": (lambda rng: rng.gauss(0, 1), 0),
    "0 or 16": (lambda rng: rng.choice([0, 16]), 8),
    "0 on a fifth of seeds": (lambda rng: 100 * (rng.random() > 0.2), 80),
    "0 on a tenth of seeds": (lambda rng: rng.gauss(100, 3) * (rng.random() > 0.1), 90),
    "0 on most seeds": (lambda rng: 16 * (rng.random() < 0.2), 3.2),
    "24 or 4,000": (lambda rng: rng.choice([24, 4000]), 2012),
    "exponential": (lambda rng: rng.expovariate(1), 1),
}
TRIALS = 1000
MOST_FALSE = 0.07 * TRIALS  # 5%, and three times a simulation's standard error


def by_seed(**players):
    return {name: dict(enumerate(scores)) for name, scores in players.items()}


def told_apart(a, b):
    return infer(by_seed(a=a, b=b)).not_apart.get("a") == []


@pytest.mark.parametrize("seeds", [2, 3, 5, 6, 20])
@pytest.mark.parametrize("kind", SCORES)
def test_an_interval_seldom_misses_the_true_mean(kind, seeds):
    rng, (draw, mean) = random.Random(0), SCORES[kind]
    found = [infer(by_seed(a=[draw(rng) for _ in range(seeds)])).intervals.get("a") for _ in range(TRIALS)]
    assert sum(not low <= mean <= high for low, high in filter(None, found)) <= MOST_FALSE
    assert any(found) == (seeds >= 5)


@pytest.mark.parametrize(("successes", "seeds"), [(5, 5), (1, 8), (40, 64)])
def test_the_lower_end_for_success_or_failure_is_clopper_and_pearsons(successes, seeds):
    low, _ = infer(by_seed(a=[1] * successes + [0] * (seeds - successes))).intervals["a"]
    assert low == pytest.approx(stats.binomtest(successes, seeds).proportion_ci().low)


@pytest.mark.parametrize("seeds", [2, 3, 6, 10])
@pytest.mark.parametrize("kind", ["bell-shaped", "0 or 16", "0 on a fifth of seeds"])
def test_two_equal_players_are_seldom_told_apart(kind, seeds):
    rng, (draw, _) = random.Random(0), SCORES[kind]
    scores = ([[draw(rng) for _ in range(seeds)] for _ in "ab"] for _ in range(TRIALS))
    assert sum(told_apart(*pair) for pair in scores) <= MOST_FALSE


def test_equal_players_are_seldom_told_apart_however_many_there_are():
    rng, false_claims = random.Random(0), 0
    for _ in range(200):
        luck = [rng.gauss(0, 3) for _ in range(10)]
        found = infer(by_seed(**{name: [seed + rng.gauss(0, 1) for seed in luck] for name in "abcde"}))
        false_claims += any(len(rivals) < 4 for rivals in found.not_apart.values())
    assert false_claims <= 0.07 * 200


def test_of_all_the_ways_that_luck_can_fall_at_most_one_in_twenty_tells_players_apart():
    gaps = [1, 1, 2, 3, 5, 8, 9, 9, 40]
    ways = [[sign * gap for sign, gap in zip(signs, gaps, strict=True)] for signs in product((1, -1), repeat=9)]
    assert 0.03 <= sum(told_apart(way, [0] * 9) for way in ways) / len(ways) <= 0.05


@pytest.mark.parametrize("seeds", [8, 16, 64, 65, 300])
def test_wins_and_losses_of_one_size_get_the_sign_tests_answer(seeds):
    least = next(wins for wins in range(seeds // 2, seeds + 1) if stats.binomtest(wins, seeds).pvalue <= 0.05)
    answers = [told_apart([1] * wins + [-1] * (seeds - wins), [0] * seeds) for wins in (least - 1, least)]
    assert answers == [False, True]


@pytest.mark.parametrize(("players", "seeds"), [(2, 6), (3, 7), (5, 9), (16, 13)])
def test_a_small_steady_lead_shows_through_shared_luck_as_soon_as_any_can(players, seeds):
    assert seeds_to_tell_apart(players) == seeds
    samples = {str(n): [1000 * seed + n for seed in range(seeds)] for n in range(players)}
    assert infer(by_seed(**samples)).not_apart == {name: [] for name in samples}
    assert infer(by_seed(**{name: scores[1:] for name, scores in samples.items()})).not_apart == {}


def test_ties_constant_scores_and_missing_seeds_give_no_nan_and_no_false_claim():
    samples = by_seed(a=[0.3] * 9, twin=[0.1 + 0.2] * 9, zero=[0] * 9, once=[9], never=[])
    found = infer(samples | {"late": dict.fromkeys(range(20, 29), -5)})
    assert (found.not_apart["a"], found.not_apart["zero"]) == (["twin", "once", "late"], ["once", "late"])
    assert found.intervals.keys() == {"a", "twin", "late"}
    assert found.intervals["late"] == pytest.approx((-5, -5 * 0.025 ** (1 / 9)))
