"""The expected replies are those that factorio-play 0.3.0 gives to the same calls."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lab.games.factory_sim import BELT, LINE, TASKS
from lab.games.factory_sim.briefing import program_briefing, tool_briefing
from lab.games.factory_sim.builder import play_builder
from lab.games.factory_sim.builder.belt import BeltCharacter
from lab.games.factory_sim.rules import parse_rules

BOTH = (
    "me() tile() inventory() ore_tiles(kind='iron-ore') blocked_tiles() decisions_left() last_refused() finish() "
    "place(item,x,y,facing) give(row,item,amount) take(row,item,amount) mine(row) wait(count=1)"
)
SIGNATURES = {
    LINE: "entities() patch() move(direction,stride='long')",
    BELT: "entities(kind=None) marker(name) belt_lanes(row) opened() move(direction,stride='long',count=1) "
    "rotate(row,reverse=False) take_fuel(row,amount) inspect(row) mine_resource(x,y,amount=1,wait=True)",
}
OVER = {"ok": False, "error": "the episode is over; nothing more can be done"}
ENDED = "episode ended ({}); it has been scored"


def beside(played, dx=2, dy=2):
    x, y = played.simulation.world.tile()
    return {"x": x + dx, "y": y + dy}


def walk_to(played, marker):
    character = BeltCharacter(lambda tool, arguments: played.call(tool, arguments).output)
    character.obstacles.add(tuple(int(part // 1) for part in played.use("marker", name="output")))
    character.look_for_obstacles()
    character.approach(character.find("marker", name=marker), 2)


def build_without_finishing(played, task):
    play_builder(task, lambda tool, arguments: "" if tool == "finish" else played.call(tool, arguments).output)


@pytest.mark.parametrize("task", TASKS)
def test_each_task_has_its_tools_and_looking_is_free(rollout, task):
    played, signatures = rollout(task), set()
    needs = {"marker": {"name": "iron"}, "belt_lanes": {"row": 0}}
    for name, tool in played.tools.items():
        properties = tool.schema["properties"].items()
        parts = [f"{key}={it['default']!r}" if "default" in it else key for key, it in properties]
        signatures.add(f"{name}({','.join(parts)})")
        if tool.description.endswith("Free."):
            assert not played.call(name, needs.get(name, {})).error
    assert signatures == set(f"{BOTH} {SIGNATURES[task]}".split())
    assert played.played().scenes[0].decisions == 0


def test_replies_on_the_smelting_line_are_indented_and_wrap_the_worlds_value(rollout):
    played = rollout(LINE)
    assert played.call("decisions_left", {}).output == '{\n  "ok": true,\n  "result": 600\n}'
    assert played.use("me") == {"ok": True, "result": [3.3984375, 2.59765625]}
    assert played.use("inventory")["result"]["iron-plate"] == 0
    assert played.use("place", item="stone-furnace", facing=" North", **beside(played)) == {"ok": True, "result": True}
    refused = {"ok": True, "result": False, "refused": "amount must be 1, 5 or 20"}
    assert played.use("give", row=0, item="coal", amount=25) == refused
    played.use("give", row=0, item="coal", amount="5")
    holds = {"facing": None, "fuel": 5, "contents": 0, "output": 0, "working": False, "remembered": False}
    assert played.use("entities")["result"][0] == {"row": 0, "kind": "furnace", "x": 6, "y": 5, **holds}
    for tool, arguments in [("move", {"direction": "w", "count": 9}), ("wait", {"count": 0}), ("wait", {"count": 150})]:
        assert not played.call(tool, arguments).error
    assert played.use("decisions_left")["result"] == 600 - 2 - 1 - 1 - 100
    assert played.use("finish") == played.use("finish") == {"ok": True, "success": False, "verified_output": 0}


def test_replies_on_belts_are_compact(rollout):
    played = rollout(BELT)
    furnace, belt = {"item": "stone-furnace", **beside(played)}, {"item": "transport-belt", **beside(played, -1, 0)}
    for tool, arguments, reply in [
        ("me", {}, "[-12.5,25.5]"),
        ("marker", {"name": "gold"}, "null"),
        ("entities", {"kind": "other"}, "[]"),
        ("place", {**furnace, "facing": "N"}, '{"ok":true,"row":0,"left":2499}'),
        ("give", {"row": 0, "item": "coal", "amount": 7}, '{"ok":true,"held":13,"decisions":3,"left":2496}'),
        ("take_fuel", {"row": 0, "amount": 2}, '{"ok":true,"decisions":2,"left":2494}'),
        ("entities", {"kind": "furnace"}, '[{"row":0,"kind":"furnace","x":-10,"y":28,"fuel":5}]'),
        ("inspect", {"row": 0}, '{"ok":false,"refused":"not a chest, or out of reach","left":2494}'),
        ("place", {**belt, "facing": "east"}, '{"ok":true,"row":0,"left":2493}'),
        ("rotate", {"row": 0, "reverse": True}, '{"ok":true,"facing":"N","left":2492}'),
        ("belt_lanes", {"row": 0}, "[0,0]"),
        ("move", {"direction": "E", "stride": "Step"}, '{"ok":true,"me":[-11.46,25.5],"decisions":1,"left":2491}'),
        ("wait", {"count": 101}, '{"ok":false,"error":"count must be a whole number from 1 to 100"}'),
        ("ore_tiles", {"kind": "x"}, '{"ok":false,"error":"kind must be one of iron-ore, copper-ore, coal, stone"}'),
        ("finish", {}, '{"ok":true,"success":false,"verified_output":0,"score":0}'),
    ]:
        assert played.call(tool, arguments).output == reply


@pytest.mark.parametrize("task", TASKS)
def test_a_working_factory_scores_nothing_without_finish(rollout, task):
    played = rollout(task)
    build_without_finishing(played, task)
    assert (played.played().score, played.played().scenes[0].finished) == (0, False)
    assert played.use("finish")["success"]
    assert (played.played().score, played.use("wait"), played.use("me")) == (1, OVER, OVER)


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("wait", {"count": 100}, "BudgetExhausted: no decisions left (600 spent)"),
        ("mine", {"row": 50}, "RuntimeError: stopped after 1000 refused intents"),
        ("ore_tiles", {"kind": "gold"}, "KeyError: 'gold'"),
    ],
)
def test_an_error_that_would_end_a_program_ends_the_rollout_and_scores_it(rollout, tool, arguments, cause):
    played = rollout(LINE)
    build_without_finishing(played, LINE)
    while (reply := played.use(tool, **arguments))["ok"]:
        pass
    assert (reply["error"], played.over, played.played().score) == (ENDED.format(cause), True, 1)


def test_the_belt_score_is_the_share_of_150_plates(rollout):
    played = rollout(BELT)

    def with_little_coal(tool, arguments):
        return played.call(tool, arguments | {"amount": 5} if tool == "give" else arguments).output

    play_builder(BELT, with_little_coal)
    [metrics] = played.played().scenes
    assert 0 < metrics.verified_output < 150
    assert (metrics.score, metrics.success) == (metrics.verified_output / 150, False)
    assert played.use("finish")["score"] == round(metrics.score, 2)


@pytest.mark.parametrize("task", TASKS)
def test_refusals_carry_their_reason_after_100_actions(rollout, task):
    played = rollout(task)
    played.use("wait", count=100)
    assert "tiles from tile()" in played.use("place", item="stone-furnace", facing="N", **beside(played, 30))["refused"]
    assert played.use("move", direction="up")["refused"] == "direction must be N/E/S/W, stride long/step/nudge"
    assert (played.steps[-1].error, played.played().scenes[0].decisions) == (True, 100)


@pytest.mark.parametrize(
    ("task", "reply"), [(LINE, {"ok": True, "result": True}), (BELT, {"ok": True, "row": None, "left": 2499})]
)
def test_a_rejection_is_in_the_log_and_not_in_the_reply(rollout, task, reply):
    played = rollout(task)
    off_ore = played.call("place", {"item": "burner-mining-drill", "facing": "N", **beside(played)})
    assert (json.loads(off_ore.output), off_ore.error) == (reply, True)
    assert "  # collision: " in off_ore.code
    assert (played.played().scenes[0].rejections, played.played().scenes[0].refusals) == (1, 0)


def test_a_walk_stops_at_an_obstacle(rollout):
    played = rollout(BELT)
    played.use("move", direction="E", stride="step")  # below the wall
    walked = played.use("move", direction="north", stride="step", count=50)
    assert walked["blocked"]
    assert walked["decisions"] < 9


def test_forty_coal_is_one_call(rollout):
    played = rollout(BELT)
    walk_to(played, "coal")
    left = played.use("decisions_left") - 162
    mined = played.use("mine_resource", **beside(played, 0, 0), amount=40)
    assert mined == {"ok": True, "got": 40, "item": "coal", "decisions": 162, "left": left}
    started = played.use("mine_resource", **beside(played, 0, 0), amount=5, wait=False)
    assert started == {"ok": True, "decisions": 1, "left": left - 1}
    assert played.use("inventory")["coal"] == 60


def test_mining_under_an_entity_gives_up(rollout):
    played = rollout(BELT)
    walk_to(played, "coal")
    x, y = played.use("tile")
    [(first, last)] = [run[1:] for run in played.use("ore_tiles", kind="coal") if run[0] == y]
    x += 1 if x < last else -1
    played.use("place", item="transport-belt", x=x, y=y, facing="N")
    mined = played.use("mine_resource", x=x, y=y, amount=20)
    assert first <= x <= last
    assert (mined["ok"], mined["got"], mined["decisions"]) == (False, 0, 9)
    assert mined["stopped"].startswith("stopped: no item arrived")


def test_a_chest_stays_open_until_out_of_reach(rollout):
    played = rollout(BELT)
    walk_to(played, "output")
    [chest] = played.use("entities", kind="container")
    left = played.use("give", row=chest["row"], item="coal", amount=7)["left"]
    opened = {"row": chest["row"], "contents": {"coal": 7}}
    assert played.use("inspect", row=chest["row"]) == {"ok": True, **opened, "left": left - 1}
    assert played.use("opened") == opened
    walk_to(played, "iron")
    assert played.use("opened") is None


@pytest.mark.parametrize(
    ("tool", "arguments", "reply"),
    [
        ("mvoe", {}, "error: unknown tool 'mvoe'"),
        ("move", {}, "Error executing tool move: 1 validation error for moveArguments\ndirection\n  Field required"),
        ("mine", {"row": 1.5}, "Error executing tool mine: 1 validation error for mineArguments\nrow\n"),
        ("wait", {"count": None}, "Error executing tool wait: 1 validation error for waitArguments\ncount\n"),
        ("wait", "{oops", "error: invalid JSON in arguments (Expecting property name"),
        ("wait", "[1]", "error: arguments must be a JSON object"),
    ],
)
def test_invalid_calls_are_explained_and_free(rollout, tool, arguments, reply):
    played = rollout(LINE)
    step = played.call(tool, arguments)
    assert (step.error, step.output[: len(reply)], played.played().scenes[0].decisions) == (True, reply, 0)


@settings(derandomize=True, max_examples=200, deadline=None, suppress_health_check=list(HealthCheck))
@given(task=st.sampled_from(TASKS), data=st.data())
def test_no_call_raises_and_every_step_can_be_stored(rollout, task, data):
    played = rollout(task)
    words = st.sampled_from(["N", "coal", "transport-belt", "iron", "step", "wall", "null", "\ud800"])
    values = st.none() | st.booleans() | st.integers() | st.integers(0, 20) | st.floats() | words | st.lists(words)
    name = data.draw(st.sampled_from(["\ud800", *played.tools]))
    keys = [*played.tools[name].arguments.model_fields] if name in played.tools else ["\ud800"]
    step = played.call(name, {key: data.draw(values) for key in keys})
    assert step.code.encode()
    assert step.output.encode()


@pytest.mark.parametrize(("task", "budget"), [(LINE, 30), (LINE, 900), (BELT, 2700)])
def test_a_budget_is_what_the_rules_say(rollout, task, budget):
    played = rollout(task, decision_budget=budget)
    while played.use("wait", count=100)["ok"]:
        pass
    assert played.played().scenes[0].decisions == budget


def test_endless_looking_ends_without_a_score(rollout):
    played = rollout(LINE, max_steps=2)
    assert [played.use("me")["ok"] for _ in range(3)] == [True, True, False]
    assert "limit of 2 tool calls" in played.use("finish")["error"]


@pytest.mark.parametrize("briefing", [tool_briefing, program_briefing])
@pytest.mark.parametrize("task", TASKS)
def test_game_notes_can_be_left_out_and_state_the_real_budget(briefing, task):
    noted = briefing(task, parse_rules({"decision_budget": 777}))
    assert "drops its ore" in noted
    assert "777-decision" in noted
    assert "drops its ore" not in briefing(task, parse_rules({"game_notes": False}))
