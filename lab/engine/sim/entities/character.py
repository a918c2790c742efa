"""The player's character. Scripts move it and fill its inventory; it does nothing by itself."""

from typing import TYPE_CHECKING, Final

from lab.engine.prototypes import EntityPrototype
from lab.engine.sim.entity import Entity
from lab.engine.sim.force import Force
from lab.engine.sim.inventory import Inventory

if TYPE_CHECKING:
    from lab.engine.sim.world import World

_CONCRETE_BONUS: Final = 1.5  # the walking bonus of refined concrete, which covers nearly all of the lab map


class Character(Entity):
    def __init__(self, world: "World", prototype: EntityPrototype, force: Force) -> None:
        super().__init__(world, prototype, force)
        self.unit_number = next(world.unit_numbers)
        self.running_speed = prototype.running_speed * _CONCRETE_BONUS
        self.inventories["main"] = Inventory(0)
        self._resize_inventory()
        world.research_watchers[self._resize_inventory] = None

    def dispose(self) -> None:
        del self.world.research_watchers[self._resize_inventory]

    def _resize_inventory(self) -> None:
        bonus = int(self.force.bonuses["character-inventory-slots-bonus"])
        self.inventories["main"].size = self.prototype.inventory_size + bonus
