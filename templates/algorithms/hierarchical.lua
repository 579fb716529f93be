-- Scan the tiles, scan their totals the same way to any depth, then add back.

local F = require("gen.lua.formula")
local limits = require("templates.limits")
local sweeps = require("templates.carry.sweeps")
local tile = require("templates.skeleton.tile.tile")

local OPTIONS = { in_registers = true }

---@type algorithm
return {
  needs = {
    ["a flat scan"] = function(request)
      return not request.address.many_lines
        and not request.address.ragged
        and not request.value.restarts
        and request.output.is_dense
    end,
    ["a free order (an exact operator, or reassociate)"] = function(request)
      return not request.value.ordered
    end,
    ["an operator that is no recurrence of floats"] = function(request)
      return request.value.neutral_may_lead
    end,
  },
  preference = function()
    return 2
  end,
  parameters = tile.parameters(OPTIONS),
  launches = function(v, request)
    local size, tiles = tile.elements(v), tile.tiling(v, request).parts
    local function step(kernel, groups, level)
      return { kernel = kernel, group_size = v.block_size, groups = groups, level = level }
    end
    local up, down, covered = {}, {}, size
    while covered < limits.elements do
      local totals, level = F.divide_up(F.count, covered), #up + 1
      up[level] = tile.step(v, "scan_totals", F.above(totals, 1) * F.divide_up(totals, size))
      up[level].level = level
      down[level] =
        step("add_back", F.above(totals, size) * F.divide_up(totals, v.block_size), level)
      covered = covered * size
    end
    return tile.launches(v, request, OPTIONS, {
      steps = sweeps.in_turn(
        { tile.step(v, "scan_tiles", tiles) },
        up,
        sweeps.reversed(down),
        { step("finish_tiles", F.max(tiles, 1)) }
      ),
      work_bytes = (tiles * (size + size // v.vector_width + 2) + #up + 1) * request.value.bytes,
    })
  end,
}
