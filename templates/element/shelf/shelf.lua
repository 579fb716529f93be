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
---@return shelved_array? loaded what a load hook makes of the input
---@return shelved_array? kept what a keep hook does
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
  return read,
    not e.reduces and array("output", e.output) or nil,
    e.hooks.load and array("loaded", e.acc) or nil,
    e.hooks.keep and array("kept", types.integer(1, true)) or nil
end

---@param request request
---@return shelf_contract
function shelf.contract(request)
  local e, read, written, loaded, kept = request.element, shelf.arrays(request)
  local cell_bytes =
    math.max(e.input.bytes, written and e.output.bytes or 0, loaded and e.acc.bytes or 0)
  local read_bytes, loading_bytes, widest = 0, 0, cell_bytes
  for _, array in ipairs(read) do
    read_bytes, widest = read_bytes + array.kind.bytes, math.max(widest, array.kind.bytes)
    -- An element that is loaded on its own needs an address of its own.
    loading_bytes = loading_bytes + math.max(array.kind.bytes, array.per_vector > 1 and 1 or 8)
  end
  if e.reduces and e.has_windows and e.reads_markers then
    loading_bytes = 2 * loading_bytes -- many such tiles share a core, and the marks take registers
  end
  local is_custom = e.input.custom or e.acc.custom or e.output.custom
  ---@class shelf_contract
  local contract = {
    cell_bytes = cell_bytes, -- where an output replaces an input
    loading_bytes = loading_bytes, -- of registers, while an element is on its way
    has_hooks = loaded ~= nil or kept ~= nil,
    bytes = cell_bytes + read_bytes - e.input.bytes + (kept and 1 or 0), -- in all arrays
    widest_pack = is_custom and 1 or limits.access_bytes // widest,
  }
  return contract
end

return shelf
