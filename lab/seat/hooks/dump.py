"""A `dump` that prints what FLE's prints, in time proportional to its length.

FLE's appends to one string for each value, so describing a large factory copies gigabytes. Only the embedded engine
gets ours: on a real server that time is part of the game.
"""

from lab.seat.world import World

_LINEAR_DUMP = """/sc
local pairs, type, tostring, concat = pairs, type, tostring, table.concat

local function write(value, parts, count)
  count = count + 1
  parts[count] = "{ "
  for key, inner in pairs(value) do
    local label = type(key) == "number" and "[" .. key .. "] = " or '["' .. key .. '"] = '
    local kind = type(inner)
    count = count + 1
    if kind == "table" then
      parts[count] = label
      count = write(inner, parts, count) + 1
      parts[count] = ","
    else
      parts[count] = label .. ((kind == "string" or kind == "number") and inner or tostring(inner)) .. ","
    end
  end
  parts[count + 1] = "} "
  return count + 1
end

function dump(value)
  if type(value) ~= "table" then return tostring(value) end
  local parts = {}
  write(value, parts, 0)
  return concat(parts)
end
"""


def install_linear_dump(world: World) -> None:
    """Call once FLE has loaded its scripts."""
    world.command(_LINEAR_DUMP)
