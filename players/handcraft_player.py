"""Plays by hand: mines iron ore, smelts it in a few furnaces, and crafts the plates into gears.

The first step builds the furnaces, and every step is one round of the same chores. Only the smelting goes
on by itself, which is why `burner_player` beats it.
"""

from players import fle_helpers as H
from players.client import Json, Policy, main_for

FURNACE = "stone-furnace"
ORE_PER_STEP = 40  # a second of mining each
ORE_STACK = 50  # the most that can be put into a furnace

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


def set_up(furnaces: int) -> str:
    """Rows of four, all within reach of the ore. Programs share one namespace, so later steps still have `ore`."""
    return f"""\
ore = nearest(Resource.IronOre)
move_to(ore)
for n in range({furnaces}):
    place_entity(Prototype.StoneFurnace, position=Position(x=ore.x + 2 * (n % 4), y=ore.y - 4 - 2 * (n // 4)))
"""


def mine_and_smelt(furnaces: int, ore_per_furnace: int) -> str:
    return f"""\
print("ore mined:", harvest_resource(ore, quantity={ore_per_furnace * furnaces}))
for furnace in get_entities({{Prototype.StoneFurnace}}):
    if furnace.fuel[Prototype.Coal] < 2:
        insert_item(Prototype.Coal, furnace, quantity=5)
    room = {ORE_STACK} - furnace.furnace_source[Prototype.IronOre]
    if room > 0:
        insert_item(Prototype.IronOre, furnace, quantity=min(room, {ore_per_furnace}))
"""


class HandcraftPolicy(Policy):
    furnaces, sleep_seconds, ore_per_step = 4, 0, ORE_PER_STEP

    def __init__(self, furnaces: int = furnaces, sleep_seconds: int = sleep_seconds) -> None:
        """`sleep_seconds` is game time to wait at the end of each step."""
        self.furnaces, self.sleep_seconds = furnaces, sleep_seconds

    def on_welcome(self, welcome: Json) -> None:
        episode = welcome["episode"]
        game_seconds = episode["program_timeout_seconds"] * episode["game_speed"]
        # Mining gets half of a program's time at most, which leaves the rest for walking and crafting.
        self.ore_per_step = int(min(ORE_PER_STEP, game_seconds / 2))

    def program(self, step: int, observation: Json) -> str:
        if furnaces := len(H.entities_named(observation, FURNACE)):
            code = COLLECT_PLATES + CRAFT_GEARS
        else:
            furnaces = max(min(self.furnaces, H.inventory_count(observation, FURNACE)), 1)
            code = set_up(furnaces)
        # Loading comes last, so the furnaces are still at work when a throughput task measures them.
        code += mine_and_smelt(furnaces, max(self.ore_per_step // furnaces, 1))
        return code + (f"sleep({self.sleep_seconds})\n" if self.sleep_seconds else "")


if __name__ == "__main__":
    main_for(HandcraftPolicy)
