"""LuaEntity. The game has one class for all types of entity; this is the part of it that they all have."""

from functools import cached_property
from typing import Any

from lab.engine.geometry import Position, turned
from lab.engine.lua_api import arguments
from lab.engine.lua_api.bridge import Table, cached_method
from lab.engine.lua_api.entity_parts import CharacterPart, ElectricPart, LogisticsPart, MachinePart, NaturePart
from lab.engine.lua_api.fluidbox import LuaFluidBox
from lab.engine.lua_api.inventory import LuaInventory
from lab.engine.prototypes import ITEMS
from lab.engine.sim.belts.entities import Conveyor
from lab.engine.sim.entity import Building
from lab.engine.sim.inventory import Inventory
from lab.engine.sim.inventory_numbers import inventory_at, output_inventory


class LuaEntity(CharacterPart, ElectricPart, LogisticsPart, MachinePart, NaturePart):
    def locate(self) -> Position:
        return self.entity.position

    @cached_property
    def name(self) -> str:
        return self.entity.prototype.name

    @cached_property
    def type(self) -> str:
        return self.entity.prototype.type

    @cached_property
    def unit_number(self) -> int | None:
        return self.entity.unit_number

    @cached_property
    def prototype(self) -> Table:
        return self._api.catalogue.entities[self.entity.prototype.name]

    @cached_property
    def surface(self) -> Table:
        return self._api.surface.proxy

    @cached_property
    def force(self) -> Table:
        return self._api.forces[self.entity.force.name].proxy

    @cached_property
    def health(self) -> float | None:
        return self.entity.prototype.max_health

    @cached_property
    def grid(self) -> None:
        return None

    @cached_property
    def rotatable(self) -> bool:
        return True

    @cached_property
    def fluidbox(self) -> LuaFluidBox:
        return LuaFluidBox(self._api, self.entity)

    @property
    def status(self) -> int | None:
        return self.entity.status

    @property
    def energy(self) -> float:
        return self.entity.energy

    @property
    def bounding_box(self) -> dict[str, Any]:
        return arguments.corners(self.entity.box)

    @property
    def orientation(self) -> float:
        return self.entity.direction / 8

    @property
    def direction(self) -> int:
        return self.entity.direction

    @direction.setter
    def direction(self, direction: int) -> None:
        self._turn(arguments.direction(direction))

    def _set_appearance(self, value: Any) -> None:
        """Nothing is drawn, and nothing does damage."""

    color = graphics_variation = destructible = property(lambda self: None, _set_appearance)

    def rotate(self, options: Table = None) -> bool:
        before = self.entity.direction
        self._turn(turned(before, -1 if options and options.reverse else 1))
        return self.entity.direction != before

    def teleport(self, position: Table) -> bool:
        """The game moves nothing that is part of a belt or a pipe."""
        entity = self.entity
        if isinstance(entity, Conveyor) or (isinstance(entity, Building) and entity.fluid_boxes):
            return False
        self._api.world.move(entity, arguments.position(position), entity.direction)
        self._api.bridge.moved(self._api.entity(entity))
        return True

    def can_be_destroyed(self) -> bool:
        return True

    def destroy(self, options: Table = None) -> bool:
        was_valid = self.entity.valid
        if was_valid:
            self._api.world.destroy(self.entity)
        return was_valid

    @cached_method
    def get_inventory(self, index: int) -> LuaInventory | None:
        return self._view(inventory_at(self.entity, index))

    @cached_method
    def get_main_inventory(self) -> LuaInventory | None:
        return self._view(self.entity.inventories.get("main"))

    @cached_method
    def get_fuel_inventory(self) -> LuaInventory | None:
        return self._view(self.entity.inventories.get("fuel"))

    @cached_method
    def get_output_inventory(self) -> LuaInventory | None:
        return self._view(output_inventory(self.entity))

    def get_item_count(self, item: str) -> int:
        return self.entity.item_count(arguments.known(item, ITEMS, "item").name)

    def insert(self, stack: Any) -> int:
        return self.entity.insert(*arguments.item_stack(stack))

    def remove_item(self, stack: Any) -> int:
        return self.entity.remove_item(*arguments.item_stack(stack))

    def clear_items_inside(self) -> None:
        for inventory in self.entity.inventories.values():
            inventory.clear()

    def _view(self, inventory: Inventory | None) -> LuaInventory | None:
        return None if inventory is None else LuaInventory(self._api, inventory)

    def _turn(self, direction: int) -> None:
        self._api.world.turn(self.entity, direction)
        self._api.bridge.moved(self._api.entity(self.entity))
