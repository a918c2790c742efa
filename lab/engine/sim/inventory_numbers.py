"""Which of an entity's inventories the game means by each of its numbers."""

from typing import Final

from lab.engine.sim.entity import Entity, Role
from lab.engine.sim.inventory import Inventory

# What each number means, in order of preference.
_ROLES: Final[dict[int, tuple[Role, ...]]] = {
    1: ("fuel", "main"),
    2: ("input",),
    3: ("output",),
    5: ("cargo",),
    6: ("burnt_result", "result"),
}


def inventory_at(entity: Entity, index: int) -> Inventory | None:
    """The entity's inventory with this number in `defines.inventory`."""
    inventories = entity.inventories
    if not inventories:
        return None
    if index == 2 + ("input" in inventories) + ("output" in inventories):  # Modules come after whatever else it has.
        return inventories.get("modules")
    return _first(entity, _ROLES.get(index, ()))


def output_inventory(entity: Entity) -> Inventory | None:
    return _first(entity, ("output", "main", "fuel"))


def _first(entity: Entity, roles: tuple[Role, ...]) -> Inventory | None:
    for role in roles:
        if role in entity.inventories:
            return entity.inventories[role]
    return None
