"""Six programs whose results were recorded on real Factorio 1.1.110.

The programs and the facts below come from the replay published in Metta-AI/cogame-factorio. Its `character`
is left out: that is where FLE last walked to, even after a placed drill has pushed the character aside.
"""

from dataclasses import dataclass, field

import pytest

# The starting inventory, in the order in which the game sorts it.
START = {
    "wooden-chest": 10,
    "storage-tank": 10,
    "transport-belt": 500,
    "underground-belt": 100,
    "burner-inserter": 50,
    "inserter": 50,
    "medium-electric-pole": 500,
    "pipe": 500,
    "pipe-to-ground": 100,
    "boiler": 2,
    "steam-engine": 2,
    "burner-mining-drill": 50,
    "electric-mining-drill": 50,
    "offshore-pump": 2,
    "pumpjack": 10,
    "stone-furnace": 10,
    "electric-furnace": 10,
    "assembling-machine-2": 10,
    "oil-refinery": 5,
    "chemical-plant": 5,
    "coal": 500,
}
DRILL, BLOCKED = "burner-mining-drill", "waiting_for_space_in_destination"


@dataclass
class Step:
    code: str
    output: str
    score: float
    tick: int
    entities: list
    spent: dict
    made: dict = field(default_factory=dict)
    belts: list = field(default_factory=list)
    error: bool = False


def inventory_after(spent):
    return {item: count - spent.get(item, 0) for item, count in START.items()}


def printed_inventory(line, spent):
    return f"{line}: (Inventory({', '.join(f'{item}={n}' for item, n in inventory_after(spent).items())}),)"


CHEST = ["iron-chest", 16.5, 73.5, 0, "normal", 1, 1]
TWO_MINES = {
    "score": 6,
    "tick": 1085,
    "entities": [
        ["medium-electric-pole", 14.5, 17.5, 0, "normal", 1, 1],
        [DRILL, 16, 71, 4, BLOCKED, 2, 2],
        CHEST,
        ["stone-furnace", 18, 18, 0, "no_fuel", 2, 2],
        [DRILL, 18, 21, 0, BLOCKED, 2, 2],
    ],
    "spent": {DRILL: 2, "coal": 30, "transport-belt": 6, "medium-electric-pole": 1, "stone-furnace": 1},
    "made": {"coal": 2, "iron-ore": 2},
    "belts": [[x + 0.5, 20.5, 2] for x in range(21, 27)],
}
IRON_AND_COAL = [
    Step(
        "pos = nearest(Resource.IronOre)\n"
        "move_to(pos)\n"
        "drill = place_entity(Prototype.BurnerMiningDrill, position=pos, direction=Direction.DOWN)\n"
        "chest = place_entity_next_to(Prototype.IronChest, reference_position=drill.drop_position, "
        "direction=Direction.DOWN)\n"
        "insert_item(Prototype.Coal, drill, quantity=20)\n"
        "print(drill)\n",
        "6: (\n\tBurnerMiningDrill(fuel=Inventory(), name='burner-mining-drill', direction=Direction.DOWN, "
        "position=Position(x=16.0, y=71.0), energy=0.0, warnings=['nothing to mine', 'out of fuel'], "
        "status=EntityStatus.NO_FUEL, neighbours=[Entity(name='character', direction=DOWN, "
        "position=Position(x=17.5 y=72.5)], drop_position=Position(x=16.5, y=72.5), "
        "resources=[Ingredient(name='iron-ore', count=40000, type=None)], height=2.0, width=2.0),)",
        score=-3,
        tick=407,
        entities=[[DRILL, 16, 71, 4, "working", 2, 2], CHEST],
        spent={DRILL: 1, "coal": 20},
    ),
    Step(
        "cpos = nearest(Resource.Coal)\n"
        "move_to(cpos)\n"
        "cdrill = place_entity(Prototype.BurnerMiningDrill, position=cpos, direction=Direction.UP)\n"
        "furnace = place_entity_next_to(Prototype.StoneFurnace, reference_position=cdrill.drop_position, "
        "direction=Direction.UP)\n"
        "insert_item(Prototype.Coal, cdrill, quantity=10)\n"
        "belt = connect_entities(Position(x=cpos.x+4, y=cpos.y), Position(x=cpos.x+9, y=cpos.y), "
        "Prototype.TransportBelt)\n"
        "move_to(Position(x=cpos.x-3, y=cpos.y-3))\n"
        "pole = place_entity(Prototype.MediumElectricPole, position=Position(x=cpos.x-3, y=cpos.y-3))\n"
        "sleep(5)\n"
        "print(inspect_inventory())\n",
        printed_inventory(10, TWO_MINES["spent"]),
        **TWO_MINES,
    ),
    Step(
        "x = 1 / 0\n",
        r"1: ('Error occurred:\n  Line 1: x = 1 / 0\n\nZeroDivisionError: division by zero',)",
        error=True,
        **TWO_MINES,
    ),
]

QUARRY = {
    "entities": [[DRILL, -46, 0, 2, "working", 2, 2]],
    "spent": {DRILL: 1, "coal": 5},
}
ONE_STONE = {"score": -1, "tick": 488, "made": {"stone": 1}, **QUARRY}
STONE = [
    Step(
        "pos = nearest(Resource.Stone)\n"
        "move_to(pos)\n"
        "d = place_entity(Prototype.BurnerMiningDrill, position=pos, direction=Direction.RIGHT)\n"
        "insert_item(Prototype.Coal, d, quantity=5)\n"
        "print(get_entities())\n",
        "5: ([\n\tBurnerMiningDrill(fuel=Inventory(coal=4), name='burner-mining-drill', "
        "direction=Direction.RIGHT, position=Position(x=-46.0, y=0.0), energy=2666.6666666667, "
        "warnings=['output blocked by item on the ground. There is no sink entity in place to accept the "
        "output.'], status=EntityStatus.WORKING, neighbours=[Entity(name='character', direction=DOWN, "
        "position=Position(x=-44.5 y=1.5)], drop_position=Position(x=-44.5, y=-0.5), "
        "resources=[Ingredient(name='stone', count=20000, type=None)], height=2.0, width=2.0)],)",
        score=-3,
        tick=308,
        **QUARRY,
    ),
    Step("sleep(3)\nprint(inspect_inventory())\n", printed_inventory(2, QUARRY["spent"]), **ONE_STONE),
    # The real server printed -31: it counted 30 points from before set-up, which is no rule of the game.
    Step("print(score())\n", "1: ((-1, ''),)", **ONE_STONE),
]


@pytest.mark.parametrize("steps", [IRON_AND_COAL, STONE], ids=["iron and coal", "stone"])
async def test_seed_zero_gives_what_real_factorio_gave(seat, steps):
    for step in steps:
        outcome = await seat.run(step.code)
        assert (outcome.output, outcome.error, outcome.score) == (step.output, step.error, step.score)
        del outcome.snapshot["character"]
        assert outcome.snapshot == {
            "tick": pytest.approx(step.tick, abs=60),
            "entities": step.entities,
            "belts": step.belts,
            "pipes": [],
            "inventory": inventory_after(step.spent),
            "flows_output": step.made,
        }
        # Real Factorio, too, placed that chest from an inventory that had none.
        assert ["iron-chest" in warning for warning in outcome.warnings] == [True] * ("IronChest" in step.code)
