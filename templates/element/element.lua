-- Describes a problem's elements: what a value holds, and what becomes of the results.

local F = require("gen.lua.formula")
local operators = require("templates.element.operators")
local refuse = require("gen.lua.refuse")
local types = require("templates.element.types")
local vectors = require("templates.element.vectors")

local element = {}

---@class field
---@field name "data"|"gate"|"head"|"rank"
---@field c string
---@field bytes integer
---@field neutral string

---i32 and u32 differ only when widened or compared. Elsewhere they become one kernel, tuned once.
---@param e element
---@param problem problem
local function forget_signs(e, problem)
  local compares = problem.op == "min" or problem.op == "max"
  local integers = types.is_integer(e.input) and types.is_integer(e.acc)
  if problem.source or compares or not integers or not types.is_integer(e.output) then
    return
  end
  e.input = types.integer(e.input.bytes, e.input.signed and e.input.bytes < e.acc.bytes)
  e.acc = types.integer(e.acc.bytes, e.acc.signed and e.acc.bytes < e.output.bytes)
  e.output = types.integer(e.output.bytes, false)
end

---@param e element
local function add_fields(e)
  local function add(name, kind, neutral)
    e.fields[#e.fields + 1] = { name = name, c = kind.c, bytes = kind.bytes, neutral = neutral }
  end
  if not e.selects then
    add("data", e.op.data, e.op.neutral)
  end
  if e.recurs then
    add("gate", e.op.data, "1")
  end
  if e.segmented then
    add("head", e.mask, "0")
  end
  if e.compacts then
    add("rank", types.integer(8, false), "0")
  end
  -- An upper bound of sizeof(value), since a custom type's alignment is not known here.
  local size, alignment = 0, 1
  for _, field in ipairs(e.fields) do
    local own = field.bytes & -field.bytes
    size, alignment = (size + own - 1) // own * own + field.bytes, math.max(alignment, own)
  end
  e.value_bytes = (size + alignment - 1) // alignment * alignment
  e.value_words = (e.value_bytes + 3) // 4
end

---@param job job
---@return element
function element.describe(job)
  local problem = job.problem
  local by_offsets = problem.layout == "offsets"
  local segmented = problem.layout ~= "flat" and problem.layout ~= "axis"
  ---@class element
  ---@field op operator
  ---@field fields field[]
  ---@field value_bytes integer
  ---@field value_words integer
  local e = {
    input = types.named(problem.input, problem.value_size),
    acc = types.named(problem.accumulator, problem.value_size),
    output = types.named(problem.output, problem.value_size),
    fields = {},
    selects = problem.kind == "select",
    reduces = problem.kind == "reduce",
    exclusive = problem.kind == "exclusive",
    recurs = problem.op == "recurrence",
    axis = problem.layout == "axis",
    segmented = segmented,
    by_offsets = by_offsets,
    by_keys = problem.layout == "keys",
  }
  if not job.device.f64 and (e.input.c .. e.acc.c .. e.output.c):find("double") then
    refuse.unsupported("this device has no f64 (cl_khr_fp64)")
  end
  forget_signs(e, problem)
  e.op = operators[problem.op](e.acc)
  e.segment = types.named(problem.segment_type, 0)
  e.segment = types.integer(e.segment.bytes, by_offsets and e.segment.signed)
  e.mask = types.integer(e.acc.custom and 1 or e.acc.bytes, true)
  e.reads_segments = segmented or (e.selects and not problem.keep)
  e.scans = not e.selects and not e.reduces
  e.compacts = e.selects or (e.reduces and segmented and not by_offsets)
  -- A reduction of whole lines needs no result but the last.
  e.totals_only = e.reduces and not segmented
  e.fixed_order = not e.selects and e.op.rounds == true and not problem.reassociate
  e.commutes = e.selects or (e.op.commutes == true and not segmented)
  e.exact_neutral = not e.fixed_order or not e.op.inexact_neutral
  e.has_vectors = not (e.input.custom or e.acc.custom or e.output.custom)
  add_fields(e)
  return e
end

---The parameter vector_width, for whichever skeleton reads the elements.
---@param default fun(v: variant, job: job): integer
---@return parameter
function element.vector_width(default)
  return {
    name = "vector_width",
    values = function(_, job)
      -- Oclgrind reports lane 11 of any shuffle as uninitialised.
      local widths = job.device.is_simulator and { 1, 2, 4, 8 } or { 1, 2, 4, 8, 16 }
      return job.element.has_vectors and widths or { 1 }
    end,
    default = default,
  }
end

---The parameter items_per_thread, in packs of vector_width.
---@param packs integer[]
---@param default fun(v: variant, job: job): integer in packs
---@return parameter
function element.items_per_thread(packs, default)
  return {
    name = "items_per_thread",
    values = function(v)
      local items = {}
      for index, count in ipairs(packs) do
        items[index] = count * v.vector_width
      end
      return items
    end,
    default = function(v, job)
      return default(v, job) * v.vector_width
    end,
  }
end

local COUNTERS = 1024

---Segments may need a pass before the algorithm's own; its results come first in the work buffer.
---@param job job
---@return step[] steps
---@return amount work_bytes
local function first_passes(job)
  local e, device = job.element, job.device
  local size = device.is_cpu and 1 or math.min(128, device.max_group_size)
  local most = device.compute_units * (device.is_cpu and 8 or 16)
  if e.by_offsets then
    local words = F.divide_up(F.count, 64) + 1
    local groups = F.min(F.divide_up(words + F.segments, 256), most)
    local step = { kernel = "mark_heads", group_size = size, groups = groups, writes = true }
    return { step }, words * 16 + 128
  elseif e.compacts and e.reduces and job.problem.reverse then
    local groups = math.max(1, math.min(most, COUNTERS // size))
    return {
      { kernel = "count_segments", group_size = size, groups = groups },
      { kernel = "add_counts", group_size = 1, groups = 1, level = groups * size },
    },
      COUNTERS * 8
  end
  return {}, 0
end

---Adds the element layer's own steps to an algorithm's, and returns the names for its template.
---@param launches launches
---@param v variant
---@param job job
---@return table<string, any>
function element.surround(launches, v, job)
  local steps, work_bytes = first_passes(job)
  local names = launches.names or {}
  names.first_pass_size = steps[1] and steps[1].group_size or false
  names.counters = COUNTERS
  launches.steps = table.move(launches.steps, 1, #launches.steps, #steps + 1, steps)
  launches.work_bytes = F.of(work_bytes) + (launches.work_bytes or 0)

  names.e, names.problem, names.device = job.element, job.problem, job.device
  names.max_value_bytes = job.max_value_bytes
  names.guards_user_code = launches.stands_in and job.element.scans and job.problem.source ~= nil
    or false
  names.zero = types.zero
  names.types, names.vectors = types, vectors
  names.V, names.scalar = vectors(v.vector_width), vectors(1)
  return names
end

return element
