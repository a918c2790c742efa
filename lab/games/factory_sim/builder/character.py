"""Walks and builds through the tools, and remembers the obstacles that they have shown."""

import json
import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from lab.games.factory_sim.builder.paths import HEADINGS, STEP, Point, Tile, find_walk, square, tile_at, touches

Call = Callable[[str, dict[str, Any]], str]  # a tool's name and arguments, to its reply

DRILL, FURNACE, INSERTER, BELT = "burner-mining-drill", "stone-furnace", "burner-inserter", "transport-belt"

_WALK_ATTEMPTS = 6
_MOST_STRIDES = 50  # in one call
_OFF_COURSE = 0.1  # tiles


class Stuck(Exception):
    """The builder cannot go on."""


@dataclass(frozen=True)
class Placement:
    """Something to build, and the coal to give it."""

    item: str
    at: Tile
    facing: str = "N"
    coal: int = 0

    @property
    def tiles(self) -> set[Tile]:
        return square(self.at) if self.item in (DRILL, FURNACE) else {self.at}


class BuilderCharacter:
    def __init__(self, call: Call) -> None:
        self._call = call
        self.obstacles: set[Tile] = set()
        self.position = self.find("me")

    def use(self, tool: str, **arguments: Any) -> Any:
        reply = json.loads(self._call(tool, arguments))
        if reply.get("ok") is False:
            raise Stuck(reply)
        return reply

    def find(self, tool: str, **arguments: Any) -> Point:
        x, y = self.use(tool, **arguments)["position"]
        return x, y

    def ore(self, kind: str) -> set[Tile]:
        return {(x, y) for x, y in self.use("ore_tiles", kind=kind)["tiles"]}

    def look(self) -> None:
        self.obstacles |= {tile_at((wall["x"], wall["y"])) for wall in self.use("entities", kind="wall")["entities"]}
        self.obstacles |= {(x + n, y) for x, y, length in self.use("blocked_tiles")["runs"] for n in range(length)}

    def approach(self, target: Point, within: float) -> None:
        self._walk(lambda point: max(0, abs(point[0] - target[0]) + abs(point[1] - target[1]) - within))

    def build(self, parts: Collection[Placement], reach: int, keep_off: set[Tile]) -> None:
        """Walk to where all the parts are within `reach` tiles, stand on none of `keep_off`, and build them."""
        xs, ys = [part.at[0] for part in parts], [part.at[1] for part in parts]
        west, east, north, south = max(xs) - reach, min(xs) + reach, max(ys) - reach, min(ys) + reach

        def remaining(point: Point) -> float:
            x, y = tile_at(point)
            return max(west - x, 0, x - east) + max(north - y, 0, y - south) or touches(point, keep_off)

        self._walk(remaining)
        for part in parts:
            placed = self.use("place", item=part.item, x=part.at[0], y=part.at[1], facing=part.facing)
            self.obstacles |= part.tiles  # belts too, since they would carry the character off
            if part.coal:
                self.use("give", row=placed["row"], item="coal", amount=part.coal)

    def _walk(self, remaining: Callable[[Point], float]) -> None:
        for _ in range(_WALK_ATTEMPTS):
            if (stretches := find_walk(self.position, self.obstacles, remaining)) is None:
                break
            if all(self._stride(direction, steps) for direction, steps in stretches):
                return
            self.look()  # something was in the way that was out of sight
        raise Stuck("there is no way there")

    def _stride(self, direction: str, steps: int) -> bool:
        """Whether the character ended up where that many steps should take it."""
        (x, y), (dx, dy) = self.position, HEADINGS[direction]
        self.position = self.find("move", direction=direction, stride="step", count=min(steps, _MOST_STRIDES))
        return math.dist(self.position, (x + dx * steps * STEP, y + dy * steps * STEP)) < _OFF_COURSE
