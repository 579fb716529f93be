-- The parameters and the memory of a tile that stays in registers.

local F = require("gen.lua.formula")
local limits = require("templates.limits")
local packs = require("templates.skeleton.packs")

local registers = {}

---@param v variant
---@return integer
local function pack_count(v)
  return v.block_size * v.items_per_thread // v.vector_width
end

---@param v variant
---@return local_array
local function cells(v)
  return { name = "cells", count = pack_count(v) + pack_count(v) // limits.banks * v.padding }
end

---@param v variant
---@return local_array[]
local function warp_totals(v)
  return { { name = "totals", count = v.block_size // limits.sub_group } }
end

---Each has a template of its name.
---@class tile_scan
---@field memory fun(v: variant, request: request): local_array[]
---@field exchanges? boolean within warps; else it works in padded local memory
---@field keeps_order? boolean
---@field any_count? boolean of packs; else a power of two

---@type table<string, tile_scan>
local SCANS = {
  lanes = { memory = warp_totals, exchanges = true, any_count = true },
  sklansky = { memory = warp_totals, exchanges = true, keeps_order = true },
  kogge_stone = {
    memory = function(v)
      return { cells(v), { name = "totals", count = 2 * v.block_size } }
    end,
    any_count = true,
  },
  blelloch = {
    memory = function(v)
      return { cells(v), { name = "totals", count = 1 } }
    end,
  },
}
registers.SCANS = SCANS
registers.NAMES = { "lanes", "sklansky", "kogge_stone", "blelloch" }

---@param v variant
---@param request request
---@return local_array[]
function registers.memory(v, request)
  return SCANS[v.tile_scan].memory(v, request)
end

---@param v variant
---@param request request
---@return tiling
function registers.tiling(v, request)
  local parts = F.divide_up(F.count, v.block_size * v.items_per_thread)
  local tracks = request.address.many_lines and F.outer or F.of(1)
  return { tracks = tracks, parts = parts, settings = {} }
end

---@param _ variant
---@param request request
---@return integer
local function default_width(_, request)
  if request.value.is_costly then
    return 128 // request.value.bytes -- a pack's lanes share the operator's other calls
  end
  local widest = math.max(request.input.bytes, request.output.bytes)
  return widest > 8 and 1 or math.max(2, limits.access_bytes // widest)
end

---@param v variant
---@param request request
---@return integer
local function default_packs(v, request)
  local value, target = request.value, request.target
  local small = request.elements * value.bytes <= 4 << 20
  local roomy = v.tile_scan == "lanes" and v.exchange == "ptx" and value.bytes <= 4
  local bytes = small and 32 or roomy and 192 or target.held_bytes
  return target.has_simd and 2 or bytes // (v.vector_width * math.max(4, value.bytes))
end

---@type parameter_set
registers.parameters = {
  when = function(v)
    return SCANS[v.tile_scan] ~= nil
  end,
  params = {
    packs.vector_width(default_width),
    packs.items_per_thread({ 1, 2, 3, 4, 6, 8, 12, 16 }, default_packs),
  },
  rules = {
    ["the tile fits in registers"] = function(v, request)
      local pack = math.max(4 * v.vector_width, request.value.pack_bytes(v.vector_width))
      local bytes = v.items_per_thread // v.vector_width * pack
      return bytes <= 512 and bytes * v.block_size <= 128 << 10
    end,
    ["sklansky and blelloch take a power of two for items_per_thread"] = function(v)
      return SCANS[v.tile_scan].any_count or v.items_per_thread & (v.items_per_thread - 1) == 0
    end,
  },
}

return registers
