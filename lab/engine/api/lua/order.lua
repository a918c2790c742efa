-- A `pairs` whose order is the same on every run.
--
-- Stock Lua's order depends on memory addresses. Factorio's is the order of insertion, which stock Lua does not record.
-- Ours is: numbers, then the names of items and fluids in the game's order, then all else by the alphabet. Scripts fill
-- their tables from lists in the game's order, so where the order reaches an outcome, the two agree.

local game_rank = ...
local next, sort, type, tostring, getmetatable, error = next, table.sort, type, tostring, debug.getmetatable, error
local fixed = setmetatable({}, {__mode = "k"})  -- iterators of the tables whose keys never change
local own_ranks = setmetatable({}, {__mode = "k"})  -- of the tables that came with an order of their own

local rank  -- in force for the sort under way

local function before(a, b)
  local a_is_number, b_is_number = type(a) == "number", type(b) == "number"
  if a_is_number or b_is_number then return a_is_number and (not b_is_number or a < b) end
  local a_rank, b_rank = rank[a], rank[b]
  if a_rank or b_rank then return (a_rank or 1 / 0) < (b_rank or 1 / 0) end
  return tostring(a) < tostring(b)
end

local function ordered_pairs(t)
  local iterator = fixed[t]
  if iterator then return iterator, t, nil end
  if type(t) ~= "table" then
    error("bad argument #1 to 'pairs' (table expected, got " .. type(t) .. ")", 2)
  end
  local meta = getmetatable(t)
  if meta and meta.__pairs then return meta.__pairs(t) end

  local count, key = 0, next(t)
  while key == count + 1 do
    count, key = key, next(t, key)
  end
  if key == nil or (count == 0 and next(t, key) == nil) then return next, t, nil end

  local keys, plain = {}, true
  count, rank = 0, own_ranks[t] or game_rank
  for key in next, t do
    count = count + 1
    keys[count] = key
    if plain and (rank[key] or type(key) ~= "string") then plain = false end
  end
  if plain then sort(keys) else sort(keys, before) end
  local index = 0
  return function()
    while index < count do
      index = index + 1
      local key = keys[index]
      local value = t[key]
      if value ~= nil then return key, value end
    end
  end, t, nil
end

local function fix_order(t, keys)
  local first, after = keys[1], {}
  for index = 1, #keys do after[keys[index]] = keys[index + 1] end
  fixed[t] = function(t, key)
    if key == nil then key = first else key = after[key] end
    if key ~= nil then return key, t[key] end
  end
  return t
end

local function prefer_order(t, ranks)
  own_ranks[t] = ranks
  return t
end

local function ordered_keys(t)
  local keys = {}
  for key in ordered_pairs(t) do keys[#keys + 1] = key end
  return keys
end

return ordered_pairs, fix_order, prefer_order, ordered_keys
