"""A policy that builds another faulty factory in each step, after clearing away the last."""

from players.client import Policy, main_for

TOOLS = """
P = Prototype
built = []

def build(kind, x, y, direction=Direction.UP, coal=0):
    entity = place_entity(kind, direction, Position(x=x, y=y))
    built.append(entity)
    if coal:
        insert_item(P.Coal, entity, coal)
    return entity

def clear(keep=0):
    while len(built) > keep:
        pickup_entity(built.pop())
"""
STEPS = {
    "ore": """
move_to(Position(x=20, y=78))
build(P.BurnerMiningDrill, 20, 73, Direction.DOWN, coal=20)
build(P.WoodenChest, 20.5, 74.5)
for side, direction in [(-1, Direction.LEFT), (1, Direction.RIGHT)]:
    build(P.BurnerInserter, 20.5 + side, 74.5, direction, coal=5)
    build(P.StoneFurnace, 20.5 + 2.5 * side, 75, coal=20)
sleep(120)
""",
    "fuel": """
clear()
build(P.BurnerMiningDrill, 20, 73, Direction.DOWN, coal=1)
build(P.StoneFurnace, 20, 75, coal=20)
sleep(120)
""",
    "full output": """
clear()
build(P.BurnerMiningDrill, 20, 73, Direction.DOWN, coal=20)
chest = build(P.WoodenChest, 20.5, 74.5)
for item, count in [(P.TransportBelt, 500), (P.Pipe, 400), (P.MediumElectricPole, 350)]:
    insert_item(item, chest, count)
sleep(120)
""",
    "power": """
clear()
harvest_resource(Position(x=20.5, y=78.5), 300)
move_to(Position(x=-7, y=84))
pump = build(P.OffshorePump, -10.5, 84.5, Direction.LEFT)
boiler = build(P.Boiler, -4.5, 87, coal=50)
connect_entities(pump, boiler, P.Pipe)
built.append(place_entity_next_to(P.SteamEngine, boiler.position, Direction.UP))
move_to(Position(x=-1, y=78))
build(P.MediumElectricPole, -1.5, 81.5)
build(P.MediumElectricPole, 3.5, 77.5)
furnaces = [build(P.ElectricFurnace, x, y) for x in (1.5, 5.5) for y in (74.5, 77.5, 80.5)]
for furnace in furnaces:
    insert_item(P.IronOre, furnace, 50)
sleep(80)
""",
    "inserter": """
for furnace in furnaces:
    extract_item(P.IronPlate, furnace, 30)
clear(keep=5)
set_entity_recipe(build(P.AssemblingMachine2, 1.5, 77.5), P.IronGearWheel)
insert_item(P.IronPlate, build(P.WoodenChest, 1.5, 74.5), 180)
build(P.WoodenChest, 1.5, 80.5)
build(P.Inserter, 1.5, 79.5, Direction.DOWN)
build(P.BurnerInserter, 1.5, 75.5, Direction.DOWN, coal=5)
sleep(60)
""",
}
PROGRAMS = [TOOLS + STEPS["ore"], *list(STEPS.values())[1:], "print(anvil)"]


class PlantedBottlenecks(Policy):
    def program(self, step, observation):
        return PROGRAMS[step]


if __name__ == "__main__":
    main_for(PlantedBottlenecks)
