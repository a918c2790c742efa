-- Lets `place_entity` answer with a direct description, and returns a function that gives FLE's own for any entity.

local scripts, describe = ...
local actions, utils = scripts.global.actions, scripts.global.utils
local serialize_entity, place_entity = utils.serialize_entity, actions.place_entity

-- `place_entity` returns the description without reading it, so text can stand in for the table.
local placing = false

function utils.serialize_entity(entity)
  return placing and entity and describe(entity) or serialize_entity(entity)
end

function actions.place_entity(...)
  placing = true
  local ok, result = scripts.pcall(place_entity, ...)
  placing = false
  if not ok then error(result, 0) end
  return result
end

return function(entity)
  local ok, description = pcall(serialize_entity, entity)
  return ok and scripts.dump(description) or nil
end
