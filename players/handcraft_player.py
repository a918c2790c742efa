"""Plays by hand: mines iron ore, smelts it in a few furnaces, and crafts the plates into gears.

The first step builds the furnaces, and every step is one round of the same chores. Only the smelting goes
on by itself, which is why `burner_player` beats it.
"""

from players import fle_helpers as H
from players.client import Json, Policy, main_for

FURNACES = 4
ORE_PER_STEP = 40  # a second of mining each

# Programs share one namespace, so `ore` is still there in later steps.
SET_UP = f"""\
ore = nearest(Resource.IronOre)
move_to(ore)
for n in range({FURNACES}):
    place_entity(Prototype.StoneFurnace, position=Position(x=ore.x + 2 * n, y=ore.y - 4))
"""

COLLECT_PLATES = """\
for furnace in get_entities({Prototype.StoneFurnace}):
    plates = furnace.furnace_result[Prototype.IronPlate]
    if plates > 0:
        extract_item(Prototype.IronPlate, furnace, quantity=plates)
"""

CRAFT_GEARS = """\
gears = inspect_inventory()[Prototype.IronPlate] // 2
if gears > 0:
    print("gears crafted:", craft_item(Prototype.IronGearWheel, quantity=gears))
"""


def mine_and_smelt(ore_per_furnace: int) -> str:
    return f"""\
print("ore mined:", harvest_resource(ore, quantity={ore_per_furnace * FURNACES}))
for furnace in get_entities({{Prototype.StoneFurnace}}):
    if furnace.fuel[Prototype.Coal] < 2:
        insert_item(Prototype.Coal, furnace, quantity=5)
    insert_item(Prototype.IronOre, furnace, quantity={ore_per_furnace})
"""


class HandcraftPolicy(Policy):
    def on_welcome(self, welcome: Json) -> None:
        episode = welcome["episode"]
        game_seconds = episode["program_timeout_seconds"] * episode["game_speed"]
        # Mining gets half of a program's time at most, which leaves the rest for walking and crafting.
        self.ore_per_furnace = max(int(min(ORE_PER_STEP, game_seconds / 2)) // FURNACES, 1)

    def program(self, step: int, observation: Json) -> str:
        has_furnaces = H.entities_named(observation, "stone-furnace")
        first_chores = COLLECT_PLATES + CRAFT_GEARS if has_furnaces else SET_UP
        # Loading comes last, so the furnaces are still at work when a throughput task measures them.
        return first_chores + mine_and_smelt(self.ore_per_furnace)


if __name__ == "__main__":
    main_for(HandcraftPolicy)
