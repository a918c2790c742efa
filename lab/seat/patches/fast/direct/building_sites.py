"""FLE's `nearest_buildable`: the first place on a spiral where a box is free, and for a drill has ore all over."""

from collections.abc import Callable
from typing import Final

from lab.engine.geometry import Box, Position, Tile, tile_at
from lab.engine.prototypes import EntityPrototype
from lab.engine.sim.surface import Surface, colliding_with, kinds_where

_WIDEST_RING: Final = 30  # tiles from the centre
_OBJECTS: Final = colliding_with(frozenset({"object-layer"}))
_RESOURCES: Final = colliding_with(frozenset({"resource-layer"}))
_OIL: Final = kinds_where(lambda prototype, force: prototype.name == "crude-oil")


def nearest_site(
    surface: Surface, prototype: EntityPrototype, size: Position, centre: Position, count_search: Callable[[int], None]
) -> Box | None:
    for dx, dy in _SPIRAL:
        x, y = centre[0] + dx, centre[1] + dy
        site = Box(x, y, x + size[0], y + size[1])
        count_search(site.tile_width * site.tile_height)
        if _suits(surface, prototype, site):
            return site
    return None


def _suits(surface: Surface, prototype: EntityPrototype, site: Box) -> bool:
    area = Box.between((site.left, site.top), (site.right, site.bottom))  # as the game rounds it for a search
    if surface.water_in(area) or surface.touching(area, _OBJECTS):
        return False
    if not prototype.resource_categories:
        return True
    if prototype.name == "pumpjack":
        return bool(surface.touching(area, _OIL))
    tiles = site.tiles()
    if len(surface.touching(area, _RESOURCES)) < len(tiles):
        return False
    return {tile_at(ore.position) for ore in surface.touching(site.grown(1), _RESOURCES)}.issuperset(tiles)


def _spiral() -> list[Tile]:
    """Clockwise, starting to the east."""
    tiles = [(0, 0)]
    for ring in range(1, _WIDEST_RING + 1):
        along = range(1 - ring, ring + 1)
        tiles += [(ring, step) for step in along] + [(-step, ring) for step in along]
        tiles += [(-ring, -step) for step in along] + [(step, -ring) for step in along]
    return tiles


_SPIRAL: Final = _spiral()
