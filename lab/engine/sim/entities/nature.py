"""What lies on the ground: ore, oil, and dropped items."""

from typing import TYPE_CHECKING, Final

from lab.engine.geometry import Box, Position, Tile, centre_of, tile_at
from lab.engine.prototypes import ENTITIES, EntityPrototype
from lab.engine.sim.entity import Demand, Entity, Sink, Source
from lab.engine.sim.force import Force
from lab.engine.sim.schedule import Timer

if TYPE_CHECKING:
    from lab.engine.sim.world import World

_ITEM: Final = ENTITIES["item-on-ground"]


class Resource(Entity):
    def __init__(self, world: "World", prototype: EntityPrototype, force: Force, amount: int = 50) -> None:
        super().__init__(world, prototype, force)
        self.amount = self._initial_amount = amount

    def richness(self) -> float:
        """What one cycle of mining yields, as a multiple of the prototype's product."""
        return self.amount / self.prototype.normal if self.prototype.normal else 1.0

    def deplete(self) -> None:
        if loss := self.prototype.infinite_depletion_amount:
            self.amount = max(self.amount - loss, self.prototype.minimum, self._initial_amount // 5)
        else:
            self.amount -= 1
            if self.amount <= 0:
                self.world.destroy(self)


class GroundItem(Entity):
    def __init__(self, world: "World", item: str, count: int = 1) -> None:
        super().__init__(world, _ITEM, world.forces["neutral"])
        self.item = item
        self.count = count


class Ground(Sink, Source):
    """Bare ground, as a source or a sink of items. The world wakes inserters and drills when this spot changes."""

    def __init__(self, world: "World", position: Position) -> None:
        self._world = world
        self._position = position

    def wants(self, item: str) -> bool:
        return True

    def wants_nothing(self) -> bool:
        return False

    def put(self, item: str, count: int) -> int:
        surface, box = self._world.surface, _ITEM.box.placed(self._position)
        if surface.water_in(box) or surface.colliding(box, _ITEM.collision_mask):
            return 0
        self._world.add(GroundItem(self._world, item), self._position)
        return 1

    def take(self, demand: Demand, limit: int) -> tuple[str, int] | None:
        for lying in self._items():
            if demand.wants(lying.item):
                count = min(limit, lying.count)
                lying.count -= count
                if not lying.count:
                    self._world.destroy(lying)
                return lying.item, count
        return None

    def has_items(self) -> bool:
        return bool(self._items())

    def wake_on_room(self, giver: Timer) -> None:
        pass

    def wake_on_demand(self, giver: Timer) -> None:
        pass

    def wake_on_supply(self, taker: Timer, demand: Demand) -> None:
        pass

    def _items(self) -> list[GroundItem]:
        area = Box.around(centre_of(tile_at(self._position)), 0.49)
        return [entity for entity in self._world.surface.touching(area) if isinstance(entity, GroundItem)]


def sink_at(world: "World", position: Position) -> Sink:
    building = world.buildings.get(tile_at(position))
    return (building and building.sink_at(position)) or Ground(world, position)


def source_at(world: "World", tile: Tile, taker_position: Position) -> Source:
    building = world.buildings.get(tile)
    return building.source_at(tile, taker_position) if building else Ground(world, centre_of(tile))
