-- The layout of the status buffer, for templates/carry/status.cl.in and the launches alike.

local F = require("gen.lua.formula")

local status = {}

-- The ticket counter has two cache lines to itself, since some processors fetch them in pairs.
status.header_words = 16

---@param workers amount
---@param slots formula
---@param slot_words amount
---@return formula bytes none for a single worker
function status.bytes(workers, slots, slot_words)
  return F.above(workers, 1) * (slots * slot_words + status.header_words) * 8
end

return status
