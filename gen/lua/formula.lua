-- Arithmetic on a call's dimensions, recorded in postfix order for gen/recipe.c to evaluate.
-- Formulas take + and *.

local kinds = require("gen.lua.constants").terms

local formula = {}

---@class formula
---@field [integer] { kind: integer, constant: integer, name: string, label: string? }
---@operator add(amount): formula
---@operator mul(amount): formula

---@alias amount formula|integer

local operators = {}

---@param name string
---@param constant integer?
---@return formula
local function term(name, constant)
  return setmetatable({ { kind = kinds[name], constant = constant or 0, name = name } }, operators)
end

---@param amount amount
---@return formula
function formula.of(amount)
  if type(amount) == "number" then
    return term("constant", amount)
  end
  return amount --[[@as formula]]
end

---A constant that people see by its name, since it is not the same wherever the kernel runs.
---@param name string
---@param constant integer
---@return formula
function formula.named(name, constant)
  local named = term("constant", constant)
  named[1].label = name
  return named
end

---@type table<string, integer>
local NEUTRAL = { add = 0, multiply = 1 }

---@param terms formula
---@return integer?
local function plain_number(terms)
  return #terms == 1 and terms[1].name == "constant" and not terms[1].label and terms[1].constant
    or nil
end

---@type table<string, fun(a: integer, b: integer): integer>
local FOLDS = {
  add = function(a, b)
    return a + b
  end,
  multiply = function(a, b)
    return a * b
  end,
  divide_up = function(a, b)
    return (a + b - 1) // b
  end,
  divide = function(a, b)
    return a // b
  end,
  power_share = function(a, b)
    local power = 1
    while power * 2 * b <= a do
      power = power * 2
    end
    return power
  end,
  min = math.min,
  max = math.max,
}

---@param name string
---@return fun(a: amount, b: amount): formula
local function binary(name)
  return function(a, b)
    a, b = formula.of(a), formula.of(b)
    local first, second, joined = plain_number(a), plain_number(b), {}
    if first and second and FOLDS[name] then
      return formula.of(FOLDS[name](first, second))
    elseif NEUTRAL[name] and (first == NEUTRAL[name] or second == NEUTRAL[name]) then
      return second == NEUTRAL[name] and a or b
    end
    for _, terms in ipairs({ a, b, term(name) }) do
      table.move(terms, 1, #terms, #joined + 1, joined)
    end
    return setmetatable(joined, operators)
  end
end

operators.__add = binary("add")
operators.__mul = binary("multiply")
formula.divide_up = binary("divide_up")
formula.divide = binary("divide") -- rounded down
formula.power_share = binary("power_share") -- a / b, rounded down to a power of two
formula.min = binary("min")
formula.max = binary("max")
formula.above = binary("above") -- 1 if a > b, else 0

formula.outer = term("outer")
formula.count = term("count")
formula.inner = term("inner")
formula.segments = term("segment_count")

local INFIXES = { add = "+", multiply = "*", above = ">" }

---@param terms formula
---@param spell_operand fun(term: table): string
---@return string
local function spell(terms, spell_operand)
  local stack = {}
  for _, t in ipairs(terms) do
    local infix = INFIXES[t.name]
    if infix or FOLDS[t.name] then
      local b, a = table.remove(stack), table.remove(stack)
      local function within(x)
        return x.infix
            and x.infix ~= "*"
            and (x.infix ~= infix or infix == ">")
            and "(" .. x.text .. ")"
          or x.text
      end
      local text = infix and ("%s %s %s"):format(within(a), infix, within(b))
        or ("%s(%s, %s)"):format(t.name, a.text, b.text)
      stack[#stack + 1] = { text = text, infix = infix }
    else
      stack[#stack + 1] = { text = spell_operand(t) }
    end
  end
  return stack[1].text
end

---For people.
---@param amount amount
---@return string
function formula.text(amount)
  return spell(formula.of(amount), function(t)
    return t.label or t.name == "constant" and tostring(t.constant) or t.name
  end)
end

---For kernels, so that they lay scratch out by the very formula that sized it.
---@param amount amount
---@return string
function formula.code(amount)
  local terms = formula.of(amount)
  local code = spell(terms, function(t)
    return t.name == "constant" and t.constant .. "UL" or "(c)->given." .. t.name
  end)
  return #terms > 1 and "(" .. code .. ")" or code
end

return formula
