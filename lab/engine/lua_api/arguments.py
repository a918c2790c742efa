"""Reads the game's argument types out of Lua values, and writes its positions."""

from collections.abc import Mapping
from math import isfinite
from typing import Any, TypeVar

from lupa.lua52 import lua_type

from lab.engine.errors import GameError
from lab.engine.geometry import Box, Position
from lab.engine.lua_api.bridge import Table
from lab.engine.prototypes import ITEMS

Named = TypeVar("Named")

_NUMBERS = int, float
_FURTHEST = 1 << 23  # tiles: the game's fixed-point numbers go no further


def fields(value: Table) -> dict[Any, Any]:
    if lua_type(value) != "table":
        raise GameError("Expected a table.")
    return dict(value.items())


def number(value: Any) -> float:
    if type(value) not in _NUMBERS or not isfinite(value):
        raise GameError("Expected a real number.")
    return value  # type: ignore[no-any-return]


def position(value: Table) -> Position:
    if lua_type(value) != "table":
        raise GameError("Expected a table.")
    x, y = value["x"], value["y"]
    if x is None:
        x = value[1]
    if y is None:
        y = value[2]
    if type(x) in _NUMBERS and type(y) in _NUMBERS and -_FURTHEST < x < _FURTHEST and -_FURTHEST < y < _FURTHEST:
        return x, y
    for coordinate in x, y:
        number(coordinate)
    raise GameError("The position is outside the map.")


def area(value: Table) -> Box:
    given = fields(value)
    return Box.between(position(given.get("left_top", given.get(1))), position(given.get("right_bottom", given.get(2))))


def direction(value: Any) -> int:
    return 0 if value is None else int(number(value)) % 8


def names(value: Any) -> frozenset[str] | None:
    """One name, one thing with a name, or a list of either."""
    if value is None:
        return None
    if isinstance(value, str):
        return frozenset((value,))
    return frozenset(name_of(entry) for entry in ([value] if value["name"] else fields(value).values()))


def name_of(value: Any) -> str:
    return str(value["name"] if lua_type(value) == "table" else value)


def known(value: Any, catalogue: Mapping[str, Named], kind: str) -> Named:
    name = name_of(value)
    if name not in catalogue:
        raise GameError(f"Unknown {kind} name: {name}")
    return catalogue[name]


def item_stack(value: Any) -> tuple[str, int]:
    """A bare name means a whole stack."""
    item = known(value, ITEMS, "item")
    if isinstance(value, str):
        return item.name, item.stack_size
    count = 1 if value["count"] is None else int(number(value["count"]))
    if count < 0:
        raise GameError("count must be positive")
    return item.name, count


def xy(at: Position) -> dict[str, float]:
    return {"x": at[0], "y": at[1]}


def corners(box: Box) -> dict[str, dict[str, float]]:
    return {"left_top": xy((box.left, box.top)), "right_bottom": xy((box.right, box.bottom))}
