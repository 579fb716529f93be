-- The parameters and launches of the skeleton in which a work-group shares one tile.

local F = require("gen.lua.formula")
local element = require("templates.element.element")
local limits = require("templates.limits")
local packs = require("templates.skeleton.packs")

local tile = {}

local BANKS = 32
local LEAF = 8 -- elements of a ragged line that a work-item scans in its registers
local NUMBER_BITS = 32 -- of a tile's number within its line

---An array in local memory: of values, unless it has a type of its own.
---@class local_array
---@field name string
---@field count integer
---@field c? string
---@field bytes? integer

---What an algorithm asks of the skeleton.
---@class tile_options
---@field whole_lines? boolean a tile holds several short lines, rather than a part of one
---@field waits? boolean its tiles take tickets, and wait for each other's totals

---@param v variant
---@return integer
local function pack_count(v)
  return v.block_size * v.items_per_thread // v.vector_width
end

---@param v variant
---@return local_array
local function cells(v)
  return { name = "cells", count = pack_count(v) + pack_count(v) // BANKS * v.padding }
end

---@param v variant
---@return local_array[]
local function warp_totals(v)
  return { { name = "totals", count = v.block_size // limits.warp } }
end

---Each has a template of its name.
---@class tile_scan
---@field memory fun(v: variant, request: request): local_array[]
---@field exchanges? boolean within warps; else it works in padded local memory
---@field keeps_order? boolean and can stop at the end of a short line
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
SCANS.leaves = {
  memory = function(v, request)
    local count = 2 * pack_count(v)
    return {
      { name = "cells", count = count + count // BANKS * v.padding },
      { name = "nodes", count = count // LEAF },
      { name = "starts", count = pack_count(v) + 2, c = "ushort", bytes = 2 },
      request.output.takes_results and { name = "lines", count = count, c = "ushort", bytes = 2 }
        or nil,
    }
  end,
  keeps_order = true,
}
local SCAN_NAMES = { "lanes", "sklansky", "kogge_stone", "blelloch" }

---@param request request
---@return boolean
function tile.serves(request)
  return request.shape == "flat" or request.shape == "long"
end

---@param v variant
---@return integer
function tile.elements(v)
  return v.block_size * v.items_per_thread
end

---@param v variant
---@param request request
---@return formula
function tile.per_line(v, request)
  return F.divide_up(request.address.extent, tile.elements(v))
end

---@param v variant
---@param request request
---@return formula
function tile.count(v, request)
  return request.address.many_lines and F.outer * tile.per_line(v, request)
    or tile.per_line(v, request)
end

---A launch of a TILE_KERNEL.
---@param v variant
---@param kernel string
---@param groups amount
---@return step
function tile.step(v, kernel, groups)
  local sub_group_size = v.exchange == "sub_group" and limits.warp or nil
  return {
    kernel = kernel,
    group_size = v.block_size,
    groups = groups,
    sub_group_size = sub_group_size,
  }
end

---The members of tile_memory.
---@param v variant
---@param request request
---@param options tile_options
---@return local_array[]
local function local_memory(v, request, options)
  local arrays = SCANS[v.tile_scan].memory(v, request)
  local function add(is_needed, array)
    arrays[#arrays + 1] = is_needed and array or nil
  end
  local levels = (NUMBER_BITS + limits.warp_log2 - 1) // limits.warp_log2
  local votes = v.exchange == "local" or request.target.exchange_is_barrier
  add(v.exchange == "local", { name = "exchange", count = pack_count(v) })
  add(not options.whole_lines, { name = "carries", count = levels * limits.warp_log2 })
  add(options.waits, { name = "ticket", count = 1, c = "uint", bytes = 4 })
  add(options.waits and votes, { name = "votes", count = limits.warp, c = "uchar", bytes = 1 })
  return arrays
end

---@param v variant
---@param request request
---@return integer
local function register_bytes(v, request)
  return v.items_per_thread
    // v.vector_width * math.max(4 * v.vector_width, request.value.pack_bytes(v.vector_width))
end

---@param _ variant
---@param request request
---@return integer
local function default_width(_, request)
  if request.value.is_costly then
    return 128 // request.value.bytes -- a pack's lanes share the operator's other calls
  end
  local widest = math.max(request.input.bytes, request.output.bytes)
  return (request.shape == "tiny" or widest > 8) and 1 or math.max(2, 16 // widest)
end

---@param v variant
---@param request request
---@return integer
local function default_packs(v, request)
  local value = request.value
  local small = request.elements * value.bytes <= 4 << 20
  local roomy = v.tile_scan == "lanes" and v.exchange == "ptx" and value.bytes <= 4
  local bytes = small and 32 or roomy and 192 or 128
  if request.address.ragged then -- it needs room for twice as many, in local memory
    bytes = 32
  end
  return request.target.has_simd and 2 or bytes // (v.vector_width * math.max(4, value.bytes))
end

---@param options tile_options
---@return parameter_set
function tile.parameters(options)
  return {
    params = {
      {
        name = "tile_scan",
        values = function(_, request)
          if request.address.ragged then
            return { "leaves" }
          end
          local names = {}
          for _, name in ipairs(SCAN_NAMES) do
            local fits = SCANS[name].keeps_order
              or not (request.value.ordered or options.whole_lines)
            names[#names + 1] = fits and name or nil
          end
          return names
        end,
        default = function(_, request)
          return request.target.exchange and "lanes" or "kogge_stone"
        end,
      },
      {
        name = "exchange",
        values = function(_, request)
          return request.target.exchange and { request.target.exchange, "local" } or { "local" }
        end,
        when = function(v)
          return SCANS[v.tile_scan].exchanges or options.waits == true
        end,
      },
      {
        name = "padding",
        values = { 0, 1, 2 },
        default = 1,
        when = function(v)
          return not SCANS[v.tile_scan].exchanges
        end,
      },
      {
        name = "block_size",
        values = { 32, 64, 128, 256, 512, 1024 },
        default = function(_, request)
          return request.target.has_simd and 64 or 256
        end,
      },
      packs.vector_width(default_width, function(request)
        return request.address.ragged
      end),
      packs.items_per_thread({ 1, 2, 3, 4, 6, 8, 12, 16 }, default_packs),
    },
    rules = {
      ["the tile fits in local memory"] = function(v, request)
        local value_bytes = request.value.words * 4
        local bytes = 2 * value_bytes -- for the struct's padding
        for _, array in ipairs(local_memory(v, request, options)) do
          bytes = bytes + array.count * (array.bytes or value_bytes)
        end
        return bytes <= request.device.local_bytes
      end,
      ["the tile fits in registers"] = function(v, request)
        local bytes = register_bytes(v, request)
        return bytes <= 512 and bytes * v.block_size <= 128 << 10
      end,
      ["a tile of ragged lines has at least 64 elements"] = function(v, request)
        return not request.address.ragged or tile.elements(v) >= 64
      end,
      ["sklansky, blelloch and leaves take a power of two for items_per_thread"] = function(v)
        return SCANS[v.tile_scan].any_count or v.items_per_thread & (v.items_per_thread - 1) == 0
      end,
    },
  }
end

---Completes an algorithm's launches with what the skeleton's templates need.
---@param v variant
---@param request request
---@param options tile_options
---@param launches launches
---@return launches
function tile.launches(v, request, options, launches)
  launches.names = launches.names or {}
  launches.names.tile = {
    whole_lines = options.whole_lines == true,
    exchange = v.exchange or false,
    defers = not SCANS[v.tile_scan].keeps_order,
    memory = local_memory(v, request, options),
    banks = BANKS,
    leaf = LEAF,
  }
  local stands_in = options.waits and not request.target.groups_finish
  local window = request.address.ragged
      and { length = tile.elements(v), code = tile.elements(v) .. "UL" }
    or nil
  return element.serve(
    request,
    { width = v.vector_width, aligned = true, stands_in = stands_in, window = window },
    launches
  )
end

return tile
