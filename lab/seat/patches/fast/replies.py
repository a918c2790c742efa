"""Writing a command's plain arguments, and reading failures and the replies of `direct`. All else is FLE's."""

import re
from functools import lru_cache
from typing import Any

import msgspec
from fle.env.tools import Controller
from fle.env.utils.rcon import _lua2python as stock_read
from slpp import SLPP

from lab.seat.patches.fast.direct.commands import COUNT, END, ENTITIES, ENTITY, JSON, SUCCESS
from lab.seat.patches.fast.direct.values import fields_of, from_line
from lab.seat.patches.required import splitters

_stock_encode = SLPP().encode
_SCRIPT_ERROR = '{ ["a"] = false,["b"] = [string '
_NUMBER = re.compile("[1-9][0-9]*")


class Cleaned(dict[str, Any]):
    """A reply that is already as `Controller.clean_response` would leave it."""


class Listing(list[str]):
    """The reply to `get_entities`, with a line for each entity. It is for `entity_lists`, not for FLE's client."""


def encode(value: object) -> str:
    """What `slpp.encode` returns."""
    kind = type(value)
    if kind is float or kind is int:
        return str(value)
    if kind is str and '"' not in value:  # type: ignore[operator]
        return f'"{value}"'
    return _stock_encode(value)  # type: ignore[no-any-return]


def clean_response(controller: Controller, response: Any) -> Any:
    return dict(response) if type(response) is Cleaned else splitters.clean_response(controller, response)


def read(command: str, reply: str | None, start: float = 0) -> tuple[Any, float]:
    """What FLE's `_lua2python` returns, as far as FLE uses it."""
    if reply and reply.startswith(SUCCESS):
        value = reply[len(SUCCESS) : -len(END)]
        if value.startswith(ENTITY):
            return {"a": True, "b": Cleaned(fields_of(*from_line(value[len(ENTITY) :])))}, 0
        if value.startswith(JSON):
            return {"a": True, "b": Cleaned(msgspec.json.decode(value[len(JSON) :]))}, 0
        if value.startswith(COUNT):
            return {"a": True, "b": int(value[len(COUNT) :])}, 0
        if value.startswith(ENTITIES):
            return {"a": True, "b": Listing(value[len(ENTITIES) :].split("\n") if value != ENTITIES else [])}, 0
    if reply and reply.startswith(_SCRIPT_ERROR) and _is_read_as_text(_NUMBER.sub("1", reply)):
        return {"a": False, "b": "string"}, 0  # FLE takes the message from the reply itself.
    return stock_read(command, reply, start=start)  # type: ignore[no-any-return]


@lru_cache(maxsize=256)
def _is_read_as_text(error: str) -> bool:
    """FLE reads a failure as if it were data, slowly, and a stray mark can spoil that. Its numbers cannot."""
    fields, _ = stock_read("", error)
    return isinstance(fields, dict) and fields.get("a") is False and fields.get("b") == "string"
