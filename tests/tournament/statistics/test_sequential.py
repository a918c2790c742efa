import random
from itertools import repeat
from statistics import median

import pytest

from tournament.statistics.sequential import BettingTest, seeds_to_meet

GATE = seeds_to_meet(0.1, 0.05)


def decide(differences, least_pairs=0):
    """Looks after every pair, as `lab compare` does."""
    test = BettingTest(0.05, least_pairs)
    for difference in differences:
        test.add(difference)
        assert 0 <= test.progress <= 1
        if test.verdict != "undecided":
            break
    return test.verdict, test.pairs


@pytest.mark.parametrize(("difference", "expected"), [(5, ("better", 8)), (-1e-3, ("worse", 8)), (0, ("same", 14))])
def test_the_clearest_cases(difference, expected):
    assert decide(repeat(difference, 100)) == expected


@pytest.mark.parametrize(("difference", "verdict"), [(5, "better"), (-5, "worse"), (0, "same")])
def test_a_gate_plays_29_seeds(difference, verdict):
    assert decide(repeat(difference, 100), GATE) == (verdict, 29)


def test_gains_of_any_size_are_as_quick_as_steady_ones():
    assert decide([1e-9, 1e150, 3, 1, 7, 1e-3, 1e150, 2]) == ("better", 8)


@pytest.mark.parametrize("gain", [1, 5, 11])
def test_a_gate_seldom_passes_a_lower_mean_that_comes_of_failing_on_a_tenth_of_seeds(gain):
    """The old policy scores 100. The new one scores `gain` more, or 0."""
    assert decide((gain if seed % 10 else -100 for seed in range(1, 101)), GATE)[0] != "better"
    rng = random.Random(0)
    verdicts = [decide((gain if rng.random() > 0.1 else -100 for _ in range(100)), GATE)[0] for _ in range(500)]
    assert verdicts.count("better") <= 0.07 * 500  # 5%, and twice this simulation's standard error


def test_rare_large_gains_outweigh_frequent_small_losses():
    assert decide((-1 if seed % 10 else 100 for seed in range(1, 101)), GATE)[0] == "better"


def test_one_difference_rules_out_the_same():
    assert decide([1, *[0] * 99]) == ("undecided", 100)


@pytest.mark.parametrize("draw", [lambda rng: rng.expovariate(1), lambda rng: rng.choice([0, 16])], ids=["any", "two"])
def test_equal_policies_are_seldom_given_a_winner(draw):
    rng = random.Random(0)
    verdicts = [decide(draw(rng) - draw(rng) for _ in range(100))[0] for _ in range(500)]
    assert sum(verdict != "undecided" for verdict in verdicts) <= 0.05 * len(verdicts)


def test_a_policy_that_wins_four_seeds_in_five_is_found_soon():
    rng = random.Random(0)
    verdicts, pairs = zip(*(decide(0.8 - rng.random() for _ in range(100)) for _ in range(300)), strict=True)
    assert set(verdicts) == {"better"}
    assert median(pairs) <= 22
