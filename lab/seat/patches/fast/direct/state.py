"""The part of an entity's description that changes as the world runs: FLE's `serialize_entity`, in `serialize.lua`."""

from functools import cache, lru_cache

import msgspec

from lab.engine.prototypes import RECIPES, TEMPERATURES
from lab.engine.sim.belts.entities import Conveyor, UndergroundBelt
from lab.engine.sim.belts.lane import counted
from lab.engine.sim.entities.crafters import Crafter
from lab.engine.sim.entities.generators import PowerPlant
from lab.engine.sim.entity import Building
from lab.engine.sim.inventory import Inventory
from lab.engine.sim.machine import Machine
from lab.engine.sim.power import Burner
from lab.engine.sim.status import Status
from lab.seat.patches.fast.direct.issues import issues
from lab.seat.patches.fast.direct.layout import Layout
from lab.seat.patches.fast.direct.values import Fields, in_lua_order, number, to_json

_STATUS_NAMES: dict[Status | None, str] = {status: status.name.lower() for status in Status}
_STATUS_NAMES[None] = "normal"
# The game gives one number to several kinds of inventory, and FLE lists the contents under the name of each.
_INVENTORY_NAMES = {
    1: ["fuel", "inventory", "turret_ammo"],
    2: ["furnace_source", "assembling_machine_input", "lab_input"],
    3: ["furnace_result", "assembling_machine_output", "lab_modules"],
    4: ["furnace_modules", "assembling_machine_modules"],
    6: ["burnt_result"],
}


def state_json(layout: Layout) -> str:
    belt = layout.entity
    if not isinstance(belt, Conveyor):
        return to_json(_state(layout))
    tunnel = None
    if isinstance(belt, UndergroundBelt):
        partner = belt.partner()
        tunnel = belt.is_entrance, partner and partner.unit_number
    left, right = belt.lanes
    full_lanes = left.is_full_at_rear() + right.is_full_at_rear()
    return _belt_json(left.names(), right.names(), full_lanes, layout.dead_end, tunnel)


def _state(layout: Layout) -> Fields:
    entity = layout.entity
    kind, status, energy, network = layout.type, entity.status, entity.energy, entity.world.grid.network_of(entity)
    powered = entity.prototype.energy_source != "electric" or (network is not None and energy > 0)
    warnings = issues(layout, status, powered, None if network is None else network.number)
    fields: Fields = {"energy": number(energy), "status": _STATUS_NAMES[status], "warnings": warnings}
    for index, inventory in layout.inventories:
        contents = in_lua_order(inventory.counts)
        for name in _INVENTORY_NAMES.get(index, []):
            fields[name] = contents
    if network is not None:
        fields["electrical_id"] = network.number
        if kind == "electric-pole":
            joules = 0.0
            for used in in_lua_order(network.consumed()).values():  # `sum` rounds otherwise from Python 3.12
                joules += used
            fields["flow_rate"] = number(joules)
    if isinstance(entity, Machine) and isinstance(entity.power, Burner):
        fields["fuel_inventory"] = _stacks(entity.power.fuel)
        fields["remaining_fuel"] = sum(entity.power.fuel.counts.values())
    if isinstance(entity, Crafter):
        if (recipe := entity.current_recipe()) is not None:
            fields["recipe"] = _recipe(recipe.name, recipe.name in entity.force.recipes)
        if kind == "furnace":
            fields["input_inventory"] = _stacks(entity.input)
    if kind == "mining-drill":
        fields["resources"] = [
            {"count": sum([ore.amount for ore in ores]), "name": name} for name, ores in layout.ores.items()
        ] or {}
        if not layout.ores:
            fields["status"] = "no_minable_resources"
            warnings.append("nothing to mine")
    if entity.fluid_boxes:
        _add_fluids(entity, fields)
    return fields


@lru_cache(maxsize=1024)
def _belt_json(
    left: tuple[str, ...],
    right: tuple[str, ...],
    full_lanes: int,
    dead_end: bool,
    tunnel: tuple[bool, int | None] | None,  # whether it is an entrance, and its partner's number
) -> str:
    warnings = []
    if dead_end and full_lanes:
        warnings.append("transport belt blocked. Place an inserter to drain entities from it.")
    if full_lanes == 2:
        warnings.append("full")  # FLE prints "Belt output is full" without quotes, and its parser keeps the last word.
    fields: Fields = {
        "belt_status": {"status": "full_output" if full_lanes == 2 else "normal"},
        "energy": 0,
        "inventory": {"left": in_lua_order(counted(left)), "right": in_lua_order(counted(right))},
        "status": "working",
        "warnings": warnings,
    }
    if tunnel:
        is_entrance, partner = tunnel
        fields["is_input"] = is_entrance
        fields["is_terminus" if is_entrance else "is_source"] = partner is None
        if partner is not None:
            fields["connected_to"] = partner
    return to_json(fields)


def _add_fluids(entity: Building, fields: Fields) -> None:
    kind = entity.prototype.type
    filled = [(box, contents) for box in entity.fluid_boxes if (contents := box.contents()) is not None]
    fluids = [
        {"amount": number(amount), "name": name, "temperature": number(TEMPERATURES[name])}
        for _, (name, amount) in filled
    ]
    fields["fluid_box"] = fluids or {}
    if kind in ("pipe", "pipe-to-ground"):
        system = entity.fluid_boxes[0].system
        fields["contents"] = number(system.amount) if system.fluid else 0
        fields["flow_rate"] = number(system.flow_rate())
        fields["fluidbox_id"] = system.number
        if system.fluid:
            fields["fluid"] = system.fluid
    elif kind == "storage-tank" and fluids:
        fields["fluid"] = fluids[0]["name"]
        fields["fluid_amount"] = fluids[0]["amount"]
        fields["fluid_system_id"] = entity.fluid_boxes[0].system.number
        fields["fluid_temperature"] = fluids[0]["temperature"]
    elif kind in ("boiler", "offshore-pump", "generator"):
        if isinstance(entity, PowerPlant):
            fields["energy_generated_last_tick"] = number(entity.output)
        if fluids:
            fields["fluid"] = fluids[0]["name"]
            fields["fluid_systems"] = [filled[0][0].system.number]
        else:
            fields["fluid_systems"] = {}
            fields["status"] = "not_connected"
            fields["warnings"].append("no fluid present in connections")


def _stacks(inventory: Inventory) -> object:
    slots = [inventory.slot(index) for index in range(inventory.size)]
    return [{"count": stack[1], "name": stack[0]} for stack in slots if stack is not None] or {}


@cache
def _recipe(name: str, enabled: bool) -> msgspec.Raw:
    recipe = RECIPES[name]
    ingredients = [{"amount": number(each.amount), "name": each.name, "type": each.type} for each in recipe.ingredients]
    products = [
        {"amount": number(each.amount), "name": each.name, "probability": number(each.probability), "type": each.type}
        for each in recipe.products
    ]
    fields = {
        "category": recipe.category,
        "enabled": enabled,
        "energy": number(recipe.energy),
        "ingredients": ingredients or {},
        "name": name,
        "products": products or {},
    }
    return msgspec.Raw(msgspec.json.encode(fields))
