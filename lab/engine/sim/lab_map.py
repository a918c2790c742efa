"""The map of FLE's lab scenario, on which the league plays. Tile ranges are inclusive."""

from collections.abc import Iterator
from typing import Final

from lab.engine.geometry import EAST, SOUTH, Box, Tile, centre_of, stepped
from lab.engine.prototypes import ENTITIES
from lab.engine.sim.entities.nature import Resource
from lab.engine.sim.world import World


def _rectangle(left: int, right: int, top: int, bottom: int, step: int = 1) -> list[Tile]:
    return [(x, y) for y in range(top, bottom + 1, step) for x in range(left, right + 1, step)]


def _fence(start: Tile, direction: int, pattern: str) -> Iterator[Tile]:
    return (stepped(start, direction, index) for index, mark in enumerate(pattern) if mark == "T")


RECORDED_AREA: Final = Box(-128, -64, 128, 128)  # all that a replay of the real game shows
WATER: Final = _rectangle(-21, -11, -3, 20) + _rectangle(-21, -11, 70, 94)
RESOURCES: Final = {
    ("stone", 10_000): [tile for tile in _rectangle(-71, -47, -4, 20) if tile != (-49, -2)],
    ("coal", 10_000): _rectangle(15, 38, -4, 20),
    ("copper-ore", 10_000): _rectangle(-71, -47, 70, 95),
    ("iron-ore", 10_000): _rectangle(15, 38, 70, 95),
    ("crude-oil", 300_000): _rectangle(-70, -49, 40, 49, step=3) + _rectangle(17, 38, 40, 49, step=3),
}
TREES: Final = [
    *_fence((-102, -19), EAST, "T" * 165),
    *_fence((-102, -18), SOUTH, "T" * 19),
    *_fence((61, -18), SOUTH, "TTTT." + "T" * 13),
    *_fence(
        (-101, 1),
        SOUTH,
        "TT.TT.TTT.T.T.TTTTTTT.TT.TT.TTT.TT.TT.TTT.TT.TT.TTT.TT.TT.TTT.TT.TT.TTT.TT.TT.TTT.TT.TT.TTT.TT.TT.TTT.TTTTTTT",
    ),
    *_fence(
        (62, 2),
        SOUTH,
        "TT.T.TT.T.T.TT.T.T.TT.T.T.TT.T.T.TT.T.T.TT.T.TT.T.T.TT.T.T.TT.T.T.TT.T.T.TT.T.TT.T.T.TT.TTT.TT.TT.TT.TT.TT.T",
    ),
    *_fence(
        (-101, 110),
        EAST,
        "TTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTT.TT.T.TT.T.T.TT.T.T.TT.T.T.TT.T.TT.T.T.TT.T.T.TT.T.T.T"
        "T.T.T.TT.T.T.TT.T.TT.T.T.TT.T.T.TT.T.T.TT.T.T.TT.T.TT.TT.TTT.TT.TT.TT.TT.T",
    ),
]


def lab_world() -> World:
    world = World(RECORDED_AREA)
    world.surface.set_water(WATER)
    neutral = world.forces["neutral"]
    for (name, amount), tiles in RESOURCES.items():
        for tile in tiles:
            world.add(Resource(world, ENTITIES[name], neutral, amount), centre_of(tile))
    for tile in TREES:
        world.create("tree-01", centre_of(tile), force=neutral)
    return world
