"""Events: the `script` global, with which scripts register handlers, and the calling of those handlers."""

from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

from lab.engine.errors import GameError, Unsimulated
from lab.engine.lua_api import arguments
from lab.engine.lua_api.bridge import LuaObject
from lab.engine.lua_api.defines import EVENTS
from lab.engine.sim.numbers import Numbers
from lab.engine.sim.pathfinding import PathRequest, find_path

if TYPE_CHECKING:
    from lab.engine.lua_api.game import Api


class Script:
    """The scripts' event handlers, and the events that are on their way to them."""

    def __init__(self, api: "Api") -> None:
        self.handlers: dict[int, Any] = {}  # by event
        self.periodic_handlers: dict[int, Any] = {}  # by period, in ticks
        self.path_shape = 0
        self._api = api
        self._path_requests: dict[int, PathRequest] = {}
        self._request_numbers = Numbers()

    def request_path(self, request: PathRequest) -> int:
        number = next(self._request_numbers)
        self._path_requests[number] = request
        return number

    @property
    def has_events(self) -> bool:
        """Whether any could be raised by the passing of time."""
        return bool(self._path_requests or self.periodic_handlers) or EVENTS["on_tick"] in self.handlers

    def ticks_to_next_event(self, limit: int) -> int:
        if self._path_requests or EVENTS["on_tick"] in self.handlers:
            return 1
        for period in self.periodic_handlers:
            limit = min(limit, period - self._api.world.tick % period)
        return limit

    def raise_due_events(self) -> None:
        """Call at most once a tick, and on every tick that `ticks_to_next_event` named."""
        if self._path_requests:
            self._answer_path_requests()
        self._raise("on_tick")
        for period, handler in list(self.periodic_handlers.items()):
            if (tick := self._api.world.tick) % period == 0:
                self._api.bridge.call(handler, {"tick": tick, "nth_tick": period})

    def _answer_path_requests(self) -> None:
        requests, self._path_requests = self._path_requests, {}
        for number, request in requests.items():
            try:
                path = find_path(self._api.world.surface, request, self.path_shape)
            except Unsimulated as refusal:
                self._api.bridge.faults[str(refusal)] = path = None
            waypoints = self._api.waypoints(*chain.from_iterable(path)) if path else None
            self._raise("on_script_path_request_finished", id=number, path=waypoints)

    def _raise(self, event: str, **fields: Any) -> None:
        if handler := self.handlers.get(EVENTS[event]):
            self._api.bridge.call(handler, {"tick": self._api.world.tick, **fields})


class LuaBootstrap(LuaObject):
    def __init__(self, script: Script) -> None:
        self._script = script

    @cached_property
    def active_mods(self) -> dict[str, str]:
        return {"base": "1.1.110"}

    def on_event(self, event: int, handler: Any = None) -> None:
        if event not in EVENTS.values():
            raise Unsimulated("this event")
        _register(self._script.handlers, event, handler)

    def on_nth_tick(self, tick: int | None = None, handler: Any = None) -> None:
        if tick is None:
            self._script.periodic_handlers.clear()
            return
        period = int(arguments.number(tick))
        if period < 1:
            raise GameError("The tick must be above 0.")
        _register(self._script.periodic_handlers, period, handler)


def _register(handlers: dict[int, Any], key: int, handler: Any) -> None:
    """A handler replaces the one before it, and nil removes that."""
    if handler is None:
        handlers.pop(key, None)
    else:
        handlers[key] = handler
