"""`lab verify`, as a user runs it."""

import json
import subprocess
import sys

import pytest

POLICY = """
from players.client import FunctionPolicy, main_for

PROGRAMS = [
    '''ore = nearest(Resource.IronOre)
move_to(ore)
drill = place_entity(Prototype.BurnerMiningDrill, Direction.DOWN, ore)
furnace = place_entity(Prototype.StoneFurnace, position=drill.drop_position)
place_entity(Prototype.TransportBelt, Direction.LEFT, ore.left(3))
insert_item(Prototype.Coal, drill, 5)
insert_item(Prototype.Coal, furnace, 5)
sleep(30)''',
    "import random\\nprint(random.random(), inspect_inventory(furnace))",
    "1 / 0",
]
main_for(lambda: FunctionPolicy(lambda step, observation: PROGRAMS[step]))
"""


def lab(*arguments, cwd):
    return subprocess.run([sys.executable, "-m", "lab", *arguments], cwd=cwd, capture_output=True, text=True)


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("match")
    (folder / "mine.py").write_text(POLICY)
    assert lab("match", "mine.py", "idle", "--steps", "3", "--seed", "7", "--out", "out", cwd=folder).returncode == 0
    return folder / "out" / "replay.json"


def test_a_tournaments_folder_is_refused_with_a_match_that_works(tmp_path):
    assert lab("run", "--steps", "1", "--rounds", "1", "--out", "run", cwd=tmp_path).returncode == 0
    refusal = lab("verify", "run", cwd=tmp_path)
    assert (refusal.returncode, "Give the folder of one" in refusal.stderr) == (2, True)
    assert lab("verify", refusal.stderr.split()[-1].rstrip("."), cwd=tmp_path).returncode == 0


def verify_changed(recorded, tmp_path, change):
    replay = json.loads(recorded.read_text())
    change(replay)
    (tmp_path / "changed.json").write_text(json.dumps(replay), encoding="utf-8-sig")
    return lab("verify", "changed.json", cwd=tmp_path)


def test_a_replay_of_ours_comes_out_the_same(recorded):
    done = lab("verify", "out", cwd=recorded.parents[1])
    world = "embedded (league conditions)"
    assert done.stdout == f"6 steps recorded on {world}, played again on {world}: no differences.\n"
    assert done.returncode == 0


def test_each_difference_is_named_at_its_step(recorded, tmp_path):
    def change(replay):
        seat = replay["seats"][0]
        seat["name"] = "[/b]\x1b[2J"
        first, second, third = seat["steps"]
        first["entities"].append(["lab", 1.5, 2, 0, "working", 3, 3])
        first["belts"][0][2] = 0
        second["output"] = "2: something else"
        second["inventory"]["coal"] = 980
        third["error"] = False
        seat["final_score"] *= 2

    done = verify_changed(recorded, tmp_path, change)
    lines = done.stdout.splitlines()
    assert done.returncode == 1
    assert lines[:5] == [
        r"Seat 0 ([/b]\x1b[2J), step 0",
        "  lab at (1.5, 2): was working, facing north, now absent",
        "  belt at (12.5, 70.5): was facing north, now facing west",
        r"Seat 0 ([/b]\x1b[2J), step 1",
        "  output was: 2: something else",
    ]
    assert "  coal carried: was 980, now 490 (-50.0%)" in lines
    assert "  error: was false, now true" in lines
    assert lines[-2].endswith("(-50.0%)")
    assert lines[-1].endswith("differences in 4 places.")


def test_a_replay_of_the_league_s_has_none_of_our_keys(recorded, tmp_path):
    def as_the_league_writes_it(replay):
        del replay["lab"], replay["seats"][0]
        for holder in (*replay["seats"], *replay["seats"][0]["steps"]):
            del holder["lab"]

    done = verify_changed(recorded, tmp_path, as_the_league_writes_it)
    assert done.stdout.endswith("on league, played again on embedded (league conditions): no differences.\n")


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda replay: replay.pop("seats"), "is not a replay, or is damaged"),
        (lambda replay: replay.update(format="another-game"), "is not a replay of Factorio"),
        (lambda replay: replay.update(version=2), "of version 2, and this lab reads version 1"),
        (lambda replay: replay["task"].update(key="open_plan"), "Did you mean 'open_play'?"),
        (lambda replay: replay["config"].update(fast=False), "rules.fast"),
    ],
)
def test_a_bad_replay_is_refused(recorded, tmp_path, change, complaint):
    done = verify_changed(recorded, tmp_path, change)
    assert (done.returncode, done.stdout) == (2, "")
    assert "changed.json" in done.stderr
    assert complaint in done.stderr


def test_a_league_replay_is_judged_by_what_the_leagues_server_reports(recorded, tmp_path):
    def as_the_leagues_server_plays(replay):
        mining = "ore = nearest(Resource.IronOre)\nat = move_to(ore)\nmined = harvest_resource(ore, 5)"
        inventory = replay["seats"][1]["steps"][0]["inventory"] | {"iron-ore": 5}
        # The score is the production score, although the task is ranked by throughput.
        after = {"score": 15, "inventory": inventory, "flows_output": {"iron-ore": 5}}
        steps = [
            {"code": mining},
            {"code": "assert 1 == 2", "output": "1: ('\\nAssertionError',)", "error": False},
            {"code": "sleep(600)", "output": "Error: Evaluation timed out", "error": True},
        ]
        steps = [{"step": number, **step, **after} for number, step in enumerate(steps)]
        replay.update(task={"key": "iron_plate_throughput"}, seats=[{"name": "it", "final_score": 0, "steps": steps}])
        del replay["lab"]

    done = verify_changed(recorded, tmp_path, as_the_leagues_server_plays)
    assert done.stdout.endswith("on league, played again on embedded (league conditions): no differences.\n")


def test_a_syntax_error_as_the_first_release_stored_it_comes_out_the_same(recorded, tmp_path):
    def with_a_syntax_error(replay):
        del replay["seats"][0]
        output = 'Error occurred:\n  File "program", line 1\n    def f(:\n          ^\nSyntaxError: invalid syntax'
        replay["seats"][0]["steps"][2].update(code="def f(:", output=output, error=True)

    assert verify_changed(recorded, tmp_path, with_a_syntax_error).returncode == 0
