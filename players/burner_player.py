"""Builds a burner factory: two rows of drills that feed furnaces, and a row of coal drills to fuel them.

Once the rows are built it visits one at each step, emptying and refuelling, and crafts gears while it waits.
`BurnerPolicy` reads the observation and picks the chores; each function above it writes one chore's code.
"""

from dataclasses import dataclass
from itertools import cycle

from players import fle_helpers as H
from players.client import Json, Policy, main_for

DRILL, FURNACE, CHEST = "burner-mining-drill", "stone-furnace", "wooden-chest"

ROW_LENGTH = 10
SLEEP_SECONDS = 60
COAL_TO_START, COAL_TO_REFUEL = 10, 15  # for each machine; a drill burns one in 27 s
COAL_TO_CARRY = 600
STONE_PER_FURNACE, PLATES_PER_CHEST = 5, 8  # the recipes
FURNACE_CAPACITY = 100  # plates
GOODS = {"iron-gear-wheel": "IronGearWheel", "copper-plate": "CopperPlate", "iron-plate": "IronPlate"}
HEAVY_LOAD = 1000  # with many more goods in the inventory, the next row's plates would not fit


@dataclass(frozen=True)
class Row:
    place: str  # programs share one namespace, and keep the middle of the row's aisle under this name
    resource: str
    product: str
    depth: int = 0  # tiles from the top of the ore patch


IRON = Row("iron_row", "IronOre", "IronPlate")
MORE_IRON = Row("second_iron_row", "IronOre", "IronPlate", depth=17)
COPPER = Row("copper_row", "CopperOre", "CopperPlate")
COAL = Row("coal_row", "Coal", "Coal")


def build(row: Row) -> str:
    """Drills that face south, each dropping into a furnace, or into a chest if it mines coal."""
    return f"""\
patch = get_resource_patch(Resource.{row.resource}, nearest(Resource.{row.resource}))
start = patch.bounding_box.left_top + Position(x=0.5, y={row.depth + 0.5})
{row.place} = start + Position(x={ROW_LENGTH - 0.5}, y=4.5)
for n in range({ROW_LENGTH}):
    if n % 5 == 0:
        move_to(start + Position(x=2 * n + 4.5, y=4.5))
    drill = place_entity(Prototype.BurnerMiningDrill, Direction.DOWN, start + Position(x=2 * n, y=0))
    place_entity(Prototype.{"WoodenChest" if row is COAL else "StoneFurnace"}, position=drill.drop_position)
"""


def make_furnaces(stone: int) -> str:
    return f"""\
quarry = nearest(Resource.Stone)
move_to(quarry)
harvest_resource(quarry, quantity={stone})
print("furnaces crafted:", craft_item(Prototype.StoneFurnace, quantity={stone // STONE_PER_FURNACE}))
"""


def collect(row: Row, most_from_each: int) -> str:
    holder, contents = ("WoodenChest", "inventory") if row is COAL else ("StoneFurnace", "furnace_result")
    return f"""\
move_to({row.place})
collected = 0
for holder in get_entities({{Prototype.{holder}}}, {row.place}, radius={ROW_LENGTH}):
    count = min(holder.{contents}[Prototype.{row.product}], {most_from_each})
    if count > 0:
        collected += extract_item(Prototype.{row.product}, holder, quantity=count)
print("{row.product} collected:", collected)
"""


def refuel(row: Row, coal: int) -> str:
    return f"""\
burners = {{Prototype.BurnerMiningDrill, Prototype.StoneFurnace}}
for machine in get_entities(burners, {row.place}, radius={ROW_LENGTH}):
    missing = {coal} - machine.fuel[Prototype.Coal]
    if missing > 0:
        insert_item(Prototype.Coal, machine, quantity=missing)
"""


def store(row: Row, load: dict[str, int], chests: int) -> str:
    """Put the load into one more chest, in a block beside the aisle."""
    offset = f"Position(x={chests % 10 - 5}, y={2 + chests // 10})"
    return f"""\
craft_item(Prototype.IronChest)
chest = place_entity(Prototype.IronChest, position={row.place} + {offset})
""" + "".join(f"insert_item(Prototype.{item}, chest, quantity={count})\n" for item, count in load.items())


def pass_time(seconds: int, plates: int) -> str:
    """Crafting takes game time as sleeping does, and a gear is worth more than its two plates."""
    gears = min(plates // 2, seconds * 2)  # half a second each
    crafting = f'print("gears crafted:", craft_item(Prototype.IronGearWheel, quantity={gears}))\n'
    waiting = f"sleep({seconds - gears // 2})\n"
    return (crafting if gears > 0 else "") + (waiting if gears < seconds * 2 else "")


class BurnerPolicy(Policy):
    sleep_seconds = SLEEP_SECONDS
    _fit_to_timeout = True

    def __init__(self, sleep_seconds: int | None = None) -> None:
        """`sleep_seconds` is the game time that a step gives to quarrying, crafting or waiting.

        By default that is a minute, or less if programs would time out.
        """
        if sleep_seconds is not None:
            self.sleep_seconds, self._fit_to_timeout = sleep_seconds, False
        self.choose_rows(COPPER)

    def on_welcome(self, welcome: Json) -> None:
        episode = welcome["episode"]
        if self._fit_to_timeout:
            game_seconds = episode["program_timeout_seconds"] * episode["game_speed"]
            self.sleep_seconds = int(min(SLEEP_SECONDS, game_seconds / 3))  # the rest is for walking
        self.choose_rows(MORE_IRON if episode.get("variant_task_key", "").startswith("iron_") else COPPER)

    def choose_rows(self, last_row: Row) -> None:
        self.rows = [IRON, COAL, last_row]
        self.tour = cycle([COAL, IRON, last_row])

    def program(self, step: int, observation: Json) -> str:
        rows_built = len(H.entities_named(observation, DRILL)) // ROW_LENGTH
        if rows_built < len(self.rows):
            return self.expand(self.rows[rows_built], observation)
        row = next(self.tour)
        return self.tend(row, observation) + self.use_goods(row, observation)

    def expand(self, row: Row, observation: Json) -> str:
        furnaces_short = ROW_LENGTH - H.inventory_count(observation, FURNACE)
        if row is not COAL and furnaces_short > 0:
            furnaces = min(furnaces_short, max(self.sleep_seconds // STONE_PER_FURNACE, 1))
            return make_furnaces(furnaces * STONE_PER_FURNACE)
        return build(row) + refuel(row, COAL_TO_START) + pass_time(self.sleep_seconds, plates=0)

    def tend(self, row: Row, observation: Json) -> str:
        coal = H.inventory_count(observation, "coal")
        if row is COAL:
            return collect(row, (COAL_TO_CARRY - coal) // ROW_LENGTH) + refuel(row, COAL_TO_REFUEL)
        fair_share = coal // (2 * ROW_LENGTH)  # for each drill and each furnace
        return collect(row, FURNACE_CAPACITY) + refuel(row, min(COAL_TO_REFUEL, fair_share))

    def use_goods(self, row: Row, observation: Json) -> str:
        carried = H.inventory(observation)
        load = {item: carried[name] for name, item in GOODS.items() if carried.get(name)}
        spare_plates = carried.get("iron-plate", 0) - PLATES_PER_CHEST
        if sum(load.values()) >= HEAVY_LOAD and spare_plates > 0:
            chests = len(H.entities_named(observation, "iron-chest"))
            return store(row, load, chests) + pass_time(self.sleep_seconds, plates=0)
        return pass_time(self.sleep_seconds, spare_plates)


if __name__ == "__main__":
    main_for(BurnerPolicy)
