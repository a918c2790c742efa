import random
from itertools import repeat
from statistics import median

import pytest

from tournament.statistics.sequential import BettingTest


def decide(differences, alpha=0.05):
    """Looks after every pair, as `lab compare` does."""
    test = BettingTest(alpha)
    for difference in differences:
        test.add(difference)
        assert 0 <= test.progress <= 1
        if test.verdict != "undecided":
            break
    return test.verdict, test.wins + test.ties + test.losses


@pytest.mark.parametrize(("difference", "expected"), [(5, ("better", 8)), (-1e-3, ("worse", 8)), (0, ("same", 14))])
def test_the_clearest_cases(difference, expected):
    assert decide(repeat(difference, 100)) == expected


def test_one_difference_rules_out_the_same():
    assert decide([1, *[0] * 99]) == ("undecided", 100)


@pytest.mark.parametrize("draw", [lambda rng: rng.expovariate(1), lambda rng: rng.choice([0, 16])], ids=["any", "two"])
def test_equal_policies_are_seldom_given_a_winner(draw):
    rng = random.Random(0)
    verdicts = [decide(draw(rng) - draw(rng) for _ in range(100))[0] for _ in range(1000)]
    assert sum(verdict != "undecided" for verdict in verdicts) <= 0.05 * len(verdicts)


def test_a_policy_that_wins_four_seeds_in_five_is_found_soon():
    rng = random.Random(0)
    verdicts, pairs = zip(*(decide(0.8 - rng.random() for _ in range(100)) for _ in range(300)), strict=True)
    assert set(verdicts) == {"better"}
    assert median(pairs) <= 22
