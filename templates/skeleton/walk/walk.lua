-- The sizes and launches of the skeleton in which a work-item walks on its own.

local F = require("gen.lua.formula")
local element = require("templates.element.element")
local limits = require("templates.limits")
local parameters = require("templates.skeleton.walk.parameters")

local walk = {}

walk.parameters = parameters.set

---For a variant that has no `chunk`.
---@param v variant
---@param request request
---@return integer
local function fixed_chunk(v, request)
  if request.address.stacked then
    return 256 -- rows
  end
  return request.address.ragged and 1 << 16 or v.items_per_thread
end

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
  local chunk = v.chunk and F.named("chunk", v.chunk) or F.of(fixed_chunk(v, request))
  if not request.address.columns then
    local tracks = request.address.many_lines and F.outer or F.of(1)
    local parts = F.divide_up(request.address.extent, chunk)
    return { chunk = chunk, tracks = tracks, width = 1, parts = parts }
  end
  local strip = parameters.strip_width(v, request)
  local width, parts =
    F.min(F.inner, strip), F.divide_up(F.count, parameters.fewest_rows(v, request))
  if request.address.stacked then
    parts = F.divide_up(request.address.extent, chunk)
  elseif parameters.alone(v) then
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
  local is_flat = shape == "flat" and not (output.is_uneven or request.address.ragged)
  local uneven = not (is_flat or shape == "long" or shape == "wide")
  local rows_lie_apart = shape == "narrow"
    and output.takes_results
    and not request.address.rows_adjoin
  if output.has_gaps or rows_lie_apart then
    return nil
  elseif v.streaming_stores == 1 or (v.streaming_stores and uneven) then
    local bytes = is_flat and 256 or request.address.ragged and 1024 or 512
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
  local strip, rows = columns and parameters.strip_width(v, request), v.items_per_thread // width
  local ragged = request.address.ragged
  local streams = v.streaming_stores == 1 and not request.output.has_gaps
  local is_short = ragged or limits.longest_row[request.shape] ~= nil -- or may be
  -- A held part can be sent from any element on, so it needs no staging to be aligned.
  local shifts = holds and streams and request.output.can_shift and not columns
  local gathers = holds and request.output.is_uneven
  local block = strip and request.output.takes_results and strip * rows or v.items_per_thread
  local is_direct = gathers or shifts and request.shape == "flat" and not ragged
  local staging = not is_direct and staging_of(v, request, block) or nil
  local permutes = parameters.alone(v) and width > 1 and value.permutes
  local fits_register = width * value.lane_bytes <= request.device.vector_bytes
  local folds = permutes
    and fits_register
    and (request.shape == "tiny" or request.shape == "narrow")
    and request.address.rows_adjoin
  local held = holds and request.output.takes_results and parameters.held_elements(v, request)
  local two_fronts = request.target.has_simd and rows > 1 and (width > 2 or not value.in_order)

  launches.settings = { chunk = v.chunk, prefetch = v.prefetch }
  launches.names = launches.names or {}
  launches.names.chunk_is_setting = v.chunk ~= nil
  launches.names.walk = {
    chunk = fixed_chunk(v, request),
    place = function(span, index)
      return (ragged and "along(c, %s.start, %s)" or "place_of(c, %s.track, %s)"):format(
        span,
        index
      )
    end,
    held_origin = value.fades and "unknown_origin(held->follows_anything)" or "spread(neutral())",
    with_origin = function(origin, x)
      return value.has_origin and ("combine_packs(%s, %s)"):format(origin, x) or x
    end,
    -- The unrolled ends of lines multiply plainly, once the reach `r` of their elements is known.
    with_reach = value.scales and ", r" or "",
    if_near = function(place, n, step)
      return value.scales and (" && is_near(r = reach_at(c, %s, %s, %s))"):format(place, n, step)
        or ""
    end,
    count = function(span)
      return request.address.windows and span .. ".count" or "c->count"
    end,
    prefetch = v.prefetch and ("(c)->given.prefetch / %d"):format(request.input.bytes) or "0",
    strip = strip,
    fewest_rows = parameters.fewest_rows(v, request),
    held_packs = held
        and math.max(held, (strip or 0) * parameters.fewest_rows(v, request)) // width
      or false,
    shifts = shifts or false,
    gathers = gathers or false,
    folds = folds,
    unrolls_ends = is_short and staging ~= nil and not value.is_costly,
    sums_by_lane = is_short and permutes and value.exact_neutral,
    fronts = two_fronts and (value.pairs_in_halves or not value.in_order) and 2 or 1,
    runs = two_fronts and not (is_short or request.output.takes_results) and 2 or 1,
    by_halves = value.has_halves and width * value.lane_bytes == 32,
  }
  local turning_rows = parameters.turning_rows(v, request)
  local access = {
    width = width,
    walks = v.items_per_thread,
    staging = staging,
    turning = turning_rows and { strip = strip, rows = turning_rows },
    streams = streams,
    folds = folds,
    stands_in = holds,
    window = request.address.windows and {
      length = walk.sizes(v, request).chunk,
      code = v.chunk and "((c)->given.chunk)" or fixed_chunk(v, request) .. "UL",
    } or nil,
  }
  return element.serve(request, access, launches)
end

return walk
