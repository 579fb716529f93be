-- The element types, as OpenCL C knows them.

local types = {}

---@class element_type
---@field c string the type in expressions
---@field bytes integer in memory
---@field float? boolean
---@field signed? boolean
---@field custom? boolean
---@field storage? boolean it is only stored, and NAME.cl.in has widen_NAME and narrow_NAME
---@field name? string
---@field digits? integer of a float: the bits below its exponent
---@field bias? integer of a float's exponent

local INTEGERS = { [1] = "char", [2] = "short", [4] = "int", [8] = "long" }
local FLOATS = { [4] = { "float", 23, 127 }, [8] = { "double", 52, 1023 } }

---@param bytes integer
---@param signed boolean?
---@return element_type
function types.integer(bytes, signed)
  return { c = (signed and "" or "u") .. INTEGERS[bytes], bytes = bytes, signed = signed }
end

---@param traits type_traits
---@return element_type
function types.of(traits)
  if traits.is_integer then
    return types.integer(traits.bytes, traits.is_signed)
  elseif traits.computed_bytes > 0 then
    local c = FLOATS[traits.computed_bytes][1]
    return { c = c, bytes = traits.bytes, float = true, storage = true, name = traits.name }
  elseif traits.is_float then
    local c, digits, bias = table.unpack(FLOATS[traits.bytes])
    return { c = c, bytes = traits.bytes, float = true, digits = digits, bias = bias }
  end
  assert(traits.name == "custom", "the templates do not know the type " .. traits.name)
  return { c = "pscan_value", bytes = traits.bytes, custom = true }
end

---The type as memory holds it.
---@param kind element_type
---@return element_type
function types.stored(kind)
  return kind.storage and types.integer(kind.bytes, false) or kind
end

---@param kind element_type
---@return boolean
function types.is_integer(kind)
  return not kind.float and not kind.custom
end

return types
