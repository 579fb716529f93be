-- Describes a problem's elements, and picks the files that handle them. The contract is in
-- README.md.

local F = require("gen.lua.formula")
local expressions = require("templates.element.expressions")
local first_passes = require("templates.element.segments.first_passes")
local layout = require("templates.element.value.layout")
local operators = require("templates.element.operators")
local refuse = require("gen.lua.refuse")
local shelf = require("templates.element.shelf.shelf")
local strides = require("templates.element.strides")
local types = require("templates.element.types.types")
local vectors = require("templates.element.types.vectors")

local element = {}

---What becomes of the results, by kind. Each is a file in output/.
---@type table<string, string|false>
local OUTPUTS = { inclusive = "scan", exclusive = "scan", reduce = false, select = "compact" }

---Where segments start, by layout. Each is a file in segments/.
---@type table<string, string|false>
local SEGMENTS = { flat = false, axis = false, flags = "flags", keys = "keys", offsets = "offsets" }

---@param choices table<string, any>
---@param name string
---@return any
local function pick(choices, name)
  assert(choices[name] ~= nil, "the templates do not know " .. name)
  return choices[name]
end

---i32 and u32 differ only when widened or compared. Elsewhere they become one kernel, tuned once.
---@param e element
---@param problem problem
local function forget_signs(e, problem)
  local integers = types.is_integer(e.input) and types.is_integer(e.acc)
  if problem.source or problem.op.compares or not integers or not types.is_integer(e.output) then
    return
  end
  e.input = types.integer(e.input.bytes, e.input.signed and e.input.bytes < e.acc.bytes)
  e.acc = types.integer(e.acc.bytes, e.acc.signed and e.acc.bytes < e.output.bytes)
  e.output = types.integer(e.output.bytes, false)
end

---@param request request
---@return boolean
local function has_columns(request)
  return request.shape == "narrow" or request.shape == "wide"
end

---@param request request
---@return element
local function describe(request)
  local problem = request.problem
  local kind, lists_segments = problem.kind, problem.layout.lists_segments
  -- Segments are lines of their own, unless a scan in a free order can just restart at each head.
  local is_stacked = problem.layout.has_segments and has_columns(request)
  local is_ragged = problem.layout.has_segments
    and not is_stacked
    and (lists_segments or problem.keeps_order or problem.scales or kind.reduces)
  ---@class element
  ---@field op? operator none in a selection
  ---@field fields field[]
  local e = {
    input = types.of(problem.input),
    acc = types.of(problem.accumulator),
    output = types.of(problem.output),
    segment = types.integer(
      problem.segment_type.bytes,
      lists_segments and problem.segment_type.is_signed
    ),
    hooks = problem.hooks,
    has_source = problem.source ~= nil,
    reverse = problem.reverse,
    scans = kind.scans,
    exclusive = kind.is_exclusive,
    reduces = kind.reduces,
    reads_gates = problem.op.reads_gates,
    selects = kind.selects,
    is_ragged = is_ragged,
    is_stacked = is_stacked,
    has_windows = is_ragged or is_stacked,
    has_heads = problem.layout.has_segments and not (is_ragged or is_stacked),
    by_offsets = lists_segments,
    -- An init and a total for each line.
    lists_states = problem.layout.has_axis or lists_segments or is_stacked,
    float_keys = problem.segment_type.is_float,
    reads_markers = problem.reads_segments and not lists_segments, -- a flag or key for each element
    segments_file = pick(SEGMENTS, problem.layout.name),
  }
  e.uses_f64 = (e.input.c .. e.acc.c .. e.output.c):find("double") ~= nil
  if e.uses_f64 and not request.device.f64 then
    refuse.unsupported("this device has no f64 (cl_khr_fp64)")
  end
  forget_signs(e, problem)
  -- A hook converts for itself, and an inclusive scan always has an operand.
  local shows_identity = (kind.is_exclusive or kind.reduces) and not e.hooks.store
  local output = shows_identity and e.output or e.acc
  e.op = not kind.selects and pick(operators, problem.op.name)(e.acc, output) or nil
  -- A selection's masks only become bits, which a CPU takes straight from the flags' bytes.
  local in_bytes = e.acc.custom or kind.selects and request.target.has_simd
  e.mask = types.integer(in_bytes and 1 or e.acc.bytes, true)
  if is_ragged and e.reads_markers then
    e.mask = types.integer(e.segment.bytes, true)
  end
  e.fields = layout.lane_fields(e)
  e.output_file = pick(OUTPUTS, kind.name)
  e.reverses_output = e.reverse and not kind.selects
  local output_step = request.strides and request.strides.output or "forward"
  e.writes_down = e.reverses_output ~= (output_step == "backward")
  e.writes_turned = output_step == "turned"
  e.writes_apart = output_step == "any" or e.writes_turned
  e.scatters_totals = e.writes_apart and kind.reduces
  -- A narrow float is rounded once, straight from the accumulator.
  local rounds_once = e.output.storage and e.acc.float and not e.hooks.store
  e.before_narrowing = rounds_once and e.acc or e.output
  -- Where no order and no segment is in the way, an init is simply what lies before its line.
  e.init_first = e.op ~= nil
    and not (problem.keeps_order or problem.scales or e.has_heads or e.op.identity)
  return e
end

---@param e element
---@param request request
---@return value_contract
local function value_of(e, request)
  local ordered, op = request.problem.keeps_order, e.op or { commutes = true, fields = {} }
  local is_custom = e.input.custom or e.acc.custom or e.output.custom
  local bytes, scales = layout.bytes(e), request.problem.scales
  -- A GPU's compiler takes minutes over wide packs of products.
  local widest = scales and not request.target.has_simd and 4 or request.target.widest_pack
  ---@class value_contract
  local value = {
    ordered = ordered,
    exact = not request.problem.rounds,
    commutes = op.commutes == true and not e.has_heads,
    -- Neighbours must be combined first.
    in_order = ordered or scales or not op.commutes or e.has_heads,
    exact_neutral = not (ordered and op.inexact_neutral),
    -- Even in a free order, an infinite gate would turn a neutral value before it into NaN.
    neutral_may_lead = not op.inexact_neutral or op.opaque == true,
    restarts = e.has_heads,
    scales = scales,
    fades = op.fades == true,
    fades_unevenly = op.fades == true and has_columns(request), -- each lane at its own rate
    has_origin = e.init_first,
    is_costly = op.opaque == true and not ordered,
    pairs_in_halves = not e.acc.custom,
    has_halves = request.target.has_simd == true
      and not (ordered or scales or op.opaque or e.selects),
    -- Worth a test only where comparing takes several instructions.
    seldom_changes = request.problem.op.compares
      and #e.fields == 1
      and not e.reads_markers
      and (e.acc.float or e.acc.bytes == 8),
    permutes = not (is_custom or op.opaque or e.has_heads or e.selects),
    bytes = bytes,
    words = (bytes + 3) // 4,
    lane_bytes = e.acc.bytes,
    vectors = math.max(1, #e.fields - (scales and 1 or 0)), -- in constant use
    carry_bytes = scales and 2 * bytes + 4 * e.acc.bytes or bytes,
    vectors_from = is_custom and math.maxinteger or op.vectors_from or 0,
    widest_pack = is_custom and e.selects and 1 or widest,
  }
  ---@param width integer
  ---@return integer
  function value.pack_bytes(width)
    return layout.bytes(e, width)
  end
  return value
end

---Adds the contracts that the other layers may read.
---@param request request
function element.describe(request)
  local e, problem = describe(request), request.problem
  request.element = e
  request.value = value_of(e, request)
  ---@class input_contract
  request.input = {
    bytes = e.input.bytes,
    may_overrun = not e.has_source,
    has_gaps = request.strides ~= nil and request.strides.input == "any",
  }
  request.shelf = shelf.contract(request)
  local many_lines = problem.layout.has_axis or e.is_stacked
  local lists_totals = e.reduces and (e.is_ragged or many_lines and request.shape ~= "long")
  ---@class output_contract
  request.output = {
    bytes = e.output.bytes,
    takes_results = not e.reduces,
    is_dense = e.scans,
    lags = e.exclusive,
    is_uneven = e.selects,
    lists_totals = lists_totals,
    has_gaps = e.writes_apart,
    is_turned = e.writes_turned and e.scans and request.shape == "wide", -- each column is one run
    can_stage = not e.output.custom and (e.scans or e.selects or lists_totals),
    -- Shifting leaves stale lanes at a part's end, which a user's operator must not see.
    can_shift = e.scans and #e.fields == 1 and not (e.op.opaque or e.output.custom),
  }
  ---@class address_contract
  request.address = {
    many_lines = many_lines,
    columns = has_columns(request),
    ragged = e.is_ragged,
    stacked = e.is_stacked,
    windows = e.has_windows,
    -- Whether a pack may go on into the next row, and into the next matrix or line.
    rows_adjoin = not request.strides or request.strides.rows_adjoin,
    lines_adjoin = not (request.strides and many_lines),
    extent = e.by_offsets and F.count + F.segments or F.count, -- what windows cover
  }
end

---@class staging
---@field flush integer outputs at which they leave
---@field block integer the most that come at once
---@field often_aligned boolean whole blocks are worth checking for a way past the buffer
---@field trickles boolean rows of a strip leave bit by bit, while the next ones come

---@class shelf_shape
---@field cells integer
---@field packs integer with the padding
---@field period integer cells, after each of which come
---@field padding integer packs
---@field granule integer each run is filled up to a multiple of so many cells
---@field workers integer who fill and empty it together
---@field rounds integer in which they do so, to need fewer registers
---@field most_packs integer in a frame
---@field has_whole_rows boolean of columns

---How a skeleton reads and writes.
---@class access
---@field width integer lanes in a pack
---@field aligned? boolean a `whole` pack is aligned in memory
---@field walks? integer it takes results in order, at most this many at a time
---@field shelf? shelf_shape elements and outputs pass through local memory
---@field adds_inits? boolean to results, before a sink takes them
---@field staging? staging outputs gather before they leave
---@field turning? { strip: integer, rows: integer } so many wait to be transposed
---@field streams? boolean whole cache lines of output go past the caches
---@field folds? boolean a pack may hold several rows
---@field window? { length: amount, code: string } with ragged lines: a power of two, from 64 up
---@field stands_in? boolean a waiter may read what its owner is overwriting

---Puts the element layer's own steps and scratch before a skeleton's, and its names among them.
---@param request request
---@param access access
---@param launches launches
---@return launches
function element.serve(request, access, launches)
  local e, names = request.element, launches.names or {}
  local first = first_passes(request, access)
  launches.names = names
  launches.steps = table.move(launches.steps, 1, #launches.steps, #first.steps + 1, first.steps)
  names.algorithm_has_work = launches.work_bytes ~= nil
  if first.bytes then
    launches.work_bytes = launches.work_bytes and first.bytes + launches.work_bytes or first.bytes
  end

  local V = vectors(access.width, request.target)
  names.V, names.P = V, layout.form(e, "pack", V)
  names.S = layout.form(e, "value", vectors(1, request.target))
  names.access, names.first_pass = access, first
  names.scales_states = request.problem.scales and not (e.is_ragged or request.address.many_lines)
  names.strides, names.strided = strides, strides.arrays(request)
  names.guards_user_code = access.stands_in == true and e.scans and e.has_source
  local keeps_loops = request.target.has_simd == true and not access.aligned
  local source = access.shelf and "shelved" or request.strides and "strided" or "packed"
  local read, written, loaded, kept = shelf.arrays(request)
  names.shelved = { read = read, written = written, loaded = loaded, kept = kept }
  for name, helper in pairs(expressions(e, V, names.P, keeps_loops, source)) do
    names[name] = helper
  end
  -- What to call each way of combining: within range, a product needs no care for its exponent.
  names.ways = request.value.scales and access.walks and { "", "_plainly" } or { "" }
  names.is_loose = request.value.scales and not access.walks
  names.types, names.vectors, names.F = types, vectors, F
  return launches
end

---The kernels' buffers, and what their elements are.
---@param e element
---@param launches launches
---@return { name: string, c: string }[]
function element.buffers(e, launches)
  local input, buffers = "const " .. types.stored(e.input).c, {}
  for _, buffer in ipairs({
    { "input", input },
    { "output", types.stored(e.output).c },
    { "segments", (e.reads_markers or e.by_offsets) and "const " .. e.segment.c },
    { "gates", e.reads_gates and input },
    { "device_init", e.op and "const " .. e.acc.c },
    { "total", e.op and e.acc.c },
    { "device_count", "const ulong" },
    { "output_count", "ulong" },
    { "status", launches.status_bytes and "ulong" },
    { "work", launches.work_bytes and "uchar" },
  }) do
    buffers[#buffers + 1] = buffer[2] and { name = buffer[1], c = buffer[2] } or nil
  end
  return buffers
end

return element
