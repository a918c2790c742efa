"""Plays as a language model tends to, with `connect_entities` and a look at the whole factory after each step.

The lab's baselines do neither, so this times what they would hide.
"""

from players.client import Json, Policy, main_for

POWER = """
water = nearest(Resource.Water)
move_to(water)
pump = place_entity(Prototype.OffshorePump, position=water)
spot = nearest_buildable(Prototype.Boiler, BuildingBox(width=9, height=9), pump.position).center
move_to(spot)
boiler = place_entity(Prototype.Boiler, position=spot, direction=Direction.UP)
boiler = insert_item(Prototype.Coal, boiler, quantity=50)
spot = nearest_buildable(Prototype.SteamEngine, BuildingBox(width=9, height=9), boiler.position).center
move_to(spot)
engine = place_entity(Prototype.SteamEngine, position=spot)
print(connect_entities(pump, boiler, Prototype.Pipe))
print(connect_entities(boiler, engine, Prototype.Pipe))
"""

MINE = """
box = nearest_buildable(Prototype.ElectricMiningDrill, BuildingBox(width=5, height=5), nearest(Resource.{ore}))
move_to(box.center)
drill = place_entity(Prototype.ElectricMiningDrill, position=box.center, direction=Direction.DOWN)
connect_entities(engine, drill, Prototype.MediumElectricPole)
spot = nearest_buildable(Prototype.StoneFurnace, BuildingBox(width=6, height=8), drill.position.down(14)).center
move_to(spot)
furnace = insert_item(Prototype.Coal, place_entity(Prototype.StoneFurnace, position=spot), quantity=20)
feeder = place_entity_next_to(Prototype.BurnerInserter, furnace.position, Direction.UP)
feeder = insert_item(Prototype.Coal, rotate_entity(feeder, Direction.DOWN), quantity=5)
belt = connect_entities(drill, feeder, Prototype.TransportBelt)
print(belt)
"""

ASSEMBLE = """
spot = nearest_buildable(Prototype.AssemblingMachine2, BuildingBox(width=5, height=5), furnace.position).center
move_to(spot)
assembler = set_entity_recipe(place_entity(Prototype.AssemblingMachine2, position=spot), Prototype.IronGearWheel)
connect_entities(engine, assembler, Prototype.MediumElectricPole)
print(get_prototype_recipe(Prototype.IronGearWheel))
"""

CARRY = """
for oven in get_entities(Prototype.StoneFurnace):
    if plates := inspect_inventory(oven)[Prototype.IronPlate]:
        move_to(oven.position)
        extract_item(Prototype.IronPlate, oven, plates)
move_to(assembler.position)
print(insert_item(Prototype.IronPlate, assembler, quantity=inspect_inventory()[Prototype.IronPlate]))
"""

RELAY = """
move_to(drill.position)
pickup_entity(belt)
print(get_entities(position=drill.position, radius=15))
belt = connect_entities(drill, feeder, Prototype.TransportBelt)
"""

LOOK = """
sleep(30)
for entity in get_entities():
    print(entity.name, entity.position, entity.status)
"""

ROUND = [MINE.format(ore="IronOre"), MINE.format(ore="CopperOre"), ASSEMBLE, CARRY, RELAY, "", "", ""]


class SprawlPolicy(Policy):
    def program(self, step: int, observation: Json) -> str:
        return (ROUND[(step - 1) % len(ROUND)] if step else POWER) + LOOK


if __name__ == "__main__":
    main_for(SprawlPolicy)
