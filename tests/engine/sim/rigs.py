"""Builds small factories straight in the simulation."""

from collections import Counter

from lab.engine.geometry import EAST, NORTH, SOUTH, WEST, centre_of, stepped
from lab.engine.prototypes import ENTITIES, RECIPES, TECHNOLOGIES
from lab.engine.sim.belts.entities import Conveyor, UndergroundBelt
from lab.engine.sim.entities.nature import GroundItem, Resource
from lab.engine.sim.surface import kinds_where
from lab.engine.sim.world import World

ARROWS = {"^": NORTH, ">": EAST, "v": SOUTH, "<": WEST}
MINUTE = 3600
_ALL_BUT_ORE = kinds_where(lambda prototype, _: prototype.type != "resource")


class Rig:
    def __init__(self, researched=False):
        self.world = World()
        self.force = self.world.forces["player"]
        if researched:
            self.force.set_researched(set(TECHNOLOGIES))
        self.force.recipes = set(RECIPES)

    def build(self, name, x, y, arrow="^", recipe=None, **items):
        """At a tile; an entity of even size has that tile to the south-east of its centre."""
        entity = self.world.create(name, (x + 0.25, y + 0.25), ARROWS[arrow])
        if recipe:
            entity.set_recipe(RECIPES[recipe])
        for item, count in items.items():
            assert entity.insert(item.replace("_", "-"), count) == count
        return entity

    def inserter(self, x, y, arrow, name="inserter", **fuel):
        """One that moves items the way the arrow points. The game names the side that it takes from."""
        return self.build(name, x, y, {"^": "v", "v": "^", "<": ">", ">": "<"}[arrow], **fuel)

    def belts(self, x, y, arrows, name="transport-belt"):
        """A belt for each arrow, each where the last one points."""
        laid = []
        for arrow in arrows:
            laid.append(self.build(name, x, y, arrow))
            x, y = stepped((x, y), ARROWS[arrow])
        return laid

    def underground(self, x, y, arrow, is_entrance):
        belt = UndergroundBelt(self.world, ENTITIES["underground-belt"], self.force, is_entrance)
        return self.world.add(belt, centre_of((x, y)), ARROWS[arrow])

    def ore(self, name, xs, ys, amount=10_000):
        neutral = self.world.forces["neutral"]
        return [
            self.world.add(Resource(self.world, ENTITIES[name], neutral, amount), centre_of((x, y)))
            for x in xs
            for y in ys
        ]

    def sunshine(self, panels=20):
        """Power for everything within nine tiles of the origin, from panels to the north-west."""
        for index in range(panels):
            if index % 2 == 0:
                self.build("substation", -9 - 3 * index, -9)
            self.build("solar-panel", -9 - 3 * index, -12)
        self.build("substation", 0, -8)
        self.build("substation", -8, 8)
        self.build("substation", 8, 8)

    def run(self, ticks):
        self.world.advance(ticks)

    def per_second(self, count, minutes=5, warm_up=MINUTE, tend=lambda: None):
        """The steady rate at which `count()` rises. `tend` is called every second."""

        def play(ticks):
            for _ in range(ticks // 60):
                tend()
                self.run(60)

        play(warm_up)
        before = count()
        play(minutes * MINUTE)
        return (count() - before) / (minutes * 60)

    def made(self, name):
        return lambda: self.force.items.produced.get(name, 0) + self.force.fluids.produced.get(name, 0)

    def used(self, name):
        return lambda: self.force.items.consumed.get(name, 0) + self.force.fluids.consumed.get(name, 0)

    def entities(self):
        return self.world.surface.all(_ALL_BUT_ORE)


def items_in(entity):
    """Every item that an entity has, wherever it keeps it."""
    held = Counter()
    for inventory in entity.inventories.values():
        held.update(inventory.counts)
    if isinstance(entity, Conveyor):
        held.update(item for lane in entity.lanes for item, _ in lane.contents())
    if isinstance(entity, GroundItem):
        held[entity.item] += entity.count
    held.update(getattr(entity, "held", []))
    held[getattr(entity, "held_item", "")] += getattr(entity, "held_count", 0)
    return +held


def on_lanes(*belts):
    """How many items are on the left lanes, and on the right."""
    return tuple(sum(len(lane.contents()) for belt in belts for lane in belt.lanes[side::2]) for side in (0, 1))
