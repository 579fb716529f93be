-- One launch for CPUs: a work-item for each core, which hand totals on through status words.

local F = require("gen.lua.formula")
local walk = require("templates.skeleton.walk")

-- With this many lines for each worker, whole lines balance well enough.
local LINES_PER_WORKER = 8

---@type algorithm
return {
  needs = {
    ["a device that is no GPU"] = function(job)
      return not job.device.is_gpu
    end,
    ["64-bit atomics"] = function(job)
      return job.device.atomics64
    end,
  },
  preference = function(job)
    return job.device.is_cpu and 30 or 5
  end,
  parts = {
    {
      params = {
        { name = "block_size", values = { 1 }, default = 1 },
        {
          name = "parallel",
          values = { 0, 1 },
          default = function(_, job)
            -- Sharing costs a second read, which one more core repays only on larger arrays.
            local alone = job.device.compute_units <= 2 and 1 << 20 or 256 << 10
            return job.elements * job.element.value_bytes > alone and 1 or 0
          end,
        },
      },
    },
    walk.part,
  },
  launches = function(v, job)
    local plan, cores = walk.plan(v, job), job.device.compute_units
    ---@type launches
    local launches = {
      names = { walk = plan, lines_per_worker = LINES_PER_WORKER },
      settings = plan.settings,
      stands_in = true,
      steps = { { kernel = "scan", group_size = 1, groups = 1 } },
    }
    if v.parallel == 1 then
      local chunks = F.divide_up(F.outer * F.count * F.inner, v.chunk)
      local slot_bytes = F.divide_up(F.of(plan.width) * job.element.value_words, 8) * 64
      local slots = F.min(plan.lines, LINES_PER_WORKER * cores) * plan.parts
      launches.steps[1].groups = F.max(F.min(chunks, cores), 1)
      launches.status_bytes = slots * slot_bytes + 128
    end
    return launches
  end,
}
