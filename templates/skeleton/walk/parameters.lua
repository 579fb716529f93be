-- The walk's parameters, their rules and their defaults.

local limits = require("templates.limits")
local packs = require("templates.skeleton.packs")
local powers = require("templates.skeleton.powers")

local parameters = {}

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
  if request.output.is_uneven then
    return 2 * request.value.lane_bytes -- one part leaves while the next comes in
  end
  local note = request.value.scales and 1 or 0
  return (request.value.pack_bytes(v.vector_width) + note + v.vector_width - 1) // v.vector_width
end

---The most elements in a part, so that it can be held.
---@param v variant
---@param request request
---@return integer
local function longest_part(v, request)
  return powers.within(STACK_BYTES // held_bytes(v, request))
end

---The room for a held part. Short chunks share a size, and so a build.
---@param v variant
---@param request request
---@return integer
local function held_elements(v, request)
  return math.max(v.chunk, powers.within(SHORT_CHUNK_BYTES // held_bytes(v, request)))
end

---How many rows of a strip wait to be transposed, if any do.
---@param v variant
---@param request request
---@return integer?
local function turning_rows(v, request)
  if v.streaming_stores == 1 and request.output.is_turned then
    local in_line = limits.cache_line_bytes // request.output.bytes
    return 4 * math.max(in_line, v.vector_width, v.items_per_thread // v.vector_width)
  end
end

---@param request request
---@return integer
local function default_chunk_bytes(request)
  local value, is_small = request.value, request.elements * request.value.bytes <= 1 << 20
  if request.address.columns then
    return is_small and SHORT_CHUNK_BYTES or STACK_BYTES -- a total for each column makes parts dear
  elseif request.output.is_uneven and leaves_cache(request) then
    return STACK_BYTES // 2 -- only what is kept is held
  elseif not request.output.takes_results and leaves_cache(request) then
    return STACK_BYTES -- nothing is held, and long runs read fastest
  elseif value.scales and not is_small then
    return STACK_BYTES // 2 -- totals are dear, and half of the room is seldom touched
  end
  if request.address.ragged and leaves_cache(request) then
    return 2 * SHORT_CHUNK_BYTES -- each window starts with cold offsets
  end
  -- One core is done with a cheap scan in its cache before a second has been sent the data.
  local is_cheap = value.commutes and not value.ordered and request.output.is_dense
  return is_small and is_cheap and STACK_BYTES or SHORT_CHUNK_BYTES
end

---@param _ variant
---@param request request
---@return integer
local function default_width(_, request)
  local value, bytes = request.value, request.device.vector_bytes
  if not request.target.has_simd then
    return request.address.columns and 1 or 4
  elseif bytes < value.vectors_from then
    return 1
  elseif request.input.has_gaps and not request.address.columns then
    bytes = math.min(bytes, 32) -- AVX-512 is slow to gather its lanes
  elseif request.shape == "wide" and value.vectors == 1 then
    bytes = limits.cache_line_bytes
  elseif request.shape == "narrow" and value.lane_bytes == 2 and bytes < 64 then
    bytes = 16 -- AVX2 moves such lanes freely no further
  end
  return math.max(2, bytes // value.lane_bytes)
end

---@param v variant
---@param request request
---@return integer
local function default_packs(v, request)
  local bytes, shape = v.vector_width * request.input.bytes, request.shape
  if request.value.vectors > 1 or shape == "wide" or not alone(v) then
    return 4
  elseif request.value.ordered or bytes < 32 or shape == "narrow" then
    return 8
  elseif shape == "flat" and request.device.vector_bytes < 64 then
    return 8
  end
  -- Memory is fastest when reads and writes take turns in short bursts.
  return is_flat_scan(request) and leaves_cache(request) and bytes >= 64 and 2 or 4
end

---@param _ variant
---@param request request
---@return integer bytes
local function default_prefetch(_, request)
  if traffic(request) <= 1 << 20 then
    return 0
  elseif request.address.ragged then
    return 4096
  elseif not request.output.takes_results then
    -- Reading a long line from several places keeps the processor's own prefetcher ahead.
    return request.shape == "flat" and 512 or 4096
  end
  return is_flat_scan(request) and 8192 or request.address.columns and 4096 or 2048
end

---Needs block_size before it.
---@type parameter_set
parameters.set = {
  params = {
    packs.vector_width(default_width, function(request)
      -- Along a line, lanes save no call of such an operator, and add some.
      return request.value.is_costly and not request.address.columns
    end),
    packs.items_per_thread({ 1, 2, 4, 8, 16 }, default_packs),
    {
      name = "chunk",
      -- At least 100 times the size of its status words.
      values = function(v, request)
        if request.address.stacked then -- in rows
          return { 256, 1024, 4096, 16384 }
        end
        local least = math.max(16384, request.value.words * 8 * 256) // request.input.bytes
        local most, chunks = longest_part(v, request), {}
        local chunk = math.min(math.max(256, powers.within(least)), most)
        while chunk <= most and #chunks < 6 do
          chunks[#chunks + 1], chunk = chunk, chunk * 2
        end
        return chunks
      end,
      default = function(v, request)
        if request.address.stacked then -- longer segments are read twice; each core needs a few
          local columns = request.shape == "wide" and 256 or 8
          return math.max(256, request.elements // (4 * columns * request.device.compute_units))
        end
        local bytes = request.output.takes_results and held_bytes(v, request) or request.input.bytes
        return powers.within(default_chunk_bytes(request) // bytes)
      end,
      when = alone,
    },
    {
      name = "strip",
      values = { 64, 128, 256, 512, 1024, 2048 },
      default = function(_, request)
        return request.output.is_turned and 256 or powers.within(4096 // request.value.bytes)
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
      default = default_prefetch,
      when = function(v, request)
        return alone(v) and request.target.streams == true
      end,
    },
  },
  rules = {
    ["a strip's carries, and its fewest rows, each fit the stack"] = function(v, request)
      local rows = request.output.takes_results and fewest_rows(v, request) or 0
      local bytes = math.max(request.value.bytes * rows, request.value.carry_bytes * limits.carries)
      return (v.strip or 1) * bytes <= STACK_BYTES
    end,
    ["the rows of a strip that wait to be streamed fit the stack"] = function(v, request)
      local rows = v.streaming_stores == 1
          and request.output.takes_results
          and v.items_per_thread // v.vector_width
        or 0
      rows = turning_rows(v, request) or rows
      return (v.strip or 1) * request.output.bytes * rows <= STACK_BYTES // 4
    end,
  },
}

parameters.alone = alone
parameters.strip_width = strip_width
parameters.fewest_rows = fewest_rows
parameters.held_elements = held_elements
parameters.turning_rows = turning_rows

return parameters
