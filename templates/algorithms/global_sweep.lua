-- An up-sweep and a down-sweep in global memory, with a launch for each level.

local F = require("gen.lua.formula")
local element = require("templates.element.element")
local sweeps = require("templates.carry.sweeps")
local walk = require("templates.skeleton.walk")

---@type algorithm
return {
  needs = {
    ["a flat scan or reduction"] = function(job)
      return job.problem.layout == "flat" and not job.element.selects
    end,
    ["a free order (an exact operator, or reassociate), or a reduction"] = function(job)
      return not job.element.fixed_order or job.element.reduces
    end,
  },
  preference = function()
    return 1
  end,
  parts = {
    {
      params = {
        { name = "block_size", values = { 1, 32, 64, 128, 256 }, default = 128 },
        { name = "radix", values = { 2, 4, 8, 16 }, default = 16 },
        element.vector_width(function(_, job)
          return job.device.is_cpu and 8 or 4
        end),
        element.items_per_thread({ 1, 2, 4, 8, 16 }, function(_, job)
          return job.device.is_cpu and 8 or 1
        end),
      },
    },
  },
  launches = function(v, job)
    local plan, e = walk.plan(v, job), job.element
    local groups = F.min(F.divide_up(plan.parts, v.block_size), 1 << 20)
    ---@param kernel string
    ---@param siblings integer
    local function levels(kernel, siblings)
      return sweeps.levels({
        kernel = kernel,
        radix = v.radix,
        parts = plan.parts,
        sequences = 1,
        group_size = v.block_size,
        siblings = siblings,
      }, job)
    end
    local sum = F.above(plan.parts, 1) * groups
    local scan = e.reduces and 1 or F.max(groups, 1)
    return {
      names = { walk = plan },
      steps = sweeps.in_turn(
        { { kernel = "sum_parts", group_size = v.block_size, groups = sum } },
        levels("sweep_up", 2),
        e.reduces and {} or sweeps.reversed(levels("sweep_down", 3)),
        { { kernel = "scan", group_size = v.block_size, groups = scan } }
      ),
      work_bytes = plan.parts * e.value_bytes,
    }
  end,
}
