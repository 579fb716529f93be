-- The arrays on a shelf, which is a tile's elements in local memory, and the room that they take.

local limits = require("templates.limits")
local types = require("templates.element.types.types")

local shelf = {}

---@class shelved_array
---@field name string as the call has it
---@field kind element_type as memory holds it
---@field raw string the type as which it is moved
---@field step? integer in memory, from one element to the next: 1 or -1, where it is known to be
---@field per_vector integer elements that move at once

---@param request request
---@return shelved_array[] read
---@return shelved_array? written
function shelf.arrays(request)
  local e, form = request.element, request.strides
  ---@param name string
  ---@param kind element_type
  ---@return shelved_array
  local function array(name, kind)
    local step = ({ forward = 1, backward = -1 })[form and form[name] or "forward"]
    local reverses = e.reverse and (name ~= "output" or e.reverses_output)
    return {
      name = name,
      kind = types.stored(kind),
      raw = kind.custom and kind.c or types.integer(kind.bytes, false).c,
      step = step and (reverses and -step or step),
      per_vector = step and not kind.custom and limits.access_bytes // kind.bytes or 1,
    }
  end
  local read = { array("input", e.input) }
  read[#read + 1] = e.reads_gates and array("gates", e.input) or nil
  read[#read + 1] = e.reads_markers and not e.has_windows and array("segments", e.segment) or nil
  return read, not e.reduces and array("output", e.output) or nil
end

---@param request request
---@return shelf_contract
function shelf.contract(request)
  local e, read, written = request.element, shelf.arrays(request)
  local cell_bytes = math.max(e.input.bytes, written and e.output.bytes or 0)
  local read_bytes, widest = 0, cell_bytes
  for _, array in ipairs(read) do
    read_bytes, widest = read_bytes + array.kind.bytes, math.max(widest, array.kind.bytes)
  end
  local is_custom = e.input.custom or e.acc.custom or e.output.custom
  ---@class shelf_contract
  local contract = {
    cell_bytes = cell_bytes, -- where an output replaces an input
    read_bytes = read_bytes,
    bytes = cell_bytes + read_bytes - e.input.bytes, -- of all that an element has there
    widest_pack = is_custom and 1 or limits.access_bytes // widest,
  }
  return contract
end

return shelf
