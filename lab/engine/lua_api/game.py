"""The globals that scripts start from: `game`, `script` and `defines`."""

import json
from functools import cached_property
from typing import Any

from lab.engine.errors import GameError
from lab.engine.lua_api import arguments
from lab.engine.lua_api.bridge import Bridge, LuaObject, Table
from lab.engine.lua_api.catalogue import Catalogue
from lab.engine.lua_api.defines import DEFINES
from lab.engine.lua_api.entity import LuaEntity
from lab.engine.lua_api.events import LuaBootstrap, Script
from lab.engine.lua_api.force import LuaForce
from lab.engine.lua_api.inventory import LuaInventory
from lab.engine.lua_api.surface import LuaSurface
from lab.engine.sim.entity import Entity
from lab.engine.sim.inventory import Inventory
from lab.engine.sim.world import World


class Api:
    """What the API's objects share."""

    def __init__(self, world: World) -> None:
        self.bridge = bridge = Bridge()
        self.catalogue = Catalogue(bridge)
        self.game = LuaGameScript(self)
        self.script = Script(self)
        self.waypoints = bridge.load("waypoints")
        self.show(world)
        bridge.globals.game = bridge.to_lua(self.game)
        bridge.globals.script = bridge.to_lua(LuaBootstrap(self.script))
        bridge.globals.defines = bridge.to_lua({name: bridge.ordered(values) for name, values in DEFINES.items()})

    def show(self, world: World) -> None:
        """Stand for this world from now on. Any object that Lua has of another world must be replaced."""
        self.world = world
        self.forces = {name: LuaForce(self, force) for name, force in world.forces.items()}
        self.surface = LuaSurface(self)
        self._proxies: dict[Entity, Table] = {}
        world.on_removed = self._expire

    def entity(self, entity: Entity | None) -> Table:
        """The one Lua object for this entity."""
        if entity is None or not entity.valid:
            return None
        proxy = self._proxies.get(entity)
        if proxy is None:
            proxy = self._proxies[entity] = self.bridge.new_proxy(LuaEntity(self, entity))
        return proxy

    def entities(self, entities: list[Any]) -> tuple[Table, ...]:
        known = self._proxies.get
        return tuple([known(entity) or self.entity(entity) for entity in entities]) if entities else ()

    def count_search(self, things: int) -> None:
        self.surface.searches += 1
        self.surface.things_searched += things

    def _expire(self, entity: Entity) -> None:
        if entity in self._proxies:
            self.bridge.expire(self._proxies.pop(entity))


class LuaGameScript(LuaObject):
    def __init__(self, api: Api) -> None:
        self._api = api
        self._speed: float = 1
        self._paused = False

    @property
    def tick(self) -> int:
        return self._api.world.tick

    @property
    def speed(self) -> float:
        return self._speed

    @speed.setter
    def speed(self, speed: float) -> None:
        if arguments.number(speed) < 0.01:
            raise GameError("Game speed must be at least 0.01.")
        self._speed = speed

    @property
    def tick_paused(self) -> bool:
        return self._paused

    @tick_paused.setter
    def tick_paused(self, paused: bool) -> None:
        self._paused = bool(paused)

    @cached_property
    def players(self) -> list[Any]:
        return []

    @cached_property
    def surfaces(self) -> Table:
        return self._with_aliases({1: self._api.surface}, {"nauvis": self._api.surface})

    @cached_property
    def forces(self) -> Table:
        return self._with_aliases(self._api.forces, dict(enumerate(self._api.forces.values(), 1)))

    @cached_property
    def item_prototypes(self) -> Table:
        return self._api.catalogue.items

    @cached_property
    def fluid_prototypes(self) -> Table:
        return self._api.catalogue.fluids

    @cached_property
    def recipe_prototypes(self) -> Table:
        return self._api.catalogue.recipes

    @cached_property
    def entity_prototypes(self) -> Table:
        return self._api.catalogue.entities

    def print(self, *message: Any) -> None:
        """No player is there to read it."""

    def reset_game_state(self) -> None:
        """The game is never won or lost, so there is nothing to reset."""

    def create_inventory(self, size: int) -> LuaInventory:
        return LuaInventory(self._api, Inventory(int(arguments.number(size))))

    def table_to_json(self, table: Table) -> str:
        return json.dumps(self._api.bridge.to_plain(table), separators=(",", ":"), ensure_ascii=False)

    def json_to_table(self, text: str) -> Table:
        try:
            return self._api.bridge.from_json(text)
        except ValueError:
            return None

    def _with_aliases(self, values: dict[Any, Any], aliases: dict[Any, Any]) -> Table:
        """`pairs` gives the values once; the aliases are only for looking up."""
        table = self._api.bridge.ordered(values)
        for key, value in aliases.items():
            table[key] = self._api.bridge.to_lua(value)
        return table
