-- Refuses an include against the folders' order, and modules that include each other in a circle.
-- A module is a source and its header. Usage: lua includes.lua FILE...

-- A file may include from its own folder, and from the levels before its own.
local LEVELS = {
  { "gen", "db" },
  { "host" },
  { "runtime" },
  { "mpi", "tuner/check", "tuner/stored" },
  { "tuner/measure" },
  { "tuner/report" },
  { "tuner/search" },
  { "tuner" },
  { "tests/support", "tests/bench" },
  { "tests", "tests/compilers", "tests/edited", "tests/hosts", "tests/planted" },
}

local level_of = {}
for level, folders in ipairs(LEVELS) do
  for _, folder in ipairs(folders) do
    level_of[folder] = level
  end
end

local failed = false

---@param format string
local function complain(format, ...)
  io.stderr:write(format:format(...), "\n")
  failed = true
end

---@param path string
---@param included string
local function check_order(path, included)
  local from, to = path:match("^(.*)/"), included:match("^(.*)/")
  if from == to then
    return
  elseif not (level_of[from] and level_of[to]) then
    complain("%s: %s/ has no place in the folders' order", path, level_of[from] and to or from)
  elseif level_of[to] >= level_of[from] then
    complain("%s: includes %s, against the folders' order", path, included)
  end
end

---@param path string
---@return string
local function module_of(path)
  return (path:gsub("%.%a+$", ""))
end

---@type table<string, string[]>
local uses = {}
for _, path in ipairs(arg) do
  local module = module_of(path)
  uses[module] = uses[module] or {}
  for text in io.lines(path) do
    -- The project's own files are named from its root, so they have a folder.
    local included = text:match('^#include "(.+/.-)"')
    if included and module_of(included) ~= module then
      check_order(path, included)
      table.insert(uses[module], module_of(included))
    end
  end
end

local trail, place_in_trail, done = {}, {}, {}

---@param module string
local function find_circles(module)
  if place_in_trail[module] then
    local circle = table.concat(trail, " -> ", place_in_trail[module])
    complain("a circle of includes: %s -> %s", circle, module)
  elseif not done[module] then
    table.insert(trail, module)
    place_in_trail[module] = #trail
    for _, used in ipairs(uses[module] or {}) do
      find_circles(used)
    end
    table.remove(trail)
    place_in_trail[module], done[module] = nil, true
  end
end

for _, path in ipairs(arg) do
  find_circles(module_of(path))
end
os.exit(not failed)
