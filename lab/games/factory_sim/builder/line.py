"""construct_smelting_line: one drill that drops its ore into one furnace."""

import math
from typing import Any

from lab.games.factory_sim.builder.character import DRILL, FURNACE, BuilderCharacter, Call, CannotBuild, Placement
from lab.games.factory_sim.builder.paths import HEADINGS, Point, Tile, ahead, square

_REACH = 5
_IN_SIGHT = 7  # tiles from the patch's centre
_COAL = 20  # lasts through the unspent decisions and the measurement


class LineCharacter(BuilderCharacter):
    def use(self, tool: str, **arguments: Any) -> Any:
        return super().use(tool, **arguments)["result"]

    def tiles(self, tool: str, **arguments: Any) -> set[Tile]:
        return {(x, y) for x, y in self.use(tool, **arguments)}

    def _step(self, direction: str, steps: int) -> Point:
        for _ in range(steps):
            self.use("move", direction=direction, stride="step")
        return self.find("me")

    def _place(self, part: Placement) -> int | None:
        self.use("place", **part.arguments)
        centre = part.at[0] + 1, part.at[1] + 1
        return next((each["row"] for each in self.use("entities") if (each["x"], each["y"]) == centre), None)


def build_smelting_line(call: Call) -> None:
    character = LineCharacter(call)
    character.look_for_obstacles()
    character.approach(character.find("patch"), _IN_SIGHT)
    ore = character.tiles("ore_tiles")
    layouts = [
        (Placement(DRILL, corner, facing, _COAL), Placement(FURNACE, ahead(corner, facing, 2), coal=_COAL))
        for corner in sorted(ore)
        if square(corner) <= ore
        for facing in HEADINGS
        if not (square(corner) | square(ahead(corner, facing, 2))) & character.obstacles
    ]
    if not layouts:
        raise CannotBuild("there is no room on the ore")
    drill, furnace = min(layouts, key=lambda parts: sum(math.dist(part.at, character.position) for part in parts))
    character.build([drill, furnace], _REACH, keep_off=drill.tiles | furnace.tiles)
