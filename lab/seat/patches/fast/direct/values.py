"""Values as FLE's Python sees them once Lua has printed them: rounded, in a fixed order, and `{}` for an empty list."""

from math import ceil, floor
from typing import Any

import msgspec

from lab.engine.geometry import Position
from lab.engine.prototypes import ITEM_ORDER

Fields = dict[str, Any]
# An entity's layout, which seldom changes, and its state, which many share. Each is JSON.
Description = tuple[str, str]


def to_json(fields: Fields) -> str:
    return msgspec.json.encode(fields).decode()


def as_line(description: Description) -> str:
    return "\t".join(description)


def from_line(line: str) -> Description:
    layout_json, _, state_json = line.partition("\t")
    return layout_json, state_json


def fields_of(layout_json: str, state_json: str) -> Fields:
    """Just what FLE makes of its own description, in its order."""
    fields = msgspec.json.decode(layout_json) | msgspec.json.decode(state_json)
    return {key: fields[key] for key in sorted(fields)}


def number(value: float) -> object:
    """Lua prints 14 digits, and a whole number without its point."""
    is_short = abs(value) < 1e5 and 256 * value == floor(256 * value)  # as any position is
    rounded = value if is_short or value == floor(value) else float("%.14g" % value)  # noqa: UP031  (the fastest)
    return int(rounded) if rounded == floor(rounded) else rounded


def point(position: Position) -> Fields:
    return {"x": number(position[0]), "y": number(position[1])}


def point_to_half_tile(position: Position) -> Fields:
    """FLE rounds a tie away from zero."""
    x, y = [floor(2 * value + 0.5) if value >= 0 else ceil(2 * value - 0.5) for value in position]
    return point((x / 2, y / 2))


def in_lua_order(values: dict[str, Any]) -> Fields:
    """A copy in the order of the engine's `pairs`: items and fluids as the game lists them, then by the alphabet."""
    if len(values) < 2:
        return values.copy()
    return {name: values[name] for name in sorted(values, key=_rank)}


def _rank(name: str) -> tuple[int, str]:
    return ITEM_ORDER.get(name, len(ITEM_ORDER)), name
