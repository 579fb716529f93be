-- The parameters and launches of the skeleton in which a work-group shares one tile.

local F = require("gen.lua.formula")
local element = require("templates.element.element")
local leaves = require("templates.skeleton.tile.leaves.leaves")
local limits = require("templates.limits")
local powers = require("templates.skeleton.powers")
local registers = require("templates.skeleton.tile.registers.registers")

local tile = {}

local TILE_BYTES = 96 -- of the largest struct in tiles.cl.in

---A member of tile_memory: of values, unless it has a type of its own.
---@class local_array
---@field name string
---@field count? integer none if it is no array
---@field c? string
---@field bytes? integer

---What an algorithm asks of the skeleton.
---@class tile_options
---@field whole_lines? boolean a tile holds whole lines only, and so has no carries
---@field waits? boolean its tiles take tickets, and wait for each other's totals
---@field in_registers? boolean it works on a tile's runs itself

---How a call is cut into tiles.
---@class tiling
---@field tracks formula each is a line, a strip, or several of those that share a tile
---@field parts formula of each track
---@field width? formula the values in a part's total, where it may have several
---@field window? { length: amount, code: string }
---@field settings table<string, amount>

---@param v variant
---@return boolean
local function is_shelved(v)
  return v.tile_scan == "leaves"
end

---Whether its lines may need several tiles, with one value for each.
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
---@return tiling
function tile.tiling(v, request)
  return (is_shelved(v) and leaves or registers).tiling(v, request)
end

---@param v variant
---@return boolean
local function in_sub_groups(v)
  return v.exchange == "sub_group" or v.exchange == "shuffle"
end

---@param v variant
---@return integer
function tile.warp(v)
  return in_sub_groups(v) and limits.sub_group or limits.warp
end

---A launch of a TILE_KERNEL.
---@param v variant
---@param kernel string
---@param groups amount
---@return step
function tile.step(v, kernel, groups)
  return {
    kernel = kernel,
    group_size = v.block_size,
    groups = groups,
    sub_group_size = in_sub_groups(v) and limits.sub_group or nil,
  }
end

---@param v variant
---@return integer
local function runs(v)
  return v.items_per_thread // (v.leaf or v.vector_width)
end

---@param v variant
---@param request request
---@return integer
local function carry_count(v, request)
  if request.address.columns then -- a tile is at least a quarter full
    return (limits.elements_log2 + 2 - powers.log2(tile.elements(v))) * v.strip
  end
  return 32 + powers.log2(tile.warp(v)) -- a number's bits, up to a whole level of the tree
end

---Whether one work-item finds the tile for all, since that takes long and many registers.
---@param request request
---@param options tile_options
---@return boolean
local function posts_tile(request, options)
  return options.waits == true and (request.address.many_lines or request.address.windows)
end

---The members of tile_memory.
---@param v variant
---@param request request
---@param options tile_options
---@return local_array[]
local function local_memory(v, request, options)
  local arrays = (is_shelved(v) and leaves or registers).memory(v, request)
  local function add(is_needed, array)
    arrays[#arrays + 1] = is_needed and array or nil
  end
  local votes = v.exchange == "local" or v.exchange and request.target.exchange_is_barrier
  local gives_up = options.waits and not request.target.groups_finish
  add(
    v.exchange == "local",
    { name = "exchange", count = (is_shelved(v) and 1 or runs(v)) * v.block_size }
  )
  add(not options.whole_lines, { name = "carries", count = carry_count(v, request) })
  add(posts_tile(request, options), { name = "tile", c = "tile", bytes = TILE_BYTES })
  add(
    options.waits and not posts_tile(request, options),
    { name = "ticket", count = 1, c = "uint", bytes = 4 }
  )
  add(gives_up, { name = "late", count = 1, c = "uint", bytes = 4 })
  add(options.waits and votes, { name = "votes", count = tile.warp(v), c = "uchar", bytes = 1 })
  return arrays
end

---@param request request
---@param options tile_options
---@return string[]
local function scan_names(request, options)
  local names = { not options.in_registers and "leaves" or nil }
  if tile.serves(request) and not request.address.ragged then
    for _, name in ipairs(registers.NAMES) do
      local value = request.value
      local fits = value.ordered and registers.SCANS[name].keeps_order
        or not value.ordered and value.neutral_may_lead
      names[#names + 1] = fits and name or nil
    end
  end
  return names
end

---Whether it is a flat scan or reduction that holds each element in one word.
---@param request request
---@return boolean
local function is_plain(request)
  local value = request.value
  local widens = value.ordered and request.input.bytes < value.lane_bytes
  return request.shape == "flat" and not (request.address.ragged or widens) and value.words == 1
end

---@param _ variant
---@param request request
---@return integer
local function default_block_size(_, request)
  local address, target = request.address, request.target
  if target.has_simd then
    return 64
  end
  -- These need more of NVIDIA's large tiles at once, or more registers, than groups of 256 leave.
  local is_tight = not request.output.is_dense
    or request.value.scales
    or request.input.bytes == 1
    or address.columns
    or request.shape == "long"
  return target.groups_finish and is_tight and 128 or 256
end

---@param options tile_options
---@return parameter_set
local function common_parameters(options)
  return {
    params = {
      {
        name = "tile_scan",
        values = function(_, request)
          return scan_names(request, options)
        end,
        default = function(_, request)
          local in_registers = request.target.exchanges[1] and "lanes" or "kogge_stone"
          return options.in_registers and in_registers or "leaves"
        end,
      },
      {
        name = "exchange",
        values = function(_, request)
          local names = { table.unpack(request.target.exchanges) }
          names[#names + 1] = "local"
          return names
        end,
        default = function(_, request)
          local would_spill = request.target.is_cramped and not is_plain(request)
          return not would_spill and request.target.exchanges[1] or "local"
        end,
        when = function(v, request)
          local scan = registers.SCANS[v.tile_scan]
          return scan and scan.exchanges or options.waits == true and not request.address.columns
        end,
      },
      {
        name = "padding",
        values = function(v)
          return is_shelved(v) and { 0, 1 } or { 0, 1, 2 }
        end,
        default = function(_, request)
          return request.shape == "wide" and 0 or 1 -- neighbours take neighbouring columns
        end,
        when = function(v)
          return is_shelved(v) or not registers.SCANS[v.tile_scan].exchanges
        end,
      },
      {
        name = "block_size",
        values = { 32, 64, 128, 256, 512, 1024 },
        default = default_block_size,
      },
    },
    rules = {
      ["one warp can scan the totals of all"] = function(v)
        local scan = registers.SCANS[v.tile_scan]
        return not (scan and scan.exchanges) or v.block_size <= tile.warp(v) * tile.warp(v)
      end,
      ["the tile fits in local memory"] = function(v, request)
        local value_bytes = request.value.words * 4
        local bytes = 2 * value_bytes -- for the struct's padding
        for _, array in ipairs(local_memory(v, request, options)) do
          bytes = bytes + (array.count or 1) * (array.bytes or value_bytes)
        end
        return bytes <= request.device.local_bytes
      end,
    },
  }
end

---@param options tile_options
---@param ... parameter_set the algorithm's own, which come after them
---@return parameter_set[]
function tile.parameters(options, ...)
  return { common_parameters(options), leaves.parameters, registers.parameters, ... }
end

---Completes an algorithm's launches with what the skeleton's templates need.
---@param v variant
---@param request request
---@param options tile_options
---@param launches launches
---@return launches
function tile.launches(v, request, options, launches)
  local tiling, shelf = tile.tiling(v, request), is_shelved(v) and leaves.shelf(v, request) or nil
  launches.settings = launches.settings or {}
  for name, setting in pairs(tiling.settings) do
    launches.settings[name] = setting
  end
  launches.settings.cores = F.named("cores", request.device.compute_units)
  launches.names = launches.names or {}
  launches.names.tile = {
    rows = runs(v),
    warp = tile.warp(v),
    warp_log2 = powers.log2(tile.warp(v)),
    whole_lines = options.whole_lines == true,
    has_whole_rows = shelf and shelf.has_whole_rows or false,
    leaf_levels = powers.log2((v.leaf or v.vector_width) // v.vector_width),
    listed_lines = leaves.listed_lines(v, request),
    is_posted = posts_tile(request, options),
    pads_lines = leaves.pads_lines(request),
    exchange = v.exchange or false,
    defers = not shelf and not registers.SCANS[v.tile_scan].keeps_order,
    memory = local_memory(v, request, options),
  }
  return element.serve(request, {
    width = v.vector_width,
    aligned = true,
    shelf = shelf,
    adds_inits = shelf and leaves.holds_results(request),
    stands_in = options.waits and not request.target.groups_finish,
    window = tiling.window,
  }, launches)
end

return tile
