"""What the map's colours and marks stand for."""

from functools import lru_cache

from rich.text import Text

from lab.replay.palette import CHARACTER, GROUND, STOPPED, WAITING, Look, kind_of, stall_colour
from lab.replay.scene import Scene, Terrain
from lab.text import plain
from lab.views.tui.map.drawing import INK

_NOUNS = {"assembling": "assembler", "chemical": "chemical plant", "oil": "refinery"}


@lru_cache(maxsize=4)
def legend(terrain: Terrain | None, scene: Scene, dark: bool) -> list[Text]:
    """An entry for each thing that is there. The most needed come first, since a narrow pane drops the rest."""
    stalled = set(map(stall_colour, scene.entities))
    entries = [
        ("! ", colour, words) for colour, words in ((STOPPED, "stopped"), (WAITING, "waits")) if colour in stalled
    ]
    kinds: dict[Look, str] = {}
    for name in dict.fromkeys(machine.name for machine in sorted(scene.entities, key=lambda it: -(it.width or 0))):
        kinds.setdefault(kind_of(name), _NOUNS.get(name.partition("-")[0], name.rpartition("-")[2]))
    entries += [(f"{look.mark:2}", look.colour, noun) for look, noun in kinds.items()]
    entries += [("→ ", GROUND["belt"][not dark], "belt")] * bool(scene.belts)
    entries += [("··", GROUND["pipe"][not dark], "pipe")] * bool(scene.pipes)
    if scene.details and scene.details.undergrounds:
        entries.append(("→○", GROUND["underground"][not dark], "underground"))
    entries += [("@ ", CHARACTER, "you")] * bool(scene.character)
    if terrain:
        grounds = [*dict.fromkeys(name for name, *_ in terrain.resources), *["water"] * bool(terrain.water)]
        entries += [("  ", GROUND[name][not dark], name) for name in grounds if name in GROUND]
    return [Text.assemble((mark, f"{INK} on {colour}"), " ", plain(words)) for mark, colour, words in entries]


def legend_lines(entries: list[Text], width: int, count: int) -> list[Text]:
    lines = [Text()]
    for entry in entries:
        if lines[-1].cell_len + 1 + entry.cell_len > width:
            lines.append(Text())
        lines[-1].append(" ").append(entry)
    return lines[:count]
