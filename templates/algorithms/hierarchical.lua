-- Scan the tiles, scan their totals the same way to any depth, then add back.

local F = require("gen.lua.formula")
local sweeps = require("templates.carry.sweeps")
local tile = require("templates.skeleton.tile")

---@type algorithm
return {
  needs = {
    ["a flat scan"] = function(job)
      return job.problem.layout == "flat" and job.element.scans
    end,
    ["a free order (an exact operator, or reassociate)"] = function(job)
      return not job.element.fixed_order
    end,
  },
  preference = function()
    return 2
  end,
  parts = { tile.part },
  launches = function(v, job)
    local size, tiles = tile.elements(v), tile.per_line(v)
    local function step(kernel, groups, level)
      return { kernel = kernel, group_size = v.block_size, groups = groups, level = level }
    end
    local up, down, covered = {}, {}, size
    while covered < 1 << 40 do
      local totals, level = F.divide_up(F.count, covered), #up + 1
      up[level] = tile.step(v, "scan_totals", F.above(totals, 1) * F.divide_up(totals, size))
      up[level].level = level
      down[level] =
        step("add_back", F.above(totals, size) * F.divide_up(totals, v.block_size), level)
      covered = covered * size
    end
    return {
      steps = sweeps.in_turn(
        { tile.step(v, "scan_tiles", tiles) },
        up,
        sweeps.reversed(down),
        { step("finish_tiles", F.max(tiles, 1)) }
      ),
      work_bytes = (tiles * (size + 2) + #up + 1) * job.element.value_bytes,
    }
  end,
}
