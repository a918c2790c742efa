"""The map of a replay, read with plain Lua so that any world can answer."""

import json
from typing import Any

from lab.seat.tiles import runs_east
from lab.seat.world import SeatWorld

_BOUNDS = {"x0": -128, "y0": -64, "x1": 128, "y1": 128}

_QUERY = """/sc local character = global.agent_characters[1]
local surface, area, floor = character.surface, {{%(x0)d, %(y0)d}, {%(x1)d, %(y1)d}}, math.floor
local function list(things, extra)
  local rows = {}
  for i, thing in ipairs(things) do
    local at = thing.position
    rows[i] = "[" .. floor(at.x) .. "," .. floor(at.y) .. (extra and extra(thing) or "") .. "]"
  end
  return "[" .. table.concat(rows, ",") .. "]"
end
rcon.print("[" .. table.concat({
  list(surface.find_entities_filtered{area = area, type = "resource"},
       function(ore) return ',"' .. ore.name .. '",' .. ore.amount end),
  list(surface.find_tiles_filtered{area = area, name = {"water", "deepwater"}}),
  list(surface.find_entities_filtered{area = area, type = "tree"}),
  character.position.x, character.position.y,
}, ",") .. "]")"""


def read_map(world: SeatWorld) -> dict[str, Any]:
    """The map of a world that FLE has set up and nobody has played yet."""
    reply = world.command(_QUERY % _BOUNDS) or ""
    if not reply.startswith("[["):
        raise RuntimeError(f"could not read the map: {reply}")
    resources, water, trees, spawn_x, spawn_y = json.loads(reply)
    resources.sort(key=lambda tile: (tile[1], tile[0]))
    return {
        "bounds": _BOUNDS,
        "resources": [[name, x, y, amount] for x, y, name, amount in resources],
        "water": runs_east(water),
        "trees": sorted(trees),
        "spawn": {"x": float(spawn_x), "y": float(spawn_y)},
    }
