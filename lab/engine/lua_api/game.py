"""The globals that scripts start from: `game`, `script` and `defines`."""

import json
from functools import cached_property
from itertools import count
from typing import Any

from lab.engine.errors import GameError, Unsimulated
from lab.engine.lua_api import arguments
from lab.engine.lua_api.bridge import Bridge, LuaObject, Table
from lab.engine.lua_api.catalogue import Catalogue
from lab.engine.lua_api.defines import DEFINES, EVENTS
from lab.engine.lua_api.entity import LuaEntity
from lab.engine.lua_api.force import LuaForce
from lab.engine.lua_api.inventory import LuaInventory
from lab.engine.lua_api.surface import LuaSurface
from lab.engine.sim.entity import Entity
from lab.engine.sim.inventory import Inventory
from lab.engine.sim.pathfinding import PathRequest, find_path
from lab.engine.sim.world import World


class Api:
    """What the API's objects share."""

    def __init__(self, world: World, forgetful: bool) -> None:
        self.world = world
        self.bridge = bridge = Bridge(forgetful)
        self.remembering, self.while_search_stands, note_change = bridge.load("memory", forgetful)
        world.surface.on_change = note_change
        self.catalogue = Catalogue(bridge)
        self.forces = {name: LuaForce(self, force) for name, force in world.forces.items()}
        self.surface = LuaSurface(self)
        self.game = LuaGameScript(self)
        self.script = Script(self)
        self._proxies: dict[Entity, Table] = {}
        world.on_removed = self._expire
        bridge.globals.game = bridge.to_lua(self.game)
        bridge.globals.script = bridge.to_lua(LuaBootstrap(self.script))
        bridge.globals.defines = bridge.to_lua({name: bridge.ordered(values) for name, values in DEFINES.items()})

    def entity(self, entity: Entity | None) -> Table:
        """The one Lua object for this entity."""
        if entity is None or not entity.valid:
            return None
        proxy = self._proxies.get(entity)
        if proxy is None:
            proxy = self._proxies[entity] = self.bridge.new_proxy(LuaEntity(self, entity))
        return proxy

    def entities(self, entities: list[Any]) -> Table:
        known = self._proxies.get
        return self.bridge.flat([known(entity) or self.entity(entity) for entity in entities])

    def _expire(self, entity: Entity) -> None:
        if entity in self._proxies:
            self.bridge.expire(self._proxies.pop(entity))


class Script:
    """The scripts' event handlers, and the events that are on their way to them."""

    def __init__(self, api: Api) -> None:
        self.handlers: dict[int, Any] = {}
        self.path_requests: dict[int, PathRequest] = {}
        self._api = api
        self._request_numbers = count(1)

    def request_path(self, request: PathRequest) -> int:
        number = next(self._request_numbers)
        self.path_requests[number] = request
        return number

    def answer_path_requests(self) -> None:
        requests, self.path_requests = self.path_requests, {}
        for number, request in requests.items():
            try:
                path = find_path(self._api.world.surface, request)
            except Unsimulated as refusal:
                self._api.bridge.faults[str(refusal)] = path = None
            waypoints = [{"position": arguments.xy(position)} for position in path] if path else None
            self._raise("on_script_path_request_finished", id=number, path=waypoints, tick=self._api.world.tick)

    def raise_alerts(self) -> None:
        """FLE's only `on_tick` handler scans every entity for alerts, which would cost more than the whole game.

        So it runs only when the alerts are asked for, dated to the start so that they count as standing.
        """
        self._raise("on_tick", tick=0)

    def _raise(self, event: str, **fields: Any) -> None:
        if handler := self.handlers.get(EVENTS[event]):
            self._api.bridge.call(handler, fields)


class LuaBootstrap(LuaObject):
    def __init__(self, script: Script) -> None:
        self._script = script

    @cached_property
    def active_mods(self) -> dict[str, str]:
        return {"base": "1.1.110"}

    def on_event(self, event: int, handler: Any = None) -> None:
        if event not in EVENTS.values():
            raise Unsimulated("this event")
        self._script.handlers[event] = handler

    def on_nth_tick(self, tick: int, handler: Any = None) -> None:
        """FLE's handlers here act only on walking and mining in real time, which `LuaEntity` refuses."""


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
