-- The passes that find ragged lines before an algorithm's own. Their results come first in the
-- work buffer.

local F = require("gen.lua.formula")

local ALIGNMENT = 128
local BORDER_BYTES = 24

---@class first_pass
---@field steps step[]
---@field file? string with its kernels
---@field group_size? integer
---@field kernel? string how these start
---@field bytes? formula a multiple of any value's alignment
---@field searches? integer by offsets: how many a work-item makes
---@field words? formula by flags or keys: one for each 64 places

---@param bytes formula
---@return formula
local function aligned(bytes)
  return F.divide_up(bytes, ALIGNMENT) * ALIGNMENT
end

---@param request request
---@param access access
---@return first_pass
return function(request, access)
  if not access.window then
    return { steps = {} }
  end
  local device = request.device
  local size = device.is_cpu and 1 or math.min(256, device.max_group_size)
  local kernel = size == 1 and "LONE_KERNEL" or ("KERNEL(%d)"):format(size)
  local windows = F.divide_up(request.address.extent, access.window.length)
  local has_several = F.above(windows, 1)
  if request.element.by_offsets then
    local searches = device.is_cpu and 8 or 1
    local groups = has_several * F.divide_up(windows, size * searches)
    return {
      file = "element/segments/find_lines",
      steps = { { kernel = "find_lines", group_size = size, groups = groups } },
      kernel = kernel,
      searches = searches,
      bytes = has_several * aligned(windows * 8),
    }
  end
  local words = F.divide_up(F.count, 64)
  return {
    file = "element/segments/mark_heads",
    steps = {
      { kernel = "mark_heads", group_size = size, groups = windows },
      { kernel = "join_borders", group_size = size, groups = has_several },
    },
    group_size = size,
    kernel = kernel,
    words = words,
    bytes = aligned(words * 8 + (windows + 1) * BORDER_BYTES),
  }
end
