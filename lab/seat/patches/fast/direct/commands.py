"""Recognises the commands that `Actions` may answer, and writes its replies, which `patches.replies` reads."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, Any, TypedDict

import msgspec

from lab.seat.patches.fast.direct.actions import Actions

# A successful reply is as FLE's `dump` prints one, but for these marks on its value.
SUCCESS, END = '{ ["a"] = true,["b"] = ', ",}"
COUNT, JSON, ENTITY, ENTITIES = "count:", "json:", "entity:", "entities:"

_COMMAND = re.compile(
    r"/silent-command a, b = pcall\(global\.actions\.(\w+), 1,([ -~]*)\); rcon\.print\(dump\(\{a=a, b=b\}\)\)"
)
_KEY = re.compile(r'\[("\w+")\] = ')
_Tiles = Annotated[float, msgspec.Meta(gt=-1e6, lt=1e6)]
_Direction = Annotated[int, msgspec.Meta(ge=0, lt=4)]  # in quarter turns
_Count = Annotated[int, msgspec.Meta(gt=0, lt=1 << 30)]
_Point = TypedDict("_Point", {"x": _Tiles, "y": _Tiles})  # noqa: UP013
_Corners = TypedDict("_Corners", {"left_top": _Point, "right_bottom": _Point})  # noqa: UP013
# For each action, the mark on its reply, and the arguments that it may have after the player's number.
_FORMS: dict[str, tuple[str, list[Any]]] = {
    "get_entities": (ENTITIES, [tuple[_Tiles, str], tuple[_Tiles, str, _Tiles, _Tiles]]),
    "get_entity": (ENTITY, [tuple[str, _Tiles, _Tiles]]),
    "inspect_inventory": (JSON, [tuple[bool, _Tiles, _Tiles, str]]),
    "insert_item": (ENTITY, [tuple[str, _Count, _Tiles, _Tiles, str]]),
    "extract_item": (COUNT, [tuple[str, _Count, _Tiles, _Tiles, str | None]]),
    "place_entity": (ENTITY, [tuple[str, _Direction, _Tiles, _Tiles, bool]]),
    "nearest": (JSON, [tuple[str]]),
    "nearest_buildable": ("", [tuple[str, _Corners, _Point]]),
    "get_resource_patch": (JSON, [tuple[str, _Tiles, _Tiles, _Tiles]]),
}
_DECODERS = {action: [msgspec.json.Decoder(form) for form in forms] for action, (_, forms) in _FORMS.items()}


def answerer(actions: Actions) -> Callable[[str], str | None]:
    """A function from a command to its reply, or to None if FLE's Lua must run it."""

    def answer(command: str) -> str | None:
        call = _parse(command) if len(command) < 1000 else None
        if call is None:
            return None
        action, arguments = call
        value = getattr(actions, action)(*arguments)
        return None if value is None else f"{SUCCESS}{_FORMS[action][0]}{value}{END}"

    return answer


@lru_cache(maxsize=2048)
def _parse(command: str) -> tuple[str, tuple[Any, ...]] | None:
    found = _COMMAND.fullmatch(command)
    if found is None or "\\" in found[2].replace('\\"', ""):
        return None
    # With no other escapes, plain Lua values are JSON, but for `nil` and the keys of tables.
    values = _KEY.sub(r"\1:", found[2]) if "{" in found[2] else found[2]
    arguments = f"[{values[:-3]}null]" if values.endswith(",nil") else f"[{values}]"
    for decoder in _DECODERS.get(found[1], ()):
        try:
            return found[1], decoder.decode(arguments)
        except msgspec.DecodeError:
            continue
    return None
