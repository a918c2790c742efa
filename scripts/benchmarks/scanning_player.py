"""Rates every tile near the ore in plain loops, and asks about many tiles that are taken or out of reach."""

from players.client import Json, Policy, main_for

BUILD = """
here = move_to(nearest(Resource.{ore}))
best, best_rating = None, -1
for across in range(-9, 10):
    for down in range(-9, 10):
        x = round(here.x) + across
        y = round(here.y) + down
        distance = abs(across) + abs(down)
        rating = 100 - 3 * distance + (across + down) % 2
        if distance % 4 == 0 and can_place_entity(Prototype.BurnerMiningDrill, position=Position(x=x, y=y)):
            if rating > best_rating:
                best = Position(x=x, y=y)
                best_rating = rating
try:
    drill = place_entity(Prototype.BurnerMiningDrill, position=best, direction=Direction.DOWN)
    place_entity_next_to(Prototype.StoneFurnace, drill.position, Direction.DOWN)
except Exception as error:
    print(error)
"""

REFUEL = """
for machine in get_entities({Prototype.BurnerMiningDrill, Prototype.StoneFurnace}):
    left = machine.fuel[Prototype.Coal]
    if left < 2:
        machine = insert_item(Prototype.Coal, machine, 2)
sleep(30)
"""

ORES = "IronOre", "CopperOre", "Stone"


class ScanningPolicy(Policy):
    def program(self, step: int, observation: Json) -> str:
        return BUILD.format(ore=ORES[step % len(ORES)]) + REFUEL


if __name__ == "__main__":
    main_for(ScanningPolicy)
