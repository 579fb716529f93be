-- The parameters, the memory and the tiling of a tile that lies on a shelf.

local F = require("gen.lua.formula")
local limits = require("templates.limits")
local powers = require("templates.skeleton.powers")

local leaves = {}

local MOST_PACKS, MOST_LEAVES = 64, 4 -- of a work-item
local BANK_BYTES = 4

---@param v variant
---@return integer
local function cells(v)
  return v.block_size * v.items_per_thread
end

---Whether each line starts on the shelf at a multiple of a leaf. Short ones would waste too much.
---@param request request
---@return boolean
function leaves.pads_lines(request)
  return (request.shape == "flat" or request.shape == "long") and not request.address.ragged
end

---How many lines of a window are listed at once. In a reduction, more would take the room
---of another tile.
---@param v variant
---@param request request
---@return integer
function leaves.listed_lines(v, request)
  local share = v.strip and 64 or request.output.takes_results and 2 or 16
  return math.max(cells(v) // share, 1)
end

---Whether a leaf's results stay in registers while each carry is put before them.
---@param request request
---@return boolean
function leaves.holds_results(request)
  return request.value.ordered or request.value.scales
end

---@param v variant
---@param request request
---@return shelf_shape
function leaves.shelf(v, request)
  local pack_bytes = v.vector_width * request.shelf.cell_bytes
  local period =
    math.max(powers.within(limits.banks * BANK_BYTES // pack_bytes) * v.vector_width, v.leaf)
  local padding = v.padding * math.max(1, BANK_BYTES // pack_bytes)
  -- A shifted vector reads up to one more.
  local overrun = v.vector_width > 1 and limits.access_bytes // pack_bytes + padding or 0
  return {
    cells = cells(v),
    packs = cells(v) // v.vector_width + cells(v) // period * padding + overrun,
    period = period,
    padding = padding,
    granule = leaves.pads_lines(request) and v.leaf or 1,
    most_packs = v.leaf // v.vector_width,
    workers = v.block_size,
    rounds = powers.within(
      v.items_per_thread * request.shelf.loading_bytes // request.target.held_bytes
    ),
    has_whole_rows = request.shape == "narrow" and v.strip >= limits.narrow_columns,
  }
end

---@param v variant
---@param request request
---@return local_array[]
function leaves.memory(v, request)
  local shelf_bytes = leaves.shelf(v, request).packs * v.vector_width * request.shelf.bytes
  local arrays = {
    { name = "shelf", c = "shelf", bytes = shelf_bytes + 2 * limits.access_bytes },
    { name = "nodes", count = cells(v) // v.leaf },
  }
  if request.address.windows then
    arrays[3] =
      { name = "starts", count = leaves.listed_lines(v, request) + 1, c = "ushort", bytes = 2 }
    arrays[4] = { name = "most_leaves", count = 1, c = "uint", bytes = 4 }
  elseif request.output.is_uneven then
    arrays[3] = { name = "kept_count", count = 1, c = "uint", bytes = 4 }
  end
  return arrays
end

---Strips are as wide as a tile has room for, and a matrix that it cannot hold is cut.
---@param v variant
---@return tiling
local function column_tiling(v)
  local least = F.min(F.inner, v.strip)
  local fits = F.above(F.divide(cells(v), least) + 1, F.count)
  local part_rows = F.max(F.power_share(cells(v), least), fits * F.count)
  local room = F.max(F.divide(cells(v) // v.strip, F.count), 1) * v.strip
  local batch = F.max(F.divide(cells(v), F.count * F.inner), 1)
  local parts, strips = F.divide_up(F.count, part_rows), F.divide_up(F.inner, room)
  return {
    tracks = F.divide_up(F.outer, batch) * strips,
    parts = parts,
    width = least,
    settings = {
      batch = batch,
      strip_width = room,
      strips = F.max(strips, 1),
      part_rows = part_rows,
      parts = F.max(parts, 1),
    },
  }
end

---@param v variant
---@param request request
---@return tiling
function leaves.tiling(v, request)
  local address = request.address
  if address.stacked then
    local width = F.min(F.inner, v.strip)
    local window = F.power_share(cells(v) // 2, width)
    return {
      tracks = F.divide_up(F.inner, v.strip),
      parts = F.divide_up(address.extent, window),
      width = width,
      window = { length = window, code = "((c)->given.window)" },
      settings = { window = window },
    }
  elseif address.columns then
    return column_tiling(v)
  end
  local length = address.ragged and cells(v) // 2 or cells(v)
  local pitch = leaves.pads_lines(request) and F.divide_up(F.count, v.leaf) * v.leaf
  local batch = F.max(F.divide(cells(v), pitch or F.count), 1)
  return {
    tracks = address.many_lines and F.divide_up(F.outer, batch) or F.of(1),
    parts = F.divide_up(address.extent, length),
    window = address.ragged and { length = length, code = length .. "UL" } or nil,
    settings = { batch = batch },
  }
end

---@param v variant
---@param request request
---@return integer
local function default_items(v, request)
  local target, shelf = request.target, request.shelf
  if target.has_simd then
    return 8
  end
  -- A call's tiles should not outnumber the cores until they are as large as they can be.
  local wanted = 2 * request.elements // request.device.compute_units
  local room = powers.within(target.shelf_bytes // shelf.bytes)
  local size = math.min(room, 2 * powers.within(math.max(wanted, 2048) - 1))
  return size // v.block_size
end

---@param v variant
---@param request request
---@return integer
local function default_leaf(v, request)
  local value, most = request.value, v.items_per_thread
  -- A reduction holds nothing, but a long leaf leaves ragged lines long rests.
  if value.scales or value.ordered and request.output.takes_results then
    most = request.target.held_bytes
      // (value.scales and value.vectors * value.lane_bytes or value.bytes)
  end
  return math.min(most, request.shape == "tiny" and 8 or request.address.ragged and 32 or most)
end

---@type parameter_set
leaves.parameters = {
  when = function(v)
    return v.tile_scan == "leaves"
  end,
  params = {
    {
      name = "vector_width",
      values = function(_, request)
        local widest = math.min(request.shelf.widest_pack, request.value.widest_pack)
        return powers.between(
          1,
          leaves.pads_lines(request) and not request.value.scales and widest or 1
        )
      end,
      default = function(_, request)
        return request.output.is_uneven and 4 or limits.access_bytes
      end,
    },
    {
      name = "items_per_thread",
      values = function(v)
        return powers.between(v.vector_width, MOST_PACKS * v.vector_width)
      end,
      default = default_items,
    },
    {
      name = "leaf",
      values = function(v, request)
        local items = v.items_per_thread
        local least = request.output.is_uneven and items or items // MOST_LEAVES
        return powers.between(math.max(least, v.vector_width), items)
      end,
      default = default_leaf,
    },
    {
      name = "strip",
      values = { 8, 16, 32 },
      default = function(_, request)
        return request.value.bytes > 8 and 16 or 32
      end,
      when = function(_, request)
        return request.address.columns
      end,
    },
  },
  rules = {
    ["a leaf fits in registers"] = function(v, request)
      local is_held = leaves.holds_results(request) or request.output.is_uneven
      return not is_held or v.leaf * math.max(4, request.value.lane_bytes) <= 256
    end,
    ["a tile has at most 32768 elements"] = function(v)
      return cells(v) <= 1 << 15
    end,
    ["a window has at least 64 rows, and a leaf"] = function(v, request)
      local rows = cells(v) // 2 // (v.strip or 1)
      return not request.address.windows or rows >= math.max(64, v.leaf)
    end,
  },
}

return leaves
