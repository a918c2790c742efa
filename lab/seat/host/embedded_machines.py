"""What the embedded engine knows beyond FLE's descriptions: how machines spent their time, and all that was built.

The rows are those of `lab.replay.details`. Reading them changes nothing that is simulated.
"""

from collections.abc import Mapping
from typing import Any

from mypy_extensions import mypyc_attr

from lab.engine.geometry import tile_at
from lab.engine.prototypes import Recipe
from lab.engine.sim import time_sheet
from lab.engine.sim.belts.entities import Belt, UndergroundBelt
from lab.engine.sim.electricity import Network
from lab.engine.sim.entities.crafters import Crafter
from lab.engine.sim.entities.drills import Miner
from lab.engine.sim.entities.fixtures import Chest
from lab.engine.sim.entities.generators import PowerPlant
from lab.engine.sim.entities.inserter import Inserter
from lab.engine.sim.entities.pipework import Boiler, OffshorePump
from lab.engine.sim.entity import Building
from lab.engine.sim.machine import Machine
from lab.engine.sim.world import World
from lab.seat.clock import TICKS_PER_SECOND
from lab.seat.directions import converted_direction
from lab.seat.host.belt_loads import load_rows

_TICKS_PER_MINUTE = 60 * TICKS_PER_SECOND
_RECORDED = Machine, Chest, PowerPlant, OffshorePump
_BELTS = Belt, UndergroundBelt
_PIPES = {"pipe", "pipe-to-ground"}
_BELTS_AND_PIPES = {"transport-belt", "underground-belt", *_PIPES}
_UNDERGROUNDS = {"underground-belt", "pipe-to-ground"}


@mypyc_attr(serializable=True)
class EmbeddedMachines:
    def __init__(self, world: World):
        self._world = world
        self._power_totals: dict[Network, tuple[float, float, float]] = {}

    def read(self, described: Mapping[str, Any]) -> dict[str, Any]:
        """Times and power are since the last call. `described` is the snapshot, with the entities that FLE lists."""
        at = self._world.buildings
        buildings = list(dict.fromkeys(at.values()))
        machines = [building for building in buildings if isinstance(building, _RECORDED)]
        fed_by_inserter = {at.get(tile_at(each.drop_position)) for each in machines if isinstance(each, Inserter)}
        places = {(row[1], row[2]) for row in described["entities"]}
        places.update((row[0], row[1]) for row in described["belts"] + described["pipes"])
        others = [building for building in buildings if building.position not in places]
        belts = [[*each.position, each.direction] for each in others if isinstance(each, _BELTS)]
        lanes = {each.position: each.lanes for each in buildings if isinstance(each, _BELTS)}
        in_order = (lanes.get((x, y)) for x, y, _ in described["belts"] + belts)
        return {
            "machines": [self._row(machine, machine in fed_by_inserter) for machine in machines],
            "power": self._power(),
            "undergrounds": [_underground(each) for each in buildings if each.prototype.type in _UNDERGROUNDS],
            "undescribed": [_entity_row(each) for each in others if each.prototype.type not in _BELTS_AND_PIPES],
            "undescribed_belts": belts,
            "undescribed_pipes": [each.position for each in others if each.prototype.type in _PIPES],
            **_settings(buildings),
            "is_complete": True,
            **load_rows((pair[0].names(), pair[1].names()) if pair else ((), ()) for pair in in_order),
        }

    def _row(self, machine: Building, is_fed_by_inserter: bool) -> list[Any]:
        percents, lacks, stopped_ticks = [], "", 0.0
        if isinstance(machine, Machine):
            ticks, lacked = machine.time_sheet.take()
            piled_up = ticks.pop(time_sheet.PILED_UP)
            ticks[time_sheet.OUTPUT_FULL if is_fed_by_inserter else time_sheet.NO_INPUT] += piled_up
            if total := sum(ticks):
                percents = _without_empty_end([round(100 * part / total) for part in ticks])
            lacks = max(lacked, key=lacked.__getitem__, default="")
            stopped_ticks = self._world.schedule.now - machine.time_sheet.last_worked
        connection = self._world.grid.connections.get(machine)
        recipe = (machine.current_recipe() or machine.recipe) if isinstance(machine, Crafter) else None
        makes = [(item, round(rate * _TICKS_PER_MINUTE, 2)) for item, rate in _full_rates(machine, recipe)]
        row = [
            percents,
            (),
            (),
            connection.network.number if connection and connection.network else 0,
            machine.held_item if isinstance(machine, Inserter) else "",
            makes,
            lacks,
            _contents(machine),
            0 if isinstance(machine, Inserter) else round(stopped_ticks / TICKS_PER_SECOND),
            recipe.name if recipe and recipe.name != makes[0][0] else "",
            isinstance(machine, Chest) and machine.pickup.slot(machine.pickup.size - 1) is not None,
        ]
        return [*machine.position, *_without_empty_end(row)]

    def _power(self) -> list[list[int]]:
        rows, earlier = [], self._power_totals
        self._power_totals = {}
        for network in dict.fromkeys(self._world.grid.networks.values()):
            self._power_totals[network] = totals = network.ticks_settled, network.energy_offered, network.energy_wanted
            ticks, offered, wanted = (
                now - then for now, then in zip(totals, earlier.get(network, (0, 0, 0)), strict=True)
            )
            means = (offered / ticks, wanted / ticks) if ticks else (network.supply, network.demand)
            if network.consumers or network.generators:
                rows.append([network.number, *(max(0, round(mean * TICKS_PER_SECOND)) for mean in means)])
        return rows


def _full_rates(machine: Building, recipe: Recipe | None) -> list[tuple[str, float]]:
    """Each product, and how many it would make in a tick of work."""
    prototype = machine.prototype
    if isinstance(machine, Crafter) and recipe:
        products, seconds = recipe.products, recipe.energy / prototype.crafting_speed
    elif isinstance(machine, Miner) and (ore := machine.last_ore):
        speed = prototype.mining_speed * (1 + machine.force.mining_productivity)
        products, seconds = ore.mining_products, (ore.mining_time or 1) / speed
    elif isinstance(machine, Boiler):
        return [("steam", machine.steam_per_tick)]
    elif isinstance(machine, OffshorePump):
        return [("water", prototype.pumping_speed)]
    else:
        return []
    cycles = machine.speed_factor / (seconds * TICKS_PER_SECOND)
    return [(product.name, product.amount * product.probability * cycles) for product in products]


def _contents(machine: Building) -> list[tuple[str, int]]:
    held: dict[str, int] = {}
    for inventory in machine.inventories.values():
        for item, count in inventory.counts.items():
            held[item] = held.get(item, 0) + count
    for box in machine.fluid_boxes:
        if fluid := box.contents():
            held[fluid[0]] = held.get(fluid[0], 0) + round(fluid[1])
    return list(held.items())


def _settings(buildings: list[Building]) -> dict[str, list[Any]]:
    """What a blueprint needs, and no other row has."""
    belts, filters, modules = [], [], []
    for each in buildings:
        if isinstance(each, Belt) and each.prototype.name != "transport-belt":
            belts.append([*each.position, each.prototype.name])
        elif isinstance(each, Inserter) and each.filters and each.filters[0]:
            filters.append([*each.position, each.filters[0]])
        elif "modules" in each.inventories:
            modules += [[*each.position, *module] for module in each.inventories["modules"].counts.items()]
    return {"faster_belts": belts, "filters": filters, "modules": modules}


def _entity_row(building: Building) -> list[Any]:
    prototype, status = building.prototype, building.status.name.lower() if building.status else "normal"
    direction = converted_direction(prototype.type, building.direction)
    return [prototype.name, *building.position, direction, status, prototype.tile_width, prototype.tile_height]


def _underground(end: Building) -> list[Any]:
    if isinstance(end, UndergroundBelt):
        return [*end.position, end.direction, "entrance" if end.is_entrance else "exit", end.prototype.max_distance]
    return [*end.position, end.direction, "pipe"]


def _without_empty_end(values: list[Any]) -> list[Any]:
    while values and not values[-1]:
        values.pop()
    return values
