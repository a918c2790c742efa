import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lab.games.factory_sim import BELT, LINE, TASKS
from lab.games.factory_sim.briefing import program_briefing, tool_briefing
from lab.games.factory_sim.builder import play_builder
from lab.games.factory_sim.builder.character import BuilderCharacter
from lab.games.factory_sim.rules import parse_rules

BOTH = "me tile inventory ore_tiles blocked_tiles entities decisions_left last_refused move place give take mine wait"
LISTED = {LINE: "patch finish", BELT: "marker belt_lanes opened rotate take_fuel mine_resource inspect finish"}


def beside(played, dx=2, dy=2):
    x, y = played.use("tile")["tile"]
    return {"x": x + dx, "y": y + dy}


def walk_to(played, marker):
    character = BuilderCharacter(lambda tool, arguments: played.call(tool, arguments).output)
    character.obstacles.add(tuple(int(part // 1) for part in played.use("marker", name="output")["position"]))
    character.look()
    character.approach(character.find("marker", name=marker), 2)


def build_without_finishing(played, task):
    play_builder(task, lambda tool, arguments: "" if tool == "finish" else played.call(tool, arguments).output)


@pytest.mark.parametrize("task", TASKS)
def test_each_task_has_its_tools_and_looking_is_free(rollout, task):
    played = rollout(task)
    assert set(played.tools) == set(f"{BOTH} {LISTED[task]}".split())
    needs = {"marker": {"name": "iron"}, "belt_lanes": {"row": 0}}
    for name, tool in played.tools.items():
        assert tool.schema["type"] == "object"
        if tool.description.endswith("Free."):
            assert not played.call(name, needs.get(name, {})).error
    assert played.use("decisions_left") == {"decisions_left": {LINE: 600, BELT: 2500}[task]}


@pytest.mark.parametrize("task", TASKS)
def test_a_working_factory_scores_nothing_without_finish(rollout, task):
    played = rollout(task)
    build_without_finishing(played, task)
    assert (played.played().score, played.played().scenes[0].finished) == (0, False)
    assert played.use("finish")["score"] == played.played().score == 1
    assert "is over" in played.use("wait")["error"]


def test_spending_the_whole_budget_verifies_nothing_until_finish(rollout):
    played = rollout(LINE)
    build_without_finishing(played, LINE)
    replies = [played.use("wait", count=100) for _ in range(6)]
    assert replies[-1] == {"ok": False, "decisions_left": 0, "refused": "no decisions are left: call finish"}
    assert played.played().score == 0
    assert played.use("finish")["score"] == 1


def test_the_belt_score_is_the_share_of_150_plates(rollout):
    played = rollout(BELT)

    def stingy(tool, arguments):
        return played.call(tool, arguments | {"amount": 5} if tool == "give" else arguments).output

    play_builder(BELT, stingy)
    [metrics] = played.played().scenes
    assert 0 < metrics.verified_output < 150
    assert (metrics.score, metrics.success) == (metrics.verified_output / 150, False)


@pytest.mark.parametrize("task", TASKS)
def test_refusals_carry_their_reason_after_100_actions(rollout, task):
    played = rollout(task)
    for _ in range(110):
        played.use("wait")
    left = played.use("decisions_left")["decisions_left"]
    far = played.use("place", item="stone-furnace", **beside(played, 30))
    assert "tiles from tile()" in far["refused"]
    assert played.use("mine", row=90) == {"ok": False, "decisions_left": left, "refused": "no such entity in the table"}
    assert played.use("last_refused") == {"last_refused": True, "reason": "no such entity in the table"}
    played.use("wait")
    assert played.use("last_refused") == {"last_refused": False}


def test_what_the_game_rejects_in_silence_is_told(rollout):
    played = rollout(LINE)
    off_ore = played.use("place", item="burner-mining-drill", **beside(played, -2, -2))
    assert (off_ore["ok"], off_ore["decisions_left"]) == (False, 599)
    assert "no ore" in off_ore["refused"]
    row = played.use("place", item="stone-furnace", **beside(played))["row"]
    assert played.use("entities")["entities"][row]["kind"] == "furnace"
    played.use("move", direction="west", count=4)
    [furnace] = played.use("entities", kind="furnace")["entities"]
    assert played.use("give", row=furnace["row"], item="coal", amount=5)["refused"].startswith("out_of_reach")
    assert (played.played().scenes[0].rejections, played.played().scenes[0].refusals) == (2, 0)


def test_a_transfer_tells_how_much_moved_and_a_walk_stops_at_an_obstacle(rollout):
    played = rollout(LINE)
    row = played.use("place", item="Stone Furnace", **beside(played, 2, 0))["row"]
    assert played.use("give", row=row, item="coal", amount=27) == {"ok": True, "decisions_left": 595, "moved": 27}
    overfull = played.use("give", row=row, item="coal", amount=33)
    assert (overfull["moved"], overfull["refused"]) == (23, "no_space: not all of it fits")
    played.use("move", direction="down", stride="nudge")  # level with its centre, or the character slides past
    walked = played.use("move", direction="East", stride="step", count=50)
    assert walked["blocked"]
    assert walked["decisions_left"] > 585


def test_forty_coal_is_one_call(rollout):
    played = rollout(BELT)
    walk_to(played, "coal")
    left = played.use("decisions_left")["decisions_left"]
    mined = played.use("mine_resource", **beside(played, 0, 0), amount=40)
    assert (mined["mined"], left - mined["decisions_left"]) == (40, 162)
    assert played.use("mine_resource", **beside(played, 0, 0), amount=5, wait=False)["decisions_left"] == left - 163
    assert played.use("inventory")["inventory"]["coal"] == 60


def test_mining_under_an_entity_gives_up(rollout):
    played = rollout(BELT)
    walk_to(played, "coal")
    here = played.use("tile")["tile"]
    x, y = next(
        tile
        for tile in played.use("ore_tiles", kind="coal")["tiles"]
        if sum(abs(a - b) for a, b in zip(tile, here, strict=True)) == 1
    )
    left = played.use("place", item="transport-belt", x=x, y=y)["decisions_left"]
    mined = played.use("mine_resource", x=x, y=y, amount=20)
    assert "mining stopped" in mined["refused"]
    assert left - mined["decisions_left"] <= 12


def test_a_chest_stays_open_until_out_of_reach(rollout):
    played = rollout(BELT)
    walk_to(played, "output")
    [chest] = played.use("entities", kind="container")["entities"]
    played.use("give", row=chest["row"], item="coal", amount=7)
    assert played.use("inspect", row=chest["row"])["items"] == {"coal": 7}
    assert played.use("opened") == {"opened": {"row": chest["row"], "items": {"coal": 7}}}
    walk_to(played, "iron")
    assert played.use("opened") == {"opened": None}


@pytest.mark.parametrize(
    ("tool", "arguments", "told"),
    [
        ("mvoe", {}, "Did you mean 'move'?"),
        ("move", {}, "direction is required"),
        ("move", {"direction": "sideways"}, "must be N, E, S or W"),
        ("move", {"direction": "N", "count": 51}, "count: must be less than or equal to 50"),
        ("move", {"direction": "N", "steps": 2}, "no argument 'steps'"),
        ("place", {"item": "furnace", "x": 1, "y": 1}, "Did you mean 'stone-furnace'?"),
        ("place", {"item": "stone-furnace", "x": 1.5, "y": 1}, "x: must be a valid integer"),
        ("ore_tiles", {"kind": "gold"}, "Choose from: iron-ore"),
        ("wait", "{oops", "must be a JSON object"),
    ],
)
def test_wrong_calls_are_explained_and_free(rollout, tool, arguments, told):
    played = rollout(LINE)
    step = played.call(tool, arguments)
    assert step.error
    assert told in json.loads(step.output)["error"]
    assert played.use("decisions_left") == {"decisions_left": 600}


@settings(derandomize=True, max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_no_call_raises(rollout, data):
    played = rollout(BELT)
    words = st.sampled_from(["N", "coal", "transport-belt", "iron", "step", "wall", "\ud800"])
    values = st.none() | st.booleans() | st.integers() | st.integers(0, 20) | st.floats() | words | st.lists(words)
    name = data.draw(st.sampled_from(sorted(played.tools)))
    arguments = {key: data.draw(values) for key in played.tools[name].arguments.model_fields}
    assert isinstance(json.loads(played.call(name, arguments).output), dict)


@pytest.mark.parametrize(("task", "budget"), [(LINE, 30), (LINE, 900), (BELT, 2700)])
def test_a_budget_is_what_the_rules_say(rollout, task, budget):
    played = rollout(task, decision_budget=budget)
    while played.use("wait", count=100)["ok"]:
        pass
    assert played.played().scenes[0].decisions == budget


def test_endless_refusals_and_endless_looking_both_end(rollout):
    played = rollout(LINE, max_steps=1002)
    replies = [played.use("mine", row=50) for _ in range(1003)]
    assert "no such entity" in replies[998]["refused"]
    assert "1,000 refused actions: call finish" in replies[999]["refused"]
    assert "limit of 1002 tool calls" in replies[1002]["error"]


@pytest.mark.parametrize("briefing", [tool_briefing, program_briefing])
@pytest.mark.parametrize("task", TASKS)
def test_game_notes_can_be_left_out_and_state_the_real_budget(briefing, task):
    noted = briefing(task, parse_rules({"decision_budget": 777}))
    assert "drops its ore" in noted
    assert "777-decision" in noted
    assert "drops its ore" not in briefing(task, parse_rules({"game_notes": False}))
