"""An entity's fluid boxes."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from lab.engine.errors import GameError
from lab.engine.geometry import centre_of
from lab.engine.lua_api import arguments
from lab.engine.lua_api.bridge import LuaObject, Table
from lab.engine.prototypes import FLUIDS, TEMPERATURES
from lab.engine.sim.entity import Building, Entity
from lab.engine.sim.fluids import FluidBox

if TYPE_CHECKING:
    from lab.engine.lua_api.game import Api


class LuaFluidBox(LuaObject):
    def __init__(self, api: "Api", entity: Entity) -> None:
        self._api = api
        self._entity = entity

    def length(self) -> int:
        return len(self._boxes())

    def element(self, index: int) -> dict[str, Any] | None:
        if not (contents := self._box(index).contents()):
            return None
        return {"name": contents[0], "amount": contents[1], "temperature": TEMPERATURES[contents[0]]}

    def set_element(self, index: int, fluid: Table) -> None:
        box = self._box(index)
        name = arguments.known(fluid.name, FLUIDS, "fluid").name if fluid else None
        box.system.refill(box, name, min(arguments.number(fluid.amount), box.volume) if fluid else 0)

    @cached_property
    def owner(self) -> Table:
        return self._api.entity(self._entity)

    @property
    def position(self) -> None:
        """The game has no such member, so asking for it is an error of the script and no gap in the engine."""
        raise GameError("LuaFluidBox doesn't contain key position.")

    def get_capacity(self, index: int) -> float:
        return self._box(index).volume

    def get_connections(self, index: int) -> list["LuaFluidBox"]:
        return [
            LuaFluidBox(self._api, box.owner) for box in self._api.world.fluid_networks.neighbours(self._box(index))
        ]

    def get_pipe_connections(self, index: int) -> list[dict[str, Any]]:
        return [
            {"position": arguments.xy(centre_of(port.tile)), "is_underground": bool(port.underground_reach)}
            for port in self._api.world.fluid_networks.ports_of(self._box(index))
        ]

    def get_fluid_system_id(self, index: int) -> int:
        return self._box(index).system.number

    def get_fluid_system_contents(self, index: int) -> dict[str, float]:
        system = self._box(index).system
        return {system.fluid: system.amount} if system.fluid else {}

    def get_flow(self, index: int) -> float:
        return self._box(index).system.flow_rate()

    def _boxes(self) -> list[FluidBox]:
        return self._entity.fluid_boxes if isinstance(self._entity, Building) else []

    def _box(self, index: int) -> FluidBox:
        boxes = self._boxes()
        if not 1 <= index <= len(boxes):
            raise GameError("Passed index is out of range.")
        return boxes[index - 1]
