-- What gen/generator.c calls. Every file in templates/algorithms/ is an algorithm.

local assemble = require("gen.lua.assemble")
local element = require("templates.element.element")
local files = require("gen.lua.files")
local refuse = require("gen.lua.refuse")
local space = require("gen.lua.space")
local target_of = require("templates.target.target")

local generator = {}

---@class step
---@field kernel string
---@field groups amount 0 skips the step
---@field group_size integer
---@field level? integer
---@field sub_group_size? integer if the kernel is right at one size only
---@field writes? boolean to the caller's arrays, as the last step always may
---@field kernel_index? integer

---@class launches
---@field steps step[]
---@field status_bytes? amount
---@field work_bytes? amount
---@field settings? table<string, amount> which kernels read at run time, and so need no rebuild
---@field names? table<string, any> for the template

---@class algorithm
---@field name? string
---@field only_by_name? boolean no default and no candidate
---@field needs table<string, fun(request: request): boolean>
---@field preference fun(request: request): integer the highest gives the default
---@field parameters parameter_set[]
---@field launches fun(v: variant, request: request): launches

---@type table<string, algorithm>
local algorithms = {}
for _, path in ipairs(files.list()) do
  local name = path:match("^templates/algorithms/(.*)%.lua$")
  if name then
    algorithms[name] = require("templates.algorithms." .. name)
    algorithms[name].name = name
  end
end
local algorithm_names = space.sorted_keys(algorithms)

---@param request request
local function describe(request)
  request.target = target_of(request.device)
  element.describe(request)
end

---@param request request
---@return algorithm[] algorithms those that serve the request, the preferred first
local function prepare(request)
  describe(request)
  local usable = {}
  for _, name in ipairs(algorithm_names) do
    local algorithm, place = algorithms[name], 1
    local offered = not algorithm.only_by_name or request.only == name
    if offered and not space.broken_rule(algorithm.needs, request) then
      while usable[place] and usable[place].preference(request) >= algorithm.preference(request) do
        place = place + 1
      end
      table.insert(usable, place, algorithm)
    end
  end
  return usable
end

---@param request request
---@param name any
---@return algorithm
local function algorithm_named(request, name)
  if not algorithms[name] then
    refuse.argument("unknown algorithm '%s' (one of %s)", name, table.concat(algorithm_names, ", "))
  end
  local lacking = space.broken_rule(algorithms[name].needs, request)
  if lacking then
    refuse.unsupported("%s needs %s", name, lacking)
  end
  return algorithms[name]
end

---@param request request
---@param text string
---@return variant
local function complete(request, text)
  local candidates, wish = prepare(request), space.parse(text)
  local named = wish.algorithm or algorithms[request.only] and request.only
  if named then
    candidates = { algorithm_named(request, named) }
  end
  local first_reason
  for _, algorithm in ipairs(candidates) do
    local found, reason = space.nearest(algorithm, request, wish)
    if found then
      return found
    end
    first_reason = first_reason or reason
  end
  if request.only and text == "" then
    refuse.unsupported(
      "no variant of this problem uses '%s' on this device. The algorithms are %s; a tile_scan "
        .. "such as blelloch may be named too, if the order is free",
      request.only,
      table.concat(algorithm_names, ", ")
    )
  end
  return refuse.argument("variant '%s' breaks the rule: %s", text, first_reason)
end

---@param request request
---@param wish string
---@return string
function generator.complete(request, wish)
  return space.spell(complete(request, wish))
end

---@param request request
---@param text string
---@return string
function generator.adapt(request, text)
  prepare(request)
  local model = space.parse(text)
  local found, reason = space.nearest(algorithm_named(request, model.algorithm), request, {}, model)
  return found and space.spell(found) or refuse.argument("no variant keeps the rule: %s", reason)
end

---@param request request
---@return string[]
function generator.starts(request)
  local spellings, shown = {}, {}
  local function show(v)
    local is_new = false
    for name, value in pairs(v) do
      if type(value) == "string" and not shown[name .. value] then
        shown[name .. value], is_new = true, true
      end
    end
    spellings[#spellings + 1] = is_new and space.spell(v) or nil
    return is_new
  end

  complete(request, "")
  local usable, defaults = prepare(request), {}
  for _, algorithm in ipairs(usable) do
    local default = space.nearest(algorithm, request, {})
    defaults[#defaults + 1] = default and show(default) and default or nil
  end
  for _, default in ipairs(defaults) do
    for _, neighbour in ipairs(space.neighbours(algorithms[default.algorithm], request, default)) do
      show(space.parse(neighbour))
    end
  end
  return spellings
end

---@param request request
---@return string[]
function generator.space(request)
  complete(request, "")
  local spellings = {}
  for _, algorithm in ipairs(prepare(request)) do
    space.enumerate(algorithm, request, spellings)
  end
  return spellings
end

---@param request request
---@param text string
---@return string[]
function generator.neighbours(request, text)
  local centre = complete(request, text)
  return space.neighbours(algorithms[centre.algorithm], request, centre)
end

---@param request request
---@param text string
---@return table recipe
function generator.emit(request, text)
  local v = complete(request, text)
  local given = space.parse(text)
  for _, name in ipairs(space.sorted_keys(v)) do
    if given[name] == nil then
      refuse.argument("variant '%s' does not set %s", text, name)
    end
  end

  return assemble.kernels(request, v, algorithms[v.algorithm].launches(v, request))
end

---@param request request
---@return table recipe
function generator.probe(request)
  describe(request)
  return assemble.probe(request)
end

return generator
