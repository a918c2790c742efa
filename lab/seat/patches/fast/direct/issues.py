"""The warnings in an entity's description: FLE's `get_issues`, in `mods/alerts.lua`."""

from math import floor

from lab.engine.prototypes import ITEMS, Recipe
from lab.engine.sim.entities.crafters import Crafter
from lab.engine.sim.entities.drills import Miner
from lab.engine.sim.entities.inserter import Inserter
from lab.engine.sim.entity import Building
from lab.engine.sim.inventory import Inventory
from lab.engine.sim.inventory_numbers import inventory_at, output_inventory
from lab.engine.sim.machine import Machine
from lab.engine.sim.power import Burner
from lab.engine.sim.status import Status
from lab.seat.patches.fast.direct.layout import Layout

# What FLE calls each inventory number when it is full: in general, and in certain types of entity.
_NAMES = {1: "chest", 2: "furnace source", 3: "furnace result", 4: "rocket modules", 5: "rocket", 6: "burnt result"}
_NAMES_BY_TYPE = {
    ("furnace", 1): "furnace fuel source",
    ("assembling-machine", 2): "assembler input",
    ("assembling-machine", 3): "assembler output",
    ("mining-drill", 1): "fuel source",
}


def issues(layout: Layout, status: Status | None, powered: bool, network: int | None) -> list[str]:
    entity = layout.entity
    kind = entity.prototype.type
    recipe = entity.current_recipe() if isinstance(entity, Crafter) else None
    found = []
    if isinstance(entity, Miner) and not _has_target(entity):
        found.append("nothing to mine")
    if _is_out_of_fuel(entity):
        found.append("out of fuel")
    if kind == "furnace" and recipe is None:
        found.append("no ingredients to smelt")
    if isinstance(entity, Inserter) and _source_is_empty(entity):
        found.append("inserter waiting for source items")
    for index, inventory in layout.inventories:
        if _has_only_full_stacks(inventory):
            found.append(f"{_NAMES_BY_TYPE.get((kind, index), _NAMES[index])} is full")
    if status is Status.WAITING_FOR_SPACE_IN_DESTINATION or _drill_seems_blocked(layout):
        found.append(_why_blocked(layout))
    if not powered:
        connected = network is not None and kind not in ("solar-panel", "generator")
        found.append("not receiving electricity" if connected else "not connected to power network")
    if kind == "assembling-machine" and recipe is not None and (missing := _missing_ingredients(entity, recipe)):
        found.append(f"cannot create {recipe.name} due to missing resources: {',_'.join(missing)}")
    if kind in ("boiler", "generator") and entity.fluid_boxes[0].contents() is None:
        found.append("no input liquid")
    return found


def _has_target(drill: Miner) -> bool:
    return drill.target is not None and drill.target.valid


def _is_out_of_fuel(entity: Building) -> bool:
    if not (isinstance(entity, Machine) and isinstance(burner := entity.power, Burner)):
        return False
    return not (burner.fuel.counts or (burner.burning and burner.is_burning()))


def _source_is_empty(inserter: Inserter) -> bool:
    x, y = inserter.pickup_position
    source = inserter.world.buildings.get((floor(x), floor(y)))
    inventory = None if source is None else inventory_at(source, 1)
    return inventory is not None and not inventory.counts


def _has_only_full_stacks(inventory: Inventory) -> bool:
    if not (inventory.counts and inventory.size):
        return False
    for index in range(inventory.size - 1, -1, -1):
        stack = inventory.slot(index)
        if stack is None or stack[1] < ITEMS[stack[0]].stack_size:
            return False
    return True


def _drill_seems_blocked(layout: Layout) -> bool:
    """FLE takes a burner drill's fuel for its output."""
    drill = layout.entity
    if not isinstance(drill, Miner) or drill.target is None or not drill.target.valid:
        return False
    own = output_inventory(drill)
    if layout.item_on_ground or (own is not None and own.is_full()):
        return True
    for target in layout.drop_targets:
        if target.prototype.type != "furnace":
            return target.prototype.type == "container" and target.inventories["main"].is_full()
    return own is not None and bool(own.counts) and not own.room_for(drill.target.prototype.name)


def _why_blocked(layout: Layout) -> str:
    entity = layout.entity
    if not isinstance(entity, Miner | Inserter):
        return "waiting for space in destination"
    if not layout.drop_targets:
        return "output blocked by item on the ground. There is no sink entity in place to accept the output."
    kind = layout.drop_targets[0].prototype.type
    if kind == "furnace":
        return "furnace at drop position is blocked."
    x, y = entity.drop_position
    place = f"({floor(2 * x + 0.5) / 2:.14g}, {floor(2 * y + 0.5) / 2:.14g})"
    if kind == "container":
        return f"chest at drop position is full. Empty the chest at {place} to continue mining."
    return f"transport belt at drop position is blocked. Clear the belt at {place} to continue mining."


def _missing_ingredients(assembler: Building, recipe: Recipe) -> list[str]:
    held = assembler.inventories["input"].counts
    return [
        f"{item} ({count - held.get(item, 0)})" for item, count in recipe.items_in.items() if held.get(item, 0) < count
    ]
