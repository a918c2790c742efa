"""What holds items: inventories and their slots, burners, and the lanes of belts."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from lab.engine.errors import GameError
from lab.engine.lua_api import arguments
from lab.engine.lua_api.bridge import LuaObject, Table
from lab.engine.prototypes import ITEMS
from lab.engine.sim.belts.lane import Lane, counted
from lab.engine.sim.inventory import Inventory
from lab.engine.sim.power import Burner

if TYPE_CHECKING:
    from lab.engine.lua_api.game import Api


class LuaInventory(LuaObject):
    caches_elements = True

    def __init__(self, api: "Api", inventory: Inventory) -> None:
        self._api = api
        self._inventory = inventory

    def length(self) -> int:
        return self._inventory.size

    def element(self, index: int) -> "LuaItemStack":
        if not 1 <= index <= self._inventory.size:
            raise GameError("Index out of bounds.")
        return LuaItemStack(self._api, lambda: self._inventory.slot(index - 1))

    def get_contents(self) -> Table:
        return self._api.bridge.flat(self._inventory.counts)

    def get_item_count(self, item: str | None = None) -> int:
        counts = self._inventory.counts
        return sum(counts.values()) if item is None else counts.get(arguments.known(item, ITEMS, "item").name, 0)

    def is_empty(self) -> bool:
        return not self._inventory.counts

    def is_full(self) -> bool:
        return self._inventory.is_full()

    def can_insert(self, stack: Any) -> bool:
        """Whether any of them fit, as in the game."""
        return self._inventory.room_for(arguments.item_stack(stack)[0]) > 0

    def insert(self, stack: Any) -> int:
        return self._inventory.insert(*arguments.item_stack(stack))

    def remove(self, stack: Any) -> int:
        return self._inventory.remove(*arguments.item_stack(stack))

    def clear(self) -> None:
        self._inventory.clear()

    def destroy(self) -> None:
        self._inventory.clear()


class LuaItemStack(LuaObject):
    def __init__(self, api: "Api", read: Callable[[], tuple[str, int] | None]) -> None:
        self._api = api
        self._read = read

    @property
    def valid_for_read(self) -> bool:
        return self._read() is not None

    @property
    def name(self) -> str:
        if stack := self._read():
            return stack[0]
        raise GameError("LuaItemStack API call when LuaItemStack was invalid for read.")

    @property
    def count(self) -> int:
        return (self._read() or ("", 0))[1]

    @property
    def prototype(self) -> Table:
        return self._api.catalogue.items[self.name]


class LuaBurner(LuaObject):
    def __init__(self, api: "Api", burner: Burner) -> None:
        self._api = api
        self._burner = burner

    @cached_property
    def inventory(self) -> LuaInventory:
        return LuaInventory(self._api, self._burner.fuel)

    @property
    def currently_burning(self) -> Table:
        fuel = self._burner.burning
        return self._api.catalogue.items[fuel] if fuel and self._burner.is_burning() else None

    @property
    def remaining_burning_fuel(self) -> float:
        return self._burner.joules if self._burner.burning else 0


class LuaTransportLine(LuaObject):
    def __init__(self, api: "Api", lane: Lane) -> None:
        self._flat = api.bridge.flat
        self._lane = lane

    def length(self) -> int:
        return len(self._lane.names())

    def get_contents(self) -> Table:
        return self._flat(counted(self._lane.names()))

    def can_insert_at_back(self) -> bool:
        return not self._lane.is_full_at_rear()

    def insert_at_back(self, stack: Any) -> bool:
        return self._lane.line.insert(arguments.item_stack(stack)[0], self._lane.place(0))
