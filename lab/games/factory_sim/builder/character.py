"""Walks and builds through the tools, and remembers the obstacles that it has seen."""

import json
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from lab.games.factory_sim.builder.paths import HEADINGS, STEP, Point, Tile, find_walk, square, tile_at, touches

Call = Callable[[str, dict[str, Any]], str]  # a tool's name and arguments, to its reply

DRILL, FURNACE, INSERTER, BELT = "burner-mining-drill", "stone-furnace", "burner-inserter", "transport-belt"

_WALK_ATTEMPTS = 6
_OFF_COURSE = 0.1  # tiles


class CannotBuild(Exception):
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

    @property
    def arguments(self) -> dict[str, Any]:
        """For the `place` tool."""
        return {"item": self.item, "x": self.at[0], "y": self.at[1], "facing": self.facing}


class BuilderCharacter(ABC):
    """The two tasks' tools take different arguments and reply differently, so each task has a subclass."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self.obstacles: set[Tile] = set()
        self.position = self.find("me")

    @abstractmethod
    def tiles(self, tool: str, **arguments: Any) -> set[Tile]:
        """What `ore_tiles` or `blocked_tiles` lists."""

    @abstractmethod
    def _step(self, direction: str, steps: int) -> Point:
        """Walk straight, and return the new position."""

    @abstractmethod
    def _place(self, part: Placement) -> int | None:
        """Build it, and return its row if it stands."""

    def use(self, tool: str, **arguments: Any) -> Any:
        reply = json.loads(self._call(tool, arguments))
        if isinstance(reply, dict) and (not reply.get("ok", True) or "refused" in reply):
            raise CannotBuild(reply)
        return reply

    def find(self, tool: str, **arguments: Any) -> Point:
        x, y = self.use(tool, **arguments)
        return x, y

    def look_for_obstacles(self) -> None:
        self.obstacles |= {tile_at((each["x"], each["y"])) for each in self.use("entities") if each["kind"] == "wall"}
        self.obstacles |= self.tiles("blocked_tiles")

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
            if (row := self._place(part)) is None:
                raise CannotBuild(f"the game rejected {part}")
            self.obstacles |= part.tiles  # belts too, since they would carry the character off
            if part.coal:
                self.use("give", row=row, item="coal", amount=part.coal)

    def _walk(self, remaining: Callable[[Point], float]) -> None:
        for _ in range(_WALK_ATTEMPTS):
            if (stretches := find_walk(self.position, self.obstacles, remaining)) is None:
                break
            if all(self._walk_straight(direction, steps) for direction, steps in stretches):
                return
            self.look_for_obstacles()  # it met one that was out of sight before
        raise CannotBuild("there is no way there")

    def _walk_straight(self, direction: str, steps: int) -> bool:
        """Walk straight, and return whether the character arrived where it should."""
        (x, y), (dx, dy) = self.position, HEADINGS[direction]
        self.position = self._step(direction, steps)
        return math.dist(self.position, (x + dx * steps * STEP, y + dy * steps * STEP)) < _OFF_COURSE
