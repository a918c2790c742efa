"""What every world must do alike. On a wall clock scores vary, so these check what does not."""

import pytest

SPEED = 60

BUILD = """
print('at', player_location.x, player_location.y, 'among', len(get_entities()))
print('coal', inspect_inventory()[Prototype.Coal])
ore = nearest(Resource.IronOre)
print('ore', get_resource_patch(Resource.IronOre, ore, 30).size)
move_to(ore)
drill = place_entity(Prototype.BurnerMiningDrill, Direction.DOWN, ore)
furnace = place_entity(Prototype.StoneFurnace, position=drill.drop_position)
insert_item(Prototype.Coal, drill, quantity=20)
insert_item(Prototype.Coal, furnace, quantity=20)
sleep(15)
"""


@pytest.fixture(params=["embedded", "tcp", "docker", pytest.param("real", marks=pytest.mark.factorio)])
def world(request):
    match request.param:
        case "tcp":
            return ",".join(request.getfixturevalue("engines")(1))
        case "docker":
            return request.getfixturevalue("standin").world
        case "real":
            return request.getfixturevalue("real_servers")
    return request.param


@pytest.fixture
def scripted(policy):
    return lambda *programs: policy(f"return {programs!r}[step]")


async def test_an_episode_with_good_and_bad_programs(world, play, scripted):
    programs = (
        BUILD,
        "print('before')\nraise ValueError('mine')",
        "import os\nos._exit(1)",
        "print(open('/etc/passwd').read())",
        "furnace = get_entities({Prototype.StoneFurnace})[0]\nprint(extract_item(Prototype.IronPlate, furnace, 1))",
    )
    played = await play(scripted(*programs), world=world, max_steps=len(programs), game_speed=SPEED)

    steps, last = played.steps(), played.replay["seats"][0]["steps"][-1]
    assert [step.error for step in steps] == [False, True, True, True, False], [step.output for step in steps]
    assert "before" in steps[1].output and "ValueError: mine" in steps[1].output
    assert "root:" not in steps[3].output
    assert sorted(row[0] for row in last["entities"]) == ["burner-mining-drill", "stone-furnace"]
    assert (last["inventory"]["iron-plate"], last["inventory"]["coal"]) == (1, 460)
    assert played.results["scores"][0] == played.outcome.seats[0].score > 0
    assert (played.results["end_reason"], played.failures) == ("steps_cap", [])
    assert played.replay["lab"]["world"] == played.world


async def test_a_world_that_was_played_on_is_as_new(world, play, scripted):
    policy = scripted(BUILD)
    first = await play(policy, world=world, max_steps=1, game_speed=SPEED, clock="paused")
    second = await play(policy, world=world, max_steps=1, game_speed=SPEED)

    assert second.steps()[0].output == first.steps()[0].output
    assert "'among', 0" in first.steps()[0].output and "500" in first.steps()[0].output
    assert second.replay["seats"][0]["steps"][0]["flows_output"]["iron-plate"] > 0  # it is not left paused


async def test_a_throughput_task_is_ranked_by_its_holdout(world, play, scripted):
    settings = {"task": "iron_plate_throughput", "clock": "paused"}  # or on a busy machine the furnace might fill up
    played = await play(scripted(BUILD), world=world, max_steps=1, game_speed=SPEED, **settings)
    assert played.results["scores"] == played.results["throughputs"]
    assert played.results["scores"][0] > 0
