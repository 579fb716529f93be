-- Arithmetic on a call's dimensions, recorded in postfix order for gen/recipe.c to evaluate.
-- Formulas take + and *.

local formula = {}

---@class formula
---@field [integer] { kind: integer, constant: integer }
---@operator add(amount): formula
---@operator mul(amount): formula

---@alias amount formula|integer

-- The order matches term_kind in gen/recipe.h.
local OPERATIONS = "constant outer count inner segments add multiply divide_up min max above"
local kinds, next_kind = {}, 0
for name in OPERATIONS:gmatch("%S+") do
  kinds[name], next_kind = next_kind, next_kind + 1
end

local operators = {}

---@param name string
---@param constant integer?
---@return formula
local function term(name, constant)
  return setmetatable({ { kind = kinds[name], constant = constant or 0 } }, operators)
end

---@param amount amount
---@return formula
function formula.of(amount)
  if type(amount) == "number" then
    return term("constant", amount)
  end
  return amount --[[@as formula]]
end

---@param name string
---@return fun(a: amount, b: amount): formula
local function binary(name)
  return function(a, b)
    local joined = {}
    for _, terms in ipairs({ formula.of(a), formula.of(b), term(name) }) do
      table.move(terms, 1, #terms, #joined + 1, joined)
    end
    return setmetatable(joined, operators)
  end
end

operators.__add = binary("add")
operators.__mul = binary("multiply")
formula.divide_up = binary("divide_up")
formula.min = binary("min")
formula.max = binary("max")
formula.above = binary("above") -- 1 if a > b, else 0

formula.outer = term("outer")
formula.count = term("count")
formula.inner = term("inner")
formula.segments = term("segments")

return formula
