-- Each operator as expressions on the data field of a value.

local types = require("templates.element.types")

---@class operator
---@field data element_type how accumulators are held while they are combined
---@field combine fun(a: string, b: string, V: vectors): string
---@field neutral string changes no bit of the other operand, unless `inexact_neutral`
---@field identity? string what an exclusive scan starts at, where it is not `neutral`
---@field rounds? boolean the order of operations shows in the result
---@field commutes? boolean
---@field idempotent? boolean
---@field inexact_neutral? boolean
---@field ordered_nan? string floats are held as ordered integers, with NaN as this one

---@param symbol string
---@return fun(a: string, b: string): string
local function infix(symbol)
  return function(a, b)
    return ("%s %s %s"):format(a, symbol, b)
  end
end

---@param acc element_type
---@return element_type
local function wrapping(acc)
  return types.is_integer(acc) and types.integer(acc.bytes, false) or acc
end

---@param kind element_type
---@return string lowest
---@return string highest
local function integer_range(kind)
  local name = ({ uchar = "UCHAR", short = "SHRT", ushort = "USHRT" })[kind.c] or kind.c:upper()
  return kind.signed and name .. "_MIN" or "0", name .. "_MAX"
end

---@param comparison "<"|">"
---@return fun(acc: element_type): operator
local function extreme(comparison)
  return function(acc)
    local data = acc.float and types.integer(acc.bytes, true) or acc
    local loser, winner = integer_range(data)
    if comparison == "<" then
      loser, winner = winner, loser
    end
    local infinity = acc.bytes == 4 and "0x7f800000" or "0x7ff0000000000000"
    return {
      data = data,
      combine = function(a, b)
        return ("%s %s %s ? %s : %s"):format(b, comparison, a, b, a)
      end,
      neutral = acc.float and (comparison == "<" and infinity or "-" .. infinity .. " - 1")
        or loser,
      ordered_nan = acc.float and winner or nil,
      commutes = true,
      idempotent = true,
    }
  end
end

---@param symbol string
---@param neutral string
---@return fun(acc: element_type): operator
local function bitwise(symbol, neutral)
  return function(acc)
    return {
      data = wrapping(acc),
      combine = infix(symbol),
      neutral = neutral,
      commutes = true,
      idempotent = symbol ~= "^",
    }
  end
end

---@type table<string, fun(acc: element_type): operator>
local operators = {
  min = extreme("<"),
  max = extreme(">"),
  ["and"] = bitwise("&", "-1"),
  ["or"] = bitwise("|", "0"),
  xor = bitwise("^", "0"),
}

function operators.sum(acc)
  return {
    data = wrapping(acc),
    combine = infix("+"),
    neutral = acc.float and "-0.0f" or "0",
    identity = acc.float and "0.0f" or nil,
    rounds = acc.float,
    commutes = true,
  }
end

function operators.product(acc)
  return {
    data = wrapping(acc),
    combine = function(a, b, V)
      -- A scalar ushort would be promoted to int, whose overflow is undefined.
      return (V.width == 1 and acc.bytes < 4 and "(uint)%s * %s" or "%s * %s"):format(a, b)
    end,
    neutral = "1",
    rounds = acc.float,
    commutes = true,
  }
end

-- The sum's part of y -> gate * y + data; templates/element/value.cl.in adds the gates.
function operators.recurrence(acc)
  local sum = operators.sum(acc)
  sum.commutes, sum.inexact_neutral = false, acc.float
  return sum
end

function operators.custom(acc)
  return {
    data = acc,
    combine = function(a, b, V)
      local function call(lane)
        return ("pscan_combine(%s, %s)"):format(V.lane(a, lane), V.lane(b, lane))
      end
      return V.width == 1 and call(0) or V.build(acc.c, call)
    end,
    neutral = "pscan_identity()",
    rounds = true,
    inexact_neutral = true,
  }
end

return operators
