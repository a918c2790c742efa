from collections import Counter
from itertools import permutations

import pytest

from tests.tournament.counting import Counting, write_config
from tournament.config.file import load_config
from tournament.play.schedule import schedule


def plan_of(folder, policies, head="", tail=""):
    config = load_config(write_config(folder, policies, head, tail), Counting())
    plan = schedule(config, Counting()).plan
    assert config.match_count == len(plan.matches) == len({match.id for match in plan.matches})
    return plan


def pairings(plan):
    return ["".join(player.name for player in match.players) for match in plan.matches]


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ("", ["ab", "ac", "bc"]),
        ("rounds = 2", ["ab", "ac", "bc", "ba", "ca", "cb"]),
        ('format = "gauntlet"', ["ab", "ac"]),
        ('format = "gauntlet"\nseats = 3', ["abc"]),
        ('format = "solo"', ["a", "b", "c"]),
    ],
)
def test_formats(tmp_path, head, expected):
    assert pairings(plan_of(tmp_path, dict.fromkeys("abc", "1"), head)) == expected


@pytest.mark.parametrize("seats", [1, 2, 3, 4])
def test_over_as_many_rounds_as_seats_everyone_sits_everywhere_equally(tmp_path, seats):
    plan = plan_of(tmp_path, dict.fromkeys("abcde", "1"), f"seats = {seats}\nrounds = {seats}\nseed = 7")
    sittings = Counter(sitting for names in pairings(plan) for sitting in enumerate(names))
    assert len(sittings) == 5 * seats
    assert len(set(sittings.values())) == 1
    assert {match.seed for match in plan.matches} == set(range(7, 7 + seats))


def test_a_match_id_never_changes_between_releases(tmp_path):
    [match] = plan_of(tmp_path, {"My Player": "1", "idle": "0"}).matches
    assert match.id == "small-s0-my_player-vs-idle-4d7618abb7cc"


@pytest.mark.parametrize(
    ("words", "head", "tail"),
    [
        ("2", "", ""),
        ("1", "seed = 1", ""),
        ("1", 'tasks = ["large"]', ""),
        ("1", 'world = "slate"', ""),
        ("1", 'clock = "paused"', ""),
        ("1", "rules = { max_steps = 5 }", ""),
        ("1", "", 'env = { STYLE = "fast" }'),
    ],
)
def test_whatever_can_change_a_result_changes_the_digest(tmp_path, words, head, tail):
    [before] = plan_of(tmp_path, {"a": "1"}).matches
    [after] = plan_of(tmp_path, {"a": words}, head, tail).matches
    assert before.id[-12:] != after.id[-12:]


def test_another_engine_or_other_data_makes_another_match(tmp_path):
    (weights := tmp_path / "weights").write_text("1")
    config = load_config(write_config(tmp_path, {"a": "1"}, tail='data = ["weights"]'), Counting())
    plans = [schedule(config, Counting("1")).plan, schedule(config, Counting("2")).plan]
    weights.write_text("22")
    plans.append(schedule(config, Counting("1")).plan)
    assert len({plan.matches[0].id for plan in plans}) == 3


def test_a_configs_references_replace_the_games_without_changing_a_match(tmp_path):
    tasks = 'tasks = ["small", "large"]\n'
    ours = plan_of(tmp_path, {"a": "1"}, tasks + "references = { Large = 7 }")
    assert ours.references == {"small": 1, "large": 7}
    assert ours.matches == plan_of(tmp_path, {"a": "1"}, tasks).matches


def test_aliases_are_a_permutation_that_depends_on_the_seed_alone(tmp_path):
    config = load_config(write_config(tmp_path, dict.fromkeys("abcd", "1"), "seats = 3\nrounds = 40"), Counting())
    seen = {(match.seed, tuple(match.aliases)) for match in schedule(config, Counting()).matches}
    assert len(seen) == 40
    assert {aliases for _, aliases in seen} == set(permutations(["Cog-A", "Cog-B", "Cog-C"]))


def test_names_do_not_become_paths(tmp_path):
    names = ["../../x", "/etc", "..", "x", "X!", "工厂", "铁", "y" * 64]
    for match in plan_of(tmp_path, dict.fromkeys(names, "1"), "seats = 4").matches:
        assert match.id.replace("-", "_").isidentifier()
        assert len(match.id.encode()) < 240
