-- Each operator as fields and their arithmetic. The contract is in README.md.

local types = require("templates.element.types.types")

---@class field
---@field name string
---@field type element_type
---@field neutral string changes no bit of the other operand, unless `inexact_neutral`

---@alias fields table<string, string> an expression for each field

---@class operator
---@field fields field[]
---@field combine fun(first: fields, second: fields, V: vectors): fields
---@field lift fun(x: string, gate: string?, V: vectors): fields inits have no gate
---@field lower fun(x: fields, V: vectors): string back to accumulators
---@field identity? string the accumulator that an empty line gives, where it is not the neutral one
---@field output? fun(converted: string, x: fields, V: vectors): string where converting is not all
---@field factor? string a field with its exponent apart; `combine` then holds only within range
---@field fades? boolean under small factors, what lies far back stops mattering
---@field commutes? boolean
---@field idempotent? boolean
---@field inexact_neutral? boolean
---@field opaque? boolean it works lane by lane, so each use costs a call
---@field vectors_from? integer the narrowest SIMD unit, in bytes, that has it

---An operator on one field, which holds the accumulator's bits as `held`.
---@param acc element_type
---@param held element_type
---@param neutral string
---@param combine fun(a: string, b: string, V: vectors): string
---@return operator
local function simple(acc, held, neutral, combine)
  return {
    fields = { { name = "data", type = held, neutral = neutral } },
    combine = function(first, second, V)
      return { data = combine(first.data, second.data, V) }
    end,
    lift = function(x, _, V)
      return { data = V.reinterpret(x, acc, held) }
    end,
    lower = function(x, V)
      return V.reinterpret(x.data, held, acc)
    end,
    commutes = true,
  }
end

---Signed overflow is undefined, so integers are held unsigned.
---@param acc element_type
---@return element_type
local function wrapping(acc)
  return types.is_integer(acc) and types.integer(acc.bytes, false) or acc
end

---@param acc element_type
---@param symbol string
---@param neutral string
---@return operator
local function infix(acc, symbol, neutral)
  return simple(acc, wrapping(acc), neutral, function(a, b)
    return ("%s %s %s"):format(a, symbol, b)
  end)
end

---A scalar ushort would be promoted to int, whose overflow is undefined.
---@param acc element_type
---@param a string
---@param b string
---@param V vectors
---@return string
local function times(acc, a, b, V)
  return (V.width == 1 and acc.bytes < 4 and "(uint)%s * %s" or "%s * %s"):format(a, b)
end

---Lets a product of floats take any exponent: see value/scaled.cl.in.
---@param op operator
---@param factor string
local function keep_exponent_apart(op, factor)
  local long = types.integer(8, true)
  local function with_no_scale(parts_of)
    return function(first, second, V)
      local parts = parts_of(first, second, V)
      parts.scale = V.splat(long, "0")
      return parts
    end
  end
  table.insert(op.fields, { name = "scale", type = long, neutral = "0" })
  op.factor, op.combine, op.lift = factor, with_no_scale(op.combine), with_no_scale(op.lift)
end

---@param kind element_type an integer
---@param is_top boolean
---@return string
local function end_of_range(kind, is_top)
  local name = ({ uchar = "UCHAR", short = "SHRT", ushort = "USHRT" })[kind.c] or kind.c:upper()
  return is_top and name .. "_MAX" or kind.signed and name .. "_MIN" or "0"
end

---Floats are held as integers of the same order, with -0 below +0 and NaN beating everything.
---@param op operator
---@param acc element_type
---@param nan string
local function order_floats(op, acc, nan)
  local held = op.fields[1].type
  local function mirror(bits)
    return ("%s < 0 ? %s ^ %s_MAX : %s"):format(bits, bits, held.c:upper(), bits)
  end
  op.lift = function(x, _, V)
    local ordered = mirror(V.reinterpret(x, acc, held))
    return { data = ("%s != %s ? %s : %s"):format(x, x, V.splat(held, nan), ordered) }
  end
  op.lower = function(x, V)
    return V.reinterpret(mirror(x.data), held, acc)
  end
end

---An output of another type has its own identity, so values tell whether they hold an operand.
---@param op operator
---@param output element_type
---@param identity string
local function tell_absence(op, output, identity)
  local mask = types.integer(op.fields[1].type.bytes, true)
  local combine, lift = op.combine, op.lift
  op.fields[2] = { name = "present", type = mask, neutral = "0" }
  op.combine = function(first, second, V)
    local both = combine(first, second, V)
    both.present = first.present .. " | " .. second.present
    return both
  end
  op.lift = function(x, gate, V)
    local lifted = lift(x, gate, V)
    lifted.present = V.splat(mask, "-1")
    return lifted
  end
  op.output = function(converted, x, V)
    local lanes =
      V.convert(x.present, mask, types.integer(output.storage and 4 or output.bytes, true))
    return ("(%s)"):format(V.choose(output, lanes, converted, V.splat(output, identity)))
  end
end

---@param acc element_type
---@param output element_type
---@param comparison "<"|">"
---@return operator
local function extreme(acc, output, comparison)
  local is_min = comparison == "<"
  local held = acc.float and types.integer(acc.bytes, true) or acc
  local infinity = acc.bytes == 4 and "0x7f800000" or "0x7ff0000000000000"
  local neutral = acc.float and (is_min and infinity or "-" .. infinity .. " - 1")
    or end_of_range(held, is_min)
  local op = simple(acc, held, neutral, function(a, b)
    return ("%s %s %s ? %s : %s"):format(b, comparison, a, b, a)
  end)
  op.idempotent = true
  if acc.float then -- whose infinities become the ends of any other type
    order_floats(op, acc, end_of_range(held, not is_min))
  elseif output.c ~= acc.c then
    local beyond = is_min and "INFINITY" or "-INFINITY"
    tell_absence(op, output, output.float and beyond or end_of_range(output, is_min))
  end
  return op
end

---Each takes the accumulator's type, and that of the outputs in which its identity may show.
---@type table<string, fun(acc: element_type, output: element_type): operator>
local operators = {}

function operators.min(acc, output)
  return extreme(acc, output, "<")
end

function operators.max(acc, output)
  return extreme(acc, output, ">")
end

operators["and"] = function(acc)
  local op = infix(acc, "&", "-1")
  op.idempotent = true
  return op
end

operators["or"] = function(acc)
  local op = infix(acc, "|", "0")
  op.idempotent = true
  return op
end

function operators.xor(acc)
  return infix(acc, "^", "0")
end

function operators.sum(acc)
  local op = infix(acc, "+", acc.float and "-0.0f" or "0")
  op.identity = acc.float and "0.0f" or nil
  return op
end

function operators.product(acc)
  local op = simple(acc, wrapping(acc), "1", function(a, b, V)
    return times(acc, a, b, V)
  end)
  op.vectors_from = wrapping(acc).c == "ulong" and 64 or nil
  if acc.float then
    keep_exponent_apart(op, "data")
    op.lower = function(x)
      return ("unscaled(%s, %s)"):format(x.data, x.scale)
    end
  end
  return op
end

-- A value stands for y -> gate * y + data.
function operators.recurrence(acc)
  local op, held = operators.sum(acc, acc), wrapping(acc)
  op.fields[2] = { name = "gate", type = held, neutral = "1" }
  op.commutes, op.inexact_neutral = false, acc.float
  op.combine = function(first, second, V)
    return {
      data = times(acc, second.gate, first.data, V) .. " + " .. second.data,
      gate = times(acc, second.gate, first.gate, V),
    }
  end
  op.lift = function(x, gate, V)
    return {
      data = V.reinterpret(x, acc, held),
      gate = gate and V.reinterpret(gate, acc, held) or V.splat(held, "1"),
    }
  end
  if acc.float then
    keep_exponent_apart(op, "gate")
    op.fades = true
  end
  return op
end

function operators.custom(acc)
  local op = simple(acc, acc, "pscan_identity()", function(a, b, V)
    return V.build(acc, function(lane)
      return ("pscan_combine(%s, %s)"):format(V.lane(acc, a, lane), V.lane(acc, b, lane))
    end)
  end)
  op.commutes, op.inexact_neutral, op.opaque = false, true, true
  return op
end

return operators
