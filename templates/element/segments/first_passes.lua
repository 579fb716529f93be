-- The passes that segments may need before an algorithm's own. Their results come first in the
-- work buffer.

local F = require("gen.lua.formula")

local COUNTERS = 1024

---@class first_pass
---@field steps step[]
---@field file? string with its kernels
---@field group_size? integer
---@field bytes? formula a multiple of any value's alignment
---@field words? formula by offsets: one for each 64 positions

---@param e element
---@param device device
---@return first_pass
return function(e, device)
  local size = device.is_cpu and 1 or math.min(128, device.max_group_size)
  local most = device.compute_units * (device.is_cpu and 8 or 16)
  if e.by_offsets then
    local words = F.divide_up(F.count, 64) + 1
    local groups = F.min(F.divide_up(words + F.segments, 256), most)
    return {
      file = "element/segments/mark_heads",
      steps = { { kernel = "mark_heads", group_size = size, groups = groups, writes = true } },
      group_size = size,
      words = words,
      bytes = F.divide_up(words, 8) * 128, -- two arrays of them
    }
  elseif e.compacts and e.reverses_output then
    local groups = math.max(1, math.min(most, COUNTERS // size))
    return {
      file = "element/segments/count_segments",
      steps = {
        { kernel = "count_segments", group_size = size, groups = groups },
        { kernel = "add_counts", group_size = 1, groups = 1, level = groups * size },
      },
      group_size = size,
      bytes = F.of(COUNTERS * 8),
    }
  end
  return { steps = {} }
end
