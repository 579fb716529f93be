-- The parameters of the tile skeleton, in which a work-group shares one tile.

local F = require("gen.lua.formula")
local element = require("templates.element.element")

local tile = {}

---@param job job
---@return boolean
function tile.serves(job)
  return job.shape == "flat" or job.shape == "long"
end

---@param v variant
---@return integer
function tile.elements(v)
  return v.block_size * v.items_per_thread
end

---@param v variant
---@return formula
function tile.per_line(v)
  return F.divide_up(F.count, tile.elements(v))
end

---A launch of a TILE_KERNEL.
---@param v variant
---@param kernel string
---@param groups amount
---@return step
function tile.step(v, kernel, groups)
  local sub_group_size = v.exchange == "sub_group" and 32 or nil
  return {
    kernel = kernel,
    group_size = v.block_size,
    groups = groups,
    sub_group_size = sub_group_size,
  }
end

---@param v variant
---@return boolean
local function scans_in_local_memory(v)
  return v.tile_scan == "blelloch" or v.tile_scan == "kogge_stone"
end

---An upper bound of sizeof(tile_memory).
---@param v variant
---@param job job
---@return integer
local function local_bytes(v, job)
  local packs = tile.elements(v) // v.vector_width
  local values = 36 + (v.tile_scan == "kogge_stone" and 2 * v.block_size or v.block_size // 32)
  if v.exchange == "local" then
    values = values + packs
  end
  if scans_in_local_memory(v) then
    values = values + packs + packs // 32 * v.padding
  end
  return (values + 1) * job.element.value_words * 4 + 36
end

---@param v variant
---@param job job
---@return integer
local function register_bytes(v, job)
  return v.items_per_thread * math.max(4, job.element.value_bytes)
end

---@type part
tile.part = {
  params = {
    {
      name = "tile_scan",
      values = function(v, job)
        if job.element.fixed_order or v.algorithm == "packed_lines" then
          return { "sklansky" }
        end
        return { "lanes", "sklansky", "kogge_stone", "blelloch" }
      end,
      default = function(_, job)
        return (job.device.ptx or job.device.sub_groups) and "lanes" or "kogge_stone"
      end,
    },
    {
      name = "exchange",
      values = function(_, job)
        local hardware = job.device.ptx and "ptx" or job.device.sub_groups and "sub_group"
        return hardware and { hardware, "local" } or { "local" }
      end,
      when = function(v)
        return not scans_in_local_memory(v) or v.algorithm == "single_pass"
      end,
    },
    { name = "padding", values = { 0, 1, 2 }, default = 1, when = scans_in_local_memory },
    {
      name = "block_size",
      values = { 32, 64, 128, 256, 512, 1024 },
      default = function(_, job)
        return job.device.is_cpu and 64 or 256
      end,
    },
    element.vector_width(function(_, job)
      local e = job.element
      return job.shape == "tiny" and 1 or math.max(2, 16 // math.max(e.input.bytes, e.output.bytes))
    end),
    element.items_per_thread({ 1, 2, 3, 4, 6, 8, 12, 16 }, function(v, job)
      local e = job.element
      local small = job.elements * e.value_bytes <= 4 << 20
      local roomy = v.tile_scan == "lanes" and job.device.ptx and e.value_bytes <= 4
      local bytes = small and 32 or roomy and 192 or 128
      return job.device.is_cpu and 2 or bytes // (v.vector_width * math.max(4, e.value_bytes))
    end),
  },
  rules = {
    ["the tile fits in local memory"] = function(v, job)
      return local_bytes(v, job) <= job.device.local_bytes
    end,
    ["the tile fits in registers"] = function(v, job)
      return register_bytes(v, job) <= 512 and register_bytes(v, job) * v.block_size <= 128 << 10
    end,
    ["sklansky and blelloch take a power of two for items_per_thread"] = function(v)
      local any_count = v.tile_scan == "lanes" or v.tile_scan == "kogge_stone"
      return any_count or v.items_per_thread & (v.items_per_thread - 1) == 0
    end,
  },
}

return tile
