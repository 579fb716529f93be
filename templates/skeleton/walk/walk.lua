-- The parameters and launches of the skeleton in which a work-item walks on its own.

local F = require("gen.lua.formula")
local element = require("templates.element.element")
local limits = require("templates.limits")
local packs = require("templates.skeleton.packs")

local walk = {}

-- Of a worker thread's stack, for each of a held part and a strip's carries.
local STACK_BYTES = 512 << 10
local SHORT_CHUNK_BYTES = 64 << 10

---@param request request
---@return integer
local function traffic(request)
  local written = (request.output.is_dense or request.output.is_uneven) and request.output.bytes
    or 0
  return request.elements * (request.input.bytes + written)
end

---@param request request
---@return boolean
local function leaves_cache(request)
  return traffic(request) > math.min(request.device.cache_bytes, 32 << 20) // 2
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
---@param request request
---@return integer
local function strip_width(v, request)
  if not alone(v) then
    return v.vector_width
  end
  return request.shape == "narrow" and limits.narrow_columns or v.strip
end

---Totals are published, so a part of a strip needs many rows; but not too many to be held.
---@param v variant
---@param request request
---@return integer
local function fewest_rows(v, request)
  return not alone(v) and 16 or request.output.takes_results and 64 or 256
end

---Whether the work is to send one array's results out as fast as its elements come in.
---@param request request
---@return boolean
local function is_flat_scan(request)
  return request.shape == "flat" and request.output.is_dense
end

---What a held element takes, with its share of a pack's padding.
---@param v variant
---@param request request
---@return integer
local function held_bytes(v, request)
  if request.output.only_gathers then
    return 2 * request.value.lane_bytes -- one part leaves while the next comes in
  end
  return (request.value.pack_bytes(v.vector_width) + v.vector_width - 1) // v.vector_width
end

---The most elements in a part, so that it can be held.
---@param v variant
---@param request request
---@return integer
local function longest_part(v, request)
  return power_of_two_within(STACK_BYTES // held_bytes(v, request))
end

---The room for a held part. Short chunks share a size, and so a build.
---@param v variant
---@param request request
---@return integer
local function held_elements(v, request)
  return math.max(v.chunk, power_of_two_within(SHORT_CHUNK_BYTES // held_bytes(v, request)))
end

---@param request request
---@return integer
local function default_chunk_bytes(request)
  local value, is_small = request.value, request.elements * request.value.bytes <= 1 << 20
  if request.address.columns then
    return is_small and SHORT_CHUNK_BYTES or STACK_BYTES -- a total for each column makes parts dear
  elseif request.output.only_gathers and leaves_cache(request) then
    return STACK_BYTES // 2 -- only what is kept is held
  elseif not request.output.takes_results and leaves_cache(request) then
    return STACK_BYTES -- nothing is held, and long runs read fastest
  end
  -- One core is done with a cheap scan in its cache before a second has been sent the data.
  local is_cheap = value.commutes and not value.ordered and request.output.is_dense
  return is_small and is_cheap and STACK_BYTES or SHORT_CHUNK_BYTES
end

---Needs block_size before it.
---@type parameter_set
walk.parameters = {
  params = {
    packs.vector_width(function(_, request)
      local value = request.value
      if not request.target.has_simd then
        return request.address.columns and 1 or 4
      elseif request.device.vector_bytes < value.vectors_from then
        return 1
      elseif value.lane_bytes == 2 and request.shape == "narrow" and request.device.vector_bytes < 64 then
        return 8 -- AVX2 moves such lanes freely only within 16 bytes
      end
      local bytes = request.shape == "wide" and value.vectors == 1 and limits.cache_line_bytes
        or request.device.vector_bytes
      return math.max(2, bytes // value.lane_bytes)
    end, function(request)
      -- Along a line, lanes save no call of such an operator, and add some.
      return request.value.is_costly and not request.address.columns
    end),
    packs.items_per_thread({ 1, 2, 4, 8, 16 }, function(v, request)
      if request.value.vectors > 1 or request.shape == "wide" or request.address.columns and not alone(v) then
        return 4
      end
      local bytes = v.vector_width * request.input.bytes
      if request.value.ordered or bytes < 32 or request.shape == "narrow" then
        return 8
      elseif request.shape == "flat" and bytes < limits.cache_line_bytes then
        return 8
      end
      -- Memory is fastest when reads and writes take turns in short bursts.
      return is_flat_scan(request) and leaves_cache(request) and 2 or 4
    end),
    {
      name = "chunk",
      -- At least 100 times the size of its status words.
      values = function(v, request)
        local least = math.max(16384, request.value.words * 8 * 256) // request.input.bytes
        local most, chunks = longest_part(v, request), {}
        local chunk = math.min(math.max(256, power_of_two_within(least)), most)
        while chunk <= most and #chunks < 6 do
          chunks[#chunks + 1], chunk = chunk, chunk * 2
        end
        return chunks
      end,
      default = function(v, request)
        local bytes = request.output.takes_results and held_bytes(v, request) or request.input.bytes
        return power_of_two_within(default_chunk_bytes(request) // bytes)
      end,
      when = alone,
    },
    {
      name = "strip",
      values = { 64, 128, 256, 512, 1024, 2048, 4096 },
      default = function(_, request)
        return power_of_two_within(4096 // request.value.bytes)
      end,
      when = function(v, request)
        return alone(v) and request.shape == "wide"
      end,
    },
    {
      name = "streaming_stores",
      values = { 0, 1 },
      default = function(_, request)
        return leaves_cache(request) and 1 or 0
      end,
      when = function(v, request)
        return alone(v) and request.target.streams == true and request.output.can_stage
      end,
    },
    {
      name = "prefetch",
      values = { 0, 512, 1024, 2048, 4096, 8192 },
      default = function(_, request)
        if traffic(request) <= 1 << 20 then
          return 0
        elseif not request.output.takes_results then
          return 512
        end
        return is_flat_scan(request) and 8192 or request.address.columns and 4096 or 2048
      end,
      when = function(v, request)
        return alone(v) and request.target.streams == true
      end,
    },
  },
  rules = {
    ["a strip's carries, and its fewest rows, each fit the stack"] = function(v, request)
      local rows = request.output.takes_results and fewest_rows(v, request) or limits.carries
      return (v.strip or 1) * request.value.bytes * rows <= STACK_BYTES
    end,
  },
}

---How the tracks of a call may be cut, as upper bounds.
---@class walk_sizes
---@field chunk formula
---@field tracks formula
---@field width amount the most values in a part's total
---@field parts formula of each track

---@param v variant
---@param request request
---@return walk_sizes
function walk.sizes(v, request)
  local chunk = v.chunk and F.named("chunk", v.chunk) or F.of(v.items_per_thread)
  if not request.address.columns then
    local tracks = request.address.many_lines and F.outer or F.of(1)
    return { chunk = chunk, tracks = tracks, width = 1, parts = F.divide_up(F.count, chunk) }
  end
  local strip = strip_width(v, request)
  local width, parts = F.min(F.inner, strip), F.divide_up(F.count, fewest_rows(v, request))
  if alone(v) then
    parts = F.min(parts, F.divide_up(F.count * F.max(width, v.vector_width) * 2, chunk))
  end
  return {
    chunk = chunk,
    tracks = F.outer * F.divide_up(F.inner, strip),
    width = width,
    parts = parts,
  }
end

---@param v variant
---@param request request
---@param block integer the most outputs that are put at once
---@return staging?
local function staging_of(v, request, block)
  local output, shape = request.output, request.shape
  local uneven = output.is_uneven or shape == "tiny" or shape == "short" or shape == "narrow"
  if v.streaming_stores == 1 or (v.streaming_stores and uneven) then
    local bytes = shape == "flat" and not output.is_uneven and 256 or 512
    return {
      flush = math.max(1, bytes // output.bytes),
      block = block,
      often_aligned = shape ~= "tiny" and shape ~= "narrow",
      trickles = shape == "wide" and output.takes_results,
    }
  end
end

---Completes an algorithm's launches with what the skeleton's templates need.
---@param v variant
---@param request request
---@param launches launches
---@param holds boolean? it holds parts, and waits for their totals
---@return launches
function walk.launches(v, request, launches, holds)
  local value, columns, width = request.value, request.address.columns, v.vector_width
  local strip, rows = columns and strip_width(v, request), v.items_per_thread // width
  local streams, is_short = v.streaming_stores == 1, limits.longest_row[request.shape] ~= nil
  -- A held part can be sent from any element on, so it needs no staging to be aligned.
  local shifts = holds and streams and request.output.can_shift and not columns
  local gathers = holds and request.output.only_gathers
  local block = strip and request.output.takes_results and strip * rows or v.items_per_thread
  local is_direct = gathers or shifts and request.shape == "flat"
  local staging = not is_direct and staging_of(v, request, block) or nil
  local permutes = alone(v) and width > 1 and value.permutes
  local fits_register = width * value.lane_bytes <= request.device.vector_bytes
  local folds = permutes and fits_register and (request.shape == "tiny" or request.shape == "narrow")
  local held = holds and request.output.takes_results and held_elements(v, request)
  local in_order = value.ordered or not value.commutes
  local two_fronts = request.target.has_simd and rows > 1 and (width > 2 or not in_order)

  launches.settings = { chunk = v.chunk, prefetch = v.prefetch }
  launches.names = launches.names or {}
  launches.names.chunk_is_setting = v.chunk ~= nil
  launches.names.walk = {
    chunk = v.items_per_thread,
    prefetch = v.prefetch and ("(c)->given.prefetch / %d"):format(request.input.bytes) or "0",
    strip = strip,
    fewest_rows = fewest_rows(v, request),
    held_packs = held and math.max(held, (strip or 0) * fewest_rows(v, request)) // width or false,
    shifts = shifts or false,
    gathers = gathers or false,
    folds = folds,
    unrolls_ends = is_short and staging ~= nil and not value.is_costly,
    sums_by_lane = is_short and permutes and value.exact_neutral,
    fronts = two_fronts and (value.pairs_in_halves or not in_order) and 2 or 1,
    runs = two_fronts and not (is_short or request.output.takes_results) and 2 or 1,
    by_halves = value.has_halves and width * value.lane_bytes == 32,
  }
  local access = {
    width = width,
    walks = v.items_per_thread,
    staging = staging,
    streams = streams,
    folds = folds,
    stands_in = holds,
  }
  return element.serve(request, access, launches)
end

return walk
