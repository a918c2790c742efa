"""Items that FLE's tools make out of nothing. The league has the same, so the host only points them out."""

import re

from lab.seat.gate import Command
from lab.seat.types import MOST_HABITS
from lab.seat.world import World

_INVENTORY = "global.agent_characters[1].get_main_inventory()"
_SUCCEEDED = '["a"] = true'
_COUNT = re.compile(r'\["b"\] = (\d+)')
_ITEM = re.compile(r'"[a-z0-9-]+"')


class UnearnedItems:
    """Hears of each command before and after the world does. Its own questions take no game time."""

    def __init__(self, world: World):
        self._world = world
        self._warnings: dict[tuple[str | None, str], str] = {}
        self._owned = True

    def before(self, command: Command) -> None:
        if command.action == "place_entity_next_to" and (item := _item(command)):
            self._owned = self._ask(f"{_INVENTORY}.get_contents()[{item}]") != "nil"

    def after(self, command: Command, reply: str | None) -> None:
        if command.action not in ("place_entity_next_to", "extract_item") or _SUCCEEDED not in (reply or ""):
            return
        item = _item(command)
        if item is None or (command.action, item) in self._warnings:
            return
        name = item.strip('"')
        if command.action == "extract_item":
            asked, there = command.arguments[2], _COUNT.search(reply or "")
            # FLE counts a machine's items once for each of its inventories, and hands over up to that many.
            # The only other way to get less than was asked for is to have no room for it.
            if there and asked.isdigit() and int(there[1]) < int(asked) and self._has_room_for(item):
                self._warnings[command.action, item] = (
                    f"extract_item was asked for {asked} {name} where there were {there[1]}. It returned {there[1]}, "
                    "but put more than that in the inventory. Ask for no more than is there."
                )
        elif not self._owned:
            self._warnings[command.action, item] = f"place_entity_next_to placed {name} though the inventory had none."

    def take_warnings(self) -> list[str]:
        warnings, self._warnings = self._warnings, {}
        return list(warnings.values())[:MOST_HABITS]

    def _has_room_for(self, item: str) -> bool:
        return self._ask(f"{_INVENTORY}.can_insert({{name = {item}, count = 1}})") == "true"

    def _ask(self, expression: str) -> str | None:
        return self._world.command(f"/sc rcon.print(tostring({expression}))")


def _item(command: Command) -> str | None:
    """The Lua for the name that follows the player's number."""
    return command.arguments[1] if len(command.arguments) > 2 and _ITEM.fullmatch(command.arguments[1]) else None
