"""Each type of entity that the engine simulates. Prototypes, never names, decide how one behaves."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from lab.engine.errors import Unsimulated
from lab.engine.prototypes import EntityPrototype
from lab.engine.sim.belts.entities import Belt, Splitter, UndergroundBelt
from lab.engine.sim.entities.character import Character
from lab.engine.sim.entities.crafters import Assembler, Furnace
from lab.engine.sim.entities.drills import Drill, Pumpjack
from lab.engine.sim.entities.fixtures import Chest, Lamp, Marker, Pole, Radar, Turret
from lab.engine.sim.entities.generators import Accumulator, SolarPanel, SteamEngine
from lab.engine.sim.entities.inserter import Inserter
from lab.engine.sim.entities.lab import Lab
from lab.engine.sim.entities.nature import Resource
from lab.engine.sim.entities.pipework import Boiler, FluidContainer, OffshorePump, Pipe, Pump
from lab.engine.sim.entities.rocket_silo import RocketSilo
from lab.engine.sim.entity import Building, Entity
from lab.engine.sim.force import Force

if TYPE_CHECKING:
    from lab.engine.sim.world import World

_MAKERS: dict[str, Callable[["World", EntityPrototype, Force], Entity]] = {
    "accumulator": Accumulator,
    "ammo-turret": Turret,
    "assembling-machine": Assembler,
    "boiler": Boiler,
    "character": Character,
    "container": Chest,
    "electric-pole": Pole,
    "furnace": Furnace,
    "gate": Building,
    "generator": SteamEngine,
    "inserter": Inserter,
    "lab": Lab,
    "lamp": Lamp,
    "mining-drill": lambda world, prototype, force: (Pumpjack if prototype.fluid_boxes else Drill)(
        world, prototype, force
    ),
    "offshore-pump": OffshorePump,
    "pipe": Pipe,
    "pipe-to-ground": FluidContainer,
    "pump": Pump,
    "radar": Radar,
    "resource": Resource,
    "rocket-silo": RocketSilo,
    "simple-entity": Entity,
    "simple-entity-with-owner": Marker,
    "solar-panel": SolarPanel,
    "splitter": Splitter,
    "storage-tank": FluidContainer,
    "transport-belt": Belt,
    "tree": Entity,
    "underground-belt": UndergroundBelt,
    "wall": Building,
}


def make(world: "World", prototype: EntityPrototype, force: Force) -> Entity:
    if prototype.energy_source == "heat" or prototype.type in ("reactor", "heat-pipe"):
        raise Unsimulated(f"nuclear heat ({prototype.name})")
    if prototype.type in ("unit", "unit-spawner"):
        raise Unsimulated(f"combat ({prototype.name})")
    if prototype.type not in _MAKERS:
        raise Unsimulated(f"the entity {prototype.name}")
    return _MAKERS[prototype.type](world, prototype, force)
