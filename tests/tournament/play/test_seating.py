import random
from collections import Counter
from itertools import islice, permutations

import pytest

from tournament.config.model import Config, HostedGame, Player
from tournament.events import MatchFinished
from tournament.play.seating import balanced_orders, seatings
from tournament.records import Plan, PlannedMatch, PlannedPlayer, SeatOutcome
from tournament.statistics.inference import infer
from tournament.statistics.standings import Tally


def deal(names, seats, rounds, seed=0, format="round-robin", **game):
    players = tuple(Player(name=name) for name in names)
    config = Config(
        players=players, seats=seats, rounds=rounds, seed=seed, format=format, tasks=("t",), game=HostedGame(**game)
    )
    dealt = [("".join(player.name for player in each.players), each) for each in seatings(config)]
    assert len(dealt) == config.match_count
    return dealt


@pytest.mark.parametrize("size", [1, 2, 3, 5, 6, 16])
def test_every_block_gives_everyone_every_place(size):
    orders = balanced_orders(size, seed=size)
    for _ in range(3):
        block = list(islice(orders, size))
        assert all(sorted(line) == list(range(size)) for line in [*block, *zip(*block, strict=True)])


@pytest.mark.parametrize("size", [3, 4, 5, 6])
def test_everyone_is_everyone_s_neighbour_about_equally_often(size):
    orders = list(islice(balanced_orders(size, seed=1), 20 * size))
    beside = Counter((order[place - 1], order[place]) for order in orders for place in range(size))
    counts = [beside[pair] for pair in permutations(range(size), 2)]
    assert max(counts) - min(counts) <= 3


def test_the_seed_decides_the_deal_and_more_rounds_keep_it():
    assert deal("abcde", 5, 7) == deal("abcde", 5, 20)[:7] != deal("abcde", 5, 7, seed=1)


def test_a_key_that_picks_a_seat_picks_every_player_equally_often():
    dealt = deal("abcde", 5, 25, vary={"impostor": list(range(5))})
    assert Counter(seats[each.rules["impostor"]] for seats, each in dealt[:10]) == dict.fromkeys("abcde", 2)
    assert len({(seats[each.rules["impostor"]], each.rules["impostor"]) for seats, each in dealt}) == 25


def test_teams_self_play_and_spare_seats():
    assert {seats for seats, _ in deal("ab", 4, 2, teams=2)} == {"abab", "baba"}
    assert {seats for seats, _ in deal("ab", 4, 2, teams=2, team_layout="blocks")} == {"aabb", "bbaa"}
    assert [seats for seats, _ in deal("ab", 3, 1, format="solo")] == ["aaa", "bbb"]
    assert {"".join(sorted(seats)) for seats, _ in deal("abc", 5, 10, fill=["b"])} == {"abbbc"}
    assert Counter("".join(seats for seats, _ in deal("abc", 5, 15))) == dict.fromkeys("abc", 25)


@pytest.mark.parametrize("partners", ["a", "abcd", "abcdefg"])
def test_compared_players_get_the_same_seats_partners_and_roles(partners):
    dealt = deal("NO" + partners, 5, 15, compared=2, vary={"impostor": [0, 1, 2]})
    for (new, ours), (old, theirs) in zip(dealt[::2], dealt[1::2], strict=True):
        assert (new.count("N"), new.replace("N", "O"), ours.rules) == (1, old, theirs.rules)
    assert set("".join(seats for seats, _ in dealt)) == {*"NO", *partners}


def hidden_role_game(seats, seed, impostor):
    """X helps the seat after it, Y hurts both of its neighbours, and each seat has its luck and its own worth."""
    chance, scores = random.Random(seed), []
    impostor_won = chance.random() < (0.8 if seats[impostor - 1] == "X" else 0.3)
    for slot in range(len(seats)):
        before, after = seats[slot - 1], seats[(slot + 1) % len(seats)]
        score = (len(seats) - 1 if slot == impostor else -1) * (1 if impostor_won else -1)
        scores.append(score + 3 * (before == "X") - 2 * ("Y" in (before, after)) + slot + chance.gauss(0, 0.5))
    return scores


def told_apart(names, seats, rounds, seed):
    """The pairs of players that a run declares to differ."""
    dealt = deal(names, seats, rounds, seed, vary={"impostor": list(range(seats))})
    players = {name: PlannedPlayer(name, "") for name in names}
    fixtures = [
        PlannedMatch(str(number), "t", seed + each.round, "hosted", tuple(players[name] for name in seated))
        for number, (seated, each) in enumerate(dealt)
    ]
    tally = Tally(Plan("", "hosted", (*players.values(),), {"t": 1}, (*fixtures,), each_match_a_sample=True))
    for fixture, (seated, each) in zip(fixtures, dealt, strict=True):
        scores = hidden_role_game(seated, fixture.seed, each.rules["impostor"])
        tally.count(fixture, MatchFinished(match="", seats=tuple(SeatOutcome(score=s, steps=0) for s in scores)))
    not_apart = infer(tally.samples()).not_apart
    return {pair for pair in permutations(names, 2) if pair[1] not in not_apart[pair[0]]}


@pytest.mark.parametrize(("names", "seats", "rounds"), [("abcXY", 5, 25), ("abX", 5, 15), ("abcXY", 3, 6)])
def test_identical_players_are_told_apart_in_at_most_one_run_in_twenty(names, seats, rounds):
    runs = [told_apart(names, seats, rounds, 1000 * run) for run in range(100)]
    assert sum(bool(pairs & {*permutations("abc", 2)}) for pairs in runs) <= 5


def test_a_long_run_tells_apart_only_those_who_differ():
    pairs = told_apart("abcXY", 5, 500, seed=0)
    assert ("a", "X") in pairs
    assert not pairs & {*permutations("abc", 2)}
