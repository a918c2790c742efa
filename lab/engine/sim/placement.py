"""Whether an entity may be built somewhere."""

from functools import lru_cache
from typing import Final

from lab.engine.geometry import Box, Position, Tile, centre_of, fixed_point, placed, tile_at
from lab.engine.prototypes import EntityPrototype
from lab.engine.sim.entities.drills import minable_resources
from lab.engine.sim.entity import snapped
from lab.engine.sim.world import World

_LAYERS_OF_WATER: Final = frozenset({"water-tile", "player-layer", "item-layer"})


def can_place(world: World, prototype: EntityPrototype, position: Position, direction: int, by_hand: bool) -> bool:
    """Building by hand sweeps up items on the ground, but needs ore under a drill and a shore for a pump."""
    position = snapped(prototype, fixed_point(position), direction)
    if _collides(world, prototype, prototype.box.placed(position, direction), ignore_items=by_hand):
        return False
    if not by_hand:
        return True
    if prototype.type == "mining-drill":
        return bool(minable_resources(world.surface, prototype, position))
    if prototype.type == "offshore-pump":
        return _is_on_shore(world, prototype, position, direction)
    return not world.fluid_networks.would_mix(prototype, position, direction)


def free_position_near(
    world: World,
    prototype: EntityPrototype,
    centre: Position,
    radius: float,
    step: float,
    on_tile_centre: bool,
) -> Position | None:
    """The first free position on square rings round the centre, the nearest first. A radius of 0 sets no limit."""
    ring = 0
    while not radius or ring * step <= radius:
        for dx, dy in _ring(ring):
            position = fixed_point((centre[0] + dx * step, centre[1] + dy * step))
            if on_tile_centre:
                position = centre_of(tile_at(position))
            if not _collides(world, prototype, prototype.box.placed(position), ignore_items=False):
                return position
        ring += 1
    return None


@lru_cache(maxsize=64)
def _ring(reach: int) -> list[Tile]:
    sides = [(x, y) for x in range(-reach, reach + 1) for y in (-reach, reach)]
    return sorted({*sides, *((y, x) for x, y in sides)}, key=lambda at: (at[0] ** 2 + at[1] ** 2, at[::-1]))


def _collides(world: World, prototype: EntityPrototype, box: Box, ignore_items: bool) -> bool:
    layers = prototype.collision_mask
    if not layers.isdisjoint(_LAYERS_OF_WATER) and world.surface.water_in(box):
        return True
    obstacles = world.surface.colliding(box, layers)
    return any(not (ignore_items and entity.prototype.type == "item-entity") for entity in obstacles)


def _is_on_shore(world: World, prototype: EntityPrototype, position: Position, direction: int) -> bool:
    water = world.surface.water
    intake = Box.between(*prototype.adjacent_tile_collision_box).placed(position, direction)
    outlet = placed(prototype.fluid_boxes[0].connections[0].position, position, direction)
    return water.issuperset(intake.tiles()) and water.isdisjoint((tile_at(position), tile_at(outlet)))
