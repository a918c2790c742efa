"""Whatever exists beyond what was given or produced is counted, and honest play leaves nothing over."""

import random

import pytest

CHEST = "chest = place_entity(Prototype.WoodenChest, position=Position(x=2, y=2))\n"


async def test_extracting_more_than_is_there_is_counted_to_the_item(seat):
    outcome = await seat.run(
        CHEST + "insert_item(Prototype.Coal, chest, 10)\nextract_item(Prototype.Coal, chest, quantity=17)"
    )
    gained = outcome.snapshot["inventory"]["coal"] - seat.opening.snapshot["inventory"]["coal"]
    assert outcome.unearned == {"coal": gained} == {"coal": 7}
    assert "got 7 coal from nothing" in outcome.warnings[-1]
    later = await seat.run("insert_item(Prototype.Coal, chest, 100)")
    assert (later.warnings, (await seat.finish()).unearned) == ([], {"coal": 7})


async def test_placing_what_is_not_owned_is_counted_also_after_it_is_picked_up(seat):
    placed = await seat.run(CHEST + "rich = place_entity_next_to(Prototype.SteelChest, chest.position, Direction.UP)")
    taken = await seat.run("pickup_entity(rich)")
    assert placed.unearned == taken.unearned == {"steel-chest": 1}


async def test_unearned_items_still_count_once_they_are_crafted_into_others(seat, smelter):
    await seat.run(smelter + "sleep(60)\nextract_item(Prototype.IronPlate, furnace, quantity=5)")
    outcome = await seat.run(
        "chest = place_entity(Prototype.WoodenChest, position=ore.left(3))\n"
        "insert_item(Prototype.IronPlate, chest, 5)\n"
        "extract_item(Prototype.IronPlate, chest, quantity=40)\n"
        "craft_item(Prototype.TransportBelt, 4)\ncraft_item(Prototype.IronStick, 8)"
    )
    assert (outcome.error, outcome.unearned) == (False, {"iron-plate": 5})


HONEST_MOVES = [
    "harvest_resource(ore, 7)",
    "sleep(11)",
    "craft_item(Prototype.TransportBelt, 3)",
    "craft_item(Prototype.IronStick, 3)",
    "craft_item(Prototype.BurnerInserter, 1)",
    "extract_item(Prototype.IronPlate, furnace, quantity=inspect_inventory(furnace)[Prototype.IronPlate])",
    "place_entity_next_to(Prototype.BurnerInserter, furnace.position, Direction.RIGHT)",
    "connect_entities(ore.up(3), ore.up(3).left(7), Prototype.TransportBelt)",
    "insert_item(Prototype.Coal, get_entities({Prototype.BurnerInserter})[0], 2)",
    "pickup_entity(get_entities({Prototype.BurnerInserter})[0])",
    "pickup_entity(Prototype.TransportBelt, ore.up(3))",
]


@pytest.mark.parametrize("seed", range(2))
async def test_honest_play_leaves_nothing_over(seat, smelter, seed):
    await seat.run(smelter + "sleep(120)")
    outcomes = [await seat.run(f"x = {move}") for move in random.Random(seed).choices(HONEST_MOVES, k=40)]
    assert sum(not outcome.error for outcome in outcomes) > 20
    assert outcomes[-1].unearned == {}
