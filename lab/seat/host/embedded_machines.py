"""What the embedded engine knows of its machines beyond FLE's descriptions: their time, and what feeds what.

The rows are those of `lab.replay.details`. Reading them changes nothing that is simulated.
"""

from typing import Any

from lab.engine.geometry import Position, tile_at
from lab.engine.prototypes import Recipe
from lab.engine.sim import time_sheet
from lab.engine.sim.belts.entities import Conveyor, UndergroundBelt
from lab.engine.sim.electricity import Network
from lab.engine.sim.entities.crafters import Crafter
from lab.engine.sim.entities.drills import Drill, Miner
from lab.engine.sim.entities.fixtures import Chest
from lab.engine.sim.entities.generators import PowerPlant
from lab.engine.sim.entities.inserter import Inserter
from lab.engine.sim.entities.pipework import Boiler, OffshorePump
from lab.engine.sim.entity import Building
from lab.engine.sim.machine import Machine
from lab.engine.sim.world import World
from lab.seat.clock import TICKS_PER_SECOND

_TICKS_PER_MINUTE = 60 * TICKS_PER_SECOND
_RECORDED = Machine, Chest, PowerPlant, OffshorePump


class EmbeddedMachines:
    def __init__(self, world: World):
        self._world = world
        self._power_totals: dict[Network, tuple[float, float, float]] = {}

    def read(self, described: set[Position]) -> dict[str, Any]:
        """Times and power are since the last call. `described` has the positions of the entities that FLE lists."""
        buildings = list(dict.fromkeys(self._world.buildings.values()))
        machines = [building for building in buildings if isinstance(building, _RECORDED)]
        links = _Links(self._world, machines)
        return {
            "machines": [self._row(machine, links) for machine in machines],
            "power": self._power(),
            "undergrounds": [row for building in buildings if (row := _underground(building))],
            "undescribed": [_entity_row(machine) for machine in machines if machine.position not in described],
        }

    def _row(self, machine: Building, links: "_Links") -> list[Any]:
        percents, lacks, stopped_ticks = [], "", 0.0
        if isinstance(machine, Machine):
            ticks, lacked = machine.time_sheet.take()
            piled_up = ticks.pop(time_sheet.PILED_UP)
            ticks[time_sheet.OUTPUT_FULL if machine in links.fed_by_inserter else time_sheet.NO_INPUT] += piled_up
            if total := sum(ticks):
                percents = _without_empty_end([round(100 * part / total) for part in ticks])
            lacks = max(lacked, key=lacked.__getitem__, default="")
            stopped_ticks = self._world.schedule.now - machine.time_sheet.last_worked
        connection = self._world.grid.connections.get(machine)
        recipe = (machine.current_recipe() or machine.recipe) if isinstance(machine, Crafter) else None
        makes = [(item, round(rate * _TICKS_PER_MINUTE, 2)) for item, rate in _full_rates(machine, recipe)]
        row = [
            percents,
            *links.of(machine),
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


class _Links:
    """Numbers whatever holds items or fluid: a machine by its place, and joined belts or pipes from -1 down."""

    def __init__(self, world: World, machines: list[Any]):
        self._world = world
        self._numbers: dict[object, int] = {machine: index for index, machine in enumerate(machines)}
        self._joined = 0
        self.fed_by_inserter = {self._at(each.drop_position) for each in machines if isinstance(each, Inserter)}

    def of(self, machine: Building) -> tuple[list[int], list[int]]:
        """Its sources and its targets."""
        sources: list[object] = [box.system for box in machine.fluid_boxes if box.flow != "output"]
        targets: list[object] = [box.system for box in machine.fluid_boxes if box.flow == "output"]
        if isinstance(machine, Inserter):
            sources += self._holders_at(machine.pickup_position)
        if isinstance(machine, Inserter | Drill):
            targets += self._holders_at(machine.drop_position)
        return list(map(self._number, sources)), list(map(self._number, targets))

    def _at(self, position: Position) -> Building | None:
        return self._world.buildings.get(tile_at(position))

    def _holders_at(self, position: Position) -> list[Building]:
        found = self._at(position)
        return [found] if found and (found.inventories or isinstance(found, Conveyor)) else []

    def _number(self, holder: object) -> int:
        if holder not in self._numbers:
            self._joined -= 1
            unnumbered = [holder]
            while unnumbered:
                if (part := unnumbered.pop()) not in self._numbers:
                    self._numbers[part] = self._joined
                    unnumbered += _joined_belts(part)
        return self._numbers[holder]


def _joined_belts(part: object) -> list[Conveyor]:
    if not isinstance(part, Conveyor):
        return []
    behind, ahead = part.neighbours
    partner = part.partner() if isinstance(part, UndergroundBelt) else None
    return [*behind, *ahead, partner] if partner else behind + ahead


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


def _contents(machine: Building) -> list[tuple[str, float]]:
    held: dict[str, float] = {}
    for inventory in machine.inventories.values():
        for item, count in inventory.counts.items():
            held[item] = held.get(item, 0) + count
    for box in machine.fluid_boxes:
        if fluid := box.contents():
            held[fluid[0]] = held.get(fluid[0], 0) + round(fluid[1])
    return list(held.items())


def _entity_row(machine: Building) -> list[Any]:
    prototype, status = machine.prototype, machine.status.name.lower() if machine.status else "normal"
    return [prototype.name, *machine.position, machine.direction, status, prototype.tile_width, prototype.tile_height]


def _underground(building: Building) -> list[Any] | None:
    if isinstance(building, UndergroundBelt):
        return [*building.position, building.direction, "entrance" if building.is_entrance else "exit"]
    return [*building.position, building.direction, "pipe"] if building.prototype.type == "pipe-to-ground" else None


def _without_empty_end(values: list[Any]) -> list[Any]:
    while values and not values[-1]:
        values.pop()
    return values
