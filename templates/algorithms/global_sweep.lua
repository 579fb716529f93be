-- An up-sweep and a down-sweep in global memory, with a launch for each level.

local F = require("gen.lua.formula")
local packs = require("templates.skeleton.packs")
local sweeps = require("templates.carry.sweeps")
local walk = require("templates.skeleton.walk.walk")

---@type algorithm
return {
  needs = {
    ["a flat scan or reduction"] = function(request)
      local address = request.address
      return not (
        address.many_lines
        or address.ragged
        or request.value.restarts
        or request.output.is_uneven
      )
    end,
    ["a free order (an exact operator, or reassociate), or a reduction"] = function(request)
      return not request.value.ordered or not request.output.takes_results
    end,
    ["an operator that is no recurrence of floats, or a reduction"] = function(request)
      return request.value.neutral_may_lead or not request.output.takes_results
    end,
  },
  preference = function()
    return 1
  end,
  parameters = {
    {
      params = {
        { name = "block_size", values = { 1, 32, 64, 128, 256 }, default = 128 },
        { name = "radix", values = { 2, 4, 8, 16 }, default = 16 },
        packs.vector_width(function(_, request)
          return request.device.is_cpu and 8 or 4
        end),
        packs.items_per_thread({ 1, 2, 4, 8, 16 }, function(_, request)
          return request.device.is_cpu and 8 or 1
        end),
      },
    },
  },
  launches = function(v, request)
    local sizes, scans = walk.sizes(v, request), request.output.takes_results
    local groups = F.min(F.divide_up(sizes.parts, v.block_size), 1 << 20)
    ---@param kernel string
    ---@param siblings integer
    local function levels(kernel, siblings)
      return sweeps.levels({
        kernel = kernel,
        radix = v.radix,
        parts = sizes.parts,
        sequences = 1,
        group_size = v.block_size,
        siblings = siblings,
      }, request)
    end
    local sum = F.above(sizes.parts, 1) * groups
    local scan = scans and F.max(groups, 1) or 1
    return walk.launches(v, request, {
      steps = sweeps.in_turn(
        { { kernel = "sum_parts", group_size = v.block_size, groups = sum } },
        levels("sweep_up", 2),
        scans and sweeps.reversed(levels("sweep_down", 3)) or {},
        { { kernel = "scan", group_size = v.block_size, groups = scan } }
      ),
      work_bytes = sizes.parts * request.value.bytes,
    })
  end,
}
