"""The tools of construct_smelting_line. Each but `wait` is one call on factory-sim's `World`."""

import json
from typing import Any

from lab.games.factory_sim.simulator import BuildEnded
from lab.games.factory_sim.tools.base import FAILED, MOST_WAITS, ORES, Tools, compass_letter
from lab.games.factory_sim.tools.schema import Json


class LineTools(Tools):
    encoder = json.JSONEncoder(indent=2, ensure_ascii=False)

    def me(self) -> Json:
        """Your position [x, y], in tiles. Free."""
        return _result(self._world.me())

    def tile(self) -> Json:
        """The tile [x, y] that you stand on: your position, rounded down. Free."""
        return _result(self._world.tile())

    def inventory(self) -> Json:
        """How many of each item you hold. Free."""
        return _result(self._world.inventory())

    def ore_tiles(self, kind: str = "iron-ore") -> Json:
        """A sorted list of the tiles with this resource, up to 12 tiles from you. Free."""
        world = self._world
        if kind not in ORES:  # factorio-play lets the world's KeyError end the episode
            raise BuildEnded(f"KeyError: {kind!r}")
        return _result(world.ore_tiles(kind))

    def blocked_tiles(self) -> Json:
        """A sorted list of water tiles, where you can neither walk nor build. Free."""
        return _result(self._world.blocked_tiles())

    def entities(self) -> Json:
        """Entities by distance from you, each with row, kind, x, y, facing, fuel, contents, output, working and
        remembered. Walking changes the rows, so look again before you give, take or mine. Free."""
        return _result([vars(entity) for entity in self._world.entities()])

    def patch(self) -> Json:
        """The centre [x, y] of the ore patch, or null. Free."""
        return _result(self._world.patch())

    def decisions_left(self) -> Json:
        """How many decisions you may still spend. Free."""
        return _result(self._world.decisions_left())

    def last_refused(self) -> Json:
        """True if your last action was allowed, but then failed in the game. Free."""
        return _result(self._world.last_refused())

    def move(self, direction: str, stride: str = "long") -> Json:
        """Take one stride N, E, S or W (north, east, south and west also work). A "long" stride is about 4.5 tiles,
        a "step" 1 and a "nudge" 0.3. A refusal comes with its reason."""
        return self._act("move", compass_letter(direction), stride.strip().lower())

    def place(self, item: str, x: int, y: int, facing: str) -> Json:
        """Build `item` at tile (x, y), facing N, E, S or W (or north, east, south or west). A 2x2 machine also takes
        the tiles at x+1 and y+1. The tile must be within 5 of yours, and not yours. A refusal comes with its reason."""
        return self._act("place", item, x, y, compass_letter(facing))

    def give(self, row: int, item: str, amount: int) -> Json:
        """Put 1, 5 or 20 of an item that you hold into the entity in this row."""
        return self._act("give", row, item, amount)

    def take(self, row: int, item: str, amount: int) -> Json:
        """Take 1, 5 or 20 of an item from the entity in this row."""
        return self._act("take", row, item, amount)

    def mine(self, row: int) -> Json:
        """Pick up the entity in this row."""
        return self._act("mine", row)

    def wait(self, count: int = 1) -> Json:
        """Do nothing for up to 100 decisions, of 30 ticks each."""
        for _ in range(min(count, MOST_WAITS) - 1):
            self._act("wait")
        return self._act("wait")

    def finish(self) -> Json:
        """Stop building, and have the line measured and scored. Call it when the line stands and has fuel: no action
        is possible afterwards."""
        return self._finish()

    def _act(self, action: str, *arguments: Any) -> Json:
        result = self._attempt(action, *arguments)
        if result.refusal:
            return _result(False) | {"refused": result.refusal}
        return _result(True) | ({"note": FAILED} if result.failed else {})


def _result(value: object) -> Json:
    return {"ok": True, "result": value}
