-- Sum the parts, sweep their totals up, scan the parts. No group waits for another.

local F = require("gen.lua.formula")
local limits = require("templates.limits")
local sweeps = require("templates.carry.sweeps")
local tile = require("templates.skeleton.tile.tile")
local walk = require("templates.skeleton.walk.walk")

local RADIX = 16

---@param skeleton string
---@param set parameter_set
---@return parameter_set
local function only_for(skeleton, set)
  return {
    params = set.params,
    rules = set.rules,
    when = function(v, request)
      return v.skeleton == skeleton and (not set.when or set.when(v, request))
    end,
  }
end

---@type parameter_set
local walkers = {
  params = {
    {
      name = "block_size",
      values = function(_, request)
        return request.address.columns and { 1, 32, 64, 128, 256 } or { 1 }
      end,
      default = function(_, request)
        return request.device.is_cpu and 1 or 128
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
---@param request request
---@param pass passes
---@return step[]
local function steps(v, request, pass)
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
    sweeps.levels(sweep, request),
    { tile.step(v, "scan", F.max(pass.scan, 1)) }
  )
end

---@param v variant
---@param request request
---@return launches
local function walk_launches(v, request)
  local sizes = walk.sizes(v, request)
  local most_spans = request.device.compute_units * (v.block_size == 1 and 64 or 2048)
  local spans = F.min(sizes.tracks * sizes.parts, most_spans)
  local groups = F.divide_up(spans, v.block_size)
  local parts, nodes = F.min(sizes.parts, F.divide_up(most_spans, sizes.tracks)), spans
  if request.address.windows then -- they do not grow
    parts, nodes =
      sizes.parts, request.address.stacked and sizes.parts * sizes.tracks or sizes.parts
    most_spans = limits.elements // (v.chunk or limits.warp)
  end
  if request.address.stacked then -- only one of a window's two spans has its whole segments
    groups = F.divide_up(spans * 2, v.block_size)
  end
  return walk.launches(v, request, {
    names = { radix = RADIX, most_spans = most_spans },
    steps = steps(v, request, {
      sum = groups,
      scan = groups,
      parts = parts,
      most_parts = most_spans,
      sequences = sizes.tracks * sizes.width,
    }),
    work_bytes = F.above(sizes.parts, 1) * nodes * sizes.width * request.value.bytes,
  })
end

---@param v variant
---@param request request
---@return launches
local function tile_launches(v, request)
  local tiling = tile.tiling(v, request)
  local parts, lines = tiling.parts, tiling.tracks
  local tiles = lines * parts
  return tile.launches(v, request, {}, {
    names = { radix = RADIX },
    steps = steps(v, request, {
      sum = tiles,
      scan = (request.output.takes_results or request.address.ragged) and tiles or lines,
      parts = parts,
      most_parts = 1 << 32,
      sequences = lines,
    }),
    work_bytes = F.above(parts, 1) * tiles * request.value.bytes,
  })
end

---@type parameter_set[]
local parameters = {
  {
    params = {
      {
        name = "skeleton",
        values = function(_, request)
          return tile.serves(request) and { "tile", "walk" } or { "walk" }
        end,
        default = function(_, request)
          return request.device.is_cpu and "walk" or "tile"
        end,
      },
    },
  },
  only_for("walk", walkers),
  only_for("walk", walk.parameters),
}
for _, set in ipairs(tile.parameters({})) do
  parameters[#parameters + 1] = only_for("tile", set)
end

---@type algorithm
return {
  needs = {},
  preference = function()
    return 10
  end,
  parameters = parameters,
  launches = function(v, request)
    return (v.skeleton == "walk" and walk_launches or tile_launches)(v, request)
  end,
}
