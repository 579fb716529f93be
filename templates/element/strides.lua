-- Expressions for arrays with strides. A kernel knows how each one's innermost dimension lies, and
-- reads the other steps at run time. All is in visiting order, so `reverse` turns each step around.

local strides = {}

local STEPS = { forward = 1, backward = -1, none = 0 }

---@class strided_array
---@field step? integer from one lane to the next, unless only the call knows it
---@field lane_step string the same, as code
---@field row_step string
---@field offset fun(place: string): string from the first visited element
---@field last string the offset in memory from element [0][0][0] to the last one

---@param name "input"|"output"|"gates"
---@param kind string
---@param e element
---@param address address_contract
---@return strided_array
local function describe(name, kind, e, address)
  local innermost = address.columns and "inner" or "count"
  ---@param dimension string
  ---@param sign integer
  ---@return string
  local function step(dimension, sign)
    if dimension == innermost and STEPS[kind] then
      return ("%dL"):format(STEPS[kind] * sign)
    end
    return ("%s(long)(c)->given.%s_%s_step"):format(sign < 0 and "-" or "", name, dimension)
  end
  ---@param indices table<string, string|false>
  ---@param sign integer
  ---@return string
  local function sum(indices, sign)
    local terms = {}
    for _, dimension in ipairs({ "outer", "count", "inner" }) do
      local index = indices[dimension]
      terms[#terms + 1] = index and ("(long)(%s) * %s"):format(index, step(dimension, sign)) or nil
    end
    return table.concat(terms, " + ")
  end

  local sign, is_stack = e.reverse and -1 or 1, address.many_lines and not address.stacked
  return {
    step = STEPS[kind] and STEPS[kind] * sign,
    lane_step = step(innermost, sign),
    row_step = step("count", sign),
    offset = function(place)
      return sum({
        outer = is_stack and place .. ".matrix",
        count = address.many_lines and place .. ".row" or place,
        inner = address.columns and place .. ".column",
      }, sign)
    end,
    last = sum({
      outer = is_stack and "c->given.outer - 1",
      count = "c->count - 1",
      inner = address.columns and "c->given.inner - 1",
    }, 1),
  }
end

---The offset in memory of a line's total, in a reduction's output that is not packed.
---@param address address_contract
---@param line string
---@return string
function strides.of_total(address, line)
  local term = "(long)(%s) * (long)c->given.output_%s_step"
  if address.columns then
    local matrix, column = line .. " / column_count(c)", line .. " % column_count(c)"
    return term:format(matrix, "outer") .. " + " .. term:format(column, "inner")
  end
  return term:format(line, address.many_lines and "outer" or "count")
end

---@param request request
---@return table<string, strided_array?>|false arrays a reduction's output is not among them
function strides.arrays(request)
  local e, form = request.element, request.strides
  return form ~= nil
    and {
      input = describe("input", form.input, e, request.address),
      gates = e.reads_gates and describe("gates", form.gates, e, request.address) or nil,
      output = e.scans and describe("output", form.output, e, request.address) or nil,
    }
end

return strides
