-- Puts the Python of `direct` in front of FLE's busiest actions. `replies.py` reads the marked JSON that it answers with.

local scripts, view_of, make_actions, ONE, MANY = ...
local actions, utils = scripts.global.actions, scripts.global.utils
local serialize_entity, PLAYER = utils.serialize_entity, 1

local function described_by_fle(entity)
  local ok, description = pcall(serialize_entity, entity)
  return ok and scripts.dump(description) or nil
end

local direct = make_actions(view_of(scripts.global.agent_characters[PLAYER]), described_by_fle)

local function answer_first(name, answer)
  local stock = actions[name]
  actions[name] = function(player, ...)
    return player == PLAYER and scripts.global.fast and answer(...) or stock(player, ...)
  end
end

local function marked(mark, json)
  return json and mark .. json
end

answer_first("get_entities", function(radius, names, x, y) return marked(MANY, direct.get_entities(radius, names, x, y)) end)
answer_first("extract_item", function(item, count, x, y, name) return direct.extract_item(item, count, x, y, name) end)
answer_first("inspect_inventory", function(own, x, y, name, all_players)
  return not all_players and name and marked(ONE, direct.inspect_inventory(own, x, y, name))
end)

-- These actions return a description without reading it, so a table that holds only the entity can stand in for one.
local ENTITY, postponed = {}, false

function utils.serialize_entity(entity)
  return postponed and entity and {[ENTITY] = entity} or serialize_entity(entity)
end

for _, name in ipairs({"get_entity", "insert_item", "place_entity"}) do
  local stock = actions[name]
  actions[name] = function(...)
    postponed = true
    local ok, result = scripts.pcall(stock, ...)
    postponed = false
    if not ok then error(result, 0) end
    local entity = type(result) == "table" and result[ENTITY]
    return entity and (marked(ONE, direct.describe(view_of(entity))) or serialize_entity(entity)) or result
  end
end
