-- The parameters of the chunk and columns skeletons, in which a work-item walks on its own.

local F = require("gen.lua.formula")
local element = require("templates.element.element")

local walk = {}

---@param job job
---@return boolean
function walk.down_columns(job)
  return job.shape == "narrow" or job.shape == "wide"
end

---@param job job
---@return integer
local function traffic(job)
  local e = job.element
  return job.elements * (e.input.bytes + (e.reduces and 0 or e.output.bytes))
end

---@param n integer
---@return integer
local function power_of_two_within(n)
  local power = 1
  while power * 2 <= n do
    power = power * 2
  end
  return power
end

---@param v variant
---@return boolean
local function alone(v)
  return v.block_size == 1
end

---Narrow columns share out their rows; a strip holds all of them.
---@param v variant
---@param job job
---@return integer
local function strip_width(v, job)
  if not alone(v) then
    return v.vector_width
  end
  return job.shape == "narrow" and job.narrow_inner or v.strip
end

---@param job job
---@return boolean
local function can_stage(job)
  local e = job.element
  return job.device.is_cpu and not e.output.custom and (not e.reduces or e.compacts)
end

---Needs block_size before it.
---@type part
walk.part = {
  params = {
    element.vector_width(function(_, job)
      local e = job.element
      if not job.device.is_cpu then
        return walk.down_columns(job) and 1 or 4
      end
      if
        job.problem.op == "product"
        and e.op.data.c == "ulong"
        and job.device.vector_bytes < 64
      then
        return 1 -- only AVX-512 multiplies vectors of them
      end
      local bytes = job.shape == "wide" and 64 or job.device.vector_bytes
      return math.max(2, bytes // e.acc.bytes)
    end),
    element.items_per_thread({ 1, 2, 4, 8, 16 }, function(v, job)
      local e = job.element
      if e.recurs or e.segmented or walk.down_columns(job) then
        return 4
      end
      return (e.fixed_order or v.vector_width * e.input.bytes < 32) and 8 or 4
    end),
    {
      name = "chunk",
      -- At least 100 times the size of its status words.
      values = function(_, job)
        local e = job.element
        local least = math.max(16384, e.value_words * 8 * 256) // e.input.bytes
        local first = math.max(256, power_of_two_within(least))
        return { first, first * 2, first * 4, first * 8, first * 16, first * 32 }
      end,
      default = function(_, job)
        return power_of_two_within(65536 // job.element.input.bytes)
      end,
      when = function(v)
        return alone(v) and v.parallel ~= 0
      end,
    },
    {
      name = "strip",
      values = { 64, 128, 256, 512, 1024, 2048 },
      default = function(_, job)
        return power_of_two_within(4096 // job.element.value_bytes)
      end,
      when = function(v, job)
        return alone(v) and job.shape == "wide"
      end,
    },
    {
      name = "streaming_stores",
      values = { 0, 1 },
      default = function(_, job)
        return traffic(job) > math.min(job.device.cache_bytes, 32 << 20) // 2 and 1 or 0
      end,
      when = function(v, job)
        return alone(v) and can_stage(job)
      end,
    },
    {
      name = "prefetch",
      values = { 0, 512, 1024, 2048 },
      default = function(_, job)
        return traffic(job) > 1 << 20 and 1024 or 0
      end,
      when = function(v, job)
        return alone(v) and job.device.is_cpu and not walk.down_columns(job)
      end,
    },
  },
  rules = {
    ["a strip's carries take at most 512 KiB of stack"] = function(v, job)
      local e = job.element
      return (v.strip or 1) * e.value_bytes * (e.fixed_order and 41 or 1) <= 512 << 10
    end,
  },
}

---@class walk_plan
---@field template string
---@field columns integer|false the most in a strip
---@field staged integer|false outputs that the writer may hold
---@field flush integer outputs at which it writes them
---@field settings integer[] CHUNK and PREFETCH_DISTANCE
---@field tiny_packs integer rows of up to this many packs get code of their own
---@field fewest_rows integer
---@field lines formula
---@field width amount the most values in a part's total
---@field parts formula an upper bound, for each line

---What the templates and the launches need to know of a walk.
---@param v variant
---@param job job
---@return walk_plan
function walk.plan(v, job)
  local e = job.element
  local columns = walk.down_columns(job) and strip_width(v, job)
  local chunk = v.chunk or (v.parallel == 0 and 1 << 20 or v.items_per_thread)
  local flush =
    math.max(1, (job.shape == "flat" and not e.compacts and 256 or 512) // e.output.bytes)
  local block = columns and columns * v.items_per_thread // v.vector_width or v.items_per_thread
  local tiny_row = job.shape == "tiny" and job.longest_row or 0
  local uneven = e.compacts or job.shape == "tiny" or job.shape == "short" or job.shape == "narrow"
  local staged = v.streaming_stores == 1 or (v.streaming_stores ~= nil and uneven)
  -- Totals are published, so a part needs many rows to keep scratch small.
  local fewest_rows = alone(v) and 256 or 16

  local width = columns and F.min(F.inner, columns) or 1
  local parts = F.divide_up(F.count, columns and fewest_rows or chunk)
  if columns and alone(v) then
    parts = F.min(parts, F.divide_up(F.count * width * 2, chunk))
  end
  return {
    template = columns and "skeleton/columns" or "skeleton/chunk",
    columns = columns,
    staged = staged and flush + math.max(block, tiny_row),
    flush = flush,
    tiny_packs = math.min(8, (tiny_row + v.vector_width - 1) // v.vector_width),
    settings = { chunk, (v.prefetch or 0) // e.input.bytes },
    fewest_rows = fewest_rows,
    lines = columns and F.outer * F.divide_up(F.inner, columns) or F.outer * 1,
    width = width,
    parts = parts,
  }
end

return walk
