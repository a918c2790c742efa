"""belt_smelting: two drills feed two furnaces on the ore, and one belt takes their plates to the chest.

Mining by hand costs only decisions, of which there are plenty, so every machine gets coal to spare.
"""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from lab.games.factory_sim.builder.character import (
    BELT,
    DRILL,
    FURNACE,
    INSERTER,
    BuilderCharacter,
    Call,
    CannotBuild,
    Placement,
)
from lab.games.factory_sim.builder.paths import FACING, HEADINGS, OPPOSITE, Point, Tile, ahead, square, tile_at

_REACH = 6  # tiles on each axis; 7 on both can exceed the character's reach of 10
_BELTS_AT_A_STOP = 10
_MOST_STRIDES = 50  # in one call
_COAL = {DRILL: 40, FURNACE: 20, INSERTER: 10}
_LAYOUTS_TO_TRY = 12
_ON_THE_PATCH = 1.5  # tiles from its centre


@dataclass(frozen=True)
class Smelter:
    """Two drills, furnaces and inserters, and the two belt tiles that the inserters drop on."""

    parts: tuple[Placement, ...]
    first_belt: Tile
    second_belt: Tile

    @property
    def tiles(self) -> set[Tile]:
        return {self.first_belt}.union(*(part.tiles for part in self.parts))


class BeltCharacter(BuilderCharacter):
    def tiles(self, tool: str, **arguments: Any) -> set[Tile]:
        return {(x, y) for y, first, last in self.use(tool, **arguments) for x in range(first, last + 1)}

    def _step(self, direction: str, steps: int) -> Point:
        x, y = self.use("move", direction=direction, stride="step", count=min(steps, _MOST_STRIDES))["me"]
        return x, y

    def _place(self, part: Placement) -> int | None:
        row: int | None = self.use("place", **part.arguments)["row"]
        return row


def build_belt_line(call: Call) -> None:
    character = BeltCharacter(call)
    held = character.use("inventory")
    chest = tile_at(character.find("marker", name="output"))
    character.obstacles.add(chest)
    character.look_for_obstacles()
    _mine_coal(character, 2 * _COAL[DRILL] + 2 * _COAL[FURNACE] + 3 * _COAL[INSERTER] - held["coal"])
    character.approach(character.find("marker", name="iron"), _ON_THE_PATCH)
    character.look_for_obstacles()
    smelter, line = _plan(character.tiles("ore_tiles"), chest, character.obstacles, held[BELT])
    planned = smelter.tiles | {part.at for part in line}
    character.build(smelter.parts, _REACH, planned)
    for start in range(0, len(line), _BELTS_AT_A_STOP):
        character.build(line[start : start + _BELTS_AT_A_STOP], _REACH, planned)


def _mine_coal(character: BuilderCharacter, amount: int) -> None:
    character.approach(character.find("marker", name="coal"), _ON_THE_PATCH)
    coal = character.tiles("ore_tiles", kind="coal")
    x, y = min(sorted(coal), key=lambda tile: math.dist((tile[0] + 0.5, tile[1] + 0.5), character.position))
    character.use("mine_resource", x=x, y=y, amount=amount)


def _plan(ore: set[Tile], chest: Tile, obstacles: set[Tile], belts: int) -> tuple[Smelter, list[Placement]]:
    """The smelter whose line to the chest takes the fewest belts, and that line."""
    smelters = [smelter for smelter in _smelters(ore) if not (smelter.tiles | {smelter.second_belt}) & obstacles]
    smelters.sort(key=lambda smelter: abs(smelter.second_belt[0] - chest[0]) + abs(smelter.second_belt[1] - chest[1]))
    plans = [
        (smelter, line) for smelter in smelters[:_LAYOUTS_TO_TRY] if (line := _line(smelter, chest, obstacles, belts))
    ]
    if not plans:
        raise CannotBuild("the belts do not reach the chest")
    return min(plans, key=lambda plan: len(plan[1]))


def _smelters(ore: set[Tile]) -> Iterator[Smelter]:
    """Every way to stand two drills side by side on the ore."""
    for first in sorted(ore):
        for facing in HEADINGS:
            beside = "E" if facing in "NS" else "S"
            corners = first, ahead(first, beside, 2)
            if not square(corners[0]) | square(corners[1]) <= ore:
                continue
            # Corners are north-west tiles, so the furnaces end one tile sooner to the north and the west.
            past_furnaces = 4 if facing in "ES" else 3
            inserters = [ahead(ahead(first, beside, n), facing, past_furnaces) for n in (1, 2)]
            parts = (
                *(Placement(INSERTER, inserter, OPPOSITE[facing], _COAL[INSERTER]) for inserter in inserters),
                *(Placement(FURNACE, ahead(corner, facing, 2), coal=_COAL[FURNACE]) for corner in corners),
                *(Placement(DRILL, corner, facing, _COAL[DRILL]) for corner in corners),
            )
            one, other = (ahead(inserter, facing) for inserter in inserters)
            yield from (Smelter(parts, one, other), Smelter(parts, other, one))


def _line(smelter: Smelter, chest: Tile, obstacles: set[Tile], belts: int) -> list[Placement] | None:
    """The shortest belt from the smelter, then the inserter that fills the chest. None if there is no route."""
    inserters = {side: ahead(chest, side) for side in HEADINGS}
    ends = {ahead(inserter, side): side for side, inserter in inserters.items() if inserter not in obstacles}
    taken = obstacles | smelter.tiles | set(inserters.values())
    routes = deque([[smelter.first_belt, smelter.second_belt]])
    while routes and (route := routes.popleft())[-1] not in ends:
        for direction in HEADINGS:
            x, y = tile = ahead(route[-1], direction)
            fewest_more = abs(x - chest[0]) + abs(y - chest[1]) - 2
            if tile not in taken and len(route) + 1 + fewest_more <= belts:
                taken.add(tile)
                routes.append([*route, tile])
    if (side := ends.get(route[-1])) is None:
        return None
    stretches = pairwise([*route, inserters[side]])
    line = [Placement(BELT, here, FACING[there[0] - here[0], there[1] - here[1]]) for here, there in stretches]
    return [*line, Placement(INSERTER, inserters[side], side, _COAL[INSERTER])]
