-- Launches for templates/carry/nodes.cl.in.

local F = require("gen.lua.formula")
local limits = require("templates.limits")

local sweeps = {}

---@class sweep
---@field kernel string
---@field radix integer
---@field parts formula an upper bound, for each line
---@field most_parts? integer
---@field sequences amount lines times the values in a node
---@field group_size integer
---@field siblings integer a level runs if it has at least this many nodes

---One step for each level, from the leaves up.
---@param sweep sweep
---@param request request
---@return step[]
function sweeps.levels(sweep, request)
  local steps, stride = {}, 1
  while stride * sweep.siblings < (sweep.most_parts or limits.elements) do
    local apart = request.address.windows and 1 or stride * sweep.radix -- such lines start anywhere
    local items = F.divide_up(sweep.parts, apart) * sweep.sequences
    local groups = F.min(
      F.divide_up(items, sweep.group_size),
      F.named("cores", request.device.compute_units) * 64
    )
    steps[#steps + 1] = {
      kernel = sweep.kernel,
      group_size = sweep.group_size,
      level = stride,
      groups = F.above(sweep.parts, stride * sweep.siblings) * groups,
    }
    stride = stride * sweep.radix
  end
  return steps
end

---@param ... step[]
---@return step[]
function sweeps.in_turn(...)
  local steps = {}
  for _, more in ipairs({ ... }) do
    table.move(more, 1, #more, #steps + 1, steps)
  end
  return steps
end

---@param steps step[]
---@return step[]
function sweeps.reversed(steps)
  local reversed = {}
  for index = #steps, 1, -1 do
    reversed[#reversed + 1] = steps[index]
  end
  return reversed
end

return sweeps
