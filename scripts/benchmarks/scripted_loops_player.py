"""Plays with no functions: long loops at the top level of each program, which FLE's evaluator walks node by node.

It lays belts and inserters one at a time, probes the ground first, and walks to everything.
"""

from players.client import Json, Policy, main_for

LAY = """
y = {top}
for x in range(16, 37, 3):
    move_to(Position(x=x, y=y + 4.5))
    spot = Position(x=x, y=y)
    if can_place_entity(Prototype.BurnerMiningDrill, Direction.DOWN, spot):
        drill = place_entity(Prototype.BurnerMiningDrill, Direction.DOWN, spot)
        insert_item(Prototype.Coal, drill, 12)
for x in range(15, 50):
    if x % 6 == 3:
        move_to(Position(x=x + 3, y=y + 3.5))
    place_entity(Prototype.TransportBelt, Direction.RIGHT, Position(x=x + 0.5, y=y + 1.5))
arm = place_entity(Prototype.BurnerInserter, Direction.RIGHT, Position(x=50.5, y=y + 1.5))
insert_item(Prototype.Coal, arm, 2)
place_entity(Prototype.WoodenChest, position=arm.drop_position)
"""

PATROL = """
for lap in range(3):
    for chest in get_entities(Prototype.WoodenChest):
        move_to(chest.position.right(2))
        coal = inspect_inventory(chest)[Prototype.Coal]
        if coal > 0 and inspect_inventory()[Prototype.Coal] < 400:
            extract_item(Prototype.Coal, chest, min(coal, 100))
    for drill in get_entities(Prototype.BurnerMiningDrill):
        if drill.fuel[Prototype.Coal] < 3 and inspect_inventory()[Prototype.Coal] > 5:
            move_to(drill.position.down(3))
            insert_item(Prototype.Coal, drill, 5)
    sleep(10)
print(get_entities(position=chest.position, radius=4), score())
"""

ROWS = -3, 2, 7, 12, 17, 71, 76


class ScriptedLoopsPolicy(Policy):
    def program(self, step: int, observation: Json) -> str:
        return LAY.format(top=ROWS[step]) + PATROL if step < len(ROWS) else PATROL


if __name__ == "__main__":
    main_for(ScriptedLoopsPolicy)
