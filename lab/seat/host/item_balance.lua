-- Prints, for each item, how many exist beyond what the statistics say was produced and not consumed.

local balance = {}
local function add(name, count) balance[name] = (balance[name] or 0) + count end
local function add_all(counts, factor)
  for name, count in next, counts do add(name, count * factor) end
end

local BELTS = {["transport-belt"] = true, ["underground-belt"] = true, splitter = true}
local EMPTY = {pipe = true, ["pipe-to-ground"] = true, ["electric-pole"] = true, wall = true}
local LAST_INVENTORY = 6
local surface, force = game.surfaces[1], game.forces.player

for _, entity in ipairs(surface.find_entities_filtered{force = force.name}) do
  local kind = entity.type
  if entity.name ~= "simple-entity-with-owner" then add(entity.name, 1) end  -- FLE's markers for path finding
  if BELTS[kind] then
    add_all(entity.get_transport_line(1).get_contents(), 1)
    add_all(entity.get_transport_line(2).get_contents(), 1)
  elseif not EMPTY[kind] then
    if kind == "inserter" and entity.held_stack.valid_for_read then
      add(entity.held_stack.name, entity.held_stack.count)
    end
    for index = 1, LAST_INVENTORY do
      local inventory = entity.get_inventory(index)
      if inventory then add_all(inventory.get_contents(), 1) end
    end
  end
end
for _, lying in ipairs(surface.find_entities_filtered{name = "item-on-ground"}) do
  add(lying.stack.name, lying.stack.count)
end

add_all(force.item_production_statistics.input_counts, -1)
add_all(force.item_production_statistics.output_counts, 1)

-- FLE records a hand craft once for each item that it yields, so a recipe that yields two is recorded twice.
for _, craft in ipairs(global.crafted_items) do
  local _, recorded = next(craft.outputs)
  if recorded and recorded > craft.crafted_count then
    local excess = 1 - craft.crafted_count / recorded
    add_all(craft.outputs, excess)
    add_all(craft.inputs, -excess)
  end
end

local words = {}
for name, count in next, balance do words[#words + 1] = name .. " " .. count end
rcon.print(table.concat(words, " "))
