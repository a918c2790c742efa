"""Bugs of FLE's tools that cost a policy items or leave it misinformed. The league has them too, so we only warn."""

from lab.seat.gate import Command
from lab.seat.world import SeatWorld

# FLE returns the first inventory, which is a chest's or a burner's fuel. Inventories 2 to 4 go with the machine.
_LOST_ITEMS = """/sc local machine = game.surfaces[1].find_entities_filtered{
  name = %s, position = {%s, %s}, radius = 0.707, force = "player", limit = 1}[1]
local lost = {}
for index = 2, machine and 4 or 0 do
  local inventory = machine.get_inventory(index)
  for name, count in pairs(inventory and inventory.get_contents() or {}) do lost[#lost + 1] = count .. " " .. name end
end
rcon.print("lost " .. table.concat(lost, ", "))"""
_ROTATION = (
    "rotate_entity turns a chemical plant to the opposite of the direction asked for, and then raises, with or without "
    "a recipe. Ask for the opposite direction and catch the error."
)


class FleBugs:
    """Hears of each command before and after the world does. Its own questions take no game time."""

    def __init__(self, world: SeatWorld):
        self._world = world
        self._warnings: dict[str, str] = {}  # the first of each kind in a step
        self._at_stake = ""

    def before(self, command: Command) -> None:
        self._at_stake = ""
        if command.action == "pickup_entity" and len(command.arguments) == 4 and command.action not in self._warnings:
            _, x, y, name = command.arguments
            reply = self._world.command(_LOST_ITEMS % (name, x, y)) or ""
            self._at_stake = reply.removeprefix("lost ") if reply.startswith("lost ") else ""

    def after(self, command: Command, reply: str | None) -> None:
        if not (self._at_stake or command.action == "rotate_entity") or '["a"] = true' not in (reply or ""):
            return
        name = command.arguments[-1].strip('"')
        if self._at_stake:
            self._warnings["pickup_entity"] = (
                f"pickup_entity destroyed what was in the {name}: {self._at_stake}. "
                "It returns only fuel and the contents of chests and belts, so call extract_item first."
            )
        elif name == "chemical-plant":
            self._warnings["rotate_entity"] = _ROTATION

    def take_warnings(self) -> list[str]:
        warnings, self._warnings = self._warnings, {}
        return list(warnings.values())
