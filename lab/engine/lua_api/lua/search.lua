-- Unpacks a search's filter into plain values. Scripts search several times for each entity that they describe, and
-- reading the filter from Python would cost more than the search. Keys that the game does not know are ignored.

local type, concat, error, tonumber = type, table.concat, error, tonumber

local function names(value)
  if type(value) ~= "table" then return value end
  if value.name then return value.name end
  local list = {}
  for index = 1, #value do list[index] = names(value[index]) end
  return concat(list, " ")
end

local function point(at)
  if type(at) == "table" then
    local x, y = tonumber(at.x or at[1]), tonumber(at.y or at[2])
    if x and y then return x, y end
  end
  error("Expected a position.", 4)
end

local function unpacked(filter)
  local left, top, right, bottom, radius
  if filter.position then
    left, top = point(filter.position)
    right, bottom, radius = left, top, filter.radius
  elseif filter.area then
    local area = filter.area
    left, top = point(area.left_top or area[1])
    right, bottom = point(area.right_bottom or area[2])
  end
  return names(filter.name), names(filter.type), names(filter.force), names(filter.collision_mask), filter.invert,
    filter.limit, left, top, right, bottom, radius
end

local find, count = ...  -- `find` returns each entity as a value of its own
return function(filter) return {find(unpacked(filter))} end, function(filter) return count(unpacked(filter)) end
