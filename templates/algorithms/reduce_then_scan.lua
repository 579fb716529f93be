-- Sum the parts, sweep their totals up, scan the parts. No group waits for another.

local F = require("gen.lua.formula")
local sweeps = require("templates.carry.sweeps")
local tile = require("templates.skeleton.tile")
local walk = require("templates.skeleton.walk")

local RADIX = 16

---@param skeleton string
---@param part part
---@return part
local function only_for(skeleton, part)
  return {
    params = part.params,
    rules = part.rules,
    when = function(v)
      return v.skeleton == skeleton
    end,
  }
end

---@type part
local walkers = {
  params = {
    {
      name = "block_size",
      values = function(_, job)
        return walk.down_columns(job) and { 1, 32, 64, 128, 256 } or { 1 }
      end,
      default = function(_, job)
        return job.device.is_cpu and 1 or 128
      end,
    },
  },
}

---@class passes
---@field sum amount groups
---@field scan amount groups
---@field parts formula
---@field most_parts integer
---@field sequences amount

---@param v variant
---@param job job
---@param pass passes
---@return step[]
local function steps(v, job, pass)
  local sweep = {
    kernel = "sweep_up",
    radix = RADIX,
    parts = pass.parts,
    most_parts = pass.most_parts,
    sequences = pass.sequences,
    group_size = v.block_size,
    siblings = 2,
  }
  return sweeps.in_turn(
    { tile.step(v, "sum_parts", F.above(pass.parts, 1) * pass.sum) },
    sweeps.levels(sweep, job),
    { tile.step(v, "scan", F.max(pass.scan, 1)) }
  )
end

---@param v variant
---@param job job
---@return launches
local function walk_launches(v, job)
  local plan = walk.plan(v, job)
  local most_spans = job.device.compute_units * (v.block_size == 1 and 64 or 2048)
  local spans = F.min(plan.lines * plan.parts, most_spans)
  local groups = F.divide_up(spans, v.block_size)
  return {
    names = { walk = plan, radix = RADIX, most_spans = most_spans },
    settings = plan.settings,
    steps = steps(v, job, {
      sum = groups,
      scan = groups,
      parts = F.min(plan.parts, F.divide_up(most_spans, plan.lines)),
      most_parts = most_spans,
      sequences = plan.lines * plan.width,
    }),
    work_bytes = F.above(plan.parts, 1) * spans * plan.width * job.element.value_bytes,
  }
end

---@param v variant
---@param job job
---@return launches
local function tile_launches(v, job)
  local parts = tile.per_line(v)
  local tiles = F.outer * parts
  return {
    names = { radix = RADIX },
    steps = steps(v, job, {
      sum = tiles,
      scan = job.element.totals_only and F.outer or tiles,
      parts = parts,
      most_parts = 1 << 32,
      sequences = F.outer,
    }),
    work_bytes = F.above(parts, 1) * tiles * job.element.value_bytes,
  }
end

---@type algorithm
return {
  needs = {},
  preference = function()
    return 10
  end,
  parts = {
    {
      params = {
        {
          name = "skeleton",
          values = function(_, job)
            return tile.serves(job) and { "tile", "walk" } or { "walk" }
          end,
          default = function(_, job)
            return job.device.is_cpu and "walk" or "tile"
          end,
        },
      },
    },
    only_for("walk", walkers),
    only_for("walk", walk.part),
    only_for("tile", tile.part),
  },
  launches = function(v, job)
    return (v.skeleton == "walk" and walk_launches or tile_launches)(v, job)
  end,
}
