"""construct_smelting_line: one drill that drops its ore into one furnace."""

import math

from lab.games.factory_sim.builder.character import DRILL, FURNACE, BuilderCharacter, Placement, Stuck
from lab.games.factory_sim.builder.paths import HEADINGS, ahead, square

_REACH = 5
_IN_SIGHT = 7  # tiles from the patch's centre
_COAL = 25  # lasts through the unspent decisions and the measurement


def build_smelting_line(character: BuilderCharacter) -> None:
    character.look()
    character.approach(character.find("patch"), _IN_SIGHT)
    ore = character.ore("iron-ore")
    layouts = [
        (Placement(DRILL, corner, facing, _COAL), Placement(FURNACE, ahead(corner, facing, 2), coal=_COAL))
        for corner in sorted(ore)
        if square(corner) <= ore
        for facing in HEADINGS
        if not (square(corner) | square(ahead(corner, facing, 2))) & character.obstacles
    ]
    if not layouts:
        raise Stuck("there is no room on the ore")
    drill, furnace = min(layouts, key=lambda parts: sum(math.dist(part.at, character.position) for part in parts))
    character.build([drill, furnace], _REACH, keep_off=drill.tiles | furnace.tiles)
