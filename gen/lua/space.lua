-- The variants of an algorithm: their spelling, their rules, and searches among them.

local refuse = require("gen.lua.refuse")

local space = {}

---@alias setting string|integer
---@alias variant table<string, any>

---@class parameter
---@field name string
---@field values setting[]|fun(v: variant, request: request): setting[] in ascending order
---@field default? setting|fun(v: variant, request: request): setting else the first value
---@field when? fun(v: variant, request: request): boolean it sees the parameters declared before it

---@class parameter_set
---@field params? parameter[]
---@field rules? table<string, fun(v: variant, request: request): boolean>
---@field when? fun(v: variant, request: request): boolean

---@param map table<string, any>
---@return string[]
function space.sorted_keys(map)
  local keys = {}
  for key in pairs(map) do
    keys[#keys + 1] = key
  end
  -- By bytes, since < on strings follows the locale.
  table.sort(keys, function(a, b)
    for i = 1, math.min(#a, #b) do
      if a:byte(i) ~= b:byte(i) then
        return a:byte(i) < b:byte(i)
      end
    end
    return #a < #b
  end)
  return keys
end

---@param v variant
---@return string
function space.spell(v)
  local words = { "algorithm=" .. v.algorithm }
  for _, name in ipairs(space.sorted_keys(v)) do
    if name ~= "algorithm" then
      words[#words + 1] = name .. "=" .. v[name]
    end
  end
  return table.concat(words, ",")
end

---@param text string
---@return variant
function space.parse(text)
  local v = {}
  for word in text:gmatch("[^,]+") do
    local name, value = word:match("^%s*([%w_]+)=([%w_]+)%s*$")
    if not name then
      refuse.argument("'%s' is not of the form name=value", word)
    elseif v[name] then
      refuse.argument("%s is set twice", name)
    end
    v[name] = value:match("^%d+$") and #value < 16 and math.tointeger(tonumber(value)) or value
  end
  return v
end

---@param given any
---@param v variant
---@param request request
---@return any
local function evaluate(given, v, request)
  if type(given) == "function" then
    return given(v, request)
  end
  return given
end

---@param item parameter_set|parameter
---@param v variant
---@param request request
---@return boolean
local function in_use(item, v, request)
  return not item.when or item.when(v, request)
end

---@param values setting[]
---@param value setting?
---@return integer?
local function index_of(values, value)
  for index, candidate in ipairs(values) do
    if candidate == value then
      return index
    end
  end
end

local rule_names = setmetatable({}, {
  __index = function(names, rules)
    names[rules] = space.sorted_keys(rules)
    return names[rules]
  end,
})

---@param rules table<string, function>?
---@param ... any
---@return string? name
function space.broken_rule(rules, ...)
  for _, name in ipairs(rules and rule_names[rules] or {}) do
    if rules and not rules[name](...) then
      return name
    end
  end
end

local COMMON_RULES = {
  ["block_size is within the device's largest group"] = function(v, request)
    return v.block_size <= request.device.max_group_size
  end,
  ["it uses the algorithm that was asked for"] = function(v, request)
    for _, value in pairs(v) do
      if value == request.only then
        return true
      end
    end
    return not request.only
  end,
}

---@class search
---@field choose fun(name: string, values: setting[], default: setting): setting[]
---@field visit fun(v: variant): boolean? true ends the search
---@field broken? string the first rule that rejected a variant

---Visits, depth first, each valid variant made of the values that search.choose picks.
---@param algorithm algorithm
---@param request request
---@param search search
local function explore(algorithm, request, search)
  ---@type variant
  local v = { algorithm = algorithm.name }

  local function judge()
    local broken = space.broken_rule(COMMON_RULES, v, request)
    for _, set in ipairs(algorithm.parameters) do
      broken = broken or in_use(set, v, request) and space.broken_rule(set.rules, v, request) or nil
    end
    search.broken = search.broken or broken
    return not broken and search.visit(v)
  end

  local function descend(set_index, index)
    local set = algorithm.parameters[set_index]
    if not set then
      return judge()
    end
    local param = set.params and in_use(set, v, request) and set.params[index]
    if not param then
      return descend(set_index + 1, 1)
    elseif not in_use(param, v, request) then
      return descend(set_index, index + 1)
    end
    local values, default = evaluate(param.values, v, request), evaluate(param.default, v, request)
    for _, value in ipairs(search.choose(param.name, values, default)) do
      v[param.name] = value
      if descend(set_index, index + 1) then
        return true
      end
    end
    v[param.name] = nil
  end

  descend(1, 1)
end

---@param values setting[]
---@param target setting
---@return setting[] values nearest first, the smaller first among equals
local function by_closeness(values, target)
  local centre = index_of(values, target) or 1
  for index, value in ipairs(values) do
    if math.type(target) and math.type(value) and value <= target then
      centre = index
    end
  end
  local ordered = { values[centre] }
  for distance = 1, #values do
    ordered[#ordered + 1] = values[centre - distance]
    ordered[#ordered + 1] = values[centre + distance]
  end
  return ordered
end

---The valid variant that has the `fixed` settings and stays nearest to `near`, else the defaults.
---@param algorithm algorithm
---@param request request
---@param fixed variant
---@param near variant?
---@return variant? found
---@return string? reason
function space.nearest(algorithm, request, fixed, near)
  local found, outside, surplus
  ---@type search
  local search = {
    choose = function(name, values, default)
      if fixed[name] == nil then
        return by_closeness(values, near and near[name] or default)
      elseif index_of(values, fixed[name]) then
        return { fixed[name] }
      end
      outside = outside or ("%s is one of %s"):format(name, table.concat(values, ", "))
      return {}
    end,
    visit = function(v)
      for _, name in ipairs(space.sorted_keys(fixed)) do
        if v[name] == nil then
          surplus = surplus or ("%s is no parameter of this variant"):format(name)
          return false
        end
      end
      found = v
      return true
    end,
  }
  explore(algorithm, request, search)
  return found, surplus or search.broken or outside or "some value fits each parameter"
end

---@param algorithm algorithm
---@param request request
---@param spellings string[] grows by every valid variant
function space.enumerate(algorithm, request, spellings)
  explore(algorithm, request, {
    choose = function(_, values)
      return values
    end,
    visit = function(v)
      spellings[#spellings + 1] = space.spell(v)
    end,
  })
end

---One step in one parameter, with the others moved only as far as the rules demand.
---@param algorithm algorithm
---@param request request
---@param centre variant
---@return string[]
function space.neighbours(algorithm, request, centre)
  local moves = {}
  explore(algorithm, request, {
    choose = function(name, values)
      local here = index_of(values, centre[name]) or 1
      for index, value in ipairs(values) do
        if index ~= here and (type(value) == "string" or math.abs(index - here) == 1) then
          moves[#moves + 1] = { [name] = value }
        end
      end
      return { centre[name] }
    end,
    visit = function() end,
  })
  local spellings, seen = {}, {}
  for _, move in ipairs(moves) do
    local found = space.nearest(algorithm, request, move, centre)
    local spelling = found and space.spell(found)
    if spelling and not seen[spelling] then
      seen[spelling] = true
      spellings[#spellings + 1] = spelling
    end
  end
  return spellings
end

return space
