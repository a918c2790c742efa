"""Shows Python objects to a closed Lua 5.2, and runs commands in it."""

import inspect
import json
import logging
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from importlib.resources import files
from typing import Any, ClassVar, TypeVar

from lupa.lua52 import LuaRuntime, lua_type

from lab.engine.errors import GameError, Unsimulated
from lab.engine.prototypes import ITEM_ORDER

Table = Any  # a Lua table
Method = TypeVar("Method", bound=Callable[..., Any])

_MOST_MEMORY = 1 << 30
_NEEDS_NO_CONVERSION = (Table, None, bool, int, float, str, int | None, float | None)

log = logging.getLogger(__name__)


class LuaObject:
    """Lua sees a subclass's public members, which are named as in the game's API.

    It reads a `cached_property` once, and a `property` every time. Lists, dicts and other such objects become Lua's,
    unless the member is declared to return a `Table` or a plain value.
    """

    caches_elements: ClassVar[bool] = False  # `element(i)` always gives the same
    proxy: Table = None  # set where `==` must hold in Lua


def cached_method(method: Method) -> Method:
    """Marks a method of at most one argument whose answers never change."""
    method.cached_method = True  # type: ignore[attr-defined]
    return method


def _no_attributes(owner: object, name: object, is_setting: bool) -> str:
    raise AttributeError("Python objects are closed to Lua")


class Bridge:
    def __init__(self) -> None:
        self.faults: dict[str, None] = {}
        self.must_stop: Callable[[], bool] | None = None  # asked now and then while a script runs
        self.instructions = 0  # that Lua has run, counted in large steps
        # Latin-1 passes any bytes through, such as half a character where Lua cuts a chunk's name.
        self._lua = lua = LuaRuntime(
            encoding="latin-1",
            register_eval=False,
            register_builtins=False,
            unpack_returned_tuples=True,
            attribute_filter=_no_attributes,
            max_memory=_MOST_MEMORY,
        )
        lua.execute('collectgarbage("setpause", 400) collectgarbage("setstepmul", 100000)')  # seldom, and all at once
        self._table = lua.table_from
        order = self.load("order", self._table(ITEM_ORDER))
        pairs, self._fix_order, self._prefer_order, self._keys, has_own_order = order
        self._define, self.moved, self.expire, self.view_of = self.load("objects", _report_missing)
        self.globals, self._run, self._attempt = self.load(
            "sandbox", pairs, self._explain, _report_endless, self._note_instructions
        )
        saving = self.load("saving", self._keys, has_own_order, self._prefer_order, self.view_of, self.expire)
        self.mark_start, self.save_tables, self.load_tables = saving
        self._constructors: dict[type, Callable[[LuaObject], Table]] = {}

    def run(self, source: str) -> str:
        reply: str = self._run(source.encode(errors="replace"))
        return reply if reply.isascii() else reply.encode("latin-1").decode(errors="replace")

    def call(self, handler: Any, event: dict[str, Any]) -> None:
        """Runs a script's event handler. Its failure would stop the real game."""
        if problem := self._attempt(handler, self.to_lua(event)):
            self.faults[f"An event handler failed, which would stop real Factorio. {problem}"] = None

    def to_lua(self, value: Any) -> Any:
        kind = type(value)
        if kind is dict:
            return self._table({key: self.to_lua(inner) for key, inner in value.items()})
        if kind is list:
            return self._table([self.to_lua(inner) for inner in value])
        if isinstance(value, LuaObject):
            return value.proxy or self.new_proxy(value)
        return value

    def flat(self, values: Mapping[Any, Any] | Sequence[Any]) -> Table:
        """A table of values that need no conversion, which is quicker to make."""
        return self._table(values)

    def nested(self, values: list[Any] | dict[str, Any]) -> Table:
        """A table of lists, dicts and plain values, which is quicker to make than by `to_lua`."""
        return self._table(values, recursive=True)

    def ordered(self, values: Mapping[Any, Any]) -> Table:
        """A table that no script changes, whose `pairs` are in this order."""
        return self._fix_order(self.to_lua(dict(values)), self._table(list(values)))

    def from_json(self, text: str) -> Any:
        """Objects keep the order of their keys."""

        def table(values: dict[str, Any]) -> Table:
            return self._prefer_order(self.to_lua(values), self._table({key: n for n, key in enumerate(values)}))

        return self.to_lua(json.loads(text, object_hook=table))

    def to_plain(self, value: Any) -> Any:
        """Tables become lists and dicts, in the order of `pairs`."""
        if lua_type(value) != "table":
            return value
        keys = list(self._keys(value).values())
        if keys and keys == list(range(1, len(keys) + 1)):
            return [self.to_plain(value[key]) for key in keys]
        return {key: self.to_plain(value[key]) for key in keys}

    def new_proxy(self, view: LuaObject) -> Table:
        kind = type(view)
        if kind not in self._constructors:
            self._constructors[kind] = self._define(kind.__name__, self.to_lua(self._members(kind)))
        return self._constructors[kind](view)

    def _members(self, kind: type[LuaObject]) -> dict[str, Any]:
        members: dict[str, Any] = {group: {} for group in ("live", "constant", "methods", "cached_method", "setters")}
        members["caches_elements"] = kind.caches_elements
        for name, member in inspect.getmembers(kind):
            if name in ("locate", "element", "length"):
                members[name] = self._converting(member)
            elif name == "set_element":
                members[name] = member
            elif name.startswith("_"):
                continue
            elif isinstance(member, property):
                members["live"][name] = self._converting(member.fget)
                members["setters"][name] = member.fset
            elif isinstance(member, cached_property):
                members["constant"][name] = self._converting(member.func)
            elif hasattr(member, "cached_method"):
                members["cached_method"][name] = self._converting(member)
            elif inspect.isfunction(member):
                members["methods"][name] = self._converting(member)
        return members

    def _converting(self, function: Any) -> Callable[..., Any]:
        if function.__annotations__.get("return", object) in _NEEDS_NO_CONVERSION:
            return function  # type: ignore[no-any-return]
        to_lua = self.to_lua
        return lambda *arguments: to_lua(function(*arguments))

    def _note_instructions(self, count: int) -> bool:
        """Returns whether the script must stop."""
        self.instructions += count
        return bool(self.must_stop and self.must_stop())

    def _explain(self, error: BaseException) -> str:
        if isinstance(error, GameError):
            return str(error)
        if not isinstance(error, Unsimulated):
            log.debug("A call from Lua failed", exc_info=error)
            error = Unsimulated(f"this call ({type(error).__name__}, {error})".replace(":", ","))
        self.faults[str(error)] = None
        return str(error)

    def load(self, name: str, *arguments: Any) -> Any:
        """Runs one of the engine's own Lua files, outside the sandbox."""
        return self.execute(files("lab.engine.lua_api").joinpath("lua", f"{name}.lua").read_bytes(), *arguments)

    def execute(self, source: bytes, *arguments: Any) -> Any:
        return self._lua.execute(source, *arguments, name="=engine")


def _report_missing(view: LuaObject, member: object) -> None:
    raise Unsimulated(f"{type(view).__name__}.{member}")


def _report_endless() -> None:
    raise Unsimulated("a command that runs without end")
