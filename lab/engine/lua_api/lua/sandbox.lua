-- What a command may see and do: Lua's pure libraries, the few helpers that Factorio adds, and a limit on its work.

local ordered_pairs, explain, report_endless, on_check = ...
local concat, format, type, tostring, next, error, xpcall = table.concat, string.format, type, tostring, next, error, xpcall
local getinfo, load = debug.getinfo, load

local INSTRUCTIONS_PER_CHECK, MOST_CHECKS = 1e5, 3000
local LARGE_HEAP_KB = 65536
local checks, output = 0, {}  -- in this command
local stopped = false  -- by whoever sent the command

local env = {pairs = ordered_pairs, global = {}, _VERSION = _VERSION}
for name in ("assert error getmetatable ipairs next rawequal rawget rawlen rawset select tonumber tostring type unpack")
  :gmatch("%S+") do
  env[name] = _G[name]
end
string.dump = nil
for _, name in ipairs({"bit32", "math", "string", "table"}) do
  env[name] = {}
  for key, value in next, _G[name] do env[name][key] = value end
end
env._G = env

function env.setmetatable(t, meta)
  if type(meta) == "table" and rawget(meta, "__gc") then error("__gc is not available", 2) end  -- it escapes the limit
  return setmetatable(t, meta)
end

-- A Python exception becomes text, placed at the script's own line as the game's errors are.
local function as_text(problem)
  if type(problem) ~= "userdata" then return problem end
  for level = 2, 12 do
    local frame = getinfo(level, "Sl")
    if frame and frame.currentline > 0 and frame.source ~= "=engine" then
      return format("%s:%d: %s", frame.short_src, frame.currentline, explain(problem))
    end
  end
  return explain(problem)
end

local function unless_endless(...)
  if checks > MOST_CHECKS then report_endless() end
  if stopped then error("the command was stopped", 0) end
  return ...
end

function env.pcall(f, ...)
  return unless_endless(xpcall(f, as_text, ...))
end

debug.sethook(function()
  checks = checks + 1
  stopped = on_check(INSTRUCTIONS_PER_CHECK) or stopped
  -- Collecting seldom is quicker, but lets the heap grow fourfold, which is too much once it is large.
  collectgarbage("setpause", collectgarbage("count") > LARGE_HEAP_KB and 120 or 400)
  if (stopped or checks > MOST_CHECKS) and getinfo(2, "S").source ~= "=engine" then
    error("the command ran too long", 0)
  end
end, "", INSTRUCTIONS_PER_CHECK)

local function line(value, depth)
  if type(value) == "string" then return format("%q", value) end
  if type(value) ~= "table" then return tostring(value) end
  if depth > 20 then return "{}" end
  local parts = {}
  for key, inner in ordered_pairs(value) do
    local label = type(key) == "string" and key:match("^[%a_][%w_]*$") or "[" .. line(key, depth + 1) .. "]"
    parts[#parts + 1] = (key == #parts + 1 and "" or label .. " = ") .. line(inner, depth + 1)
  end
  return "{" .. concat(parts, ", ") .. "}"
end

local function do_nothing() end  -- there is no screen and no log

env.print, env.log = do_nothing, do_nothing
env.rcon = {print = function(value) output[#output + 1] = tostring(value) end}
env.serpent = {line = function(value) return line(value, 0) end}
env.rendering = {clear = do_nothing, destroy = do_nothing}
for shape in ("circle line polygon rectangle sprite text"):gmatch("%S+") do env.rendering["draw_" .. shape] = do_nothing end

function env.table_size(t)
  local count = 0
  for _ in next, t do count = count + 1 end
  return count
end

-- The lab scenario loads the game's `util`, and scripts use this much of it before they bring their own.
env.util = {product_amount = function(product) return product.probability * product.amount end}

local function attempt(f, argument)
  checks, stopped = 0, false
  local ok, problem = xpcall(f, as_text, argument)
  if checks > MOST_CHECKS then
    checks = 0
    ok, problem = xpcall(report_endless, as_text)
  end
  if not ok then return tostring(problem) end
end

local function run(source)
  output = {}
  local chunk, problem = load(source, source, "t", env)  -- the game names a chunk after its source
  if chunk then problem = attempt(chunk) end
  if problem then output[#output + 1] = "Cannot execute command. Error: " .. problem end
  return concat(output, "\n")
end

return env, run, attempt
