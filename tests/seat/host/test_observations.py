import json

import pytest

from lab.seat import TASK_KEYS, SeatLost


async def test_the_briefing(seat):
    briefing = seat.briefing
    assert (briefing.task_key, briefing.agent_instructions) == ("open_play", None)
    assert briefing.goal_description.startswith("- Build the biggest possible factory")
    assert "place_entity_next_to(" in briefing.api_docs
    assert briefing.map["spawn"] == {"x": 0.0, "y": 0.0}
    assert [len(briefing.map[part]) for part in ("resources", "water", "trees")] == [2562, 49, 457]
    assert briefing.map["resources"][0] == ["stone", -71, -4, 10_000]
    assert briefing.map["water"][0] == [-21, -3, 11]


async def test_the_first_observation(seat):
    assert seat.briefing.starting_inventory["coal"] == 500
    assert json.loads(seat.opening.observation_json) == {
        "raw_text": "",
        "entities": [],
        "inventory": seat.briefing.starting_inventory,
        "flows": {"input": {}, "output": {}, "crafted": {}, "harvested": {}},
        "score": 0.0,
        "game_info": {"tick": 0, "time": 0.0, "speed": 10.0},
        "task_verification": None,
        "last_program": None,
        "messages": [],
    }


async def test_an_observation_shows_what_fles_tools_show(seat, smelter, observed):
    await seat.run(smelter + "sleep(30)")
    code = "print('hi')"
    outcome = await seat.run(code)
    observation = observed(outcome)
    assert observation["last_program"] == {"code": code, "output": "1: ('hi',)", "error": False}
    assert observation["raw_text"].startswith("1: ('hi',)\nfuel=Inventory(coal=")
    assert observation["score"] == outcome.score == outcome.production_score > 0
    assert observation["flows"]["output"]["iron-plate"] > 0
    drill, furnace = sorted(observation["entities"], key=lambda entity: entity["name"])
    assert (drill["name"], drill["direction"], drill["status"]) == ("burner-mining-drill", 4, "working")
    assert "prototype" not in drill
    assert drill["position"] == {"x": 16.0, "y": 71.0}
    assert furnace["furnace_result"] == {"iron-plate": observation["flows"]["output"]["iron-plate"]}


async def test_raw_text_and_crafts_have_the_shape_that_the_league_sends(seat, smelter, observed):
    assert observed(await seat.run("print('hi')"))["raw_text"] == "1: ('hi',)"
    await seat.run(smelter + "sleep(30)\nextract_item(Prototype.IronPlate, furnace.position, quantity=2)")
    observation = observed(await seat.run("gears = craft_item(Prototype.IronGearWheel)"))
    assert observation["raw_text"].startswith("fuel=")
    assert observation["flows"]["crafted"]["1"]["outputs"] == {"iron-gear-wheel": 1}


async def test_groups_stay_whole_on_the_wire_and_are_taken_apart_for_the_replay(seat, observed):
    outcome = await seat.run(
        "connect_entities(Position(x=2, y=2), Position(x=5, y=2), Prototype.TransportBelt)\n"
        "place_entity(Prototype.MediumElectricPole, position=Position(x=2, y=5))"
    )
    belts, poles = sorted(observed(outcome)["entities"], key=lambda entity: entity["name"])
    assert (belts["name"], poles["name"]) == ("belt-group", "electricity-group")
    assert belts["belts"][0]["prototype"] == belts["inputs"][0]["prototype"] == ["transport-belt", "TransportBelt"]
    assert poles["poles"][0]["prototype"] == ["medium-electric-pole", "ElectricityPole"]
    assert outcome.snapshot["belts"] == [[x + 0.5, 2.5, 2] for x in range(2, 6)]
    assert outcome.snapshot["entities"] == [["medium-electric-pole", 2.5, 5.5, 0, "normal", 1.0, 1.0]]


async def test_a_world_that_fle_cannot_describe_does_not_cost_the_seat(seat, observed):
    place = "x = place_entity_next_to(Prototype.Pump, Position(4, 4))"
    outcome = await seat.run(f"try:\n    {place}\nexcept Exception:\n    pass")
    assert (outcome.error, outcome.unreliable, observed(outcome)["entities"]) == (False, True, [])
    assert "lacks its entities" in outcome.warnings[-1]
    assert (await seat.run("print(1)")).output == "1: (1,)"


async def test_a_noop_has_no_last_program(seat, observed):
    await seat.run("x = 1 / 0")
    outcome = await seat.skip()
    assert (outcome.output, outcome.error, observed(outcome)["last_program"]) == ("", False, None)


async def test_open_play_ends_with_the_last_production_score(seat, smelter):
    last = await seat.run(smelter + "sleep(60)")
    final = await seat.finish()
    assert (final.score, final.production_score, final.throughput) == (last.score, last.score, None)
    assert final.tick == last.snapshot["tick"]


async def test_a_throughput_task_is_scored_by_what_machines_make_in_a_minute(open_seat, smelter, observed):
    seat = await open_seat(task="iron_plate_throughput")
    await seat.run(smelter + "sleep(120)")
    outcome = await seat.run("sleep(120)")
    # A stone furnace takes 3.2 s a plate.
    assert outcome.score == outcome.throughput == pytest.approx(18.75, abs=0.6)
    assert observed(outcome)["score"] == outcome.throughput != outcome.production_score
    assert observed(outcome)["task_verification"] == {
        "success": True,
        "meta": {"throughput": outcome.throughput},
    }
    assert (await seat.run("pass")).throughput == pytest.approx(18.75, abs=0.6)

    await seat.run("extract_item(Prototype.IronPlate, furnace.position, quantity=100)\ninstance.pause()")
    final = await seat.finish()
    assert final.score == final.throughput == 19
    assert final.league_seconds >= outcome.league_seconds + 12


async def test_a_seat_can_report_a_throughput_task_as_the_leagues_server_does(open_seat, smelter, observed):
    seat = await open_seat(task="iron_plate_throughput", as_league_server=True)
    outcome = await seat.run(smelter + "sleep(120)")
    assert observed(outcome)["score"] == outcome.score == outcome.production_score > outcome.throughput > 0
    assert observed(outcome)["task_verification"] == {"success": False, "meta": {"throughput": 0.0}}
    final = await seat.finish()
    assert final.score == final.throughput == 19
    # Both are read after the holdout, whose windows are a minute each.
    assert final.production_score > outcome.production_score
    assert final.tick >= outcome.tick + 2 * 3600


async def test_work_by_hand_is_no_throughput(open_seat, observed):
    seat = await open_seat(task="iron_ore_throughput")
    outcome = await seat.run("ore = nearest(Resource.IronOre)\nmove_to(ore)\nharvest_resource(ore, quantity=20)")
    assert outcome.production_score > 0
    assert outcome.score == 0
    assert not observed(outcome)["task_verification"]["success"]
    assert (await seat.finish()).score == 0


async def test_every_task_opens(open_seat):
    for key in TASK_KEYS:
        async with await open_seat(task=key) as seat:
            assert seat.briefing.task_key == key


async def test_a_host_that_cannot_start_says_why(open_seat):
    with pytest.raises(SeatLost, match="Unknown task: chess"):
        await open_seat(task="chess")
