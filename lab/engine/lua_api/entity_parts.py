"""The members of LuaEntity that only some types of entity have."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from lab.engine.errors import GameError, Unsimulated
from lab.engine.geometry import tile_at
from lab.engine.lua_api import arguments
from lab.engine.lua_api.bridge import LuaObject, Table, cached_method
from lab.engine.lua_api.defines import ROCKET_STAGES
from lab.engine.lua_api.inventory import LuaBurner, LuaItemStack, LuaTransportLine
from lab.engine.prototypes import ITEMS, RECIPES
from lab.engine.sim.belts.entities import Conveyor, UndergroundBelt
from lab.engine.sim.entities.character import Character
from lab.engine.sim.entities.crafters import Assembler, Crafter
from lab.engine.sim.entities.drills import Miner
from lab.engine.sim.entities.generators import PowerPlant
from lab.engine.sim.entities.inserter import Inserter
from lab.engine.sim.entities.nature import GroundItem, Resource
from lab.engine.sim.entities.rocket_silo import RocketSilo
from lab.engine.sim.entity import Entity
from lab.engine.sim.machine import Machine
from lab.engine.sim.power import BUFFER, Burner
from lab.engine.sim.status import Status

if TYPE_CHECKING:
    from lab.engine.lua_api.game import Api

AnyEntity = TypeVar("AnyEntity", bound=Entity)

_DROPPERS = Miner, Inserter
_ROCKET_STAGES = {
    None: "building_rocket",
    Status.PREPARING_ROCKET_FOR_LAUNCH: "rocket_rising",
    Status.WAITING_TO_LAUNCH_ROCKET: "rocket_ready",
    Status.LAUNCHING_ROCKET: "rocket_flying",
}


class Part(LuaObject):
    def __init__(self, api: "Api", entity: Entity) -> None:
        self._api = api
        self.entity = entity

    def _as(self, kind: type[AnyEntity]) -> AnyEntity:
        if not isinstance(self.entity, kind):
            raise GameError(f"Entity is not {kind.__name__.lower()}.")
        return self.entity


class CharacterPart(Part):
    @cached_property
    def player(self) -> None:
        """No one plays it."""

    def _refuse_real_time(self, *arguments: Any) -> None:
        raise Unsimulated("acting in real time (fast = false)")

    walking_state = property(lambda self: {"walking": False}, _refuse_real_time)
    mining_state = property(lambda self: {"mining": False}, _refuse_real_time)
    cursor_ghost = opened = property(lambda self: None, _refuse_real_time)
    begin_crafting = update_selected_entity = _refuse_real_time

    @cached_property
    def character_running_speed(self) -> float:
        return self._as(Character).running_speed

    @cached_property
    def reach_distance(self) -> float:
        return self._as(Character).prototype.reach_distance

    @cached_property
    def resource_reach_distance(self) -> float:
        return self._as(Character).prototype.reach_resource_distance


class NaturePart(Part):
    @cached_property
    def minable(self) -> bool:
        return self.entity.prototype.mining_time is not None

    @property
    def amount(self) -> int:
        return self._as(Resource).amount

    @amount.setter
    def amount(self, amount: int) -> None:
        self._as(Resource).amount = int(arguments.number(amount))

    @cached_property
    def stack(self) -> LuaItemStack:
        lying = self._as(GroundItem)
        return LuaItemStack(self._api, lambda: (lying.item, lying.count))

    def mine(self, options: Table = None) -> bool:
        """What comes of it is lost: scripts hand it out themselves."""
        if isinstance(self.entity, Resource):
            self.entity.deplete()
        else:
            self._api.world.destroy(self.entity)
        return True


class MachinePart(Part):
    @cached_property
    def burner(self) -> LuaBurner | None:
        if isinstance(self.entity, Machine) and isinstance(self.entity.power, Burner):
            return LuaBurner(self._api, self.entity.power)
        return None

    @property
    def mining_target(self) -> Table:
        return self._api.entity(self._as(Miner).target)

    def get_recipe(self) -> Table:
        recipe = self._as(Crafter).current_recipe()
        return recipe and self._api.forces[self.entity.force.name].proxy.recipes[recipe.name]

    def set_recipe(self, recipe: Any = None) -> dict[str, int]:
        return self._as(Assembler).set_recipe(recipe and arguments.known(recipe, RECIPES, "recipe"))

    @property
    def rocket_silo_status(self) -> int:
        return ROCKET_STAGES[_ROCKET_STAGES[self._as(RocketSilo).rocket]]

    @cached_property
    def launch_count(self) -> None:
        """The game's reference lists no such member, yet scripts written for the real game read it and expect nil."""

    def launch_rocket(self) -> bool:
        return self._as(RocketSilo).launch()


class LogisticsPart(Part):
    @property
    def drop_position(self) -> Table:
        entity = self.entity
        return self._api.bridge.flat(arguments.xy(entity.drop_position)) if isinstance(entity, _DROPPERS) else None

    @property
    def pickup_position(self) -> Table:
        return self._api.bridge.flat(arguments.xy(self._as(Inserter).pickup_position))

    @property
    def pickup_target(self) -> Table:
        return self._api.entity(self._api.world.buildings.get(tile_at(self._as(Inserter).pickup_position)))

    @cached_property
    def held_stack(self) -> LuaItemStack:
        arm = self._as(Inserter)
        return LuaItemStack(self._api, lambda: (arm.held_item, arm.held_count) if arm.held_count else None)

    def set_filter(self, index: int, item: str | None = None) -> None:
        inserter = self._as(Inserter)
        if not 1 <= index <= len(inserter.filters):
            raise GameError("Filter index out of bounds.")
        inserter.set_filter(index - 1, item and arguments.known(item, ITEMS, "item").name)

    @property
    def belt_neighbours(self) -> Table:
        inputs, outputs = self._as(Conveyor).neighbours
        flat, entities = self._api.bridge.flat, self._api.entities
        return flat({"inputs": flat(entities(inputs)), "outputs": flat(entities(outputs))})

    @cached_property
    def belt_to_ground_type(self) -> str:
        return "input" if self._as(UndergroundBelt).is_entrance else "output"

    @property
    def neighbours(self) -> Table:
        return self._api.entity(self._as(UndergroundBelt).partner())

    @cached_method
    def get_transport_line(self, index: int) -> LuaTransportLine:
        lanes = self._as(Conveyor).lanes
        if not 1 <= index <= len(lanes):
            raise GameError("Transport line index out of bounds.")
        return LuaTransportLine(self._api, lanes[index - 1])


class ElectricPart(Part):
    @property
    def electric_network_id(self) -> int | None:
        network = self._api.world.grid.network_of(self.entity)
        return network.number if network else None

    @property
    def electric_network_statistics(self) -> dict[str, Any]:
        network = self._api.world.grid.network_of(self.entity)
        if network is None:
            raise GameError("Entity is not electric-pole.")
        return {"input_counts": network.consumed()}

    @cached_property
    def electric_buffer_size(self) -> float | None:
        prototype = self.entity.prototype
        if prototype.energy_source != "electric":
            return None
        usage = self.entity.usage if isinstance(self.entity, Machine) else prototype.energy_usage
        return prototype.buffer_capacity or max(1, (usage + prototype.drain) * BUFFER)

    @cached_property
    def electric_output_flow_limit(self) -> float:
        return self.entity.prototype.flow_limit or self.entity.prototype.energy_usage

    @property
    def energy_generated_last_tick(self) -> float:
        return self._as(PowerPlant).output
