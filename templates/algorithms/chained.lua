-- One launch for CPUs: a work-item for each core, which hand totals on through status words.

local F = require("gen.lua.formula")
local limits = require("templates.limits")
local status = require("templates.carry.status")
local walk = require("templates.skeleton.walk.walk")

-- With this many tracks for each worker, whole tracks balance well enough.
local TRACKS_PER_WORKER = 8

-- Less work than this does not repay waking another thread.
local CHUNKS_PER_WORKER = 4

---@type algorithm
return {
  needs = {
    ["a device that is no GPU"] = function(request)
      return not request.device.is_gpu
    end,
    ["segments with one column"] = function(request)
      return not request.address.stacked
    end,
    ["64-bit atomics"] = function(request)
      return request.device.atomics64
    end,
  },
  preference = function(request)
    return request.device.is_cpu and 30 or 5
  end,
  parameters = { { params = { { name = "block_size", values = { 1 } } } }, walk.parameters },
  launches = function(v, request)
    local sizes, cores = walk.sizes(v, request), F.named("cores", request.device.compute_units)
    local cuts_tracks = not limits.longest_row[request.shape]
    local elements = request.address.many_lines and F.outer * F.count * F.inner
      or request.address.extent
    local shares = F.divide_up(elements, sizes.chunk * CHUNKS_PER_WORKER)
    local workers = F.max(F.min(shares, cores), 1)
    local words_in_line = limits.cache_line_bytes // 8
    local slot_words = F.divide_up(F.of(sizes.width) * request.value.words, words_in_line)
      * words_in_line
    local slots = sizes.parts * (cuts_tracks and 1 or 0)
    if request.address.many_lines then
      slots = slots * F.min(sizes.tracks, cores * TRACKS_PER_WORKER)
    end
    return walk.launches(v, request, {
      names = {
        cuts_tracks = cuts_tracks,
        tracks_per_worker = TRACKS_PER_WORKER,
        slot_words = F.code(slot_words),
        status_header_words = status.header_words,
      },
      steps = { { kernel = "scan", group_size = 1, groups = workers } },
      -- Even a lone worker leaves a ragged line's totals there, as it turns to the next one early.
      status_bytes = status.bytes(request.address.ragged and slots or workers, slots, slot_words),
    }, cuts_tracks)
  end,
}
