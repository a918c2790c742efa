"""The simulation alone, on busy factories of 100 to 10,000 entities."""

import time
import tracemalloc

from lab.engine.geometry import EAST, NORTH, SOUTH, WEST, centre_of
from lab.engine.prototypes import ENTITIES, RECIPES, TECHNOLOGIES
from lab.engine.sim.entities.crafters import Assembler
from lab.engine.sim.entities.nature import Resource
from lab.engine.sim.entity import Entity
from lab.engine.sim.world import World

LEAGUE_TICKS_PER_SECOND = 600
WARM_UP = 7_200  # ticks, by which the ore belts have backed up


class Block:
    """100 entities: steam power, ore on a backed-up belt, plates on a starved one, a splitter, gears, and plastic."""

    def __init__(self, world: World, index: int) -> None:
        self._world = world
        self._left, self._top = index % 10 * 80, index // 10 * 60
        self._power()
        self._iron()
        self._plastic()

    def _power(self) -> None:
        self._build("offshore-pump", -2, 20, WEST)
        for x in (0, 3):
            self._build("boiler", x, 20)
            self._build("steam-engine", x, 16)
            self._build("steam-engine", x, 11)
            self._build("burner-inserter", x, 21, SOUTH)
            self._build("steel-chest", x, 22).insert("coal", 2400)
        for x, y in ((6, 13), (13, 5), (1, 5), (19, -8), (32, -8), (22, 12)):
            self._build("substation", x, y)

    def _iron(self) -> None:
        for x in (1, 4, 7):
            for y, direction in ((-2, SOUTH), (2, NORTH)):
                self._deposit("iron-ore", x, y, 1_000_000)
                self._build("electric-mining-drill", x, y, direction)
        for x in range(1, 24):
            self._build("transport-belt", x, 0, EAST)
        for x in range(11, 24, 3):
            self._build("inserter", x, -1, SOUTH)
            self._build("electric-furnace", x, -3)
            self._build("inserter", x, -5, SOUTH)
        for x in range(11, 26):
            self._build("transport-belt", x, -6, EAST)
        self._build("splitter", 26, -5, EAST)
        for y, away, side in ((-6, -1, SOUTH), (-5, 1, NORTH)):
            self._build("transport-belt", 27, y, EAST)
            self._build("fast-inserter", 27, y + away, side)
            self._build("assembling-machine-2", 27, y + 3 * away, recipe="iron-gear-wheel")
            self._build("inserter", 29, y + 3 * away, WEST)
            self._build("steel-chest", 30, y + 3 * away)

    def _plastic(self) -> None:
        self._deposit("crude-oil", 20, 21, 900_000)
        self._build("pumpjack", 20, 21)
        self._build("pipe", 21, 19)
        self._build("oil-refinery", 20, 16, recipe="basic-oil-processing")
        for x in (22, 23, 24):
            self._build("pipe", x, 13)
        self._build("chemical-plant", 25, 15, recipe="plastic-bar")
        for y, direction, coal in ((14, EAST, 2400), (16, WEST, 0)):
            self._build("inserter", 27, y, direction)
            self._build("steel-chest", 28, y).insert("coal", coal)

    def _build(self, name: str, x: int, y: int, direction: int = NORTH, recipe: str = "") -> Entity:
        entity = self._world.create(name, (self._left + x + 0.25, self._top + y + 0.25), direction)
        if isinstance(entity, Assembler):
            entity.set_recipe(RECIPES[recipe])
        return entity

    def _deposit(self, name: str, x: int, y: int, amount: int) -> None:
        deposit = Resource(self._world, ENTITIES[name], self._world.forces["neutral"], amount)
        self._world.add(deposit, centre_of((self._left + x, self._top + y)))


def factory(blocks: int) -> World:
    world = World()
    world.forces["player"].set_researched(set(TECHNOLOGIES))
    for index in range(blocks):
        Block(world, index)
    return world


def ticks_per_second(world: World, ticks: int) -> float:
    start = time.process_time()
    world.advance(ticks)
    return ticks / (time.process_time() - start)


def megabytes(blocks: int) -> float:
    tracemalloc.start()
    world = factory(blocks)
    world.advance(WARM_UP // 4)
    size, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return size / 1e6


def main() -> None:
    for blocks, ticks in ((1, 100_000), (10, 30_000), (40, 10_000), (100, 5_000)):
        world = factory(blocks)
        world.advance(WARM_UP)
        made = world.forces["player"].items.produced
        before = made.copy()
        speed = ticks_per_second(world, ticks)
        gears, plastic = ((made[item] - before[item]) / ticks * 60 for item in ("iron-gear-wheel", "plastic-bar"))
        print(
            f"{len(set(world.buildings.values())):>6,} entities: {speed:>9,.0f} ticks a second,"
            f" {speed / LEAGUE_TICKS_PER_SECOND:,.0f} times the league's pace, {megabytes(blocks):.1f} MB"
            f" (making {gears:.1f} gears and {plastic:.1f} plastic a game second)"
        )
    stalled = factory(10)
    for building in dict.fromkeys(stalled.buildings.values()):
        if building.prototype.type == "container" and not building.has_items():
            building.insert("stone", 2400)
    stalled.advance(100_000)
    print(f" 1,000 entities, powered but backed up: {ticks_per_second(stalled, 100_000):,.0f} ticks a second")
