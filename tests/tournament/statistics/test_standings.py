import random
from itertools import combinations

import pytest

from tournament.config.model import Expectation
from tournament.events import MatchFaulted, MatchFinished
from tournament.records import HeadToHead, Plan, PlannedMatch, PlannedPlayer, SeatOutcome
from tournament.statistics.expectations import unmet
from tournament.statistics.inference import infer
from tournament.statistics.standings import Tally


def standings(matches, names="abc", references=None, **counts):
    """Each match is (task, seed, {name: score}), and a score of None makes it a fault."""
    tally = Tally(Plan("t", "w", tuple(PlannedPlayer(name, "") for name in names), references or {"t": 1}, ()))
    for task, seed, scores in matches:
        fixture = PlannedMatch("id", task, seed, "w", tuple(PlannedPlayer(name, "") for name in scores))
        if None in scores.values():
            tally.count(fixture, MatchFaulted(match="id", message=""))
        else:
            seats = tuple(SeatOutcome(score=score, steps=3, error_steps=1, **counts) for score in scores.values())
            tally.count(fixture, MatchFinished(match="id", seats=seats))
    return tally.rows(infer(tally.samples()))


def test_rank_follows_the_mean_not_the_wins():
    rows = standings([("t", 0, {"a": 2, "b": 1}), ("t", 1, {"a": 2, "b": 1}), ("t", 2, {"a": 2, "b": 100})], "ab")
    assert [(row.name, row.mean, row.wins, row.losses) for row in rows] == [("b", 34, 1, 2), ("a", 2, 2, 1)]


def test_episodes_on_one_seed_are_one_sample():
    [row] = standings([("t", 0, {"a": 10})] * 9 + [("t", 1, {"a": 20})], "a")
    assert (row.mean, row.episodes, row.seeds) == (15, 10, 2)
    assert (row.wins, row.draws, row.losses) == (0, 0, 0)


def test_repeating_an_episode_does_not_narrow_the_interval():
    once = [("t", seed, {"a": 10 + seed}) for seed in range(5)]
    [row], [repeated] = standings(once, "a"), standings(once * 7, "a")
    assert repeated.ci_low == row.ci_low < row.mean < row.ci_high == repeated.ci_high


def test_one_seed_has_no_interval_and_no_test():
    rows = standings([("t", 0, {"a": 9, "b": 1}), ("t", 0, {"a": 8, "c": 2})])
    assert {(row.ci_low, row.ci_high, row.not_apart_from) for row in rows} == {(None, None, None)}


def test_a_seed_counts_only_once_all_its_tasks_are_played():
    matches = [(task, seed, {"a": score}) for seed in range(5) for task, score in [("t", 10), ("u", 300)]]
    [row] = standings([*matches, ("t", 5, {"a": 0})], "a", {"t": 10, "u": 100})
    assert (row.mean, row.ci_high, row.seeds, row.episodes) == (2, 2, 5, 11)


def test_players_are_ranked_on_the_tasks_that_all_have_played():
    matches = [("t", 0, {"a": 3, "b": 2}), ("t", 0, {"a": 3, "c": 1}), ("u", 0, {"b": 50, "c": 40})]
    rows = standings(matches, references={"t": 1, "u": 1})
    assert [(row.name, row.mean, list(row.tasks)) for row in rows] == [
        ("a", 3, ["t"]),
        ("b", 2, ["t"]),
        ("c", 1, ["t"]),
    ]


def test_a_lucky_seed_that_a_fault_took_from_one_player_helps_no_other():
    rows = standings([("t", 0, {"a": 3}), ("t", 0, {"b": 2}), ("t", 1, {"a": None}), ("t", 1, {"b": 99})], "ab")
    assert [(row.name, row.mean, row.seeds) for row in rows] == [("a", 3, 1), ("b", 2, 1)]


def test_a_player_who_shares_no_seed_with_the_others_is_not_ranked():
    rows = standings([("t", 0, {"a": 1, "b": 2}), ("t", 1, {"a": 1, "b": 2}), ("t", 2, {"c": 99})])
    assert [(row.name, row.rank, row.mean) for row in rows] == [("b", 1, 2), ("a", 2, 1), ("c", None, None)]


@pytest.mark.parametrize("seed", range(20))
def test_wherever_a_run_stops_no_player_ranks_above_one_that_always_beats_it(seed):
    rng = random.Random(seed)
    ease = {(task, number): rng.uniform(0, 1000) for task in "tu" for number in range(3)}
    matches = [
        (*setting, {name: ease[setting] - "abcd".index(name) for name in pair})
        for setting in ease
        for pair in combinations("abcd", 2)
    ]
    rows = standings(rng.sample(matches, rng.randint(1, 36)), "abcd", {"t": 1, "u": 16})
    ranked = [row.name for row in rows if row.rank]
    assert len(ranked) >= 2 and ranked == sorted(ranked)


def test_items_from_nothing_add_up_with_the_most_first():
    [row] = standings([("t", 0, {"a": 1})] * 2, "a", unearned={"coal": 1, "iron-plate": 600})
    assert list(row.unearned.items()) == [("iron-plate", 1200), ("coal", 2)]


def test_the_cross_table_compares_each_two_seats_of_a_match():
    _, b, _ = standings([("t", 0, {"a": 5, "b": 3, "c": 1}), ("t", 1, {"b": 3, "c": 3})])
    assert b.versus == {"a": HeadToHead(losses=1), "c": HeadToHead(wins=1, draws=1)}


def test_rates_are_shares_of_the_steps_asked_for():
    [row] = standings([("t", 0, {"a": 1})] * 2, "a", noop_steps=5, fallback_steps=2)
    assert (row.error_rate, row.strike_rate, row.fallback_rate) == (1 / 8, 5 / 8, 2 / 8)


def test_ties_share_a_rank_and_the_next_is_skipped():
    rows = standings([("t", 0, {"a": 0.1 + 0.2, "b": 0.3}), ("t", 0, {"c": -1})])
    assert [row.rank for row in rows] == [1, 1, 3]


def test_a_shared_best_score_is_a_draw_and_the_rest_lose():
    rows = standings([("t", 0, {"a": 5, "b": 5, "c": 1})])
    assert [(row.wins, row.draws, row.losses) for row in rows] == [(0, 1, 0), (0, 1, 0), (0, 0, 1)]


def test_tasks_count_against_fixed_references():
    matches = [("big", 0, {"a": 1500, "b": 1000}), ("quota", 0, {"a": 0, "b": 16})]
    rows = standings(matches, "ab", {"big": 1000, "quota": 16})
    assert [(row.name, row.mean) for row in rows] == [("b", 1.0), ("a", 0.75)]
    assert rows[1].tasks == {"big": 1500, "quota": 0}


def test_a_fault_is_neither_a_zero_nor_a_draw():
    rows = standings([("t", 0, {"a": None, "b": None}), ("t", 0, {"b": -5, "c": -7})])
    assert [(row.name, row.rank, row.mean, row.faults, row.draws) for row in rows] == [
        ("b", 1, -5, 1, 0),
        ("c", 2, -7, 0, 0),
        ("a", None, None, 1, 0),
    ]


@pytest.mark.parametrize("seed", range(5))
def test_the_order_in_which_matches_finish_changes_nothing(seed):
    rng = random.Random(seed)
    matches = [
        (rng.choice("tu"), rng.randrange(3), {name: rng.uniform(-1e6, 1e6) for name in rng.sample("abc", 2)})
        for _ in range(60)
    ]
    references = {"t": 16, "u": 250}
    assert standings(matches, "abc", references) == standings(rng.sample(matches, 60), "abc", references)


@pytest.mark.parametrize(
    ("expected", "message"),
    [
        ({"player": "a", "beats": "b", "min_score": 5, "max_error_steps": 1}, None),
        ({"player": "b", "beats": "a"}, "b should beat a, but its mean is 3 to 5."),
        ({"player": "b", "beats": "c"}, "b should beat c, but its mean is 3 to 3."),
        ({"player": "a", "beats": "d"}, "a should beat d, which has no scored match."),
        ({"player": "a", "min_score": 6}, "a should reach 6, but its mean is 5."),
        ({"player": "a", "max_error_steps": 0}, "a should have at most 0 error steps, but has 1."),
        ({"player": "d", "max_error_steps": 0}, "d has no scored match to check."),
    ],
)
def test_expectations(expected, message):
    rows = standings([("t", 0, {"a": 5, "b": 3, "c": 3})], "abcd")
    assert list(unmet([Expectation(**expected)], rows)) == ([message] if message else [])


def test_a_policy_that_crashes_does_not_pass_for_free_of_errors():
    rows = standings([("t", 0, {"a": 0})], "a", policy_failures=1)
    [message] = unmet([Expectation(player="a", max_error_steps=1)], rows)
    assert "1 where its own code raised or exited" in message
